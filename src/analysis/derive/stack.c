#include "analysis/derive/stack.h"

enum { FIRST_ARGUMENT = 4, ARGUMENT_REGISTERS = 12 };

// The low word of an address, as a sum.
struct stack_sum {
    uint32_t offset;
    int roots, windows;
    unsigned visits;
};

static bool add_to_stack_sum(const struct slicer *slicer, const struct term *term, int sign,
                             struct stack_sum *sum)
{
    if (++sum->visits > 128)
        return false;
    sum->roots += term == slicer->stack_root ? sign : 0;
    switch (term == slicer->stack_root ? TERM_CONSTANT : term->kind) {
    case TERM_CONSTANT:
        sum->offset += term == slicer->stack_root ? 0 : (uint32_t)sign * (uint32_t)term->detail;
        return true;
    case TERM_BANK:
        sum->windows += sign;
        return true;
    case TERM_ADD:
        return add_to_stack_sum(slicer, term->operands[0], sign, sum) &&
               add_to_stack_sum(slicer, term->operands[1], sign, sum);
    case TERM_MULTIPLY:
        return term_is(term->operands[1], UINT64_MAX) &&
               add_to_stack_sum(slicer, term->operands[0], -sign, sum);
    case TERM_SAME:
    case TERM_LOW:
    case TERM_PAIR:
    case TERM_ZERO_EXTEND:
        return add_to_stack_sum(slicer, term->operands[0], sign, sum);
    default:
        return false;
    }
}

// Where in the stack an address is fixed, in bytes from the first stack slot; or NOWHERE. A generic one has
// the local window added to it.
static uint32_t stack_offset(const struct slicer *slicer, const struct term *address, enum space space)
{
    struct stack_sum sum = {STACK_REACH};
    return (space == SPACE_LOCAL || space == SPACE_GENERIC) && address->is_from_stack &&
                   add_to_stack_sum(slicer, address, 1, &sum) && sum.roots == 1 &&
                   sum.windows == (space == SPACE_GENERIC) && sum.offset < 2 * STACK_REACH
               ? sum.offset
               : NOWHERE;
}

static bool is_given_stack(const struct reading *reading)
{
    for (unsigned i = 0; i < ARGUMENT_REGISTERS; i++)
        if (reading->lifting.read(&reading->lifting, FIRST_ARGUMENT + i)->is_from_stack)
            return true;
    return false;
}

// A narrow value has a word to itself.
struct term *stack_spilled(const struct reading *reading, uint32_t slot)
{
    const struct instruction *instruction = &reading->instruction;
    struct terms *terms = reading->lifting.terms;
    uint32_t first = spill_slot(reading->scene->flow.graph, reading->position.number, instruction);
    struct term *value =
        instruction->accesses->offset % 4 ? NULL : lift_stored(&reading->lifting, slot - first);
    if (!value)
        return &terms->nothing;
    uint64_t kept = width_mask(8 * MIN(instruction->accesses->size, 4));
    return kept == UINT32_MAX ? value
                              : term_binary(terms, TERM_OR, term_with(terms, TERM_AND, value, kept),
                                            term_with(terms, TERM_AND,
                                                      scene_unknown(reading->scene, LEAF_RESULT,
                                                                    reading->position.number, slot),
                                                      ~kept));
}

struct term *stack_stored(const struct reading *reading, uint32_t slot)
{
    const struct instruction *instruction = &reading->instruction;
    const struct memory_operand *access = instruction->accesses;
    if (instruction->family == FAMILY_CALL && !is_given_stack(reading))
        return NULL;
    if (instruction->access_count == 1) {
        struct term *address = lift_address(&reading->lifting, access);
        uint32_t start = stack_offset(reading->scene->slicer, address, access->space),
                 own = (slot - FIRST_STACK_SLOT) * 4;
        if (start == NOWHERE ? access->space != SPACE_LOCAL && !address->is_from_stack
                             : own + 4 <= start || start + access->size <= own)
            return NULL;
        if (start != NOWHERE && instruction->operation == OPERATION_STORE && access->size >= 4 &&
            start % 4 == 0) {
            struct term *value = lift_stored(&reading->lifting, (own - start) / 4);
            return value ? value : &reading->lifting.terms->nothing;
        }
    }
    return scene_unknown(reading->scene, LEAF_RESULT, reading->position.number, slot);
}

struct term *stack_loaded(const struct reading *reading, const struct term *address, unsigned word)
{
    const struct memory_operand *access = reading->instruction.accesses;
    struct slicer *slicer = reading->scene->slicer;
    uint32_t slot = spill_slot(reading->scene->flow.graph, reading->position.number, &reading->instruction),
             offset =
                 slot == NOWHERE ? stack_offset(slicer, address, access->space) : (uint32_t)access->offset;
    if (offset == NOWHERE || offset % 4)
        return NULL;
    slot = (slot == NOWHERE ? FIRST_STACK_SLOT + offset / 4 : slot) + word;
    struct term *value = reading->lifting.read(&reading->lifting, slot);
    if (value->kind == TERM_UNKNOWN && value->birth.slot == slot)
        return NULL;
    // A caller's spills are in another frame.
    if (slot >= FIRST_STACK_SLOT || reading->scene->frame == slicer->stop_frame)
        ARRAY_ADD(&slicer->stack_slots, slot);
    unsigned spare = 32 - 8 * MIN(access->size, 4);
    return term_with(&slicer->terms,
                     has_modifier(&reading->instruction, MODIFIER_SIGNED) ? TERM_SHIFT_SIGNED
                                                                          : TERM_SHIFT_RIGHT,
                     term_with(&slicer->terms, TERM_SHIFT_LEFT, value, spare), spare);
}
