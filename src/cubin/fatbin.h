// Cubins as they lie in other files: bare, or compressed in a fatbin. format/fatbin.md has the facts.
#ifndef CUBIN_FATBIN_H
#define CUBIN_FATBIN_H

#include "base/array.h"
#include "store/store.h"

enum cubin_packing { CUBIN_PLAIN, CUBIN_LZ4, CUBIN_ZSTD };

struct stored_cubin {
    uint64_t offset, stored_size, size;
    enum cubin_packing packing;
    uint8_t sm; // 0 when only the cubin itself says
};

// Zero is empty. The caller frees the items.
struct stored_code {
    ARRAY(struct stored_cubin) cubins;
    bool has_ptx;
};

// From a file's first bytes: whether it is of a kind that is worth searching.
bool may_hold_cubins(struct span start);
// Adds what it finds in the file that lies in [start, end) of the store. A failure is about the first damage
// met; the cubins around that are still added.
failure *find_stored_code(struct store *store, uint64_t start, uint64_t end, struct stored_code *code);
// The caller frees the `size` bytes.
failure *stored_cubin_read(struct store *store, const struct stored_cubin *cubin, uint8_t **out);

#endif
