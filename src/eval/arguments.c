#include "eval/arguments.h"

#include "core/host_parameters.h"
#include "core/notes.h"
#include "cubin/parameters.h"
#include "eval/launch_calls.h"
#include "eval/notation.h"
#include "eval/scalars.h"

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

static void add_raw_words(struct text *text, const struct argument *argument)
{
    size_t width = argument->size % 8 == 0 && argument->offset % 8 == 0 ? 8 : 4;
    text_add(text, argument->size > width ? "{" : "");
    for (size_t at = 0; at < argument->size; at += width)
        text_printf(text, "%s0x%" PRIx64, at ? ", " : "",
                    load_unsigned(argument->bytes + at, MIN(width, argument->size - at)));
    text_add(text, argument->size > width ? "}" : "");
}

// The kernel's parameter of that number in the debug information, or NULL.
static const struct variable *declared_parameter(const struct place *kernel, size_t number)
{
    struct scope *scope = kernel->sites[kernel->site_count - 1].scope;
    while (scope && scope->parent)
        scope = scope->parent;
    const struct variable *variables = NULL;
    size_t count = scope ? scope_variables(binary_scopes(kernel->binary), scope, &variables) : 0;
    for (size_t i = 0; i < count; i++)
        if (variables[i].is_argument && number-- == 0)
            return &variables[i];
    return NULL;
}

// The grid came from one of those launches, so what they all agree on is its own.
static bool read_recorded(struct program *program, const struct launch_calls *launches,
                          const struct argument *argument, uint8_t *bytes)
{
    uint8_t other[PARAMETER_BLOCK_BYTES];
    bool is_known = launches->list.count && !launches->may_be_earlier && argument->size <= sizeof other;
    for (size_t i = 0; is_known && i < launches->list.count; i++)
        is_known = call_read_parameters(core_recording(program->core), launches->list.items[i],
                                        argument->offset, argument->size, i ? other : bytes) &&
                   (!i || memcmp(bytes, other, argument->size) == 0);
    return is_known;
}

static const char *note_on(const struct launch_calls *launches, const struct argument *items, size_t count)
{
    bool has_recorded = false, has_missing = false;
    for (size_t i = 0; i < count; i++) {
        has_recorded |= items[i].is_recorded;
        has_missing |= items[i].state == NOT_DUMPED;
    }
    if (has_missing && (launches->list.count > 1 || launches->may_be_earlier))
        return has_recorded
                   ? "recorded at the launch; several launches fit, and the rest may differ among them"
                   : "several recorded launches may be this one, and their arguments may differ";
    return has_recorded ? "recorded at the launch, since the core lacks them" : NULL;
}

static void read_value(struct program *program, const struct lane *lane, const struct place *kernel,
                       const struct launch_calls *launches, struct argument *argument)
{
    struct address address = {SPACE_PARAMETER,
                              lane->warp->block->grid->row.parameter_offset + argument->offset};
    uint8_t *bytes = ARENA_NEW(&program->arena, uint8_t, argument->size);
    argument->state = bytes ? memory_read(program->core, lane, address, argument->size, bytes) : UNREADABLE;
    argument->is_recorded =
        argument->state == NOT_DUMPED && read_recorded(program, launches, argument, bytes);
    if (argument->state != KNOWN && !argument->is_recorded)
        return;
    argument->state = KNOWN;
    argument->bytes = bytes;
    const struct type *declared = argument->declared;
    const struct type *type = type_plain(argument->type);
    type = type && type->size == argument->size ? type : NULL;
    argument->may_hold_pointers = !type;
    if (!type && declared && declared->size == argument->size && type_resolve(declared)->kind != TYPE_POINTER)
        type = declared;
    struct text text = {0};
    struct machine machine = {.core = program->core, .lane = lane};
    struct value value = {.type = type, .kind = VALUE_CONSTANT, .long_constant = {bytes, argument->size}};
    if (!type || value_format(program, &machine, kernel, &value, 0, &text) != KNOWN) {
        text_truncate(&text, 0);
        add_raw_words(&text, argument);
    }
    argument->value = text_finish(&text, &program->arena);
}

struct arguments kernel_arguments(struct program *program, const struct grid *grid)
{
    // Memory is read through a lane. This one has only what the whole grid shares.
    const struct block block = {.grid = (struct grid *)grid};
    const struct warp warp = {.block = &block};
    const struct lane lane = {.warp = &warp};
    const struct place *kernel = grid_kernel(program, grid);
    if (!kernel->function || !place_names(kernel))
        return (struct arguments){0};
    struct parameter_layout layout = kernel_parameters(kernel->binary->image, kernel->function);
    size_t count = layout.parameters.count;
    struct argument *items = ARENA_NEW(&program->arena, struct argument, count);
    const char **types = NULL;
    bool typed = parameter_types(&program->arena, place_names(kernel)->demangled, &types) == (int)count;
    // Unnamed parameters are not listed there, and would shift the rest.
    bool declared = count && declared_parameter(kernel, count - 1) && !declared_parameter(kernel, count);
    struct launch_calls launches =
        grid->parameters.size ? (struct launch_calls){0} : launch_calls_of(program, grid);
    for (size_t i = 0; items && i < count; i++) {
        const struct variable *variable = declared ? declared_parameter(kernel, i) : NULL;
        items[i] = (struct argument){.name = variable ? variable->name : NULL,
                                     .declared = variable ? variable->type : NULL,
                                     .offset = layout.parameters.items[i].offset,
                                     .size = layout.parameters.items[i].size};
        if (typed) {
            items[i].type = with_qualifier_first(
                &program->arena, with_qualifier_first(&program->arena, types[i], " volatile"), " const");
        } else if (variable) {
            struct text text = {0};
            type_spell(variable->type, &text);
            items[i].type = text_finish(&text, &program->arena);
        }
        read_value(program, &lane, kernel, &launches, &items[i]);
    }
    free(layout.parameters.items);
    struct arguments arguments = {items, items ? count : 0};
    arguments.note = note_on(&launches, items, arguments.count);
    free(launches.list.items);
    return arguments;
}
