// What a core still holds of a lane's values.
#ifndef ANALYSIS_DERIVE_SURVIVORS_H
#define ANALYSIS_DERIVE_SURVIVORS_H

#include "analysis/derive/neighbours.h"
#include "eval/machine.h"

enum { MOST_FRAMES = 16 };

// The innermost frames of a lane.
struct stack_view {
    const struct place *places[MOST_FRAMES];
    unsigned count;
};

struct survivors {
    struct program *program;
    const struct image *image;
    struct span table, addresses; // the compiler's constants, and where the variables are
    struct lane lane;
    bool is_any_lane;       // only what holds for the whole grid is given
    bool is_in_later_round; // of a loop around the instruction of interest
    struct machine machines[MOST_FRAMES], *machine;
    struct neighbours neighbours;
    uint8_t fates[MOST_TERMS]; // of what each load read, by its term's index
};

struct stack_view stack_view_of(struct program *program, const struct lane *lane);
// For any lane of that one's grid, in code of that image.
void survivors_init(struct survivors *survivors, struct program *program, const struct lane *lane,
                    const struct image *image);
// For the registers of that frame. Those that a callee without rules must preserve are taken as they stand.
void survivors_open(struct survivors *survivors, const struct lane *lane, const struct stack_view *stack,
                    unsigned frame);
// The bank's number is the address's high word.
bool survivors_read_bank(const struct survivors *survivors, uint64_t address, unsigned size, uint64_t *value);
// For the solver: a word of a constant bank, a special register, or what a load would read now.
bool survivors_read(void *context, const struct term *leaf, uint64_t *value);
// For the solver too. This one gives the start of a window, as the context has it.
bool survivors_presume(void *context, const struct term *leaf, uint64_t *value);
// This one looks among the kernel's arguments, for a value that is no small number.
struct bits survivors_locate(void *context, const struct term *load);

#endif
