// What a bad address was made of, and which part of that is out of line.
#ifndef ANALYSIS_FAULT_ORIGIN_H
#define ANALYSIS_FAULT_ORIGIN_H

#include "analysis/derive/formula.h"
#include "analysis/fault/address.h"

enum look {
    LOOK_PLAIN,
    // Of a base
    LOOK_NULL,
    LOOK_SMALL_NUMBER,
    LOOK_HOST_POINTER,
    LOOK_UNMAPPED,
    LOOK_MISALIGNED,
    // Of anything
    LOOK_SENTINEL,
    LOOK_FLOAT,
    // Of an index
    LOOK_POINTER,
    LOOK_NEGATIVE,
    LOOK_UNSIGNED_NEGATIVE,
};

enum { MOST_INPUTS = 48 };

// Each once, in the order of the formulas that they are from.
struct input_list {
    const struct input *items[MOST_INPUTS];
    size_t count;
};

// A sum or product of 32 bits that did not fit.
struct overflow {
    const struct formula *formula; // NULL when there is none
    __int128 exact;
    int64_t wrapped;
};

// The indices that would have kept the access within the memory that its base points into.
struct validity {
    enum { BOUNDS_NONE, BOUNDS_ALLOCATION, BOUNDS_DUMPED, BOUNDS_SHARED } bounds;
    uint64_t start, size;      // of that memory
    const struct input *input; // whose values they are; NULL for elements of the access's size, from the base
    int64_t first, last, actual;
};

struct origin {
    const struct formula *formula;
    struct input_list inputs;
    const struct input *suspect; // NULL when none stands out
    enum look look;              // of the suspect
    struct overflow overflow;
    struct validity valid;
};

struct bad_address {
    const struct formula *formula;
    const struct memory_operand *operand;
    const struct judged_address *judged; // NULL when the address is lost
    bool is_apart;                       // from those of most lanes
};

// It lives in the program's arena. NULL when the formula says nothing.
const struct origin *origin_of(struct program *program, const struct bad_address *address);
void inputs_gather(struct input_list *list, const struct formula *formula);
// What a number looks like on its own: a sentinel, a float, or nothing.
enum look look_of_number(const struct input *input);

#endif
