// Functions, their inlined calls and blocks, and the variables of each. Only the scopes on the way to an
// address are ever read.
#ifndef DWARF_SCOPES_H
#define DWARF_SCOPES_H

#include "dwarf/types.h"

enum scope_kind { SCOPE_FUNCTION, SCOPE_INLINED_CALL, SCOPE_BLOCK };

struct scope {
    enum scope_kind kind;
    struct scope *parent;
    const char *name; // of a function or an inlined call: mangled where that is known; or NULL
    uint64_t call_file;
    uint32_t call_line, call_column;

    // For scopes.c.
    uint64_t entry, origin, start, end;
    struct optional ranges;
    struct scope *first_child, *next_sibling;
    bool children_read, variables_read;
    struct variable *variables;
    size_t variable_count;
};

struct variable {
    const char *name;
    bool is_argument;
    const struct type *type;
    uint64_t address_class;
    struct location location;
    struct span constant; // the value itself, when the variable has no location; may be shorter than its type
};

struct scopes;

// NULL when the image has no such information.
struct scopes *scopes_open(const struct image *image);
// Accepts NULL.
void scopes_close(struct scopes *scopes);
// The innermost scope at an address of a function, or NULL.
struct scope *scopes_find(struct scopes *scopes, const struct symbol *function, uint64_t address);
// Its first block or inlined call, or NULL. The rest follow as siblings.
struct scope *scope_children(struct scopes *scopes, struct scope *scope);
// The scope's own variables, in the order of the source.
size_t scope_variables(struct scopes *scopes, struct scope *scope, const struct variable **variables);
// What DW_OP_fbreg counts from, in the function that holds the scope.
struct location scope_frame_base(struct scopes *scopes, const struct scope *scope);

// For what lies outside functions.
void scopes_visit_units(struct scopes *scopes, die_visitor *visit, void *context);
void scopes_visit_children(struct scopes *scopes, uint64_t entry, die_visitor *visit, void *context);
const struct type *scopes_type(struct scopes *scopes, uint64_t entry);
bool scopes_variable(struct scopes *scopes, uint64_t entry, struct variable *variable);

#endif
