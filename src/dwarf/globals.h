// What an image declares outside its functions: variables, enumerators and types, by name.
#ifndef DWARF_GLOBALS_H
#define DWARF_GLOBALS_H

#include "dwarf/scopes.h"

enum global_kind { GLOBAL_VARIABLE, GLOBAL_ENUMERATOR, GLOBAL_TYPE };

struct global {
    enum global_kind kind;
    const char *name;    // demangled, with its namespaces
    const char *mangled; // may be NULL
    uint64_t entry;      // for an enumerator, its enum's
    uint64_t value;      // of an enumerator
    const struct global *namesake;
};

// Zero is empty.
struct globals {
    struct map by_last_name;
    struct arena arena;
};

void globals_read(struct globals *globals, struct scopes *scopes);
void globals_free(struct globals *globals);
// The first of those whose name ends as this one does, or NULL. The rest follow as its namesakes.
const struct global *globals_named(const struct globals *globals, const char *name);
// "c<d::e>" of "a::b::c<d::e>"
const char *last_name(const char *name);

#endif
