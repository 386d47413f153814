// The forms of a C++ name that reports use.
#ifndef CUBIN_NAMES_H
#define CUBIN_NAMES_H

#include "base/arena.h"

struct names {
    const char *mangled;
    const char *demangled; // whole, with return and parameter types
    const char *qualified; // without template and parameter lists
    const char *brief;     // for people: with the template arguments that fit
    const char *bare;      // with all template arguments, but no return or parameter types
    const char *label;     // where a compiler's entry gives one; NULL leaves it to cubin/label.h
};

// `symbol` may be plain C, or a $kernel$function. It must outlive the names. Where memory runs out or the
// name cannot be demangled, all the forms are the mangled one.
struct names names_of(struct arena *arena, const char *symbol);
// NULL when it is no C++ name. Without `whole`, a function's return and parameter types are left out.
const char *demangle(struct arena *arena, const char *mangled, bool whole);
// Elides nested template arguments, and at last the middle, until the name fits `width`.
const char *shorten_name(struct arena *arena, const char *name, size_t width);
// Without template and parameter lists.
const char *qualified_name(struct arena *arena, const char *name);
// The arguments of a name that ends with a template's list. Returns how many, or -1 when it has none.
int template_texts(struct arena *arena, const char *name, const char ***texts);
// The types in a demangled function's parameter list. Returns how many, or -1 when it has no list.
int parameter_types(struct arena *arena, const char *demangled, const char ***types);

#endif
