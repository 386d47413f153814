#include "sass/describe.h"

#include "sass/flow.h"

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

void instruction_describe(struct text *text, const struct instruction *instruction, uint64_t function_start)
{
    if (!instruction->name) {
        text_printf(text, "unknown (%016" PRIx64 " %016" PRIx64 ")", instruction->bits[0],
                    instruction->bits[1]);
        return;
    }
    struct condition guard = instruction_guard(instruction);
    if (!always_holds(guard))
        text_printf(text, "@%s%s ", guard.negated ? "!" : "",
                    condition_is_constant(guard) ? "PT" : slot_name(guard.slot).text);
    text_add(text, instruction->name);
    struct memory_operand operands[MOST_OPERANDS];
    for (unsigned i = 0, count = instruction_operands(instruction, operands); i < count; i++) {
        text_printf(text, "%s %u-byte %s, %s", i ? ";" : "", operands[i].size,
                    access_kind_name(operands[i].kind), space_name(operands[i].space));
        if (operands[i].space == SPACE_CONSTANT)
            text_printf(text, " bank %u", operands[i].bank);
        text_add(text, " [");
        operand_spell(&operands[i], text);
        text_add(text, "]");
    }
    if (instruction->family == FAMILY_BRANCH)
        text_printf(text, " to +0x%" PRIx64, branch_target(instruction) - function_start);
    if (instruction->family != FAMILY_CALL)
        add_written(text, instruction);
}
