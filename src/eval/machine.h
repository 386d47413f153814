// One thread's registers as a frame of its stack sees them.
#ifndef EVAL_MACHINE_H
#define EVAL_MACHINE_H

#include "core/memory.h"
#include "eval/program.h"

struct word {
    uint32_t value;
    enum availability state;
};

struct machine {
    struct core *core;
    const struct lane *lane;
    struct word slots[SLOT_COUNT];
};

// The registers of the innermost frame. The lane must outlive the machine.
void machine_load(struct machine *machine, struct core *core, const struct lane *lane);
// Turns the registers of the frame at `place` into its caller's.
void machine_unwind(struct machine *machine, const struct place *place);
// The frame's canonical frame address, in local memory.
struct word machine_cfa(const struct machine *machine, const struct place *place);
// Any of the kinds in cubin/storage.h.
struct word machine_read(const struct machine *machine, uint32_t storage);

#endif
