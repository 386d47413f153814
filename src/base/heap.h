// The policy for running out of memory. A failed allocation gives NULL and sets a flag, which stays set.
// Code that meets the NULL only has to survive it: whatever gives an answer, prints or names a file checks
// the flag first.
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include "base/util.h"

// Each thread has a flag of its own. Whoever joins a thread takes over what it found.
bool heap_ran_out(void);
void heap_note(bool has_failed);

// Zeroed. free() ends these.
void *heap_alloc(size_t count, size_t item_size) __attribute__((malloc));
// Not zeroed.
void *heap_bytes(size_t size) __attribute__((malloc));
// Passes the result of any other allocator through.
void *heap_checked(void *allocation);

// Other libraries call a failed allocation damage, or go on without a word, but they leave it in errno.
// These two go around their calls.
void heap_watch(void);
void heap_end_watch(void);
// Before a call that does not survive a failed allocation: whether there is room for `size` bytes, and a
// margin. If not, memory has run out.
bool heap_has_room(size_t size);

// Until the end of the block, the thread's flag is the one at `flag`. A public function begins with this,
// so that one handle's failure is no other's.
#define HEAP_SCOPE(flag) \
    __attribute__((cleanup(heap_leave), unused)) struct heap_scope heap_scope = heap_enter(flag)

struct heap_scope {
    bool *outer;
};

struct heap_scope heap_enter(bool *flag);
void heap_leave(const struct heap_scope *scope);

#endif
