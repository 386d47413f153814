// A call stack as the frames that people see: one for each level of inlining at each PC.
#ifndef EVAL_FRAMES_H
#define EVAL_FRAMES_H

#include "eval/machine.h"

struct shown_variable {
    const char *name, *type;
    const char *value;         // unless the state is KNOWN: NULL, or a reference's "@0x10: <not dumped>"
    const char *location;      // NULL when it has none here
    const struct array *array; // that it describes, or NULL
    enum availability state;
    bool is_argument, is_shadowed;
    bool is_uncertain; // its register is just being assigned, or the driver's code may have used it
};

struct frame {
    const struct place *place;
    const struct site *site;
    const struct shown_variable *variables; // arguments, then locals from the innermost scope out
    size_t variable_count;
    struct machine machine; // set by frames_unwind
};

// Innermost first.
struct frames {
    struct frame *items;
    size_t count;
    struct arena *arena; // holds them, and their variables
};

// NULL when the core has no error PC for that exception of the warp.
const struct place *warp_error_place(struct program *program, const struct warp *warp, uint32_t exception);

struct frames frames_at_place(struct program *program, const struct place *place);
// `pcs` is a PC and its return addresses.
struct frames frames_at_pcs(struct program *program, struct arena *arena, struct vantage vantage,
                            const uint64_t *pcs, size_t count);
struct frames frames_of_lane(struct program *program, struct arena *arena, const struct lane *lane);
// Fills in the variables of frames `first` to `last`.
void frames_read_variables(struct program *program, const struct lane *lane, struct frames frames,
                           size_t first, size_t last);
// Gives the frames up to `number` their registers, and returns that one's. The lane must outlive their use.
const struct machine *frames_unwind(struct program *program, const struct lane *lane, struct frames frames,
                                    size_t number);

static inline bool frames_have_variables(struct frames frames)
{
    for (size_t i = 0; i < frames.count; i++)
        if (frames.items[i].variable_count)
            return true;
    return false;
}

// Goes out through the blocks of a frame, and ends with its function or inlined call.
static inline struct scope *enclosing_scope(const struct scope *scope)
{
    return scope->kind == SCOPE_BLOCK ? scope->parent : NULL;
}

#endif
