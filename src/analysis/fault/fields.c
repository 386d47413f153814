#include "analysis/fault/fields.h"

#include "cubin/ptx_parameters.h"
#include "eval/scalars.h"
#include "sass/uses.h"

static bool is_raw(const struct argument *argument)
{
    return argument->bytes && argument->may_hold_pointers && !argument->declared && !argument->array &&
           !(argument->type && *argument->type && argument->type[strlen(argument->type) - 1] == '*');
}

// A number of bytes is added to an address just as a pointer is. No device's memory lies that near to zero.
static bool is_distance(uint64_t bits)
{
    return bits && imaxabs((int64_t)bits / 2) <= INT32_MAX;
}

static struct inferred_field read_field(struct arena *arena, const struct argument *argument,
                                        struct field field)
{
    uint32_t offset = field.offset - argument->offset;
    uint64_t bits = load_unsigned(argument->bytes + offset, field.size);
    enum field_kind kind = field.kind == FIELD_POINTER && is_distance(bits) ? FIELD_INTEGER : field.kind;
    struct text type = {0}, value = {0};
    if (kind == FIELD_POINTER)
        text_add(&type, "pointer");
    else
        text_printf(&type, "%s%" PRIu32,
                    kind == FIELD_INTEGER ? "int"
                    : kind == FIELD_FLOAT ? "float"
                                          : "bits",
                    field.size * 8);
    if (kind == FIELD_FLOAT)
        add_float(&value, float_format_named(field.size == 4 ? "float" : "double"), bits);
    else if (kind == FIELD_INTEGER && (field.size < 8 || !bits || is_distance(bits)))
        text_printf(&value, "%" PRId64, sign_extend(bits, field.size * 8));
    else
        text_printf(&value, "0x%" PRIx64, bits);
    return (struct inferred_field){offset, text_finish(&type, arena), field.size, text_finish(&value, arena)};
}

static bool is_within(struct field field, const struct argument *argument)
{
    return range_fits(field.offset - argument->offset, field.size, argument->size);
}

static void split(struct arena *arena, const struct argument *argument, struct fields used,
                  struct inferred_argument *inferred)
{
    const struct ptx_parameter *declared = argument->ptx;
    struct field whole = {argument->offset, argument->size,
                          declared && declared->is_pointer ? FIELD_POINTER : FIELD_FLOAT};
    if (declared && (declared->is_pointer || declared->is_float) && (whole.size == 4 || whole.size == 8))
        used = (struct fields){&whole, 1};
    struct inferred_field *fields =
        ARENA_NEW(arena, struct inferred_field, MIN(used.count, (size_t)argument->size));
    for (size_t i = 0; fields && i < used.count; i++) {
        struct field field = used.items[i];
        if (!is_within(field, argument))
            continue;
        // Two words that are only passed on are most often one pointer.
        const struct field *next = i + 1 < used.count ? &used.items[i + 1] : NULL;
        if (field.kind == FIELD_BITS && field.offset % 8 == 0 && next && next->kind == FIELD_BITS &&
            next->offset == field.offset + 4 && is_within(*next, argument))
            field.size += used.items[++i].size;
        fields[inferred->field_count++] = read_field(arena, argument, field);
    }
    inferred->fields = fields;
}

const struct inferred_argument *arguments_infer(struct program *program, const struct grid *grid,
                                                struct arguments arguments)
{
    bool has_raw = false, has_any = false;
    for (size_t i = 0; i < arguments.count; i++)
        has_raw |= is_raw(&arguments.items[i]);
    const struct place *kernel = grid_kernel(program, grid);
    struct graph *graph = has_raw && kernel->function ? binary_graph(kernel->binary, kernel->function) : NULL;
    struct inferred_argument *list =
        graph ? ARENA_NEW(&program->arena, struct inferred_argument, arguments.count) : NULL;
    if (!list)
        return NULL;
    unsigned bank = (unsigned)(arguments.start.offset >> 32);
    struct fields used = fields_used(graph, bank, (uint32_t)arguments.start.offset, arguments.size);
    for (size_t i = 0; i < arguments.count; i++) {
        const struct argument *argument = &arguments.items[i];
        if (is_raw(argument))
            split(&program->arena, argument, used, &list[i]);
        has_any |= list[i].field_count != 0;
    }
    free(used.items);
    return has_any ? list : NULL;
}
