#include "sass/effects.h"

#include "sass/encoding.h"

enum { RETURN_ADDRESS = 20, FIRST_KEPT_UNIFORM = 36, MOST_CALLED_BLOCKS = 256, DEEPEST_CALL = 4 };

bool slot_is_preserved(unsigned slot)
{
    if (slot < 32)
        return slot == STACK_POINTER || slot == 2 || (slot >= 16 && slot / 2 != RETURN_ADDRESS / 2);
    return slot < ZERO_REGISTER
               ? slot % 8 >= 4
               : slot >= SLOTS_UNIFORM_REGISTERS + FIRST_KEPT_UNIFORM && slot < SLOTS_PREDICATES;
}

static unsigned bit_of(unsigned slot)
{
    return slot < FIRST_SPILL ? slot : FIRST_SPILL + (slot - FIRST_SPILL) % (SLOT_SET_SIZE - FIRST_SPILL);
}

static void add_slot(struct slot_set *set, unsigned slot)
{
    set->words[bit_of(slot) / 64] |= UINT64_C(1) << bit_of(slot) % 64;
}

bool writes_have(const struct slot_set *writes, unsigned slot)
{
    return slots_have(writes, bit_of(slot));
}

uint32_t spill_slot(const struct graph *graph, uint32_t number, const struct instruction *instruction)
{
    const struct memory_operand *access = instruction->accesses;
    return graph->effects[number].is_spill && instruction->access_count == 1 &&
                   access->space == SPACE_LOCAL && access->base == STACK_POINTER &&
                   access->uniform == SLOT_COUNT && (uint64_t)access->offset / 4 < SPILLS_END / 2
               ? FIRST_SPILL + (uint32_t)access->offset / 4
               : NOWHERE;
}

static const struct slot_set *scratch_slots(void)
{
    static _Thread_local struct slot_set scratch;
    for (unsigned slot = 0; !slots_have(&scratch, SLOT_STACK); slot++)
        if (!slot_is_preserved(slot))
            add_slot(&scratch, slot);
    return &scratch;
}

static struct effect effect_of(const struct graph *graph, uint32_t number)
{
    struct instruction instruction;
    struct reader reader = decode_outline(&graph->code, (uint64_t)number * INSTRUCTION_SIZE, &instruction);
    if (reader.opcode->result == RESULT_MOVE)
        decode_sources(&reader, &instruction);
    struct effect effect = {.is_call = instruction.family == FAMILY_CALL,
                            .stores = instruction.family == FAMILY_UNKNOWN,
                            .is_spill = graph->effects[number].is_spill,
                            .callee = NOWHERE};
    if (stores_to_stack(&instruction) && spill_slot(graph, number, &instruction) != NOWHERE) {
        effect.first[0] = (uint16_t)spill_slot(graph, number, &instruction);
        effect.count[0] = (uint8_t)((instruction.accesses->size + 3) / 4);
        return effect;
    }
    uint32_t target =
        effect.is_call && instruction.has_target ? graph_number(graph, instruction.target) : NOWHERE;
    if (target != NOWHERE)
        effect.callee = (uint32_t)(graph_block(graph, target) - graph->blocks.items);
    for (unsigned i = 0; i < instruction.access_count; i++)
        effect.stores |=
            instruction.accesses[i].kind != ACCESS_READ &&
            (instruction.accesses[i].space == SPACE_LOCAL || instruction.accesses[i].space == SPACE_GENERIC);
    // Unoptimized code is full of moves from a register to itself.
    if (effect.is_call ||
        (instruction.operation == OPERATION_MOVE && instruction.sources->kind == OPERAND_REGISTER &&
         instruction.sources->slot == instruction.destinations->slot))
        return effect;
    for (unsigned i = 0; i < instruction.destination_count; i++) {
        effect.first[i] = instruction.destinations[i].slot;
        effect.count[i] =
            instruction.destinations[i].kind == OPERAND_DISCARDED ? 0 : instruction.destinations[i].count;
    }
    return effect;
}

static uint32_t hint_of(const struct effect *effect)
{
    uint32_t hint = effect->is_call ? UINT32_MAX : (uint32_t)effect->stores << SLOT_STACK % 32;
    for (unsigned i = 0; i < MOST_DESTINATIONS; i++)
        for (unsigned j = 0; j < MIN(effect->count[i], 32U); j++)
            hint |= UINT32_C(1) << (effect->first[i] + j) % 32;
    return hint;
}

static const struct slot_set *writes_within(struct graph *graph, uint32_t block, unsigned depth);

// The compiler's helpers, such as for division, follow no convention, so their code is looked at.
static const struct slot_set *call_writes(struct graph *graph, uint32_t callee, unsigned depth)
{
    if (callee == NOWHERE)
        return scratch_slots();
    struct block_effects *effects = &graph->block_effects[callee];
    if (effects->has_called)
        return &effects->called;
    // Recursion needs the convention.
    if (effects->is_being_called || depth > DEEPEST_CALL)
        return scratch_slots();
    effects->is_being_called = true;
    uint32_t found[MOST_CALLED_BLOCKS] = {callee}, count = 1;
    bool is_whole = true;
    for (uint32_t i = 0; i < count && is_whole; i++) {
        const struct basic_block *block = &graph->blocks.items[found[i]];
        slots_add_all(&effects->called, writes_within(graph, found[i], depth + 1));
        for (uint32_t j = 0; j < successor_count(block); j++) {
            uint32_t next = successor(graph, block, j);
            if (next == NOWHERE || graph->block_effects[next].visitor == callee + 1)
                continue;
            graph->block_effects[next].visitor = callee + 1;
            if ((is_whole = count < MOST_CALLED_BLOCKS))
                found[count++] = next;
        }
    }
    if (!is_whole)
        memset(&effects->called, 0xff, sizeof effects->called);
    effects->called.words[0] &= ~(UINT64_C(1) << STACK_POINTER);
    // Its frame is its own.
    effects->called.words[FIRST_SPILL / 64] &= (UINT64_C(1) << FIRST_SPILL % 64) - 1;
    for (unsigned i = FIRST_SPILL / 64 + 1; i < COUNT_OF(effects->called.words); i++)
        effects->called.words[i] = 0;
    effects->has_called = true;
    return &effects->called;
}

static const struct slot_set *writes_within(struct graph *graph, uint32_t block, unsigned depth)
{
    struct block_effects *effects = &graph->block_effects[block];
    if (effects->has_own)
        return &effects->own;
    for (uint32_t i = graph->blocks.items[block].first; i < graph->blocks.items[block].end; i++) {
        const struct effect *effect = &graph->effects[i];
        graph->effects[i] = effect_of(graph, i);
        graph->effects[i].hint = hint_of(effect);
        for (unsigned j = 0; j < MOST_DESTINATIONS; j++)
            slots_add(&effects->own, effect->first[j], effect->count[j]);
        for (unsigned j = 0; *effect->first >= FIRST_SPILL && j < *effect->count; j++)
            add_slot(&effects->own, *effect->first + j);
        if (effect->stores)
            add_slot(&effects->own, SLOT_STACK);
        if (effect->is_call)
            slots_add_all(&effects->own, call_writes(graph, effect->callee, depth));
    }
    effects->has_own = true;
    return &effects->own;
}

const struct slot_set *block_writes(struct graph *graph, uint32_t block)
{
    return writes_within(graph, block, 0);
}

static bool writes(struct graph *graph, const struct effect *effect, unsigned slot)
{
    if (effect->is_call)
        return writes_have(call_writes(graph, effect->callee, 0), slot);
    if (slot == SLOT_STACK)
        return effect->stores;
    for (unsigned i = 0; i < MOST_DESTINATIONS; i++)
        if (slot - effect->first[i] < effect->count[i])
            return true;
    return false;
}

uint32_t last_writer(struct graph *graph, uint32_t first, uint32_t end, unsigned slot)
{
    if (first == end ||
        !writes_have(block_writes(graph, (uint32_t)(graph_block(graph, first) - graph->blocks.items)), slot))
        return NOWHERE;
    while (end-- > first)
        if (graph->effects[end].hint & UINT32_C(1) << slot % 32 && writes(graph, &graph->effects[end], slot))
            return end;
    return NOWHERE;
}
