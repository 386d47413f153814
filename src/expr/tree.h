// An expression as a typed tree, and the compiler's state. For the files of this folder.
#ifndef EXPR_TREE_H
#define EXPR_TREE_H

#include "expr/expression.h"

enum node_kind {
    NODE_CONSTANT,
    NODE_VARIABLE,
    NODE_REGISTER,
    NODE_BUILTIN,
    NODE_PART,      // of the left operand: a member, or the same bytes as another type
    NODE_INDEX,     // into an array
    NODE_SUBSCRIPT, // into an array that a descriptor gives: the right operand lists the indices
    NODE_LIST,      // its left operand, and the list that follows or NULL
    NODE_CURRENT,   // the number that a variant holds now
    NODE_DEREFERENCE,
    NODE_ADDRESS,
    NODE_REPEAT,
    NODE_SIZE,
    NODE_CONVERT,
    NODE_CHOICE,
    NODE_AND,
    NODE_OR,
    NODE_NEGATE,
    NODE_IS_NAN,
    NODE_IS_INFINITE,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_REMAINDER,
    NODE_BIT_AND,
    NODE_BIT_OR,
    NODE_BIT_XOR,
    NODE_SHIFT_LEFT,
    NODE_SHIFT_RIGHT,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_LESS,
    NODE_GREATER,
    NODE_AT_MOST,
    NODE_AT_LEAST,
};

enum builtin {
    BUILTIN_THREAD_INDEX,
    BUILTIN_BLOCK_INDEX,
    BUILTIN_BLOCK_DIM,
    BUILTIN_GRID_DIM,
    BUILTIN_CLUSTER_INDEX,
    BUILTIN_CLUSTER_DIM,
    BUILTIN_ERROR_PC,
    BUILTIN_LANE,
    BUILTIN_WARP,
    BUILTIN_SM,
    BUILTIN_DEVICE,
    BUILTIN_GRID,
};

struct node {
    enum node_kind kind;
    const struct type *type;
    size_t at; // in the text
    const struct node *left, *right, *third;
    unsigned height;
    enum space space; // where it lies, as far as is known in advance
    bool is_untyped;

    struct value constant;
    struct member member;
    size_t frame; // of a variable or a register
    const struct scope *scope;
    const struct variable *variable;
    unsigned slot;
    enum builtin builtin;
};

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_DOLLAR, TOKEN_NUMBER, TOKEN_CHARACTER, TOKEN_SIGN };

struct token {
    enum token_kind kind;
    size_t at, length;
};

// After the first error, each function returns NULL and does nothing.
struct compiler {
    struct expression *expression;
    const struct viewpoint *viewpoint;
    struct arena *arena;
    const char *text;
    struct token token;
    unsigned depth;
    bool is_in_address;
    failure *error;
};

// tokens.c
failure *fail_at(const char *text, size_t at, enum cudbgcore_code code, const char *problem);
void *refuse(struct compiler *compiler, size_t at, const char *format, ...) PRINTF_LIKE(3, 4);
void *refuse_as_absent(struct compiler *compiler, size_t at, const char *format, ...) PRINTF_LIKE(3, 4);
void advance(struct compiler *compiler);
bool token_is(const struct compiler *compiler, const char *word);
bool accept_token(struct compiler *compiler, const char *word);
bool expect_token(struct compiler *compiler, const char *word);
// "a::b". With `is_type`, template arguments belong to it.
const char *take_name(struct compiler *compiler, bool is_type);
const struct node *take_literal(struct compiler *compiler);

// type_names.c. NULL, with no error and nothing taken, when no type begins here.
const struct type *take_type(struct compiler *compiler);
const struct type *pointer_to(struct compiler *compiler, const struct type *target, enum space space);
const struct type *array_of(struct compiler *compiler, const struct type *element, uint64_t count);
const char *spelled(struct compiler *compiler, const struct type *type);

// names.c and builtins.c. The `find` functions give NULL without an error.
const struct node *name_node(struct compiler *compiler, const char *name, size_t at);
bool is_local_name(struct compiler *compiler, const char *name);
const struct type *find_type(struct compiler *compiler, const char *name);
const struct node *find_builtin(struct compiler *compiler, const char *name, size_t at);
const struct node *dollar_node(struct compiler *compiler, const char *name, size_t at);
const struct node *code_pointer(struct compiler *compiler, uint64_t address, size_t at);
// "arg1", or the name of an argument that no frame has.
const struct node *find_argument(struct compiler *compiler, const char *name, size_t at);
// What gives the kernel in view its variables; NULL when nothing does.
const char *variables_switch(const struct viewpoint *viewpoint);
// Of raw words.
const struct type *untyped_type(struct compiler *compiler, uint64_t size);
const struct node *untyped_node(struct compiler *compiler, struct value place, uint64_t size, size_t at);

// objects.c: the operators that lead to a place.
const struct node *make_node(struct compiler *compiler, struct node node);
const struct node *make_number(struct compiler *compiler, const struct type *type, unsigned __int128 bits,
                               size_t at);
// What a reference refers to; anything else as it is.
const struct node *follow_reference(struct compiler *compiler, const struct node *node);
const struct node *find_member(struct compiler *compiler, const struct node *whole, const char *name,
                               size_t at);
const struct node *make_member(struct compiler *compiler, const struct node *whole, const char *name,
                               size_t at);
const struct node *make_dereference(struct compiler *compiler, const struct node *pointer, size_t at);
const struct node *make_address(struct compiler *compiler, const struct node *object, size_t at);
// An array becomes a pointer; anything else stays.
const struct node *decay(struct compiler *compiler, const struct node *node);

// subscripts.c: a[i, j], from just after the bracket. NULL, with no error and nothing taken, unless the node
// is an array that a descriptor gives.
const struct node *take_subscript(struct compiler *compiler, const struct node *array,
                                  const struct node *(*take_index)(struct compiler *), size_t at);

// operators.c: C's rules for the rest.
// As a long.
const struct node *as_offset(struct compiler *compiler, const struct node *node);
const struct node *make_index(struct compiler *compiler, const struct node *base, const struct node *index,
                              size_t at);
const struct node *make_repeat(struct compiler *compiler, const struct node *first, const struct node *count,
                               size_t at);
const struct node *make_cast(struct compiler *compiler, const struct type *type, const struct node *operand,
                             size_t at);
const struct node *make_unary(struct compiler *compiler, char sign, const struct node *operand, size_t at);
const struct node *make_test(struct compiler *compiler, enum node_kind kind, const struct node *operand,
                             size_t at);
const struct node *make_binary(struct compiler *compiler, enum node_kind kind, const struct node *left,
                               const struct node *right, size_t at);
const struct node *make_choice(struct compiler *compiler, const struct node *condition,
                               const struct node *yes, const struct node *no, size_t at);

static inline enum type_kind node_class(const struct node *node)
{
    return type_resolve(node->type)->kind;
}

#endif
