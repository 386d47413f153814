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

// For anything but a GPU core, the error says what the file is.
failure *container_read(struct store *store, struct container *container);
bool container_section(struct store *store, const struct container *container, uint64_t index,
                       Elf64_Shdr *out);
// Fails unless the file holds every section that its header and table name.
failure *container_check_whole(struct store *store, const struct container *container);
bool is_cubin(struct span bytes);

#endif
