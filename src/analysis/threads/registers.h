// One thread's registers and predicates, by name.
#ifndef ANALYSIS_THREADS_REGISTERS_H
#define ANALYSIS_THREADS_REGISTERS_H

#include "eval/machine.h"
#include "sass/slots.h"

struct named_register {
    struct slot_name name;
    enum bank_kind bank;
    struct word word;
};

struct register_listing {
    ARRAY(struct named_register) registers; // bank by bank
    enum availability state;                // KNOWN, unless all were asked for and the core has none
};

static inline bool is_predicate_bank(enum bank_kind bank)
{
    return bank == BANK_PREDICATES || bank == BANK_UNIFORM_PREDICATES;
}

// The machine holds the registers of one frame, which is at `address`. `names` is NULL for all, or like " R4
// P0 ". Zero the listing first, and free its array whatever the result.
failure *registers_list(const struct machine *machine, uint64_t address, const char *names,
                        struct register_listing *listing);

#endif
