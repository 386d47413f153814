#include "host/file.h"

#include "base/heap.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void build_id_in_notes(struct span notes, uint64_t align, char hex[BUILD_ID_TEXT])
{
    struct cursor cursor = cursor_at(notes, 0);
    for (struct elf_note note; cursor_note(&cursor, align, &note);)
        if (note.type == NT_GNU_BUILD_ID && same_text(note.owner, ELF_NOTE_GNU))
            for (size_t i = 0; i < MIN(note.body.size, BUILD_ID_TEXT / 2); i++)
                snprintf(hex + 2 * i, 3, "%02x", note.body.bytes[i]);
}

bool host_file_open(const char *path, struct host_file *file)
{
    *file = (struct host_file){0};
    // The path may come from a core, and merely opening a device can act on it.
    struct stat status;
    int descriptor =
        path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    heap_watch();
    file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    size_t count = 0;
    if (elf_kind(file->elf) == ELF_K_ELF && elf_getphdrnum(file->elf, &count) == 0)
        file->bytes.bytes = (const uint8_t *)elf_rawfile(file->elf, &file->bytes.size);
    heap_end_watch();
    elf_cntl(file->elf, ELF_C_FDDONE);
    close(descriptor);
    if (!file->bytes.bytes) {
        host_file_close(file);
        return false;
    }
    GElf_Phdr part;
    for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &part); i++)
        if (part.p_type == PT_NOTE && range_fits(part.p_offset, part.p_filesz, file->bytes.size))
            build_id_in_notes((struct span){file->bytes.bytes + part.p_offset, part.p_filesz}, part.p_align,
                              file->build_id);
    return true;
}

void host_file_close(struct host_file *file)
{
    elf_end(file->elf);
    *file = (struct host_file){0};
}
