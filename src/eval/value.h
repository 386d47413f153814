// A typed value, and where its bytes are.
#ifndef EVAL_VALUE_H
#define EVAL_VALUE_H

#include "eval/machine.h"

struct value {
    const struct type *type;
    enum availability state; // of its place; bytes in memory may still be missing
    enum { VALUE_IN_MEMORY, VALUE_IN_REGISTERS, VALUE_CONSTANT } kind;
    struct address address;
    uint32_t storage[2];    // of the low and the high word; 0 for none
    unsigned __int128 bits; // unless it is in memory or `long_constant` holds it
    unsigned size;          // how many bytes of `bits` are known
    struct span long_constant;
    bool
        is_uncertain; // the instruction at the PC assigns it, or the driver's code may have used its register
    const char *unsupported; // the part of its location that we cannot follow, such as "DW_OP_piece"; or NULL
};

// A variable of the frame at `place`, whose registers the machine holds. A global one has no scope.
struct value value_of_variable(const struct machine *machine, const struct place *place,
                               const struct scope *scope, const struct variable *variable);
enum availability value_read(const struct machine *machine, const struct value *value, uint64_t offset,
                             uint64_t size, void *buffer);
// A number of up to 128 bits, extended to as many. `first_bit` counts from `offset`.
enum availability value_read_bits(const struct machine *machine, const struct value *value, uint64_t offset,
                                  unsigned first_bit, uint64_t width, bool is_signed,
                                  unsigned __int128 *number);
// All of a value that is one number.
enum availability value_number(const struct machine *machine, const struct value *value,
                               unsigned __int128 *number);
// Whether a member of the struct at `offset` exists now, as one of a variant part may not.
enum availability value_has_member(const struct machine *machine, const struct value *value, uint64_t offset,
                                   const struct type *type, const struct member *member, bool *exists);
// The array that the bytes at `offset` describe, as that type. False when they describe none, or are missing.
// The array refers to `layout`.
bool value_array(const struct machine *machine, const struct value *value, uint64_t offset,
                 const struct type *type, struct array_layout *layout, struct array *array);
// A copy of the array that a value describes or refers to, or NULL.
const struct array *value_keep_array(const struct machine *machine, const struct value *value,
                                     struct arena *arena);
// Where the variable lies, if it is in memory and that is known in advance.
enum space variable_space(const struct variable *variable);
// "R4:R5", "R4:?", "local 0xfffcc0", "constant"; nothing when it has no place.
void value_spell_place(const struct value *value, struct text *text);

#endif
