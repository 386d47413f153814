#include "analysis/assertion.h"

#include "sass/constants.h"

#include <stdio.h>

// Where the calling convention puts the arguments of __assertfail.
enum { REGISTER_TEXT = 4, REGISTER_FILE = 6, REGISTER_LINE = 8, REGISTER_FUNCTION = 10 };

const struct place *assertion_site(struct program *program, const struct stack *stack)
{
    for (size_t i = 0; i < stack->depth; i++) {
        const struct place *place = program_place(program, grid_vantage(stack->grid), stack->pcs[i], i > 0);
        // The driver's own code, and the compiler's wrapper for it, may be in an image too.
        if (place->function && !starts_with(place->function->name, "__assert") &&
            !starts_with(place->function->name, "__cuda_syscall"))
            return place;
    }
    return NULL;
}

// The string's address is not in the image; the relocation that would supply it is.
static const char *relocated_string(const struct image *image, const struct image_section *section,
                                    uint64_t offset)
{
    relocations list = image_relocations(image, section);
    size_t rank = ARRAY_RANK(&list, offset, offset);
    const struct relocation *entry =
        rank && list.items[rank - 1].offset == offset ? &list.items[rank - 1] : NULL;
    const char *string = NULL;
    if (entry && entry->symbol->section && starts_with(entry->symbol->section->name, ".nv.global"))
        string = span_string(entry->symbol->section->data, entry->symbol->offset + entry->addend);
    free(list.items);
    return string;
}

static const char *string_argument(const struct place *site, const struct code *code, uint64_t call,
                                   unsigned first_register)
{
    const struct image *image = site->binary->image;
    struct constant low = constant_before(code, call, SLOTS_REGISTERS + first_register);
    if (low.kind == CONSTANT_IMMEDIATE)
        return relocated_string(image, site->function->section, low.loaded_at - code->address);
    char name[32];
    snprintf(name, sizeof name, ".nv.constant%u", low.bank);
    const struct image_section *bank = low.kind == CONSTANT_IN_BANK ? image_section(image, name) : NULL;
    return bank ? relocated_string(image, bank, low.value) : NULL;
}

struct assertion assertion_recover(const struct place *site)
{
    struct code code = place_code(site);
    struct instruction call;
    // A thread that is shown without the driver's frames stands on the call, or just after it.
    if (!(instruction_at(&code, site->pc - INSTRUCTION_SIZE, &call) && call.family == FAMILY_CALL) &&
        !(instruction_at(&code, site->pc, &call) && call.family == FAMILY_CALL))
        return (struct assertion){0};
    struct assertion assertion = {
        .text = string_argument(site, &code, call.address, REGISTER_TEXT),
        .file = string_argument(site, &code, call.address, REGISTER_FILE),
        .function = string_argument(site, &code, call.address, REGISTER_FUNCTION),
    };
    struct constant line = constant_before(&code, call.address, SLOTS_REGISTERS + REGISTER_LINE);
    // Without a file, this may be some other call.
    if (!assertion.file)
        return (struct assertion){0};
    assertion.line = line.kind == CONSTANT_IMMEDIATE ? line.value : 0;
    return assertion;
}
