// The tables of what a core holds.
#ifndef VIEW_LISTINGS_H
#define VIEW_LISTINGS_H

#include "analysis/threads/call_tree.h"
#include "analysis/threads/selection.h"
#include "view/output.h"

void show_devices(struct output *output);
void show_kernels(struct output *output);
void show_modules(struct output *output);
void show_sms(struct output *output, const struct selection *selection);
void show_blocks(struct output *output, const struct selection *selection);
void show_warps(struct output *output, const struct selection *selection);
failure *show_threads(struct output *output, const struct selection *selection, bool all);
// How much of each kind of memory the core has. `lane` may be NULL.
void show_memory_state(struct output *output, const struct lane *lane);
void show_call_tree(struct output *output, const struct call_tree *tree);

#endif
