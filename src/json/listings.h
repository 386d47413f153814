// The lists of what a core holds, as JSON.
#ifndef JSON_LISTINGS_H
#define JSON_LISTINGS_H

#include "analysis/inventory.h"
#include "analysis/threads/call_tree.h"
#include "analysis/threads/occupancy.h"
#include "json/document.h"

void devices_json(struct document *document);
void kernels_json(struct document *document);
void modules_json(struct document *document);
void dumped_sizes_json(struct document *document, struct dumped_sizes sizes);
void sms_json(struct document *document, const struct selection *selection);
void blocks_json(struct document *document, const struct selection *selection);
void warps_json(struct document *document, const struct selection *selection);
// Neighbours that are alike make one entry, unless `all`.
failure *threads_json(struct document *document, const struct selection *selection, bool all);
void call_tree_json(struct document *document, const struct call_tree *tree);

#endif
