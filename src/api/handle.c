#include "api/handle.h"

#include "analysis/threads/selection.h"

locale_t locale_enter(void)
{
    // The C library has this one ready, so it is never NULL and need not be freed.
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void locale_leave(const locale_t *outer)
{
    uselocale(*outer);
}

failure *handle_result(const struct cudbgcore *handle, failure *error)
{
    failure *loss = store_loss(handle->session.store);
    if (loss)
        failure_free(error);
    return unless_out_of_memory(loss ? loss : error);
}

failure *handle_give(const struct cudbgcore *handle, void *out, const void *filled, size_t size)
{
    size_t room = *(const size_t *)out;
    if (room <= sizeof room)
        return fail(CUDBGCORE_INVALID, "set the struct's size before the call");
    memset((char *)out + sizeof room, 0, room - sizeof room);
    memcpy((char *)out + sizeof room, (const char *)filled + sizeof room, MIN(room, size) - sizeof room);
    return handle_result(handle, NULL);
}

static bool list_thread(void *context, const struct lane *lane)
{
    struct thread_id *id = ARRAY_PUSH(&((struct cudbgcore *)context)->threads);
    if (id)
        *id = lane_thread(lane);
    return id != NULL;
}

size_t handle_count_threads(struct cudbgcore *handle)
{
    if (!handle->threads_listed)
        damage_absorb(
            &handle->session.damage,
            selection_visit_lanes(handle->session.core, &(struct selection){0}, list_thread, handle));
    handle->threads_listed = true;
    return heap_ran_out() ? 0 : handle->threads.count;
}

static failure *enter(struct cudbgcore *handle, size_t thread, size_t frame)
{
    if (thread >= handle_count_threads(handle))
        return fail(CUDBGCORE_NOT_FOUND, "no thread %zu: the core has %zu", thread, handle->threads.count);
    if (thread != handle->number || handle->frames.count == 0) {
        arena_free(&handle->scratch);
        handle->frames = (struct frames){0};
        handle->number = thread;
        if (!thread_read_lane(handle->session.core, handle->threads.items[thread], &handle->lane))
            return fail(CUDBGCORE_DAMAGED, "thread %zu cannot be read", thread);
        handle->frames = frames_of_lane(&handle->session.program, &handle->scratch, &handle->lane);
    }
    return frame < handle->frames.count
               ? NULL
               : fail(CUDBGCORE_NOT_FOUND, "no frame %zu: the thread has %zu", frame, handle->frames.count);
}

failure *handle_enter(struct cudbgcore *handle, size_t thread, size_t frame)
{
    return handle_result(handle, heap_ran_out() ? NULL : enter(handle, thread, frame));
}
