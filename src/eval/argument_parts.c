// Names for the bytes that a kernel's code reads from its arguments, and for the elements that they lead to.
#include "eval/arguments.h"

// An array's pointer stands for the array.
static void add_field_name(struct text *text, const struct given_array *given, uint32_t offset)
{
    const struct array_layout *layout = given->array.layout;
    uint32_t extent = (offset - layout->shape_at) / layout->width,
             stride = (offset - layout->strides_at) / stride_width(layout);
    text_add(text, given->name);
    if (offset - layout->data_at < sizeof given->array.data)
        return;
    if (offset < layout->strides_at && extent < given->array.rank)
        text_printf(text, ".shape[%" PRIu32 "]", extent);
    else if (stride < given->array.rank)
        text_printf(text, ".strides[%" PRIu32 "]",
                    layout->strides == STRIDE_OF_ROWS ? layout->order == ORDER_FORTRAN : stride);
    else if (layout->count_at && offset - layout->count_at < sizeof(uint64_t))
        text_add(text, ".size");
    else
        text_printf(text, "+%" PRIu32, offset);
}

struct argument_part argument_part_at(struct program *program, struct arguments arguments, unsigned bank,
                                      uint64_t offset, unsigned size)
{
    struct argument_part part = {0};
    uint64_t at = ((uint64_t)bank << 32 | offset) - arguments.start.offset;
    if (at >= arguments.size)
        return part;
    for (size_t i = 0; i < arguments.count && !part.argument; i++)
        if (at - arguments.items[i].offset < arguments.items[i].size)
            part = (struct argument_part){&arguments.items[i], i, (uint32_t)at - arguments.items[i].offset};
    for (size_t i = 0; i < arguments.array_count; i++)
        if (at - arguments.arrays[i].offset < arguments.arrays[i].array.layout->size)
            part.array = &arguments.arrays[i];
    struct text name = {0};
    if (part.array)
        add_field_name(&name, part.array, (uint32_t)at - part.array->offset);
    else if (part.argument)
        add_part_name(
            &name,
            &(struct written_argument){.name = part.argument->name, .declared = part.argument->declared},
            part.number, part.offset, size);
    else
        text_printf(&name, "launch+%" PRIu64, at);
    part.name = text_finish(&name, &program->arena);
    return part;
}

const char *given_element_name(struct program *program, const struct given_array *given, uint64_t address)
{
    int64_t indices[MOST_RANK];
    if (!given || !array_find(&given->array, address, indices))
        return NULL;
    struct text name = {0};
    text_add(&name, given->name);
    add_indices(&name, indices, given->array.rank);
    return text_finish(&name, &program->arena);
}
