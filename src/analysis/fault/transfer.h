// All the addresses that one instruction uses, and which of them is to blame. A copy has up to three.
#ifndef ANALYSIS_FAULT_TRANSFER_H
#define ANALYSIS_FAULT_TRANSFER_H

#include "analysis/fault/access.h"
#include "analysis/fault/findings.h"
#include "analysis/fault/tensor_map.h"

struct transfer {
    struct access *parts[MOST_ACCESSES]; // as in the instruction
    unsigned count;
    struct access *blamed; // NULL when the instruction has no address that we decode
    bool is_copy;          // it names more than the data: a size, an mbarrier or a tensor map
    uint64_t size;         // of a bulk or tensor copy; 0 when unknown
    unsigned rank;         // of a tiled tensor copy; else 0
    bool has_coordinates;
    int32_t coordinates[MOST_TENSOR_RANK];
    const struct tensor_map *map; // NULL when the core lacks its bytes, or they are no map
    const char *map_argument;     // "arg0+64", when it lies in one
    bool map_is_constant;         // it lies there, or in a constant bank
};

// For the warp of `lane`, which raised exception `code` at `error`. Its parts live in the program's arena.
struct transfer transfer_find(struct program *program, const struct lane *lane, const struct place *error,
                              uint32_t code);
// What is wrong with its tensor map, if it has one.
void transfer_check_map(struct program *program, const struct transfer *transfer, uint32_t code,
                        struct findings *findings);

#endif
