// The ELF shell of a GPU core: what the file is, and where its section table lies.
#ifndef CORE_CONTAINER_H
#define CORE_CONTAINER_H

#include "store/store.h"

#include <elf.h>

struct container {
    Elf64_Ehdr header;
    uint32_t section_count; // those that are in the file
    uint64_t declared_count;
    uint32_t names_index;
};

// From a file's first bytes. For anything but a GPU core, the error says what it is.
failure *container_identify(struct span start);
// "a Git LFS pointer; run git lfs pull". NULL for a format that we do not know.
const char *describe_other_format(struct span start);
bool is_gpu_core(struct span start);
// After a failure, the header is zero unless the file is a GPU core.
failure *container_read(struct store *store, struct container *container);
bool container_section(struct store *store, const struct container *container, uint64_t index,
                       Elf64_Shdr *out);
// These two say how much is missing, and why that may be: of the table, and of sections that reach to `end`.
failure *container_check_table(const struct store *store, const struct container *container);
failure *container_check_end(const struct store *store, uint64_t end);
// Why a part that lies within the file could not be read.
failure *container_unreadable(struct store *store, const char *part);
// Fails unless the file holds every section that its header and table name.
failure *container_check_whole(struct store *store, const struct container *container);
bool is_cubin(struct span bytes);
// Stands in for an image that is lost, where a module must have one.
struct span empty_cubin(void);

#endif
