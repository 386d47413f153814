#include "collector/inventory.h"

// `image` 0 stands for all of the context's.
static void drop_modules(struct inventory *inventory, uint64_t context, uint64_t image)
{
    size_t kept = 0;
    for (size_t i = 0; i < inventory->modules.count; i++) {
        const struct live_module *module = &inventory->modules.items[i];
        if (module->context != context || (image && module->image != image))
            inventory->modules.items[kept++] = *module;
    }
    inventory->modules.count = kept;
}

static void drop_context(struct inventory *inventory, uint64_t handle)
{
    size_t kept = 0;
    for (size_t i = 0; i < inventory->contexts.count; i++)
        if (inventory->contexts.items[i].handle != handle)
            inventory->contexts.items[kept++] = inventory->contexts.items[i];
    inventory->contexts.count = kept;
    drop_modules(inventory, handle, 0);
}

void inventory_follow(struct inventory *inventory, const CUDBGEvent *event)
{
    const struct contextCreate_st *made = &event->cases.contextCreate;
    const struct elfImageLoaded_st *loaded = &event->cases.elfImageLoaded;
    if (event->kind == CUDBG_EVENT_CTX_CREATE)
        ARRAY_ADD(&inventory->contexts, ((struct live_context){made->context, made->dev, made->tid}));
    else if (event->kind == CUDBG_EVENT_CTX_DESTROY)
        drop_context(inventory, event->cases.contextDestroy.context);
    else if (event->kind == CUDBG_EVENT_ELF_IMAGE_LOADED)
        ARRAY_ADD(&inventory->modules, ((struct live_module){loaded->module, loaded->context, loaded->handle,
                                                             loaded->size, loaded->dev}));
    else if (event->kind == CUDBG_EVENT_ELF_IMAGE_UNLOADED)
        drop_modules(inventory, event->cases.elfImageUnloaded.context, event->cases.elfImageUnloaded.handle);
}

uint64_t inventory_context(const struct inventory *inventory, uint32_t device)
{
    for (size_t i = 0; i < inventory->contexts.count; i++)
        if (inventory->contexts.items[i].device == device)
            return inventory->contexts.items[i].handle;
    return 0;
}

void inventory_free(struct inventory *inventory)
{
    free(inventory->contexts.items);
    free(inventory->modules.items);
}
