// The syntax of a demangled name, and its template arguments as a tree.
#ifndef CUBIN_TERMS_H
#define CUBIN_TERMS_H

#include "base/arena.h"

#include <ctype.h>

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"

enum term_kind {
    TERM_VALUE,    // a number, true or false
    TERM_CHOICE,   // an enumerator, named by its type
    TERM_TYPE,     // or a pointer to it
    TERM_FUNCTION, // a lambda, named by the function that it is written in; or a function's address
};

// One template argument. Names are without their namespaces.
struct term {
    enum term_kind kind;
    const char *name, *member; // Hub and Policy in Hub<int>::Policy; else the same
    const char *value;         // NULL for a type or a function
    unsigned long ordinal;     // 2 for the second lambda of its scope
    bool is_pointer;
    struct term *arguments, *parameters, *next; // the parameters are a lambda's
};

// The first of those of a demangled name that has no parameter list, or NULL.
const struct term *template_arguments(struct arena *arena, const char *name);
// float, uint4, BFloat16, __nv_fp8_e4m3 and the like.
bool names_number_type(const char *word, size_t length);

// How many characters at `at` are an operator's name, whose brackets do not nest.
size_t operator_length(const char *name, const char *at);
// Just past the bracket that closes the one at `at`.
const char *skip_group(const char *name, const char *at);

static inline bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static inline bool term_is_number_type(const struct term *term)
{
    return term->kind == TERM_TYPE && names_number_type(term->member, strlen(term->member));
}

#endif
