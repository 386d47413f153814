#include "eval/parameters.h"

#include "cubin/parameters.h"
#include "cubin/ptx_parameters.h"

enum { LARGEST_BANK = 64 << 10 };

// The demangler writes "float const*" and "int volatile*".
static const char *with_qualifier_first(struct arena *arena, const char *type, const char *word)
{
    size_t stars = strlen(type);
    while (stars && type[stars - 1] == '*')
        stars--;
    size_t base = stars - MIN(stars, strlen(word));
    if (base == 0 || !starts_with(type + base, word) || type[base - 1] == '*')
        return type;
    const char *moved = arena_printf(arena, "%s %.*s%s", word + 1, (int)base, type, type + stars);
    return moved ? moved : type;
}

// The kernel's parameter of that number in the debug information, or NULL.
static const struct variable *declared_parameter(const struct launch_outline *launch, size_t number)
{
    for (size_t i = 0; i < launch->variable_count; i++)
        if (launch->variables[i].is_argument && number-- == 0)
            return &launch->variables[i];
    return NULL;
}

static void add_parameters(const struct place *kernel, struct launch_outline *launch)
{
    struct parameter_layout layout = kernel_parameters(kernel->binary->image, kernel->function);
    size_t count = layout.parameters.count;
    const char **types = NULL;
    bool typed = parameter_types(launch->arena, launch->kernel->demangled, &types) == (int)count;
    // Unnamed parameters are not listed there, and would shift the rest.
    bool declared = count && declared_parameter(launch, count - 1) && !declared_parameter(launch, count);
    const struct ptx_parameter *ptx =
        declared ? NULL : ptx_parameters(launch->arena, kernel->binary->image, kernel->function, count);
    for (size_t i = 0; i < count; i++) {
        const struct variable *variable = declared ? declared_parameter(launch, i) : NULL;
        struct written_argument argument = {layout.parameters.items[i].offset,
                                            layout.parameters.items[i].size, variable ? variable->name : NULL,
                                            .declared = variable ? variable->type : NULL};
        if (ptx) {
            argument.ptx = &ptx[i];
            argument.name = ptx[i].name;
        }
        if (typed)
            argument.type = with_qualifier_first(
                launch->arena, with_qualifier_first(launch->arena, types[i], " volatile"), " const");
        ARRAY_ADD(&launch->arguments, argument);
    }
    free(layout.parameters.items);
}

// The kernel sees a buffer through its first reference to a struct.
static const struct type *referred_type(struct scopes *scopes, struct scope *scope, unsigned depth)
{
    const struct variable *variables;
    for (size_t i = 0, count = scope_variables(scopes, scope, &variables); i < count; i++) {
        const struct type *type = type_resolve(variables[i].type);
        if (type->kind == TYPE_REFERENCE && type_resolve(type->target)->kind == TYPE_STRUCT)
            return type->target;
    }
    const struct type *type = NULL;
    for (struct scope *child = scope_children(scopes, scope); child && !type; child = child->next_sibling)
        if (child->kind == SCOPE_BLOCK && depth < LIMIT_TYPE_DEPTH)
            type = referred_type(scopes, child, depth + 1);
    return type;
}

struct address list_parameters(const struct grid *grid, const struct place *kernel,
                               struct launch_outline *launch)
{
    struct scope *scope = kernel->sites[kernel->site_count - 1].scope;
    while (scope && scope->parent)
        scope = scope->parent;
    struct scopes *scopes = scope ? binary_scopes(kernel->binary) : NULL;
    launch->variable_count = scope ? scope_variables(scopes, scope, &launch->variables) : 0;
    add_parameters(kernel, launch);
    const struct compiler_entry *compiler = place_compiler(kernel);
    const struct symbol *buffer = compiler->argument_buffer && !launch->arguments.count
                                      ? compiler->argument_buffer(kernel->binary->image, launch->kernel)
                                      : NULL;
    uint64_t bank = 0;
    if (!buffer || !section_bank(buffer->section, &bank))
        return (struct address){SPACE_PARAMETER, grid->row.parameter_offset};
    const struct type *type = scope ? referred_type(scopes, scope, 0) : NULL;
    type = type && type->size <= buffer->size ? type : NULL;
    ARRAY_ADD(&launch->arguments,
              ((struct written_argument){0, (uint32_t)MIN(type ? type->size : buffer->size, LARGEST_BANK),
                                         .declared = type}));
    return (struct address){SPACE_CONSTANT, bank << 32 | (uint32_t)buffer->offset};
}
