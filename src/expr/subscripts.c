// Indices into the arrays that compilers pass with their shapes.
#include "expr/tree.h"

// Both a[i, j] and a[i][j].
static const struct node *take_indices(struct compiler *compiler, unsigned room,
                                       const struct node *(*take_index)(struct compiler *))
{
    size_t at = compiler->token.at;
    if (room == 0)
        return refuse(compiler, at, "the array does not have this many dimensions");
    const struct node *index = as_offset(compiler, take_index(compiler)), *rest = NULL;
    if (index && (accept_token(compiler, ",") ||
                  (expect_token(compiler, "]") && room > 1 && accept_token(compiler, "["))))
        rest = take_indices(compiler, room - 1, take_index);
    return index ? make_node(compiler, (struct node){NODE_LIST, index->type, at, index, rest}) : NULL;
}

const struct node *take_subscript(struct compiler *compiler, const struct node *array,
                                  const struct node *(*take_index)(struct compiler *), size_t at)
{
    struct array_layout layout;
    if (!array_layout_of(array->type, &layout))
        return NULL;
    static const char *const words[] = {
        [1] = "unsigned char", [2] = "unsigned short", [4] = "unsigned int", [8] = "unsigned long"};
    const struct type *element = layout.element;
    if (!element && !layout.element_size)
        return refuse(compiler, at, "the type of its elements is not known; cast its data");
    if (!element)
        element = layout.element_size < COUNT_OF(words) && words[layout.element_size]
                      ? type_plain(words[layout.element_size])
                      : untyped_type(compiler, layout.element_size);
    const struct node *indices = take_indices(compiler, layout.rank, take_index);
    return indices ? make_node(compiler, (struct node){NODE_SUBSCRIPT, element, at, array, indices,
                                                       .is_untyped = !layout.element})
                   : NULL;
}
