// The contexts and modules of a process. No call lists them: they are known only from events.
#ifndef COLLECTOR_INVENTORY_H
#define COLLECTOR_INVENTORY_H

#include "base/array.h"
#include "collector/api.h"

struct live_context {
    uint64_t handle;
    uint32_t device, host_thread;
};

struct live_module {
    uint64_t handle, context, image, size; // `image` is the handle by which it is fetched
    uint32_t device;
};

// Zero is empty.
struct inventory {
    ARRAY(struct live_context) contexts;
    ARRAY(struct live_module) modules;
};

void inventory_follow(struct inventory *inventory, const CUDBGEvent *event);
// The device's first, or 0.
uint64_t inventory_context(const struct inventory *inventory, uint32_t device);
void inventory_free(struct inventory *inventory);

#endif
