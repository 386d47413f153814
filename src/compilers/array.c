#include "compilers/array.h"

// More than any GPU can address.
#define LARGEST_SPAN (INT64_C(1) << 48)

static int64_t field_at(const uint8_t *first, unsigned width, unsigned number)
{
    return sign_extend(load_unsigned(first + (size_t)number * width, width), 8 * width);
}

// Saturates, so that a product which is too large stays so.
static int64_t times(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > LARGEST_SPAN || product < -LARGEST_SPAN
               ? LARGEST_SPAN
               : product;
}

// The dimension that is that many places from the one whose elements are neighbours.
static unsigned dimension_at(const struct array *array, enum array_order order, unsigned step)
{
    return order == ORDER_C ? array->rank - 1 - step : step;
}

static bool read_strides(const uint8_t *descriptor, struct array *array)
{
    const struct array_layout *layout = array->layout;
    const uint8_t *strides = descriptor + layout->strides_at;
    int64_t size = (int64_t)array->element_size, next = size;
    for (unsigned step = 0; step < array->rank; step++) {
        unsigned i = dimension_at(array, layout->order, step);
        if (layout->strides == STRIDE_OF_ROWS && step && i == (layout->order == ORDER_C ? 0 : 1)) {
            int64_t padded = times(field_at(strides, stride_width(layout), 0), size);
            if (padded < next)
                return false;
            next = padded;
        }
        array->strides[i] = layout->strides >= STRIDE_OF_ROWS
                                ? next
                                : times(field_at(strides, stride_width(layout), i),
                                        layout->strides == STRIDES_IN_BYTES ? 1 : size);
        next = times(next, array->shape[i]);
    }
    return true;
}

static uint64_t smallest_stride(const struct array *array)
{
    uint64_t smallest = 0;
    for (unsigned i = 0; i < array->rank; i++)
        if (array->strides[i] && (!smallest || (uint64_t)llabs(array->strides[i]) < smallest))
            smallest = (uint64_t)llabs(array->strides[i]);
    return smallest;
}

static bool is_possible(const struct array *array)
{
    int64_t span = 0, count = 1;
    for (unsigned i = 0; i < array->rank; i++) {
        int64_t step = llabs(array->strides[i]);
        if (array->shape[i] < 0 || array->shape[i] >= LARGEST_SPAN ||
            (array->shape[i] > 1 && step && (uint64_t)step < array->element_size && array_count(array)))
            return false;
        span += times(step, MAX(array->shape[i] - 1, 0));
        count = times(count, array->shape[i]);
    }
    return span < LARGEST_SPAN && count < LARGEST_SPAN && (array->data || count == 0);
}

bool array_read(const struct array_layout *layout, const uint8_t *descriptor, struct array *array)
{
    *array = (struct array){
        layout, load_unsigned(descriptor + layout->data_at, sizeof array->data),
        layout->element_size_at ? load_unsigned(descriptor + layout->element_size_at, sizeof(uint64_t))
                                : layout->element_size,
        layout->rank_at ? (unsigned)load_unsigned(descriptor + layout->rank_at, sizeof(uint16_t))
                        : layout->rank};
    if (array->rank > MIN(layout->rank, MOST_RANK) || (layout->rank_at && !array->rank) ||
        array->element_size > UINT32_MAX ||
        (layout->element_size && array->element_size != layout->element_size))
        return false;
    for (unsigned i = 0; i < array->rank; i++)
        array->shape[i] = layout->fixed_extents[i]
                              ? layout->fixed_extents[i]
                              : field_at(descriptor + layout->shape_at, layout->width, i);
    if (!read_strides(descriptor, array))
        return false;
    if (!array->element_size && !layout->element_size_at)
        array->element_size = smallest_stride(array);
    return array->element_size && is_possible(array) &&
           (!layout->count_at ||
            load_unsigned(descriptor + layout->count_at, sizeof(uint64_t)) == array_count(array)) &&
           (layout->order == ORDER_ANY || layout->strides != STRIDES_IN_BYTES ||
            array_is_contiguous(array, layout->order));
}

const struct array *array_copy(const struct array *array, struct arena *arena)
{
    struct array copy = *array;
    copy.layout = arena_copy(arena, array->layout, 1, sizeof *array->layout);
    return copy.layout ? arena_copy(arena, &copy, 1, sizeof copy) : NULL;
}

uint64_t array_count(const struct array *array)
{
    uint64_t count = 1;
    for (unsigned i = 0; i < array->rank; i++)
        count *= (uint64_t)array->shape[i];
    return count;
}

bool array_is_contiguous(const struct array *array, enum array_order order)
{
    int64_t next = (int64_t)array->element_size;
    for (unsigned step = 0; step < array->rank; step++) {
        unsigned i = dimension_at(array, order, step);
        if (array->shape[i] > 1 && array->strides[i] != next)
            return array_count(array) == 0;
        next = times(next, array->shape[i]);
    }
    return true;
}

uint64_t array_address(const struct array *array, const int64_t *indices)
{
    uint64_t address = array->data;
    for (unsigned i = 0; i < array->rank; i++)
        address += (uint64_t)indices[i] * (uint64_t)array->strides[i];
    return address;
}

void array_unravel(const struct array *array, int64_t number, int64_t *indices)
{
    for (unsigned i = array->rank; i-- > 0;) {
        int64_t extent = MAX(array->shape[i], 1), rest = number % extent;
        indices[i] = i ? rest + (rest < 0 ? extent : 0) : number;
        number = number / extent - (rest < 0);
    }
}

// From the lowest element on, takes the longest strides first.
bool array_find(const struct array *array, uint64_t address, int64_t *indices)
{
    if (array_count(array) == 0)
        return false;
    for (unsigned i = 0; i < array->rank; i++)
        indices[i] = array->strides[i] < 0 ? array->shape[i] - 1 : 0;
    uint64_t rest = address - array_address(array, indices), taken = 0;
    for (unsigned round = 0; round < array->rank; round++) {
        unsigned next = array->rank;
        for (unsigned i = 0; i < array->rank; i++)
            if (!(taken >> i & 1) &&
                (next == array->rank || llabs(array->strides[i]) > llabs(array->strides[next])))
                next = i;
        taken |= UINT64_C(1) << next;
        uint64_t step = (uint64_t)llabs(array->strides[next]);
        int64_t steps = step ? (int64_t)MIN(rest / step, (uint64_t)array->shape[next] - 1) : 0;
        indices[next] += array->strides[next] < 0 ? -steps : steps;
        rest -= (uint64_t)steps * step;
    }
    return rest < array->element_size;
}

const char *element_name(const struct type *element)
{
    static const char *const integers[][2] = {
        {"uint8", "int8"}, {"uint16", "int16"}, {"uint32", "int32"}, {"uint64", "int64"}};
    static const char *const others[][2] = {
        {"float", "float32"},
        {"double", "float64"},
        {"__half", "float16"},
        {"__nv_bfloat16", "bfloat16"},
    };
    const struct type *type = element ? type_resolve(element) : NULL;
    if (!type)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(integers); i++)
        if ((type->kind == TYPE_INTEGER || type->kind == TYPE_CHARACTER) && type->size == 1U << i)
            return integers[i][type->is_signed];
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (same_text(type->name, others[i][0]))
            return others[i][1];
    return type->name;
}

void add_indices(struct text *text, const int64_t *indices, unsigned count)
{
    text_add(text, "[");
    for (unsigned i = 0; i < count; i++)
        text_printf(text, "%s%" PRId64, i ? ", " : "", indices[i]);
    text_add(text, "]");
}

void add_array_type(struct text *text, const struct array *array)
{
    const char *name = element_name(array->layout->element);
    if (name)
        text_add(text, name);
    else
        text_printf(text, "%" PRIu64 "-byte", array->element_size);
    add_indices(text, array->shape, array->rank);
}

void add_array_place(struct text *text, const struct array *array)
{
    text_printf(text, "0x%" PRIx64, array->data);
    if (array_is_contiguous(array, ORDER_C))
        return;
    text_add(text, ", strides ");
    add_indices(text, array->strides, array->rank);
}
