// The ordinary core of a process, from the kernel or from gcore.
#ifndef HOST_HOST_CORE_H
#define HOST_HOST_CORE_H

#include "base/damage.h"
#include "core/host_record.h"
#include "host/file.h"
#include "host/processor.h"
#include "store/unwrap.h"

struct host_thread {
    uint32_t id;
    int signal; // that it stopped on; 0 for none
    struct host_registers registers;
    stack_ref stack; // in the core's record
};

// Where the core, or a file, has the bytes of a range of the process's memory.
struct host_segment {
    uint64_t address, size, offset;
    size_t image; // for a file
};

// A mapped program or library. Its row in the record has the same index.
struct host_image {
    const char *path;
    uint64_t start, end, unwind_table;
    struct host_file file; // not open when it is missing, or is not the one that ran
};

struct host_core {
    struct store *store;
    const struct host_processor *processor;
    uint32_t pid;
    ARRAY(struct host_thread) threads;
    ARRAY(struct host_segment) dumped, mapped; // by address
    ARRAY(struct host_image) images;
    struct host_record record; // modules, stacks and frames
};

// Zero the core first, and close it whatever the result. `known` has build ids for a core without them, or is
// NULL.
failure *host_core_open(const char *path, struct unwrapping how, const struct host_record *known,
                        struct damage *damage, struct host_core *core);
void host_core_close(struct host_core *core);
// Only what the core itself holds.
bool host_core_read(void *core, uint64_t address, uint64_t size, void *buffer);
// The same, or else from the file that was mapped there.
bool host_core_read_mapped(struct host_core *core, uint64_t address, uint64_t size, void *buffer);
// Where the dumped range that holds an address ends; 0 for none.
uint64_t host_core_dumped_end(const struct host_core *core, uint64_t address);
// Counted from 1; 0 for none.
module_ref host_core_image_at(const struct host_core *core, uint64_t address);

// unwind.c: gives each thread its symbolized stack. Files that were needed and missing go in `notices`.
void host_core_unwind(struct host_core *core, struct damage *notices);

#endif
