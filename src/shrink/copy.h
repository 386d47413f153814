// Copies parts of one core into another, each with whatever it refers to.
#ifndef SHRINK_COPY_H
#define SHRINK_COPY_H

#include "base/text.h"
#include "core/lane.h"
#include "shrink/shrink.h"

struct copier {
    struct program *program;
    struct cudbgcore_writer *writer;
    bool with_memory;
    struct shrink_summary *summary;
    failure *error;    // after which nothing more is copied
    struct map copied; // by the address of the original
    struct text words; // of the arguments, registers and stacks, some of which are pointers
};

// Consumes the writer's result. What it refuses was damaged, and is noted as that. Returns whether all went
// well.
bool copier_check(struct copier *copier, failure *error);
// Whether it was copied, or that was tried.
bool copier_has(const struct copier *copier, const void *original);

// With the metadata, which gets these flags too.
void copy_devices(struct copier *copier, uint32_t skip_flags);
void copy_code_at(struct copier *copier, const struct place *place);
void copy_grid(struct copier *copier, const struct grid *original);
void copy_sm_exception(struct copier *copier, const struct sm *sm);
void copy_warp(struct copier *copier, const struct warp *original);
// At most what copy_warp would add, without images.
uint64_t warp_copy_size(struct copier *copier, const struct warp *warp);

#endif
