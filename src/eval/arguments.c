#include "eval/arguments.h"

#include "core/host_parameters.h"
#include "core/notes.h"
#include "eval/launch_calls.h"
#include "eval/notation.h"
#include "eval/parameters.h"
#include "eval/scalars.h"

struct reading {
    struct launch_outline launch; // first, so that an entry's questions lead back here
    struct program *program;
    const struct lane *lane;
    const struct place *kernel;
    struct address start;
    uint8_t *bytes; // the launch's
    struct launch_calls calls;
    struct fields fields;
    bool has_fields;
};

static void add_raw_words(struct text *text, const struct argument *argument)
{
    size_t width = argument->size % 8 == 0 && argument->offset % 8 == 0 ? 8 : 4;
    text_add(text, argument->size > width ? "{" : "");
    for (size_t at = 0; at < argument->size; at += width)
        text_printf(text, "%s0x%" PRIx64, at ? ", " : "",
                    load_unsigned(argument->bytes + at, MIN(width, argument->size - at)));
    text_add(text, argument->size > width ? "}" : "");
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

// Few kernels need this, so their code is searched only when it is asked for.
static const struct field *use_of(struct launch_outline *launch, uint32_t offset)
{
    struct reading *reading = (struct reading *)launch;
    if (!reading->has_fields) {
        struct graph *graph = binary_graph(reading->kernel->binary, reading->kernel->function);
        if (graph)
            reading->fields = fields_used(graph, (unsigned)(reading->start.offset >> 32),
                                          (uint32_t)reading->start.offset, (uint32_t)launch->bytes.size);
        reading->has_fields = true;
    }
    size_t low = 0;
    for (size_t high = reading->fields.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (reading->fields.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < reading->fields.count && reading->fields.items[low].offset == offset
               ? &reading->fields.items[low]
               : NULL;
}

// What it reads is also filled in among the launch's bytes.
static struct argument read_argument(const struct reading *reading, const struct written_argument *written)
{
    struct program *program = reading->program;
    struct argument argument = {
        written->name,        written->type, written->declared, written->ptx, .offset = written->offset,
        .size = written->size};
    struct address address = {reading->start.space, reading->start.offset + argument.offset};
    uint8_t *bytes = ARENA_NEW(&program->arena, uint8_t, argument.size);
    argument.state =
        bytes ? memory_read(program->core, reading->lane, address, argument.size, bytes) : UNREADABLE;
    argument.is_recorded =
        argument.state == NOT_DUMPED && read_recorded(program, &reading->calls, &argument, bytes);
    if (argument.state == KNOWN || argument.is_recorded) {
        argument.state = KNOWN;
        argument.bytes = bytes;
        if (range_fits(argument.offset, argument.size, reading->launch.bytes.size))
            memcpy(reading->bytes + argument.offset, bytes, argument.size);
    }
    return argument;
}

// Gives all the parameters' bytes to the entries.
static void gather_bytes(struct reading *reading)
{
    struct launch_outline *launch = &reading->launch;
    size_t size = 0;
    for (size_t i = 0; i < launch->arguments.count; i++)
        size = MAX(size, (size_t)launch->arguments.items[i].offset + launch->arguments.items[i].size);
    reading->bytes = ARENA_NEW(launch->arena, uint8_t, size);
    launch->bytes = (struct span){reading->bytes, reading->bytes ? size : 0};
    launch->arguments.count = reading->bytes ? launch->arguments.count : 0;
    for (size_t i = 0; i < launch->arguments.count; i++)
        read_argument(reading, &launch->arguments.items[i]);
}

static void spell_value(const struct reading *reading, struct argument *argument)
{
    const struct type *declared = argument->declared;
    const struct type *type = type_plain(argument->type);
    type = type && type->size == argument->size ? type : NULL;
    if (!type && declared && declared->size == argument->size && type_resolve(declared)->kind != TYPE_POINTER)
        type = declared;
    argument->may_hold_pointers = !type || !type_is_scalar(type_resolve(type));
    struct text text = {0};
    struct machine machine = {.core = reading->program->core, .lane = reading->lane};
    struct value value = {
        .type = type, .kind = VALUE_CONSTANT, .long_constant = {argument->bytes, argument->size}};
    if (argument->array) {
        add_array_place(&text, argument->array);
    } else if (!type ||
               value_format(reading->program, &machine, reading->kernel, &value, 0, &text) != KNOWN) {
        text_truncate(&text, 0);
        add_raw_words(&text, argument);
    }
    argument->value = text_finish(&text, &reading->program->arena);
}

static struct argument make_argument(struct reading *reading, size_t number, given_arrays *arrays)
{
    struct arena *arena = &reading->program->arena;
    struct argument argument = read_argument(reading, &reading->launch.arguments.items[number]);
    size_t first = arrays->count;
    if (argument.bytes)
        find_given_arrays(&reading->launch, number, arrays);
    struct text type = {0};
    if (arrays->count > first && arrays->items[first].array.layout->size == argument.size &&
        (argument.array = array_copy(&arrays->items[first].array, arena))) {
        add_array_type(&type, argument.array);
        argument.declared = argument.declared ? argument.declared : descriptor_type(arena, argument.array);
    } else if (!argument.type && argument.declared) {
        type_spell(argument.declared, &type);
    }
    if (type.bytes)
        argument.type = text_finish(&type, arena);
    if (argument.bytes)
        spell_value(reading, &argument);
    return argument;
}

struct arguments kernel_arguments(struct program *program, const struct grid *grid)
{
    // Memory is read through a lane. This one has only what the whole grid shares.
    const struct block block = {.grid = (struct grid *)grid};
    const struct warp warp = {.block = &block};
    const struct lane lane = {.warp = &warp};
    const struct place *kernel = grid_kernel(program, grid);
    struct arguments arguments = {.compiler = place_compiler(kernel)};
    if (!kernel->function || !place_names(kernel))
        return arguments;
    struct reading reading = {
        {&program->arena, place_names(kernel), .use_of = use_of}, program, &lane, kernel};
    struct launch_outline *launch = &reading.launch;
    reading.start = arguments.start = list_parameters(grid, kernel, launch);
    if (!grid->parameters.size && reading.start.space == SPACE_PARAMETER)
        reading.calls = launch_calls_of(program, grid);
    gather_bytes(&reading);
    arguments.size = (uint32_t)launch->bytes.size;
    arguments.compiler = regroup_launch(arguments.compiler, launch);
    given_arrays arrays = {0};
    struct argument *items = ARENA_NEW(&program->arena, struct argument, launch->arguments.count);
    for (; items && arguments.count < launch->arguments.count; arguments.count++)
        items[arguments.count] = make_argument(&reading, arguments.count, &arrays);
    arguments.items = items;
    arguments.arrays = arena_copy(&program->arena, arrays.items, arrays.count, sizeof *arrays.items);
    arguments.array_count = arguments.arrays ? arrays.count : 0;
    arguments.note = note_on(&reading.calls, items, arguments.count);
    if (!arguments.note && arrays.count && arrays.items[0].array.layout->is_a_guess)
        arguments.note =
            "arrays are inferred from how the kernel uses its bytes; a square one may be transposed";
    free(arrays.items);
    free(launch->arguments.items);
    free(launch->descriptors.items);
    free(reading.fields.items);
    free(reading.calls.list.items);
    return arguments;
}
