// The cubins that a path leads to: in a library, a program, a fatbin, an archive or a folder. Those can
// unpack to gigabytes, so only the names of their functions are kept, for one architecture at a time, and a
// cubin is loaded when one of its functions is wanted.
#ifndef EVAL_CATALOG_H
#define EVAL_CATALOG_H

#include "cubin/fatbin.h"
#include "eval/binary.h"
#include "store/unwrap.h"

struct catalog_cubin {
    const char *label; // for messages
    const char *path;  // NULL when it was unpacked from an archive
    struct stored_cubin stored;
    bool is_listed, has_lines, is_opened;
    uint8_t *bytes;
    struct binary *binary;
};

struct catalog_function {
    const char *name;
    uint64_t key;       // of the name: the same for all builds of the function
    uint64_t code_size; // of its section
    struct catalog_cubin *cubin;
};

struct catalog {
    const char *label;
    struct unwrapping how;
    struct arena arena;
    struct store *unpacked;
    uint64_t bytes_read; // for the progress report
    bool has_ptx;
    ARRAY(struct catalog_cubin) cubins;
    ARRAY(struct catalog_function) functions; // of the architectures listed so far
    struct map twins;                         // for twins.c
};

// Fails, as NOT_FOUND, when there is no GPU code at all. What cannot be read goes to `how.damage`.
failure *catalog_open(const char *path, struct unwrapping how, struct catalog **out);
// Accepts NULL.
void catalog_close(struct catalog *catalog);
// The next higher architecture that it has cubins for, or 0.
unsigned catalog_next_sm(const struct catalog *catalog, unsigned sm);
// "sm_80, sm_90"
const char *catalog_architectures(struct catalog *catalog);
// Adds that architecture's functions, unless they are there. Earlier ones may move.
void catalog_list(struct catalog *catalog, unsigned sm);
uint64_t catalog_key(const char *name);
// Loads its cubin for as long as the catalog lives. Zero when that fails.
struct function catalog_load(struct catalog *catalog, const struct catalog_function *function);

#endif
