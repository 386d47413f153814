#include "core/salvage.h"

#include "packed.h"

// Stays within one block of a packed file.
enum { STRETCH = PACKED_BLOCK_SIZE };

// 0 unless a whole cubin starts here. Each look at a section is paid from `*effort`, since headers may
// overlap.
static uint64_t image_size(struct store *store, uint64_t start, bool *is_loaded, uint64_t *effort)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    uint64_t room = store_size(store) - start;
    if (!store_read(store, start, sizeof header, &header) ||
        !is_cubin((struct span){(const uint8_t *)&header, sizeof header}) ||
        header.e_shentsize != sizeof section || header.e_shoff < sizeof header ||
        !range_fits(header.e_shoff, sizeof section, room) ||
        !store_read(store, start + header.e_shoff, sizeof section, &section))
        return 0;
    uint64_t count = header.e_shnum ? header.e_shnum : section.sh_size;
    if (count > *effort || !range_fits(header.e_shoff, count * sizeof section, room))
        return 0;
    *effort -= count;
    uint64_t end = header.e_shoff + count * sizeof section,
             segments = (uint64_t)header.e_phnum * header.e_phentsize;
    if (range_fits(header.e_phoff, segments, room))
        end = MAX(end, header.e_phoff + segments);
    for (uint64_t i = 1; i < count; i++) {
        if (!store_read(store, start + header.e_shoff + i * sizeof section, sizeof section, &section))
            return 0;
        *is_loaded |= section.sh_flags & SHF_EXECINSTR && section.sh_addr;
        // NVIDIA has kinds of section of its own that take no room in the file.
        if (section.sh_type == SHT_PROGBITS && !range_fits(section.sh_offset, section.sh_size, room))
            return 0;
        if (section.sh_type == SHT_PROGBITS || section.sh_type == SHT_SYMTAB || section.sh_type == SHT_STRTAB)
            end = MAX(end, MIN(section.sh_offset + section.sh_size, room));
    }
    return end;
}

// The next place where an ELF file may start, or the end of the stretch.
static uint64_t next_candidate(struct store *store, uint64_t at)
{
    uint64_t size = MIN(STRETCH - at % STRETCH, store_size(store) - at);
    const uint8_t *bytes = store_view(store, at, size);
    for (const uint8_t *found = bytes;
         found && (found = memchr(found, ELFMAG0, size - (size_t)(found - bytes))); found++)
        if (memcmp(found, ELFMAG, MIN(size - (size_t)(found - bytes), SELFMAG)) == 0)
            return at + (uint64_t)(found - bytes);
    return at + size;
}

failure *core_salvage(struct core *core, progress_report *progress)
{
    static const struct device no_device;
    static const struct context no_context = {.device = &no_device};
    uint64_t end = store_size(core->store), effort = end / sizeof(Elf64_Shdr);
    core->threads_lost = true;
    for (uint64_t at = sizeof(Elf64_Ehdr); at < end && (at = next_candidate(core->store, at)) < end;) {
        bool is_loaded = false;
        uint64_t size = image_size(core->store, at, &is_loaded, &effort);
        struct module *module = size ? ARRAY_PUSH(&core->modules) : NULL;
        if (size && !module)
            return fail_memory();
        if (module) {
            module->context = &no_context;
            *(is_loaded ? &module->relocated : &module->plain) = (struct extent){at, size, PRESENT};
        }
        at += MAX(size, 1);
        progress_tell(progress, "looking for images", at, end);
    }
    return NULL;
}
