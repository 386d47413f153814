// Relocations, and the placing of a cubin that no driver has loaded.
#include "cubin/image.h"

enum { R_CUDA_32 = 1, R_CUDA_64, R_CUDA_G32, R_CUDA_G64 };

// Well above the offsets that unpatched records hold, and within the reach of 32-bit relocations.
#define FIRST_ADDRESS UINT64_C(0x40000000)

static bool add_relocations(const struct image *image, const struct image_section *table, relocations *list)
{
    struct cursor cursor = cursor_at(table->data, 0);
    while (cursor_left(&cursor)) {
        struct relocation entry = {.offset = cursor_u64(&cursor), .addend_in_place = table->type == SHT_REL};
        uint64_t info = cursor_u64(&cursor);
        entry.addend = entry.addend_in_place ? 0 : cursor_u64(&cursor);
        if (cursor.overrun || ELF64_R_SYM(info) >= image->symbol_count) {
            image_damaged(image, table->name, "a relocation is cut or names no symbol");
            continue;
        }
        entry.type = ELF64_R_TYPE(info);
        entry.symbol = &image->symbols[ELF64_R_SYM(info)];
        struct relocation *slot = ARRAY_PUSH(list);
        if (!slot)
            return false;
        *slot = entry;
    }
    return true;
}

relocations image_relocations(const struct image *image, const struct image_section *target)
{
    relocations list = {0};
    for (size_t i = 0; i < image->section_count; i++) {
        const struct image_section *table = &image->sections[i];
        if ((table->type == SHT_REL || table->type == SHT_RELA) &&
            table->info == (size_t)(target - image->sections) && !add_relocations(image, table, &list))
            break;
    }
    ARRAY_SORT(&list, compare_leading_u64);
    return list;
}

static void apply(const struct image *image, const struct image_section *section,
                  const struct relocation *entry, uint8_t *bytes)
{
    if (entry->type < R_CUDA_32 || entry->type > R_CUDA_G64)
        return;
    size_t width =
        entry->type == R_CUDA_32 || entry->type == R_CUDA_G32 ? sizeof(uint32_t) : sizeof(uint64_t);
    if (!range_fits(entry->offset, width, section->data.size)) {
        image_damaged(image, section->name, "a relocation lies outside it");
        return;
    }
    // Under RELA the bytes in place are stale, not zero.
    uint64_t value = entry->symbol->address +
                     (entry->addend_in_place ? load_unsigned(bytes + entry->offset, width) : entry->addend);
    memcpy(bytes + entry->offset, &value, width);
}

static bool relocate_section(struct image *image, const char *name)
{
    struct image_section *section = (struct image_section *)image_section(image, name);
    if (!section || !section->data.size)
        return true;
    uint8_t *copy = arena_copy(&image->arena, section->data.bytes, section->data.size, 1);
    if (!copy)
        return false;
    relocations list = image_relocations(image, section);
    for (size_t i = 0; i < list.count; i++)
        apply(image, section, &list.items[i], copy);
    free(list.items);
    section->data.bytes = copy;
    return true;
}

failure *image_place(struct image *image)
{
    static const char *const debug_sections[] = {".debug_line", ".debug_info", ".debug_loc", ".debug_ranges",
                                                 ".debug_frame"};
    enum { GAP = 0x100 };
    uint64_t next = FIRST_ADDRESS;
    for (size_t i = 0; i < image->section_count; i++) {
        struct image_section *section = &image->sections[i];
        if (section->is_code || starts_with(section->name, ".nv.global")) {
            section->address = next;
            next += roundup(section->size, GAP) + GAP;
        }
    }
    for (size_t i = 0; i < image->symbol_count; i++)
        if (image->symbols[i].section)
            image->symbols[i].address = image->symbols[i].section->address + image->symbols[i].offset;
    image->addresses_made_up = true;
    for (size_t i = 0; i < COUNT_OF(debug_sections); i++)
        if (!relocate_section(image, debug_sections[i]))
            return fail_memory();
    return image_index_functions(image) ? NULL : fail_memory();
}
