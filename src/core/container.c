#include "core/container.h"

#include "base/text.h"
#include "gpu_core.h"

enum { LONGEST_SECTION_HEADER = 1024 };

static failure *not_a_core(const char *what)
{
    return fail(CUDBGCORE_NOT_A_CORE, "not a GPU core from NVIDIA's driver: it is %s", what);
}

const char *describe_other_format(struct span start)
{
    static const struct {
        const char *magic, *what;
    } formats[] = {
        {"7z\xbc\xaf", "a 7z archive; unpack it first"},
        {"Rar!", "a RAR archive; unpack it first"},
        {"<!DOCTYPE", "a web page; the download may have needed a login"},
        {"\x50\xed\x55\xba",
         "a CUDA fat binary (GPU code with no state); the symbolize and disasm commands read those"},
        {"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strlen(formats[i].magic) <= start.size &&
            memcmp(start.bytes, formats[i].magic, strlen(formats[i].magic)) == 0)
            return formats[i].what;
    return NULL;
}

static const char *describe_other_elf(const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        return "a big-endian ELF file";
    if (header->e_machine == EM_AMDGPU)
        return header->e_type == ET_CORE ? "an AMD GPU core, which rocgdb reads" : "an AMD GPU code object";
    if (header->e_machine != GPU_MACHINE)
        return header->e_type == ET_CORE
                   ? "a host core, which gdb reads; the GPU core is a separate file (see CUDA_COREDUMP_FILE)"
                   : "a host program, library or object file";
    if (header->e_type != ET_CORE)
        return "a cubin (GPU code with no state); the symbolize and disasm commands read those";
    return header->e_ident[EI_CLASS] == ELFCLASS64 ? NULL : "a 32-bit ELF file";
}

bool is_cubin(struct span bytes)
{
    Elf64_Ehdr header;
    if (bytes.size < sizeof header)
        return false;
    memcpy(&header, bytes.bytes, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
           header.e_ident[EI_DATA] == ELFDATA2LSB && header.e_machine == GPU_MACHINE &&
           header.e_type != ET_CORE;
}

struct span empty_cubin(void)
{
    static const Elf64_Ehdr header = {
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        ET_EXEC,
        GPU_MACHINE,
        EV_CURRENT,
        .e_ehsize = sizeof header};
    return (struct span){(const uint8_t *)&header, sizeof header};
}

bool is_gpu_core(struct span start)
{
    failure *error = container_identify(start);
    failure_free(error);
    return !error;
}

static const char *likely_cause(uint64_t size)
{
    return size % (1 << 20) == 0 || size % 1000000 == 0
               ? "a limit on file or upload size, since it ends at a round number"
           : size % 4096 == 0 ? "a full disk, or a kill during the dump, since it ends at a page's end"
                              : "a kill during the dump, or an interrupted copy";
}

// `end` is how long the file should be, or is at least.
static failure *cut_short(uint64_t size, uint64_t end, bool is_exact, const char *lost)
{
    struct text amounts = {0};
    text_add(&amounts, is_exact ? "" : "at least ");
    text_add_size(&amounts, end - size);
    text_add(&amounts, " of ");
    text_add_size(&amounts, end);
    failure *error = fail(
        CUDBGCORE_DAMAGED, "the core is cut: %s (%.0f%%) are missing, and with them %s. Likely cause: %s",
        text_string(&amounts), 100.0 * (double)(end - size) / (double)end, lost, likely_cause(size));
    text_free(&amounts);
    return error;
}

static failure *locate_sections(struct store *store, struct container *container)
{
    const Elf64_Ehdr *header = &container->header;
    uint64_t size = store_size(store), stride = header->e_shentsize;
    if (header->e_shoff == 0)
        return fail(CUDBGCORE_DAMAGED, "the core has no section table, and nothing says how much is missing: "
                                       "its dump was never finished");
    if (stride < sizeof(Elf64_Shdr) || stride > LONGEST_SECTION_HEADER || header->e_shoff > INT64_MAX)
        return fail(CUDBGCORE_DAMAGED,
                    "the core's ELF header is damaged, so its section table cannot be found");
    Elf64_Shdr first;
    if (!range_fits(header->e_shoff, stride, size))
        return cut_short(size, header->e_shoff + MAX(header->e_shnum, 1) * stride, header->e_shnum,
                         "its section table");
    if (!store_read(store, header->e_shoff, sizeof first, &first))
        return fail(CUDBGCORE_DAMAGED, "the start of the core's section table is unreadable");
    uint64_t room = (size - header->e_shoff) / stride;
    container->declared_count = header->e_shnum ? header->e_shnum : first.sh_size;
    if (MIN(container->declared_count, room) > LIMIT_SECTIONS)
        return fail(CUDBGCORE_INVALID,
                    "the core has more than %d sections, the limit; a full H100 has 1.1 million",
                    LIMIT_SECTIONS);
    container->section_count = (uint32_t)MIN(container->declared_count, room);
    container->names_index = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    return NULL;
}

failure *container_identify(struct span start)
{
    Elf64_Ehdr header;
    if (start.size == 0)
        return fail(CUDBGCORE_NOT_A_CORE, "it is empty: the dump never started");
    if (start.size < SELFMAG || memcmp(start.bytes, ELFMAG, SELFMAG) != 0) {
        const char *format = describe_other_format(start);
        return not_a_core(format ? format : "not an ELF file");
    }
    if (start.size < sizeof header)
        return fail(CUDBGCORE_DAMAGED, "the file is cut: it ends inside its ELF header, after %zu bytes",
                    start.size);
    memcpy(&header, start.bytes, sizeof header);
    const char *other = describe_other_elf(&header);
    return other ? not_a_core(other) : NULL;
}

failure *container_read(struct store *store, struct container *container)
{
    size_t size = MIN(store_size(store), sizeof container->header);
    *container = (struct container){0};
    const uint8_t *start = store_view(store, 0, size);
    if (!start)
        return fail(CUDBGCORE_DAMAGED, "its first bytes are unreadable");
    failure *error = container_identify((struct span){start, size});
    if (error)
        return error;
    memcpy(&container->header, start, size);
    return locate_sections(store, container);
}

failure *container_check_table(const struct store *store, const struct container *container)
{
    const Elf64_Ehdr *header = &container->header;
    if (container->section_count == container->declared_count)
        return NULL;
    return cut_short(store_size(store),
                     header->e_shoff + MIN(container->declared_count, UINT32_MAX) * header->e_shentsize, true,
                     "part of its section table");
}

failure *container_check_end(const struct store *store, uint64_t end)
{
    return end > store_size(store) ? cut_short(store_size(store), end, true, "its last sections") : NULL;
}

bool container_section(struct store *store, const struct container *container, uint64_t index,
                       Elf64_Shdr *out)
{
    return index < container->section_count &&
           store_read(store, container->header.e_shoff + index * container->header.e_shentsize, sizeof *out,
                      out);
}

failure *container_unreadable(struct store *store, const char *part)
{
    failure *error = store_loss(store);
    return error ? error : fail(CUDBGCORE_DAMAGED, "%s lies in a damaged block", part);
}

failure *container_check_whole(struct store *store, const struct container *container)
{
    Elf64_Shdr section;
    failure *error = container_check_table(store, container);
    if (error)
        return error;
    for (uint32_t i = 1; i < container->section_count; i++) {
        if (!container_section(store, container, i, &section))
            return container_unreadable(store, "its section table");
        if (section.sh_size && section.sh_type != SHT_NOBITS &&
            !range_fits(section.sh_offset, section.sh_size, store_size(store)))
            return fail(CUDBGCORE_DAMAGED, "it is cut: section %" PRIu32 " reaches past its end", i);
    }
    return NULL;
}
