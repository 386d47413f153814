#include "core/container.h"

#include "gpu_core.h"

static failure *not_a_core(const char *what)
{
    return fail(CUDBGCORE_NOT_A_CORE, "not a GPU core from NVIDIA's driver: it is %s", what);
}

static const char *describe_other_format(const uint8_t *start, size_t size)
{
    static const struct {
        size_t offset;
        const char *magic, *what;
    } formats[] = {
        {0, "\x1f\x8b", "compressed with gzip; unpack it first"},
        {0, "\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
        {0, "\xfd\x37\x7a\x58\x5a", "compressed with xz; unpack it first"},
        {0, "\x04\x22\x4d\x18", "compressed with lz4; unpack it first"},
        {0, "BZh", "compressed with bzip2; unpack it first"},
        {0, "PK\x03\x04", "a zip archive; unpack it first"},
        {257, "ustar", "a tar archive; unpack it first"},
        {0, "\x50\xed\x55\xba", "a CUDA fat binary; cuobjdump -xelf takes the cubins out of it"},
        {0, "version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i].magic);
        if (range_fits(formats[i].offset, length, size) &&
            memcmp(start + formats[i].offset, formats[i].magic, length) == 0)
            return formats[i].what;
    }
    return "not an ELF file";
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

static failure *locate_sections(struct store *store, struct container *container)
{
    const Elf64_Ehdr *header = &container->header;
    if (header->e_shoff == 0)
        return fail(CUDBGCORE_DAMAGED, "the core has no section table: its dump was never finished");
    if (header->e_shentsize < sizeof(Elf64_Shdr))
        return fail(CUDBGCORE_DAMAGED, "the core's section headers are %u bytes long, not 64",
                    header->e_shentsize);
    Elf64_Shdr first;
    if (!store_read(store, header->e_shoff, sizeof first, &first))
        return fail(CUDBGCORE_DAMAGED,
                    "the core is cut: it has %" PRIu64 " bytes, and its section table starts at byte %" PRIu64
                    " (the disk was full, or the process was killed during the dump)",
                    store_size(store), header->e_shoff);
    uint64_t room = (store_size(store) - header->e_shoff) / header->e_shentsize;
    container->declared_count = header->e_shnum ? header->e_shnum : first.sh_size;
    container->section_count = (uint32_t)MIN(MIN(container->declared_count, room), UINT32_MAX);
    container->names_index = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    return NULL;
}

failure *container_read(struct store *store, struct container *container)
{
    size_t size = MIN(store_size(store), 512);
    const uint8_t *start = store_view(store, 0, size);
    if (size < SELFMAG || memcmp(start, ELFMAG, SELFMAG) != 0)
        return not_a_core(describe_other_format(start, size));
    if (!store_read(store, 0, sizeof container->header, &container->header))
        return fail(CUDBGCORE_DAMAGED, "the file is cut: it ends inside its ELF header, after %zu bytes",
                    size);
    const char *other = describe_other_elf(&container->header);
    return other ? not_a_core(other) : locate_sections(store, container);
}

bool container_section(struct store *store, const struct container *container, uint64_t index,
                       Elf64_Shdr *out)
{
    return index < container->section_count &&
           store_read(store, container->header.e_shoff + index * container->header.e_shentsize, sizeof *out,
                      out);
}

failure *container_check_whole(struct store *store, const struct container *container)
{
    Elf64_Shdr section;
    if (container->section_count < container->declared_count)
        return fail(CUDBGCORE_DAMAGED, "it is cut: its section table is incomplete");
    for (uint32_t i = 1; container_section(store, container, i, &section); i++)
        if (section.sh_size && section.sh_type != SHT_NOBITS &&
            !range_fits(section.sh_offset, section.sh_size, store_size(store)))
            return fail(CUDBGCORE_DAMAGED, "it is cut: section %" PRIu32 " reaches past its end", i);
    return NULL;
}
