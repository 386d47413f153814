#include "analysis/memory/buffer.h"

#include "eval/notation.h"
#include "eval/scalars.h"

enum { PART_SIZE = 64 << 10, USUAL_ELEMENTS = 32, USUAL_BYTES = 128 };

const struct type *element_type_named(const char *name)
{
    static const char *const names[][4] = {
        {"signed char", "i8", "int8", "int8_t"},
        {"unsigned char", "u8", "uint8", "uint8_t"},
        {"short", "i16", "int16", "int16_t"},
        {"unsigned short", "u16", "uint16", "uint16_t"},
        {"int", "i32", "int32", "int32_t"},
        {"unsigned int", "u32", "uint32", "uint32_t"},
        {"long", "i64", "int64", "int64_t"},
        {"unsigned long", "u64", "uint64", "uint64_t"},
        {"unsigned int", "unsigned", "uint", "uint"},
        {"unsigned long", "size_t", "pointer", "ptr"},
        {"float", "f32", "float32", "fp32"},
        {"double", "f64", "float64", "fp64"},
        {"__half", "f16", "float16", "fp16"},
        {"__half", "half", "half", "half"},
        {"__nv_bfloat16", "bf16", "bfloat16", "nv_bfloat16"},
        {"__nv_fp8_e4m3", "e4m3", "fp8_e4m3", "fp8"},
        {"__nv_fp8_e5m2", "e5m2", "fp8_e5m2", "bf8"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t j = 0; j < COUNT_OF(names[i]); j++)
            if (strcasecmp(names[i][j], name) == 0)
                return type_plain(names[i][0]);
    return type_plain(name) && type_plain(name)->size ? type_plain(name) : NULL;
}

// `*size` is 0 unless the expression has an end of its own.
static failure *find_start(const struct expression *expression, struct buffer *buffer,
                           const struct type **holds, uint64_t *size)
{
    struct value value;
    failure *error = expression_evaluate(expression, buffer->lane, &value);
    if (error)
        return error;
    const struct type *type = type_resolve(value.type);
    unsigned __int128 bits = 0;
    if (type->kind == TYPE_POINTER || type_is_integer(type)) {
        value.state = value_number(&(struct machine){buffer->core, buffer->lane}, &value, &bits);
        value.address = (struct address){type->space, (uint64_t)bits};
        *holds = type->kind == TYPE_POINTER ? type->target : NULL;
    } else if (value.state == KNOWN && value.kind != VALUE_IN_MEMORY) {
        return fail(CUDBGCORE_INVALID, "%s is no address, and is not in memory", expression->text);
    } else {
        *holds = expression->is_untyped ? NULL : type;
        *size = type->size;
    }
    if (value.is_uncertain)
        damage_note(&expression->viewpoint.program->notices,
                    "the address is uncertain: its register is just being assigned");
    buffer->address = value.address;
    return value.state == KNOWN ? NULL
                                : fail(CUDBGCORE_NOT_FOUND, "the address is not known: %s is %s",
                                       expression->text, availability_words(value.state));
}

failure *buffer_locate(const char *where, const struct viewpoint *viewpoint, const struct lane *lane,
                       struct buffer_choices choices, struct buffer *buffer)
{
    struct expression expression;
    const struct type *holds = NULL;
    uint64_t size = 0;
    *buffer = (struct buffer){viewpoint->program->core, lane};
    struct viewpoint addressing = *viewpoint;
    addressing.is_address = true;
    failure *error = expression_compile(where, &addressing, &expression);
    if (error || (error = find_start(&expression, buffer, &holds, &size)))
        return error;
    while (holds && (holds = type_resolve(holds))->kind == TYPE_ARRAY)
        holds = holds->target;
    buffer->type = choices.as_bytes                 ? NULL
                   : choices.type                   ? element_type_named(choices.type)
                   : holds && type_is_scalar(holds) ? holds
                                                    : NULL;
    // A number that only happens to lie in the window of another space is taken as it is.
    struct address resolved = resolve_generic(lane, buffer->address);
    if (choices.space.present && choices.space.value != SPACE_GENERIC &&
        choices.space.value != resolved.space)
        resolved = (struct address){(enum space)choices.space.value, buffer->address.offset};
    buffer->address = resolved;
    buffer->count = choices.count.present ? choices.count.value
                    : size                ? size / element_size(buffer)
                    : buffer->type        ? USUAL_ELEMENTS
                                          : USUAL_BYTES;
    uint64_t room = buffer->address.space == SPACE_GLOBAL ? MIN(LIMIT_UNPACKED_SIZE, ~buffer->address.offset)
                                                          : WINDOW_SIZE;
    if (buffer->count == 0 || buffer->count > room / element_size(buffer))
        return fail(CUDBGCORE_INVALID, "%" PRIu64 " elements are %s", buffer->count,
                    buffer->count ? "more than that address space can hold" : "nothing to read");
    return NULL;
}

static enum availability read_elements(const struct buffer *buffer, uint64_t first, uint64_t count,
                                       void *bytes)
{
    return memory_read(buffer->core, buffer->lane,
                       (struct address){buffer->address.space, element_address(buffer, first)},
                       count * element_size(buffer), bytes);
}

static struct stretch read_stretch(const struct buffer *buffer, uint64_t first, uint8_t *bytes)
{
    uint64_t size = element_size(buffer), left = buffer->count - first;
    struct stretch stretch = {first, 1, read_elements(buffer, first, 1, bytes)};
    if (stretch.state != KNOWN) {
        uint64_t gap = buffer->address.space == SPACE_GLOBAL
                           ? global_gap(buffer->core, element_address(buffer, first))
                           : 1;
        stretch.count = MIN(MAX(gap / size, 1), left);
        return stretch;
    }
    uint64_t most = MIN(left, PART_SIZE / size);
    for (uint64_t step = most; step && stretch.count < most;) {
        step = MIN(step, most - stretch.count);
        if (read_elements(buffer, first + stretch.count, step, bytes + stretch.count * size) == KNOWN)
            stretch.count += step;
        else
            step /= 2;
    }
    stretch.bytes = bytes;
    return stretch;
}

void buffer_visit(const struct buffer *buffer, stretch_visitor *visit, void *context)
{
    uint8_t bytes[PART_SIZE];
    struct stretch gap = {0};
    for (uint64_t first = 0; first < buffer->count;) {
        struct stretch stretch = read_stretch(buffer, first, bytes);
        first += stretch.count;
        if (gap.count && gap.state == stretch.state) {
            gap.count += stretch.count;
            continue;
        }
        if ((gap.count && !visit(context, buffer, &gap)) ||
            (stretch.bytes && !visit(context, buffer, &stretch)))
            return;
        gap = stretch.bytes ? (struct stretch){0} : stretch;
    }
    if (gap.count)
        visit(context, buffer, &gap);
}

unsigned __int128 element_bits(const struct buffer *buffer, const uint8_t *bytes, uint64_t index)
{
    unsigned __int128 bits = 0;
    uint64_t size = element_size(buffer);
    memcpy(&bits, bytes + index * size, size);
    if (size < sizeof bits && buffer->type && type_is_signed(buffer->type))
        bits = (unsigned __int128)sign_extend((uint64_t)bits, 8 * (unsigned)size);
    return bits;
}

static bool add_stretch(void *statistics, const struct buffer *buffer, const struct stretch *stretch)
{
    const struct float_format *format = buffer->type ? float_format_of(buffer->type) : NULL;
    const struct type *type = buffer->type ? buffer->type : type_plain("unsigned char");
    for (uint64_t i = 0; stretch->bytes && i < stretch->count; i++) {
        unsigned __int128 bits = element_bits(buffer, stretch->bytes, i);
        statistics_add(statistics, format ? float_value(format, (uint64_t)bits) : number_value(type, bits),
                       stretch->first + i);
    }
    return true;
}

uint64_t buffer_summarise(const struct buffer *buffer, struct statistics *statistics)
{
    buffer_visit(buffer, add_stretch, statistics);
    return buffer->count - statistics->finite - statistics->nans - statistics->infinities;
}
