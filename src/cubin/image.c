#include "cubin/image.h"

#include "core/container.h"

#include <gelf.h>
#include <stdio.h>

enum { FIRST_ABI_WITH_SM_IN_BYTE_1 = 8, STO_KERNEL = 0x10 };

void image_damaged(const struct image *image, const char *part, const char *problem)
{
    damage_note(image->damage, "%s: %s: %s", image->label, part, problem);
}

// An image while libelf has it open. That costs more memory than all that is kept of it.
struct opening {
    Elf *elf;
    struct span bytes;
};

// Only strings that lie in the image outlive libelf's handle. No compiler compresses a table of them.
static const char *read_name(const struct opening *opening, size_t table, size_t offset)
{
    const char *name = elf_strptr(opening->elf, table, offset);
    return name && (uintptr_t)name - (uintptr_t)opening->bytes.bytes < opening->bytes.size ? name : "";
}

static failure *read_sections(struct image *image, const struct opening *opening)
{
    struct span bytes = opening->bytes;
    size_t names;
    if (elf_getshdrnum(opening->elf, &image->section_count) != 0 ||
        elf_getshdrstrndx(opening->elf, &names) != 0 || image->section_count == 0)
        return fail(CUDBGCORE_DAMAGED, "its section table is cut or unreadable");
    image->sections = ARENA_NEW(&image->arena, struct image_section, image->section_count);
    if (!image->sections)
        return fail_memory();
    for (size_t i = 0; i < image->section_count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(opening->elf, i), &header))
            return fail(CUDBGCORE_DAMAGED, "section %zu: %s", i, elf_errmsg(-1));
        struct image_section *section = &image->sections[i];
        *section = (struct image_section){read_name(opening, names, header.sh_name),
                                          header.sh_type,
                                          header.sh_link,
                                          header.sh_info,
                                          header.sh_addr,
                                          header.sh_size,
                                          (header.sh_flags & SHF_EXECINSTR) != 0,
                                          {0}};
        if (header.sh_size && header.sh_type != SHT_NOBITS &&
            range_fits(header.sh_offset, header.sh_size, bytes.size))
            section->data = (struct span){bytes.bytes + header.sh_offset, header.sh_size};
        // Objects that are not linked yet have types of NVIDIA's own for sections without bytes.
        else if (i && header.sh_size && header.sh_type != SHT_NOBITS && header.sh_type < SHT_LOPROC)
            image_damaged(image, section->name, "it lies outside the image");
    }
    return NULL;
}

// What libelf converts is aligned, which the image's own bytes need not be.
static Elf_Data *typed_data(const struct image *image, const struct opening *opening,
                            const struct image_section *section)
{
    return section ? elf_getdata(elf_getscn(opening->elf, (size_t)(section - image->sections)), NULL) : NULL;
}

static void read_symbol(struct image *image, const GElf_Sym *raw, size_t section, const char *name,
                        struct symbol *symbol)
{
    *symbol = (struct symbol){.name = name,
                              .size = raw->st_size,
                              .type = GELF_ST_TYPE(raw->st_info),
                              .is_kernel = (raw->st_other & STO_KERNEL) != 0};
    if (section == SHN_UNDEF || section >= image->section_count)
        return;
    symbol->section = &image->sections[section];
    uint64_t base = symbol->section->address;
    symbol->offset = raw->st_value >= base ? raw->st_value - base : raw->st_value;
    symbol->address = base + symbol->offset;
}

static failure *read_symbols(struct image *image, const struct opening *opening)
{
    const struct image_section *table = image_section(image, ".symtab"), *wide_indices = NULL;
    Elf_Data *data = typed_data(image, opening, table);
    if (!data) {
        image_damaged(image, ".symtab", "it is missing or unreadable");
        return NULL;
    }
    for (size_t i = 0; i < image->section_count; i++)
        if (image->sections[i].type == SHT_SYMTAB_SHNDX &&
            image->sections[i].link == (size_t)(table - image->sections))
            wide_indices = &image->sections[i];
    Elf_Data *wide_data = typed_data(image, opening, wide_indices);
    size_t count = MIN(table->data.size / sizeof(Elf64_Sym), INT32_MAX);
    image->symbols = ARENA_NEW(&image->arena, struct symbol, count);
    if (!image->symbols)
        return fail_memory();
    for (; image->symbol_count < count; image->symbol_count++) {
        GElf_Sym raw;
        Elf32_Word wide = 0;
        if (!gelf_getsymshndx(data, wide_data, (int)image->symbol_count, &raw, &wide)) {
            image_damaged(image, ".symtab", elf_errmsg(-1));
            break;
        }
        size_t section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx
                         : raw.st_shndx == SHN_XINDEX ? wide
                                                      : SHN_UNDEF;
        read_symbol(image, &raw, section, read_name(opening, table->link, raw.st_name),
                    &image->symbols[image->symbol_count]);
    }
    return NULL;
}

// By address; of two at one address, the one that holds the other comes first.
static int compare_functions(const void *left, const void *right)
{
    const struct symbol *a = ((const struct function_range *)left)->symbol,
                        *b = ((const struct function_range *)right)->symbol;
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(b, a);
}

static const struct function_range *first_holding(const struct function_range *range, uint64_t address)
{
    while (range && address - range->address >= range->symbol->size)
        range = range->outer;
    return range;
}

bool image_index_functions(struct image *image)
{
    image->functions.count = 0;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        if (symbol->type != STT_FUNC || !symbol->size || !symbol->section || !symbol->section->address)
            continue;
        struct function_range *range = ARRAY_PUSH(&image->functions);
        if (!range)
            return false;
        *range = (struct function_range){symbol->address, symbol, NULL};
    }
    ARRAY_SORT(&image->functions, compare_functions);
    for (size_t i = 1; i < image->functions.count; i++)
        image->functions.items[i].outer =
            first_holding(&image->functions.items[i - 1], image->functions.items[i].address);
    return true;
}

const struct symbol *image_function_at(const struct image *image, uint64_t address)
{
    size_t rank = ARRAY_RANK(&image->functions, address, address);
    const struct function_range *range =
        rank ? first_holding(&image->functions.items[rank - 1], address) : NULL;
    return range ? range->symbol : NULL;
}

const struct symbol *image_object_at(const struct image *image, uint64_t address)
{
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        if (address - symbol->address < symbol->size && symbol_is_global_object(symbol))
            return symbol;
    }
    return NULL;
}

static failure *read_image(struct image *image, struct opening *opening)
{
    struct span bytes = opening->bytes;
    if (!is_cubin(bytes))
        return fail(CUDBGCORE_DAMAGED, "it is not a cubin");
    GElf_Ehdr header;
    elf_version(EV_CURRENT);
    opening->elf = elf_memory((char *)bytes.bytes, bytes.size);
    if (!opening->elf || !gelf_getehdr(opening->elf, &header))
        return fail(CUDBGCORE_DAMAGED, "%s", elf_errmsg(-1));
    image->sm = (header.e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_SM_IN_BYTE_1 ? header.e_flags >> 8
                                                                              : header.e_flags) &
                0xff;
    failure *error = read_sections(image, opening);
    if (!error)
        error = read_symbols(image, opening);
    return error || image_index_functions(image) ? error : fail_memory();
}

failure *image_open(struct span bytes, const char *label, struct damage *damage, struct image **out)
{
    struct image *image = heap_alloc(1, sizeof *image);
    if (!image)
        return fail_memory();
    image->damage = damage;
    snprintf(image->label, sizeof image->label, "%s", label);
    heap_watch();
    struct opening opening = {.bytes = bytes};
    failure *error = fail_within(read_image(image, &opening), label);
    elf_end(opening.elf);
    heap_end_watch();
    error = unless_out_of_memory(error);
    if (error)
        image_close(image);
    else
        *out = image;
    return error;
}

void image_close(struct image *image)
{
    if (!image)
        return;
    free(image->functions.items);
    arena_free(&image->arena);
    free(image);
}

const struct image_section *image_section(const struct image *image, const char *name)
{
    for (size_t i = 0; i < image->section_count; i++)
        if (strcmp(image->sections[i].name, name) == 0)
            return &image->sections[i];
    return NULL;
}

struct span image_data(const struct image *image, const char *name)
{
    const struct image_section *section = image_section(image, name);
    return section ? section->data : (struct span){0};
}
