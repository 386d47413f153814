// What the name of a kernel or a device function says about the collective that it performs.
#ifndef ANALYSIS_HANG_COLLECTIVE_H
#define ANALYSIS_HANG_COLLECTIVE_H

#include "base/arena.h"

// In the order in which ranks are compared.
enum collective_part {
    PART_OPERATION, // AllReduce. Outside NCCL, the kernel's name
    PART_VARIANT,   // what its label has in brackets
    PART_TYPE,      // f32
    PART_REDUCTION, // Sum
    PART_ALGORITHM, // RING
    PART_PROTOCOL,  // LL128
    COLLECTIVE_PARTS
};

struct collective {
    const char *parts[COLLECTIVE_PARTS]; // NULL where the name does not say
    bool is_nccl;
    bool is_named;    // by NCCL, or with a word such as all_reduce
    bool is_pairwise; // each pair of ranks counts steps of its own
};

// `name` is a label with its namespaces, and `type` its number types or NULL.
struct collective collective_named(struct arena *arena, const char *name, const char *type);
// Whether a kernel of that name is a collective, even when nobody has seen it poll.
bool launches_collective(const char *name);
// One that an NCCL kernel dispatches to. It tells the collective better than the kernel, which can run any.
bool is_nccl_function(const char *name);

// "operation"
const char *collective_part_name(enum collective_part part);

#endif
