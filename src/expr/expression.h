// C expressions. One is compiled for a call stack, and then evaluated in any thread that has that stack.
#ifndef EXPR_EXPRESSION_H
#define EXPR_EXPRESSION_H

#include "eval/frames.h"
#include "eval/value.h"

// Where names are looked up.
struct viewpoint {
    struct program *program;
    const struct grid *grid; // NULL when the core has none
    struct frames frames;    // none when no thread is live; their arena holds the expression too
    size_t frame;
    bool looks_outward; // a name may belong to any frame from that one out
    bool is_address;    // the text gives one, so numbers that are typed in it have 64 bits
};

struct expression {
    struct viewpoint viewpoint;
    const char *text;
    const struct node *root;
    const struct type *type;
    size_t outermost_frame;       // that it reads
    bool is_untyped;              // raw words, since nothing says what they are
    const struct node *reference; // the root before a reference was followed, or NULL
};

// That of a thread's innermost frame. `lane` is NULL when no thread is live.
struct viewpoint viewpoint_of(struct program *program, struct arena *arena, const struct lane *lane);

// Errors quote the text and point at the place. A name that is not in scope is CUDBGCORE_NOT_FOUND.
failure *expression_compile(const char *text, const struct viewpoint *viewpoint, struct expression *out);
// The same, but the text may also be the name of a type.
failure *expression_type(const char *text, const struct viewpoint *viewpoint, const struct type **type);
// `lane` is NULL when no thread is live. What is missing from the core is no error, but a state of the value.
failure *expression_evaluate(const struct expression *expression, const struct lane *lane,
                             struct value *value);
// As value_format does. Unless `format` says otherwise, raw words are in hexadecimal.
enum availability expression_format(const struct expression *expression, const struct lane *lane,
                                    const struct value *value, char format, struct text *text);
// As value_list does.
bool expression_list(const struct expression *expression, const struct lane *lane, const struct value *value,
                     char format, struct text *text);
// Makes an expression that ends in a reference stand for that, which prints with its address.
void expression_keep_reference(struct expression *expression);

#endif
