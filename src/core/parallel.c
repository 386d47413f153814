#include "core/parallel.h"

#include "base/processors.h"

#include <pthread.h>

struct part {
    struct core core;
    struct damage damage;
    size_t number;
    core_work *work;
    void *context;
    pthread_t thread;
    bool has_thread, ran_out;
};

size_t parallel_parts(size_t amount, size_t per_part)
{
    size_t available = amount < per_part ? 1 : processor_count();
    return MIN(MIN(available, MOST_PARTS), amount / per_part + 1);
}

static void *run_part(void *context)
{
    struct part *part = context;
    bool had_host = part->core.host_is_read;
    if (part->core.store)
        part->work(&part->core, part->number, part->context);
    store_close(part->core.store);
    if (!had_host)
        host_record_free(&part->core.host);
    arena_free(&part->core.arena);
    part->ran_out = heap_ran_out();
    return NULL;
}

void core_in_parallel(struct core *core, size_t count, core_work *work, void *context)
{
    if (count == 1) {
        work(core, 0, context);
        return;
    }
    struct part *parts = heap_alloc(count, sizeof *parts);
    store_release(core->store);
    for (size_t i = 0; parts && i < count; i++) {
        struct part *part = &parts[i];
        *part = (struct part){*core, .number = i, work, context};
        part->core.store = store_share(core->store, &part->damage);
        part->core.arena = (struct arena){0};
        part->core.damage = &part->damage;
        part->has_thread = i > 0 && pthread_create(&part->thread, NULL, run_part, part) == 0;
    }
    for (struct part *part = parts; parts && part < parts + count; part++) {
        if (part->has_thread)
            pthread_join(part->thread, NULL);
        else
            run_part(part);
        heap_note(part->ran_out);
        core->threads_lost |= part->core.threads_lost;
        for (size_t i = 0; i < part->damage.count; i++)
            damage_note(core->damage, "%s", part->damage.messages[i]);
    }
    store_release(core->store);
    free(parts);
}
