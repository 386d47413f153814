#include "base/heap.h"

#include <errno.h>

static _Thread_local bool own_flag, *scope_flag;

bool heap_ran_out(void)
{
    return scope_flag ? *scope_flag : own_flag;
}

void heap_note(bool has_failed)
{
    if (has_failed)
        *(scope_flag ? scope_flag : &own_flag) = true;
}

void *heap_checked(void *allocation)
{
    heap_note(!allocation);
    return allocation;
}

void *heap_alloc(size_t count, size_t item_size)
{
    return heap_checked(calloc(count, item_size));
}

void *heap_bytes(size_t size)
{
    return heap_checked(malloc(size));
}

void heap_watch(void)
{
    errno = 0;
}

void heap_end_watch(void)
{
    heap_note(errno == ENOMEM);
}

bool heap_has_room(size_t size)
{
    enum { MARGIN = 64 << 10 };
    void *volatile room = heap_bytes(size + MARGIN); // or the compiler drops it
    free(room);
    return !heap_ran_out();
}

struct heap_scope heap_enter(bool *flag)
{
    struct heap_scope scope = {scope_flag};
    scope_flag = flag;
    return scope;
}

void heap_leave(const struct heap_scope *scope)
{
    scope_flag = scope->outer;
}
