// A call stack as the frames that people see: one for each level of inlining at each PC.
#ifndef EVAL_FRAMES_H
#define EVAL_FRAMES_H

#include "eval/machine.h"

struct shown_variable {
    const char *name, *type;
    const char *value;    // unless the state is KNOWN: NULL, or a reference's "@0x10: <not dumped>"
    const char *location; // NULL when it has none here
    enum availability state;
    bool is_argument, is_shadowed;
    bool is_uncertain; // its register is just being assigned, and may still hold something else
};

struct frame {
    const struct place *place;
    const struct site *site;
    const struct shown_variable *variables; // arguments, then locals from the innermost scope out
    size_t variable_count;
};

// Innermost first. It lives in the program's arena.
struct frames {
    struct frame *items;
    size_t count;
};

// NULL when the core has no error PC for that exception of the warp.
const struct place *warp_error_place(struct program *program, const struct warp *warp, uint32_t exception);

struct frames frames_at_place(struct program *program, const struct place *place);
// `pcs` is a PC and its return addresses.
struct frames frames_at_pcs(struct program *program, struct vantage vantage, const uint64_t *pcs,
                            size_t count);
struct frames frames_of_lane(struct program *program, const struct lane *lane);
// Fills in the variables of frames `first` to `last`.
void frames_read_variables(struct program *program, const struct lane *lane, struct frames frames,
                           size_t first, size_t last);
// The registers as frame `number` sees them.
void frames_load_machine(struct program *program, const struct lane *lane, struct frames frames,
                         size_t number, struct machine *machine);

#endif
