#include "analysis/memory/buffer.h"

#include "eval/notation.h"
#include "eval/scalars.h"

enum {
    PART_SIZE = 64 << 10,
    USUAL_ELEMENTS = 32,
    USUAL_BYTES = 128,
    DEEPEST_ELEMENT = 4,
    MOST_COMPONENTS = 16
};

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

// The one type of number that fills a vector, a matrix or a complex number. NULL when there is none.
static const struct type *number_inside(const struct type *type, unsigned depth)
{
    const struct member *members = NULL;
    type = type_resolve(type);
    if (type_is_scalar(type) || depth == DEEPEST_ELEMENT)
        return type_is_scalar(type) ? type : NULL;
    if (type->kind == TYPE_ARRAY)
        return number_inside(type->target, depth + 1);
    const struct type *number = NULL;
    uint64_t filled = 0;
    size_t count = type->kind == TYPE_STRUCT ? type_members(type, &members) : 0;
    for (size_t i = 0; i < count && count <= MOST_COMPONENTS; i++) {
        const struct type *one = members[i].bit_count ? NULL : number_inside(members[i].type, depth + 1);
        if (!one || (number && number != one))
            return NULL;
        number = one;
        filled += members[i].type->size;
    }
    return filled == type->size ? number : NULL;
}

static failure *take_array(struct buffer *buffer, const struct array *array, struct buffer_choices choices,
                           struct damage *notices)
{
    const struct type *element = array->layout->element;
    if (!choices.as_bytes && !choices.type) {
        buffer->type = element ? number_inside(element, 0) : NULL;
        buffer->is_complex =
            buffer->type && element_name(element) && strstr(element_name(element), "complex");
        if (!element)
            damage_note(notices,
                        "the type of the elements is not known, so these are bytes; --type f32 names one");
    }
    uint64_t size = element_size(buffer), parts = array->element_size / size;
    buffer->array = *array;
    buffer->array.layout = NULL;
    buffer->array.element_size = size;
    buffer->count =
        choices.count.present ? choices.count.value : array_count(array) * array->element_size / size;
    buffer->is_array = array->element_size % size == 0 && (parts == 1 || array->rank < MOST_RANK) &&
                       buffer->count <= array_count(array) * parts;
    if (buffer->is_array && parts > 1) {
        buffer->array.shape[array->rank] = (int64_t)parts;
        buffer->array.strides[buffer->array.rank++] = (int64_t)size;
    }
    if (buffer->is_array || array_is_contiguous(array, ORDER_C))
        return NULL;
    return fail(CUDBGCORE_INVALID,
                "the array has %" PRIu64 " elements of %" PRIu64
                " bytes that do not lie side by side, so it cannot be read that way",
                array_count(array), array->element_size);
}

// `*size` is 0 unless the expression has an end of its own.
static failure *find_start(const struct expression *expression, struct buffer *buffer,
                           const struct type **holds, uint64_t *size, const struct array **array)
{
    struct value value;
    failure *error = expression_evaluate(expression, buffer->lane, &value);
    if (error)
        return error;
    const struct type *type = type_resolve(value.type);
    unsigned __int128 bits = 0;
    struct machine machine = {buffer->core, buffer->lane};
    struct array_layout layout;
    if ((*array = value_keep_array(&machine, &value, expression->viewpoint.frames.arena))) {
        value.address = (struct address){SPACE_GENERIC, (*array)->data};
    } else if (array_layout_of(type, &layout) && value.state == KNOWN) {
        return fail(CUDBGCORE_NOT_FOUND,
                    "the fields of the array %s are missing, or do not agree with each other",
                    expression->text);
    } else if (type->kind == TYPE_POINTER || type_is_integer(type)) {
        value.state = value_number(&machine, &value, &bits);
        value.address = (struct address){type->space, (uint64_t)bits};
        *holds = type->kind == TYPE_POINTER ? type->target : NULL;
    } else if (value.state == KNOWN && value.kind != VALUE_IN_MEMORY) {
        return fail(CUDBGCORE_INVALID, "%s is no address, and is not in memory", expression->text);
    } else {
        *holds = expression->is_untyped ? NULL : type;
        *size = type->size;
    }
    buffer->is_uncertain = value.is_uncertain;
    if (value.is_uncertain)
        damage_note(&expression->viewpoint.program->notices,
                    "the address is uncertain: its register may hold something else");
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
    const struct array *array = NULL;
    uint64_t size = 0;
    *buffer = (struct buffer){viewpoint->program->core, lane};
    struct viewpoint addressing = *viewpoint;
    addressing.is_address = true;
    failure *error = expression_compile(where, &addressing, &expression);
    if (error || (error = find_start(&expression, buffer, &holds, &size, &array)))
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
    if (array && (error = take_array(buffer, array, choices, &viewpoint->program->notices)))
        return error;
    buffer->array.data = buffer->address.offset;
    uint64_t room = buffer->address.space == SPACE_GLOBAL ? MIN(LIMIT_UNPACKED_SIZE, ~buffer->address.offset)
                                                          : WINDOW_SIZE;
    if (buffer->count == 0 || buffer->count > room / element_size(buffer))
        return fail(CUDBGCORE_INVALID, "%" PRIu64 " elements are %s", buffer->count,
                    buffer->count ? "more than that address space can hold" : "nothing to read");
    return NULL;
}

static bool is_scattered(const struct buffer *buffer)
{
    return buffer->is_array && !array_is_contiguous(&buffer->array, ORDER_C);
}

static enum availability read_elements(const struct buffer *buffer, uint64_t first, uint64_t count,
                                       uint8_t *bytes)
{
    uint64_t size = element_size(buffer), run = is_scattered(buffer) ? 1 : count;
    enum availability state = KNOWN;
    for (uint64_t done = 0; done < count && state == KNOWN; done += run)
        state = memory_read(buffer->core, buffer->lane,
                            (struct address){buffer->address.space, element_address(buffer, first + done)},
                            run * size, bytes + done * size);
    return state;
}

// How many elements, from one that is missing, surely are too.
static uint64_t count_missing(const struct buffer *buffer, uint64_t first)
{
    const struct array *array = &buffer->array;
    if (buffer->address.space != SPACE_GLOBAL)
        return 1;
    if (!is_scattered(buffer))
        return global_gap(buffer->core, element_address(buffer, first)) / element_size(buffer);
    uint64_t lowest = array->data, span = 0;
    for (unsigned i = 0; i < array->rank; i++) {
        uint64_t length = (uint64_t)(llabs(array->strides[i]) * (array->shape[i] - 1));
        lowest -= array->strides[i] < 0 ? length : 0;
        span += length;
    }
    uint8_t byte;
    return global_read(buffer->core, lowest, 1, &byte) != KNOWN && global_gap(buffer->core, lowest) > span
               ? buffer->count
               : 1;
}

static struct stretch read_stretch(const struct buffer *buffer, uint64_t first, uint8_t *bytes)
{
    uint64_t size = element_size(buffer), left = buffer->count - first;
    struct stretch stretch = {first, 1, read_elements(buffer, first, 1, bytes)};
    if (stretch.state != KNOWN) {
        uint64_t missing = count_missing(buffer, first);
        stretch.count = MIN(MAX(missing, 1), left);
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
