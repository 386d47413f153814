// A host program or library on this machine.
#ifndef HOST_FILE_H
#define HOST_FILE_H

#include "base/elf_note.h"

#include <gelf.h>

enum { BUILD_ID_TEXT = 129 };

struct host_file {
    Elf *elf;
    struct span bytes;
    char build_id[BUILD_ID_TEXT]; // in hex; empty when it has none
};

// False unless it is a regular ELF file.
bool host_file_open(const char *path, struct host_file *file);
// Accepts one that did not open.
void host_file_close(struct host_file *file);
// Leaves `hex` alone unless those ELF notes hold a build id.
void build_id_in_notes(struct span notes, uint64_t align, char hex[BUILD_ID_TEXT]);

#endif
