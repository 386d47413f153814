#include "writer/elf_stream.h"

#include "core/container.h"
#include "gpu_core.h"

#include <errno.h>
#include <stdio_ext.h>
#include <sys/file.h>
#include <unistd.h>

enum { COPY_SIZE = 64 << 10 };

static void check(struct elf_stream *stream, bool succeeded)
{
    if (!succeeded && !stream->error_number)
        stream->error_number = errno ? errno : EIO;
}

static void put(struct elf_stream *stream, FILE *file, const void *bytes, size_t size)
{
    if (size && !stream->error_number)
        check(stream, fwrite(bytes, size, 1, file) == 1);
}

static void seek(struct elf_stream *stream, FILE *file, uint64_t offset)
{
    check(stream, fseeko(file, (off_t)offset, SEEK_SET) == 0);
}

void stream_write(struct elf_stream *stream, const void *bytes, uint64_t size)
{
    if (!range_fits(stream->end, size, INT64_MAX)) {
        stream->error_number = EFBIG;
        return;
    }
    stream->end += size;
    if (bytes)
        put(stream, stream->file.stream, bytes, size);
    else if (size)
        seek(stream, stream->file.stream, stream->end);
}

uint32_t stream_add_header(struct elf_stream *stream, const char *name, Elf64_Shdr *header)
{
    if (stream->names_size > UINT32_MAX || stream->section_count == UINT32_MAX)
        stream->error_number = EFBIG;
    header->sh_name = (uint32_t)stream->names_size;
    put(stream, stream->names, name, strlen(name) + 1);
    stream->names_size += strlen(name) + 1;
    put(stream, stream->headers, header, sizeof *header);
    return stream->section_count++;
}

uint32_t stream_add_section(struct elf_stream *stream, const char *name, Elf64_Shdr *header,
                            const void *bytes)
{
    if (header->sh_addralign)
        stream_write(stream, NULL, roundup(stream->end, header->sh_addralign) - stream->end);
    header->sh_offset = stream->end;
    stream_write(stream, bytes, header->sh_size);
    return stream_add_header(stream, name, header);
}

void stream_replace_header(struct elf_stream *stream, uint32_t index, const Elf64_Shdr *header)
{
    seek(stream, stream->headers, index * sizeof *header);
    put(stream, stream->headers, header, sizeof *header);
    seek(stream, stream->headers, stream->section_count * sizeof *header);
}

failure *stream_status(const struct elf_stream *stream)
{
    if (!stream->error_number)
        return NULL;
    errno = stream->error_number;
    return fail_errno("cannot write %s", stream->file.path);
}

static failure *open_scratch_files(struct elf_stream *stream, const char *path)
{
    failure *error = scratch_file_open(path, &stream->headers);
    return error ? error : scratch_file_open(path, &stream->names);
}

failure *stream_create(struct elf_stream *stream, const char *path)
{
    failure *error = output_file_open(&stream->file, path);
    if (!error)
        error = open_scratch_files(stream, path);
    if (error)
        return error;
    stream->header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, GPU_CORE_OSABI,
                    GPU_CORE_ABI_VERSION},
        .e_type = ET_CORE,
        .e_machine = GPU_MACHINE,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof(Elf64_Ehdr),
    };
    stream_write(stream, &stream->header, sizeof stream->header);
    stream_add_header(stream, "", &(Elf64_Shdr){0});
    stream->names_index = stream_add_header(stream, ".shstrtab", &(Elf64_Shdr){0});
    return stream_status(stream);
}

// Copies the core's headers and names, so that every section keeps its index.
static failure *take_over_sections(struct elf_stream *stream, struct store *store)
{
    struct container container = {0};
    Elf64_Shdr section, names;
    failure *error = store_is_packed(store) ? fail(CUDBGCORE_INVALID, "it is packed; unpack it first")
                                            : container_read(store, &container);
    // In a cut core, what we append would be taken for the missing bytes.
    if (error || (error = container_check_whole(store, &container)))
        return error;
    if (container.names_index == 0 || !container_section(store, &container, container.names_index, &names) ||
        !range_fits(names.sh_offset, names.sh_size, store_size(store)))
        return fail(CUDBGCORE_DAMAGED, "its section names are missing");
    for (uint32_t i = 0; i < container.section_count; i++) {
        if (!container_section(store, &container, i, &section))
            return container_unreadable(store, "its section table");
        put(stream, stream->headers, &section, sizeof section);
    }
    for (uint64_t done = 0; done < names.sh_size; done += COPY_SIZE) {
        size_t size = MIN(names.sh_size - done, (uint64_t)COPY_SIZE);
        const uint8_t *bytes = store_view(store, names.sh_offset + done, size);
        if (!bytes)
            return container_unreadable(store, "a section's name");
        put(stream, stream->names, bytes, size);
    }
    stream->header = container.header;
    stream->section_count = container.section_count;
    stream->names_index = container.names_index;
    stream->names_size = names.sh_size;
    stream->original_size = stream->end = store_size(store);
    seek(stream, stream->file.stream, stream->end);
    return NULL;
}

failure *stream_append(struct elf_stream *stream, const char *path)
{
    stream->file.path = heap_checked(strdup(path));
    if (!stream->file.path)
        return fail_memory();
    stream->file.stream = fopen(path, "r+e");
    if (!stream->file.stream)
        return fail_errno("cannot open %s", path);
    // Some cluster file systems have no locks; only a lock that is held counts.
    if (flock(fileno(stream->file.stream), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(CUDBGCORE_IO, "%s: another writer is appending to it", path);
    struct store *store = NULL;
    failure *error = fail_within(store_open(path, &store), path);
    if (!error)
        error = open_scratch_files(stream, path);
    if (!error)
        error = fail_within(take_over_sections(stream, store), path);
    store_close(store);
    return error ? error : stream_status(stream);
}

static void copy_scratch_file(struct elf_stream *stream, FILE *scratch)
{
    char buffer[COPY_SIZE];
    size_t size;
    seek(stream, scratch, 0);
    while (!stream->error_number && (size = fread(buffer, 1, sizeof buffer, scratch)) > 0)
        stream_write(stream, buffer, size);
    check(stream, !ferror(scratch));
}

static void write_names(struct elf_stream *stream)
{
    Elf64_Shdr names = {0};
    seek(stream, stream->headers, stream->names_index * sizeof names);
    check(stream, fread(&names, sizeof names, 1, stream->headers) == 1);
    names.sh_type = SHT_STRTAB;
    names.sh_offset = stream->end;
    names.sh_size = stream->names_size;
    stream_replace_header(stream, stream->names_index, &names);
    copy_scratch_file(stream, stream->names);
}

static void write_section_table(struct elf_stream *stream)
{
    Elf64_Ehdr *header = &stream->header;
    bool many = stream->section_count >= SHN_LORESERVE, far_names = stream->names_index >= SHN_LORESERVE;
    header->e_shentsize = sizeof(Elf64_Shdr);
    header->e_shnum = many ? 0 : (uint16_t)stream->section_count;
    header->e_shstrndx = far_names ? SHN_XINDEX : (uint16_t)stream->names_index;
    stream_replace_header(stream, 0,
                          &(Elf64_Shdr){.sh_size = many ? stream->section_count : 0,
                                        .sh_link = far_names ? stream->names_index : 0});
    stream_write(stream, NULL, roundup(stream->end, sizeof(uint64_t)) - stream->end);
    header->e_shoff = stream->end;
    copy_scratch_file(stream, stream->headers);
}

failure *stream_seal(struct elf_stream *stream)
{
    write_names(stream);
    write_section_table(stream);
    // The ELF header goes last, in one write. In a core that has its name, only once all that it points to is
    // on the disk.
    int descriptor = fileno(stream->file.stream);
    check(stream, fflush(stream->file.stream) == 0 && (!stream->original_size || fsync(descriptor) == 0));
    if (!stream->error_number)
        check(stream, pwrite(descriptor, &stream->header, sizeof stream->header, 0) == sizeof stream->header);
    return stream_status(stream);
}

failure *stream_commit(struct elf_stream *stream)
{
    if (!stream->original_size)
        return output_file_commit(&stream->file);
    stream->original_size = 0;
    check(stream, fsync(fileno(stream->file.stream)) == 0);
    return stream_status(stream);
}

void stream_close(struct elf_stream *stream)
{
    if (stream->original_size) {
        __fpurge(stream->file.stream);
        // If this fails, the core is still whole: it only has bytes at its end that nothing points to.
        check(stream, ftruncate(fileno(stream->file.stream), (off_t)stream->original_size) == 0);
    }
    if (stream->headers)
        fclose(stream->headers);
    if (stream->names)
        fclose(stream->names);
    output_file_close(&stream->file);
}
