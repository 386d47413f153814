// One thread's registers as a frame of its stack sees them. Nothing is read until it is asked for.
#ifndef EVAL_MACHINE_H
#define EVAL_MACHINE_H

#include "core/memory.h"
#include "eval/program.h"

struct word {
    uint32_t value;
    enum availability state;
    bool is_presumed; // it is right only if the driver's code left the register alone, as the ABI says
};

// With only a core and a lane, it is that of the innermost frame. Without a lane it reaches only global
// memory.
struct machine {
    struct core *core;
    const struct lane *lane;
    const struct machine *callee;
    const struct frame_rules *callee_rules; // NULL when nothing says what the callee did
    struct word stack_pointer;
    const struct word *settled; // all of its slots, or NULL
    bool rules_are_presumed;
};

// The registers of the caller of the frame at `place`. The callee must outlive them.
struct machine machine_of_caller(const struct machine *callee, const struct place *place);
// Reads every slot now, so that reads from further out stop here. The storage must outlive the machine.
void machine_settle(struct machine *machine, struct word storage[SLOT_COUNT]);
// The frame's canonical frame address, in local memory.
struct word machine_cfa(const struct machine *machine, const struct place *place);
struct word machine_slot(const struct machine *machine, unsigned slot);
// Any of the kinds in cubin/storage.h.
struct word machine_read(const struct machine *machine, uint32_t storage);

#endif
