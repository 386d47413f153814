// What is known to be wrong, as numbers. To add a finding, give it a kind here, and a member of the union if
// it has numbers of its own. The compiler then asks for its case in words/findings.c and in json/findings.c.
#ifndef ANALYSIS_FAULT_FINDINGS_H
#define ANALYSIS_FAULT_FINDINGS_H

#include "analysis/fault/bounds.h"
#include "analysis/memory/allocations.h"
#include "eval/frames.h"

// clang-format off
#define FINDING_KINDS(X)                                                                      \
    /* Causes */                                                                              \
    X(LANE_MASK, "lane_mask")                                                                 \
    X(STACK_OVERFLOW, "stack_overflow")                                                       \
    X(OUT_OF_BOUNDS, "out_of_bounds")                                                         \
    X(EMPTY_TENSOR_MAP, "empty_tensor_map")                                                   \
    X(TENSOR_RANK, "tensor_rank")     /* the map's is not the instruction's */                \
    X(TENSOR_OUTSIDE, "tensor_outside") /* the map describes memory that is not there */      \
    /* About an address */                                                                    \
    X(NULL, "null")                                                                           \
    X(NEAR_NULL, "near_null")                                                                 \
    X(MISALIGNED, "misaligned")                                                               \
    X(UNEXPLAINED, "unexplained")     /* the exception says misaligned, and it is not */      \
    X(WRONG_WINDOW, "wrong_window")                                                           \
    X(PAST_END, "past_end")                                                                   \
    X(STATIC_SHARED, "static_shared") /* past it, in a core that lacks the dynamic size */    \
    X(CLUSTER_PEER, "cluster_peer")                                                           \
    X(VARIABLE, "variable")                                                                   \
    X(RANGE, "range")                 /* a dumped one */                                      \
    X(ALLOCATION, "allocation")                                                               \
    X(FREED, "freed")                                                                         \
    X(FREE_QUEUED, "free_queued")                                                             \
    X(UNRECORDED, "unrecorded")                                                               \
    X(HOST_POINTER, "host_pointer")                                                           \
    X(HOST_ALIAS, "host_alias")
// clang-format on

#define FINDING_ENUMERATOR(kind, name) FINDING_##kind,
enum finding_kind { FINDING_KINDS(FINDING_ENUMERATOR) };

// Where an address lies in, or near, a range.
struct bearing {
    enum side { SIDE_NONE, SIDE_BEFORE, SIDE_INSIDE, SIDE_PAST_END } side;
    uint64_t distance; // from the start, or for SIDE_PAST_END from the end
    uint64_t start, size;
};

enum registration { REGISTRATION_NEVER, REGISTRATION_ENDED, REGISTRATION_UNRECORDED };

struct finding {
    enum finding_kind kind;
    struct bearing bearing;                  // for those that place an address
    const struct allocation_row *allocation; // the recorded one that it is about, or NULL
    union {
        struct {
            uint32_t mask, lanes; // a bit for each lane that runs the instruction, and is not in its mask
        } lane_mask;
        struct stack_overflow {
            size_t depth;              // in calls; 0 in the kernel itself
            uint64_t frame_size, used; // of the innermost function, and of them all; 0 when unknown
            struct frames repeating;   // one round of a recursion, innermost first; empty without one
            size_t repeats;
        } overflow;
        const struct bad_index *bad_index;
        struct {
            unsigned map, instruction;
        } ranks;
        struct {
            uint64_t address, size;
            bool begins_outside; // or else it only ends there
        } tensor;
        int64_t from_null;
        struct {
            unsigned alignment, offset;
        } misaligned;
        struct {
            struct address address;
            bool is_global_access; // or else an atomic
        } wrong_window;
        struct {
            enum space space;
            unsigned bank;
        } past_end;
        struct {
            uint32_t block[3];
            bool is_gone;
        } peer;
        const struct names *variable;
        enum lifetime lifetime;
        struct {
            const struct mapping_row *mapping;
            enum registration registration;
        } host_pointer;
        uint64_t device_address; // of a host alias
    };
};

struct findings {
    struct finding items[8]; // the most telling first
    size_t count;
};

static inline void findings_add(struct findings *findings, struct finding finding)
{
    if (findings->count < COUNT_OF(findings->items))
        findings->items[findings->count++] = finding;
}

static inline struct bearing bearing_of(uint64_t address, uint64_t start, uint64_t size)
{
    if (address < start)
        return (struct bearing){SIDE_BEFORE, start - address, start, size};
    return address - start < size ? (struct bearing){SIDE_INSIDE, address - start, start, size}
                                  : (struct bearing){SIDE_PAST_END, address - start - size, start, size};
}

#endif
