// Writes an ELF file's sections one after another. Headers and names wait in scratch files, since a
// million of them would outweigh everything else in memory. The first failure is kept for stream_status.
#ifndef WRITER_ELF_STREAM_H
#define WRITER_ELF_STREAM_H

#include "base/output_file.h"

#include <elf.h>

struct elf_stream {
    struct output_file file;
    FILE *headers, *names;
    Elf64_Ehdr header;
    uint64_t end, names_size;
    uint32_t section_count, names_index;
    uint64_t original_size; // of a core that is being appended to, until that is done; else 0
    int error_number;
};

failure *stream_create(struct elf_stream *stream, const char *path);
failure *stream_append(struct elf_stream *stream, const char *path);
// NULL `bytes` leaves a hole.
void stream_write(struct elf_stream *stream, const void *bytes, uint64_t size);
// Gives the header its name and the next index, which is returned.
uint32_t stream_add_header(struct elf_stream *stream, const char *name, Elf64_Shdr *header);
// Writes the bytes, sh_size of them, and then adds their header.
uint32_t stream_add_section(struct elf_stream *stream, const char *name, Elf64_Shdr *header,
                            const void *bytes);
void stream_replace_header(struct elf_stream *stream, uint32_t index, const Elf64_Shdr *header);
failure *stream_status(const struct elf_stream *stream);
// Writes the section table and the ELF header.
failure *stream_seal(struct elf_stream *stream);
// Makes a sealed stream last, under its name.
failure *stream_commit(struct elf_stream *stream);
// Undoes an unfinished stream. Accepts a zeroed one.
void stream_close(struct elf_stream *stream);

#endif
