// Finds what a register or a word of the stack holds at an instruction, as a term. Each value is named by the
// latest run of the instruction that made it; where ways join there is a choice, and at the top of a loop a
// carried value.
#ifndef ANALYSIS_DERIVE_SLICE_H
#define ANALYSIS_DERIVE_SLICE_H

#include "analysis/derive/scene.h"

void reading_begin(struct reading *reading, struct scene *scene, struct position position);

// What is asked for next may take this part of the room that is left, so that one value with a long history
// cannot crowd out the others.
void slice_allow(struct slicer *slicer, unsigned parts);
// Slices the postponed branches, as far as there is room.
void slice_catch_up(struct slicer *slicer);
// Never NULL: past a limit, it is unknown.
struct term *slice_value(struct scene *scene, struct position position, uint32_t slot);
// What is true of any lane that went from one node to the next.
struct term *slice_edge(struct scene *scene, uint32_t from, uint32_t to);
// What must hold if the lane came to a join by that one of its sources.
struct term *slice_way(struct scene *scene, uint32_t node, uint32_t way);
// Whether a lane at its dominator comes to the node whenever the next term holds.
bool slice_is_decided(const struct scene *scene, uint32_t node);
// What is true of any lane that came to the node from its dominator.
struct term *slice_arrival(struct scene *scene, uint32_t node);

#endif
