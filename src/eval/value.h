// A typed value, and where its bytes are.
#ifndef EVAL_VALUE_H
#define EVAL_VALUE_H

#include "eval/machine.h"

struct value {
    const struct type *type;
    enum availability state; // of its place; bytes in memory may still be missing
    enum { VALUE_IN_MEMORY, VALUE_IN_REGISTERS, VALUE_CONSTANT } kind;
    struct address address;
    uint32_t storage[2]; // of the low and the high word; 0 for none
    uint64_t bits;       // unless it is in memory or `long_constant` holds it
    unsigned size;       // how many bytes of `bits` are known
    struct span long_constant;
    bool is_uncertain; // the instruction at the PC is the one that assigns it
};

// A variable of the frame at `place`, whose registers the machine holds.
struct value value_of_variable(const struct machine *machine, const struct place *place,
                               const struct scope *scope, const struct variable *variable);
enum availability value_read(const struct machine *machine, const struct value *value, uint64_t offset,
                             uint64_t size, void *buffer);
// "R4:R5", "R4:?", "local 0xfffcc0", "constant"; nothing when it has no place.
void value_spell_place(const struct value *value, struct text *text);

#endif
