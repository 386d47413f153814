#include "shrink/thin_image.h"

#include "eval/missing_code.h"

#include <gelf.h>

enum { SECTION_NV_INFO = SHT_LOPROC, WIDEST_ALIGNMENT = 256 };

enum fate { COPIED, EMPTIED, REMOVED };

struct thinning {
    const struct image *image;
    const struct choice *choice;
    Elf64_Shdr *headers;
    size_t frames_index, names_index; // of the sections that these two replace; 0 for none
    struct text frames, names;
};

static bool is_unused_code(const struct thinning *thinning, const struct image_section *section)
{
    return section->is_code && !is_kept(thinning->choice, section);
}

// The section that this one describes, patches or holds the constants of; or NULL.
static const struct image_section *subject_of(const struct thinning *thinning,
                                              const struct image_section *section)
{
    const struct image *image = thinning->image;
    bool has_subject =
        !section->is_code && section->info && section->info < image->section_count &&
        (thinning->headers[section - image->sections].sh_flags & SHF_INFO_LINK || section->type == SHT_REL ||
         section->type == SHT_RELA || section->type == SECTION_NV_INFO);
    return has_subject ? &image->sections[section->info] : NULL;
}

// These hold every function once more: in a form that no GPU runs, and as PTX with its lines.
static bool repeats_code(const struct image_section *section)
{
    static const char *const prefixes[] = {".nv.merc.", ".nv.capmerc.", ".nv_debug_ptx_txt",
                                           ".nv_debug_line_sass"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(section->name, prefixes[i]))
            return true;
    return false;
}

static enum fate fate_of(const struct thinning *thinning, const struct image_section *section)
{
    if (is_unused_code(thinning, section))
        return EMPTIED;
    if (repeats_code(section))
        return REMOVED;
    const struct image_section *subject = subject_of(thinning, section);
    if (!subject || section->type == SHT_NOBITS)
        return COPIED;
    // Relocations can patch a function's constants.
    const struct image_section *owner = subject_of(thinning, subject);
    return section->info == thinning->frames_index || repeats_code(subject) ||
                   is_unused_code(thinning, owner ? owner : subject)
               ? REMOVED
               : COPIED;
}

static bool is_in_kept_code(const void *context, uint64_t address)
{
    const struct thinning *thinning = context;
    const struct symbol *function = image_function_at(thinning->image, address);
    return function && !is_unused_code(thinning, function->section);
}

static void thin_frames(struct thinning *thinning, struct binary *binary)
{
    const struct image_section *section = image_section(binary->image, ".debug_frame");
    const struct cfi *cfi = section ? binary_cfi(binary) : NULL;
    if (cfi && cfi_write(cfi, is_in_kept_code, thinning, section->data.size, &thinning->frames))
        thinning->frames_index = (size_t)(section - binary->image->sections);
}

// Each function has several sections, and each repeats its name: megabytes, in a template library.
static void thin_section_names(struct thinning *thinning, Elf *elf)
{
    const struct image *image = thinning->image;
    size_t index, size = 1;
    if (elf_getshdrstrndx(elf, &index) != 0 || index >= image->section_count)
        return;
    for (size_t i = 1; i < image->section_count; i++) {
        size += fate_of(thinning, &image->sections[i]) == REMOVED ? 0 : strlen(image->sections[i].name) + 1;
        if (size >= image->sections[index].data.size || image->sections[i].link == index)
            return;
    }
    thinning->names_index = index;
    text_append(&thinning->names, "", 1);
    for (size_t i = 1; i < image->section_count; i++)
        if (fate_of(thinning, &image->sections[i]) != REMOVED) {
            thinning->headers[i].sh_name = (uint32_t)thinning->names.length;
            text_append(&thinning->names, image->sections[i].name, strlen(image->sections[i].name) + 1);
        }
}

static void align(struct text *file, uint64_t alignment)
{
    static const char zeros[WIDEST_ALIGNMENT];
    alignment = MIN(MAX(alignment, 1), (uint64_t)WIDEST_ALIGNMENT);
    text_append(file, zeros, roundup(file->length, alignment) - file->length);
}

static void write_section(struct thinning *thinning, size_t index, Elf64_Shdr *header, struct text *file)
{
    const struct image_section *section = &thinning->image->sections[index];
    struct span data = index == thinning->frames_index  ? text_span(&thinning->frames)
                       : index == thinning->names_index ? text_span(&thinning->names)
                                                        : section->data;
    *header = thinning->headers[index];
    switch (fate_of(thinning, section)) {
    case REMOVED:
        *header = (Elf64_Shdr){0};
        return;
    case EMPTIED:
        header->sh_type = SHT_NOBITS;
        header->sh_offset = file->length;
        return;
    case COPIED:
        break;
    }
    // One that lies outside the image does so in the smaller one too.
    if (header->sh_size && header->sh_type != SHT_NOBITS && !section->data.size)
        return;
    align(file, data.size ? header->sh_addralign : 1);
    header->sh_offset = file->length;
    header->sh_size = header->sh_type == SHT_NOBITS ? header->sh_size : data.size;
    if (data.size)
        text_append(file, (const char *)data.bytes, data.size);
}

// Every section keeps its index, so that symbols and links stay true. Gives up where sections overlap.
static void write_image(struct thinning *thinning, struct span bytes, Elf64_Shdr *table, struct text *file)
{
    size_t count = thinning->image->section_count;
    Elf64_Ehdr header;
    memcpy(&header, bytes.bytes, sizeof header);
    text_append(file, (const char *)&header, sizeof header);
    table[0] = thinning->headers[0];
    for (size_t i = 1; i < count && file->length < bytes.size; i++)
        write_section(thinning, i, &table[i], file);
    align(file, sizeof(uint64_t));
    header.e_shoff = file->length;
    header.e_shentsize = sizeof *table;
    header.e_phoff = header.e_phnum = 0;
    text_append(file, (const char *)table, count * sizeof *table);
    if (heap_ran_out() || file->length >= bytes.size)
        text_truncate(file, 0);
    else
        memcpy(file->bytes, &header, sizeof header);
}

uint64_t thin_image(struct binary *binary, struct span bytes, const struct choice *choice, struct text *thin)
{
    const struct image *image = binary->image;
    struct thinning thinning = {image, choice};
    uint64_t earlier = count_left_out_functions(image), unused = 0;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        unused += symbol->type == STT_FUNC && symbol->section && is_unused_code(&thinning, symbol->section) &&
                  !code_is_left_out(symbol->section);
    }
    if (unused == 0)
        return earlier;
    Elf *elf = heap_checked(elf_memory((char *)bytes.bytes, bytes.size));
    thinning.headers = elf ? heap_alloc(2 * image->section_count, sizeof *thinning.headers) : NULL;
    for (size_t i = 0; thinning.headers && i < image->section_count; i++)
        gelf_getshdr(elf_getscn(elf, i), &thinning.headers[i]);
    thin_frames(&thinning, binary);
    if (thinning.headers) {
        thin_section_names(&thinning, elf);
        write_image(&thinning, bytes, thinning.headers + image->section_count, thin);
    }
    elf_end(elf);
    text_free(&thinning.names);
    free(thinning.headers);
    text_free(&thinning.frames);
    return earlier + (thin->length ? unused : 0);
}
