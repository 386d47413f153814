#include "sass/describe.h"

static void spell_slots(unsigned slot, unsigned count, struct text *text)
{
    if (slot == SLOT_COUNT) {
        text_add(text, "RZ");
    } else if (slot >= SLOTS_PREDICATES && slot % 8 == TRUE_PREDICATE) {
        text_add(text, "PT");
    } else {
        text_add(text, slot_name(slot).text);
        if (count > 1)
            text_printf(text, ":%s", slot_name(slot + count - 1).text);
    }
}

static void spell_special(uint64_t number, struct text *text)
{
    static const char *const names[] = {[0x00] = "LANEID",  [0x21] = "TID.X",   [0x22] = "TID.Y",
                                        [0x23] = "TID.Z",   [0x25] = "CTAID.X", [0x26] = "CTAID.Y",
                                        [0x27] = "CTAID.Z", [0x50] = "CLOCKLO", [0x52] = "GLOBALTIMERLO"};
    if (number < COUNT_OF(names) && names[number])
        text_printf(text, "SR_%s", names[number]);
    else
        text_printf(text, "SR%" PRIu64, number);
}

void operand_spell(const struct operand *operand, struct text *text)
{
    if (operand->negated || operand->inverted)
        text_add(text, operand->negated ? "-" : operand->kind == OPERAND_PREDICATE ? "!" : "~");
    text_add(text, operand->absolute ? "|" : "");
    if (operand->kind == OPERAND_IMMEDIATE)
        text_printf(text, "0x%" PRIx64, operand->value);
    else if (operand->kind == OPERAND_CONSTANT)
        text_printf(text, "c[0x%x][0x%" PRIx64 "]", operand->bank, operand->value);
    else if (operand->kind == OPERAND_SPECIAL)
        spell_special(operand->value, text);
    else
        spell_slots(operand->slot, operand->count, text);
    text_add(text, operand->absolute ? "|" : "");
}

void condition_spell(struct condition condition, struct text *text)
{
    text_add(text, condition.negated ? "!" : "");
    spell_slots(condition.slot, 1, text);
}

void address_spell(const struct memory_operand *operand, struct text *text)
{
    size_t start = text->length;
    if (operand->base < SLOT_COUNT)
        spell_slots(operand->base, operand->base_is_pair ? 2 : 1, text);
    if (operand->base < SLOT_COUNT && operand->scale > 1)
        text_printf(text, " * %u", operand->scale);
    if (operand->uniform < SLOT_COUNT) {
        text_add(text, text->length > start ? " + " : "");
        spell_slots(operand->uniform, operand->uniform_is_pair ? 2 : 1, text);
    }
    bool alone = text->length == start;
    if (operand->offset || alone)
        text_printf(text, "%s0x%" PRIx64, operand->offset < 0 ? (alone ? "-" : " - ") : (alone ? "" : " + "),
                    (uint64_t)imaxabs(operand->offset));
}

static void add_written(struct text *text, const struct instruction *instruction)
{
    struct slot_set written = instruction_writes(instruction);
    const char *separator = " -> ";
    for (unsigned first = 0, end; first < SLOT_COUNT; first = end + 1) {
        for (end = first; end < SLOT_COUNT && slots_have(&written, end);)
            end++;
        if (end > first) {
            text_printf(text, "%s%s%s%s", separator, slot_name(first).text, end > first + 1 ? "-" : "",
                        end > first + 1 ? slot_name(end - 1).text : "");
            separator = ", ";
        }
    }
}

static void add_accesses(struct text *text, const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->access_count; i++) {
        const struct memory_operand *access = &instruction->accesses[i];
        text_add(text, i ? "; " : " ");
        if (access->role <= ROLE_MULTIMEM)
            text_printf(text, "%u-byte", access->size);
        else
            text_add(text, access_role_name(access->role));
        text_printf(text, " %s, %s", access_kind_name(access->kind), space_name(access->space));
        if (access->space == SPACE_CONSTANT)
            text_printf(text, " bank %u", access->bank);
        text_add(text, " [");
        address_spell(access, text);
        text_add(text, "]");
        if (!always_holds(access->condition)) {
            text_add(text, " if ");
            condition_spell(access->condition, text);
        }
    }
}

void instruction_describe(struct text *text, const struct instruction *instruction, uint64_t function_start)
{
    if (!instruction->name) {
        text_printf(text, "unknown (%016" PRIx64 " %016" PRIx64 ")", instruction->bits[0],
                    instruction->bits[1]);
        return;
    }
    if (!always_holds(instruction->guard)) {
        text_add(text, "@");
        condition_spell(instruction->guard, text);
        text_add(text, " ");
    }
    text_add(text, instruction->name);
    for (enum modifier modifier = MODIFIER_NONE; modifier < MODIFIER_COUNT; modifier++)
        if (has_modifier(instruction, modifier))
            text_printf(text, ".%s", modifier_name(modifier));
    add_accesses(text, instruction);
    for (unsigned i = 0; i < instruction->source_count; i++) {
        text_add(text, i || instruction->access_count ? ", " : " ");
        operand_spell(&instruction->sources[i], text);
    }
    if (instruction->has_target)
        text_printf(text, " to +0x%" PRIx64, instruction->target - function_start);
    if (instruction->family != FAMILY_CALL)
        add_written(text, instruction);
}
