#include "analysis/fault/assertion.h"

#include "analysis/derive/derive.h"
#include "core/memory.h"
#include "sass/constants.h"

#include <stdio.h>

// Where the calling convention puts the arguments of __assertfail.
enum { REGISTER_TEXT = 4, REGISTER_FILE = 6, REGISTER_LINE = 8, REGISTER_FUNCTION = 10 };
enum { LONGEST_MESSAGE = 1024 };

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

struct call {
    struct program *program;
    const struct lane *lane;
    const struct place *site;
    struct graph *graph;
    uint64_t address;
};

static const char *string_in(const struct image_section *section, uint64_t offset)
{
    return section && starts_with(section->name, ".nv.global") ? span_string(section->data, offset) : NULL;
}

// The relocation that supplies a string's address names it, whether or not the driver has applied it.
static const char *relocated_string(const struct image *image, const struct image_section *section,
                                    uint64_t offset)
{
    relocations list = image_relocations(image, section);
    size_t rank = ARRAY_RANK(&list, offset, offset);
    const struct relocation *entry =
        rank && list.items[rank - 1].offset == offset ? &list.items[rank - 1] : NULL;
    const char *string =
        entry ? string_in(entry->symbol->section, entry->symbol->offset + entry->addend) : NULL;
    free(list.items);
    return string;
}

static const char *string_at(const struct image *image, uint64_t address)
{
    const char *string = NULL;
    for (size_t i = 0; i < image->section_count && !string; i++)
        if (image->sections[i].address && address >= image->sections[i].address)
            string = string_in(&image->sections[i], address - image->sections[i].address);
    return string;
}

// The address is in the image's copy of the bank if the driver patched that, and else in the dumped bank.
static const char *string_from_bank(const struct call *call, struct constant pointer)
{
    const struct image *image = call->site->binary->image;
    char name[32];
    snprintf(name, sizeof name, ".nv.constant%u", pointer.bank);
    const struct image_section *bank = image_section(image, name);
    if (!bank)
        return NULL;
    struct cursor cursor = cursor_at(bank->data, pointer.value);
    const char *string = relocated_string(image, bank, pointer.value);
    string = string ? string : string_at(image, cursor_u64(&cursor));
    uint64_t dumped;
    struct address address = {SPACE_CONSTANT, (uint64_t)pointer.bank << 32 | pointer.value};
    if (!string && call->lane &&
        memory_read(call->program->core, call->lane, address, sizeof dumped, &dumped) == KNOWN)
        string = string_at(image, dumped);
    return string;
}

static const char *string_argument(const struct call *call, unsigned first_register)
{
    const struct image *image = call->site->binary->image;
    struct constant low = constant_before(call->graph, call->address, SLOTS_REGISTERS + first_register);
    if (low.kind != CONSTANT_IMMEDIATE)
        return low.kind == CONSTANT_IN_BANK ? string_from_bank(call, low) : NULL;
    const char *string =
        relocated_string(image, call->site->function->section, low.loaded_at - call->graph->code.address);
    if (string)
        return string;
    struct constant high = constant_before(call->graph, call->address, SLOTS_REGISTERS + first_register + 1);
    return high.kind == CONSTANT_IMMEDIATE ? string_at(image, (uint64_t)high.value << 32 | low.value) : NULL;
}

// Whether it may differ among the threads of a launch.
static bool varies(const struct formula *formula)
{
    struct input_list inputs = {0};
    inputs_gather(&inputs, formula);
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.items[i]->kind != INPUT_ARGUMENT && inputs.items[i]->kind != INPUT_DIMENSION)
            return true;
    return false;
}

static const struct requirement *requirement_of(const struct call *call, struct derivation *derivation)
{
    static const enum modifier opposite[] = {
        [MODIFIER_LT] = MODIFIER_GE, [MODIFIER_EQ] = MODIFIER_NE, [MODIFIER_LE] = MODIFIER_GT,
        [MODIFIER_GT] = MODIFIER_LE, [MODIFIER_NE] = MODIFIER_EQ, [MODIFIER_GE] = MODIFIER_LT};
    static const enum modifier mirrored[] = {
        [MODIFIER_LT] = MODIFIER_GT, [MODIFIER_EQ] = MODIFIER_EQ, [MODIFIER_LE] = MODIFIER_GE,
        [MODIFIER_GT] = MODIFIER_LT, [MODIFIER_NE] = MODIFIER_NE, [MODIFIER_GE] = MODIFIER_LE};
    bool is_sure;
    struct term *reason =
        derivation_solve(derivation, call->lane) ? derivation_reason(derivation, &is_sure) : NULL;
    struct comparison_terms terms;
    if (!reason || !derivation_comparison(derivation, reason, &terms))
        return NULL;
    // One unsigned comparison often stands for both bounds of a signed index.
    const struct formula *left = derivation_formula(derivation, terms.left, true),
                         *right = derivation_formula(derivation, terms.right, true);
    struct requirement *requirement =
        left && right ? ARENA_NEW(&call->program->arena, struct requirement, 1) : NULL;
    if (!requirement)
        return NULL;
    enum modifier relation = opposite[terms.relation];
    *requirement = !varies(left) && varies(right)
                       ? (struct requirement){right, left, mirrored[relation], is_sure, !terms.is_signed}
                       : (struct requirement){left, right, relation, is_sure, !terms.is_signed};
    inputs_gather(&requirement->inputs, requirement->left);
    inputs_gather(&requirement->inputs, requirement->right);
    return requirement;
}

static const struct requirement *find_requirement(const struct call *call)
{
    struct derivation *derivation =
        call->lane ? derivation_begin(call->program, call->lane,
                                      program_place_in(call->program, call->site->binary, call->address),
                                      ASSUME_NOTHING)
                   : NULL;
    const struct requirement *requirement = derivation ? requirement_of(call, derivation) : NULL;
    derivation_end(derivation);
    return requirement;
}

static const char *string_in_memory(const struct call *call, uint64_t address)
{
    char bytes[LONGEST_MESSAGE];
    size_t length = 0;
    for (; length < sizeof bytes; length++) {
        if (memory_read(call->program->core, call->lane, (struct address){SPACE_GENERIC, address + length}, 1,
                        &bytes[length]) != KNOWN)
            return NULL;
        if (!bytes[length])
            break;
    }
    return length ? arena_string(&call->program->arena, bytes, length) : NULL;
}

// A library's abort is given its message by a caller, who may have put it together on the stack.
static const char *passed_text(const struct call *call)
{
    uint64_t address = 0;
    const struct place *place = program_place_in(call->program, call->site->binary, call->address);
    struct derivation *derivation = derivation_begin(call->program, call->lane, place, ASSUME_NOTHING);
    if (derivation) {
        struct term *term = derivation_operand(
            derivation, &(struct operand){OPERAND_REGISTER, SLOTS_REGISTERS + REGISTER_TEXT, 2});
        derivation_solve(derivation, call->lane);
        struct number number = derivation_number(derivation, term, false);
        address = number_is_known(number) ? (uint64_t)number.value : 0;
    }
    derivation_end(derivation);
    const char *string = address ? string_at(call->site->binary->image, address) : NULL;
    return string || !address ? string : string_in_memory(call, address);
}

struct assertion assertion_recover(struct program *program, const struct lane *lane, const struct place *site)
{
    struct code code = place_code(site);
    struct instruction found;
    // A thread that is shown without the driver's frames stands on the call, or just after it.
    if (!(instruction_at(&code, site->pc - INSTRUCTION_SIZE, &found) && found.family == FAMILY_CALL) &&
        !(instruction_at(&code, site->pc, &found) && found.family == FAMILY_CALL))
        return (struct assertion){0};
    const struct call call = {program, lane, site, binary_graph(site->binary, site->function), found.address};
    if (!call.graph)
        return (struct assertion){0};
    struct assertion assertion = {
        .text = string_argument(&call, REGISTER_TEXT),
        .file = string_argument(&call, REGISTER_FILE),
        .function = string_argument(&call, REGISTER_FUNCTION),
    };
    if (!assertion.text && lane)
        assertion.text = passed_text(&call);
    struct constant line = constant_before(call.graph, call.address, SLOTS_REGISTERS + REGISTER_LINE);
    // Without either, this may be some other call. A library's abort passes only a message.
    if (!assertion.file && !assertion.text)
        return (struct assertion){0};
    assertion.line = line.kind == CONSTANT_IMMEDIATE ? line.value : 0;
    assertion.comparison = find_requirement(&call);
    return assertion;
}
