// The only door from a cubin to libdwarf: debugging information entries as plain structs.
#ifndef DWARF_DIE_H
#define DWARF_DIE_H

#include "cubin/image.h"

#include <dwarf.h>

// A DWARF expression's step.
struct operation {
    uint8_t code;
    uint64_t operands[2];
};

// An expression, and the addresses over which it holds.
struct located_range {
    uint64_t start, end;
    const struct operation *operations;
    size_t operation_count;
};

struct location {
    const struct located_range *ranges;
    size_t range_count;
    bool damaged;
};

// A number that an entry may lack.
struct optional {
    bool present;
    uint64_t value;
};

// Strings live as long as the image. References are offsets in .debug_info, 0 for none.
struct die {
    uint64_t offset;
    unsigned tag;
    const char *name, *linkage_name;
    uint64_t type, origin; // origin: the abstract instance or the declaration that this one completes
    bool is_declaration, is_artificial, has_location;
    struct optional low_pc, high_pc, ranges;
    struct optional byte_size, bit_size, bit_offset, data_bit_offset, member_offset, count;
    struct optional lower_bound, upper_bound, discriminant;
    struct optional constant; // sign-extended when its form is signed
    struct span constant_bytes;
    unsigned unsupported; // an attribute that changes how its bytes are read, in a way that we do not follow
    uint64_t selector, encoding, address_class, call_file, call_line, call_column;
};

struct die_reader;
// Returns whether to go on.
typedef bool die_visitor(void *context, const struct die *die);

// NULL when the image has no entries, or they cannot be read.
struct die_reader *die_reader_open(const struct image *image);
// Accepts NULL.
void die_reader_close(struct die_reader *reader);

bool die_read(struct die_reader *reader, uint64_t offset, struct die *die);
void die_visit_children(struct die_reader *reader, uint64_t offset, die_visitor *visit, void *context);
// Visits the subprograms, going on from where the last call was told to stop.
void die_visit_subprograms(struct die_reader *reader, die_visitor *visit, void *context);
// Visits the children of each unit that the search for subprograms has reached.
void die_visit_units(struct die_reader *reader, die_visitor *visit, void *context);
// `attribute` is DW_AT_location or DW_AT_frame_base. No ranges when the entry lacks it.
struct location die_location(struct die_reader *reader, uint64_t offset, unsigned attribute,
                             struct arena *arena);

// "DW_TAG_set_type", "DW_AT_byte_stride", "DW_OP_piece", "DW_ATE_edited". Never NULL.
enum construct { CONSTRUCT_TAG, CONSTRUCT_ATTRIBUTE, CONSTRUCT_OPERATION, CONSTRUCT_ENCODING };
const char *construct_name(enum construct kind, unsigned code);

#endif
