#include "analysis/derive/results.h"

#include "analysis/derive/stack.h"
#include "analysis/derive/window.h"

// NULL unless the instruction loads the slot.
static struct term *loaded(const struct reading *reading, uint32_t slot)
{
    const struct instruction *instruction = &reading->instruction;
    const struct memory_operand *access = instruction->accesses;
    struct terms *terms = reading->lifting.terms;
    unsigned word = slot - instruction->destinations->slot;
    if (instruction->operation != OPERATION_LOAD || word * 4 >= access->size ||
        word >= instruction->destinations->count)
        return NULL;
    bool is_constant = access->space == SPACE_CONSTANT;
    // One that was issued after a fault may have faulted too, and nothing is gained by its address.
    if (reading->scene->is_after && !is_constant && access->space != SPACE_LOCAL)
        return NULL;
    struct term *address = lift_address(&reading->lifting, access),
                *value = stack_loaded(reading, address, word);
    bool may_be_parameter = access->space == SPACE_GENERIC || access->space == SPACE_GLOBAL;
    struct term *offset =
        may_be_parameter ? window_offset(terms, reading->scene->flow.graph->code.sm, address) : NULL;
    unsigned bank = is_constant ? access->bank : 0;
    is_constant |= offset != NULL;
    address = offset ? offset : address;
    if (is_constant && address->kind == TERM_CONSTANT && access->size >= 4)
        return term_intern(
            terms,
            &(struct term){TERM_BANK, 32, .detail = ((uint64_t)bank << 32) + address->detail + 4ULL * word});
    if (!value) {
        struct term model =
            scene_leaf(reading->scene, TERM_LOADED, LEAF_RESULT, reading->position.number, slot);
        model.operands[0] = address;
        model.load = (struct load){is_constant ? SPACE_CONSTANT : access->space,
                                   (uint8_t)bank,
                                   (uint8_t)access->size,
                                   (uint8_t)word,
                                   has_modifier(instruction, MODIFIER_SIGNED),
                                   access->is_read_only,
                                   is_constant};
        model.loop_depth = is_constant ? 0 : model.loop_depth;
        value = term_intern(terms, &model);
    }
    struct term *condition = lift_condition(&reading->lifting, access->condition);
    return term_is(condition, 1)
               ? value
               : term_select(terms, condition, value,
                             scene_unknown(reading->scene, LEAF_RESULT, reading->position.number, slot));
}

// What is not known of an instruction's result. One lane alone can settle a vote.
static struct term *unlifted(const struct reading *reading, uint32_t slot)
{
    const struct instruction *instruction = &reading->instruction;
    struct term *others = scene_unknown(reading->scene, LEAF_RESULT, reading->position.number, slot);
    if (instruction->operation != OPERATION_VOTE || others->width > 1 ||
        has_modifier(instruction, MODIFIER_EQ))
        return others;
    return term_binary(reading->lifting.terms, has_modifier(instruction, MODIFIER_ALL) ? TERM_AND : TERM_OR,
                       lift_operand(&reading->lifting, instruction->sources), others);
}

// Kernels shuffle a warp's number to tell the compiler that all lanes have the same.
static struct term *shuffled(const struct reading *reading, uint32_t slot)
{
    struct terms *terms = reading->lifting.terms;
    struct term *lane = slot < SLOTS_PREDICATES ? lift_shuffle_source(&reading->lifting) : NULL;
    if (!lane)
        return NULL;
    struct term *own = lift_operand(&reading->lifting, reading->instruction.sources),
                model =
                    scene_leaf(reading->scene, TERM_SHUFFLED, LEAF_RESULT, reading->position.number, slot);
    model.operands[0] = own;
    model.operands[1] = lane;
    struct term *other = term_intern(terms, &model);
    return term_select(terms, term_intern(terms, &(struct term){TERM_SHARED, 1, {own}}), own, other);
}

struct term *result_in(const struct reading *reading, uint32_t slot)
{
    struct term *value = slot >= FIRST_STACK_SLOT ? stack_stored(reading, slot)
                         : slot >= FIRST_SPILL    ? stack_spilled(reading, slot)
                                                  : loaded(reading, slot);
    if (!value && slot >= FIRST_STACK_SLOT)
        return NULL;
    value = value ? value : shuffled(reading, slot);
    value = value ? value : lift_result(&reading->lifting, slot);
    return value && value != &reading->lifting.terms->nothing ? value : unlifted(reading, slot);
}
