#include "words/memory.h"

#include "eval/scalars.h"

void add_element(struct text *text, const struct buffer *buffer, unsigned __int128 bits, char format)
{
    const struct type *type = buffer->type ? buffer->type : type_plain("unsigned char");
    if (!format)
        format = (char)(float_format_of(type)        ? 'f'
                        : type->kind == TYPE_POINTER ? 'x'
                        : type_is_signed(type)       ? 'd'
                                                     : 'u');
    add_formatted(text, type, bits, (char)(format == 'x' && type->kind != TYPE_POINTER ? 'z' : format));
}

void add_element_at(struct text *text, const struct buffer *buffer, uint64_t index)
{
    uint8_t bytes[sizeof(__int128)] = {0};
    memory_read(buffer->core, buffer->lane,
                (struct address){buffer->address.space, element_address(buffer, index)}, element_size(buffer),
                bytes);
    add_element(text, buffer, element_bits(buffer, bytes, 0), 0);
}

void add_element_position(struct text *text, const struct buffer *buffer, uint64_t index)
{
    int64_t indices[MOST_RANK] = {(int64_t)index};
    if (buffer->is_array)
        array_unravel(&buffer->array, (int64_t)index, indices);
    add_indices(text, indices, buffer->is_array ? buffer->array.rank : 1);
}
