// The lists of what a core holds.
#ifndef VIEW_LISTINGS_H
#define VIEW_LISTINGS_H

#include "analysis/inventory.h"
#include "analysis/threads/call_tree.h"
#include "analysis/threads/occupancy.h"
#include "view/output.h"

void devices_text(struct output *output);
void kernels_text(struct output *output);
void modules_text(struct output *output);
void dumped_sizes_text(struct output *output, struct dumped_sizes sizes);
void sms_text(struct output *output, const struct selection *selection);
void blocks_text(struct output *output, const struct selection *selection);
void warps_text(struct output *output, const struct selection *selection);
// Neighbours that are alike make one entry, unless `all`.
failure *threads_text(struct output *output, const struct selection *selection, bool all);
void call_tree_text(struct output *output, const struct call_tree *tree);

#endif
