// An array whose shape and strides travel with its pointer, in a descriptor. format/compilers.md has each
// compiler's.
#ifndef COMPILERS_ARRAY_H
#define COMPILERS_ARRAY_H

#include "dwarf/types.h"

enum { MOST_RANK = 16, LARGEST_DESCRIPTOR = 512 };

// Which index moves to the next element: the last, as in C, or the first, as in Fortran.
enum array_order { ORDER_ANY, ORDER_C, ORDER_FORTRAN };

enum stride_fields {
    STRIDES_IN_BYTES,    // one for each dimension
    STRIDES_IN_ELEMENTS, // likewise
    STRIDE_OF_ROWS,      // one, in elements: of the first dimension in C's order, of the second in Fortran's
    STRIDES_IMPLIED,     // none: the order gives them
};

// Where a descriptor keeps what. Places are byte offsets in it.
struct array_layout {
    uint32_t size;
    const struct type *element; // NULL when unknown
    uint64_t element_size;      // 0 when only the descriptor, or the kernel's use of it, can tell
    unsigned rank;              // with `rank_at`, the highest
    unsigned width;             // of each extent, and of each stride unless those are wide
    bool has_wide_strides;      // of 64 bits
    uint32_t data_at, shape_at, strides_at;
    uint32_t count_at, element_size_at, rank_at; // 0 for a field that it lacks
    uint32_t fixed_extents[MOST_RANK];           // the last dimensions may be in the type, and not stored
    enum stride_fields strides;
    enum array_order order;
    bool wraps;      // a negative index counts from the end
    bool flattens;   // code may index it with one number, whatever its rank
    bool is_a_guess; // no name or type says that this is an array
};

struct array {
    const struct array_layout *layout;
    uint64_t data, element_size;
    unsigned rank;
    int64_t shape[MOST_RANK], strides[MOST_RANK]; // the strides are in bytes
};

static inline unsigned stride_width(const struct array_layout *layout)
{
    return layout->has_wide_strides ? sizeof(int64_t) : layout->width;
}

// False unless the descriptor's fields agree with each other and with the layout, which must outlive the
// array.
bool array_read(const struct array_layout *layout, const uint8_t *descriptor, struct array *array);
// With a layout of its own. NULL when memory runs out.
const struct array *array_copy(const struct array *array, struct arena *arena);
uint64_t array_count(const struct array *array);
// Whether its elements lie side by side in that order.
bool array_is_contiguous(const struct array *array, enum array_order order);
uint64_t array_address(const struct array *array, const int64_t *indices);
// The indices of the element with that number, in C's order. The first takes all that is out of bounds.
void array_unravel(const struct array *array, int64_t number, int64_t *indices);
// False unless an element holds the address.
bool array_find(const struct array *array, uint64_t address, int64_t *indices);

// NumPy's name for a number's type, such as "float32"; any other's own name, or NULL.
const char *element_name(const struct type *element);
// "float32[50, 16]", or "4-byte[50, 16]".
void add_array_type(struct text *text, const struct array *array);
// "0x7f0000001000", with the strides unless they are C's.
void add_array_place(struct text *text, const struct array *array);
// "[50, 16]"
void add_indices(struct text *text, const int64_t *indices, unsigned count);

#endif
