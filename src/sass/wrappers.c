// The callee is run on tags that say where each word came from.
#include "sass/wrappers.h"

#include "sass/copies.h"

enum { MOST_STEPS = 192, DEEPEST_CALL = 3, STACK_WORDS = 32 };

struct tag {
    enum { TAG_OTHER, TAG_GIVEN, TAG_NUMBER, TAG_RESULT, TAG_STACK } kind;
    uint32_t value; // the caller's slot, the number, the word of the result, or the offset in the stack
};

struct run {
    struct tag slots[SLOT_COUNT], stack[STACK_WORDS];
    struct wrapper *wrapper;
    unsigned result_slot; // that last got the result's first word
    bool has_meaning, has_fence;
};

static struct tag tag_of(const struct run *run, const struct operand *operand, unsigned word)
{
    if (operand->kind == OPERAND_IMMEDIATE)
        return (struct tag){TAG_NUMBER, (uint32_t)(operand->value >> 32 * (word % 2))};
    bool has_slot = operand->kind == OPERAND_REGISTER || operand->kind == OPERAND_PREDICATE;
    return has_slot && operand->slot + word < SLOT_COUNT ? run->slots[operand->slot + word] : (struct tag){0};
}

static void set_tag(struct run *run, unsigned slot, struct tag tag)
{
    if (slot >= SLOT_COUNT)
        return;
    run->slots[slot] = tag;
    slots_add(&run->wrapper->borrows, slot, 1);
    if (tag.kind == TAG_RESULT && tag.value == 0)
        run->result_slot = slot;
}

static void set_results(struct run *run, const struct instruction *instruction, bool is_meaning)
{
    for (unsigned i = 0; i < instruction->destination_count; i++) {
        const struct operand *result = &instruction->destinations[i];
        for (unsigned word = 0; result->kind != OPERAND_DISCARDED && word < result->count; word++)
            set_tag(run, result->slot + word,
                    is_meaning && i == 0 ? (struct tag){TAG_RESULT, word} : (struct tag){0});
    }
}

// False unless they are copies of the caller's registers, in a row.
static bool rename_slot(const struct run *run, unsigned *slot, unsigned count)
{
    if (*slot >= SLOT_COUNT)
        return true;
    uint32_t first = run->slots[*slot].value;
    for (unsigned i = 0; i < count; i++)
        if (*slot + i >= SLOT_COUNT || run->slots[*slot + i].kind != TAG_GIVEN ||
            run->slots[*slot + i].value != first + i)
            return false;
    *slot = first;
    return true;
}

static bool take_meaning(struct run *run, const struct instruction *instruction)
{
    struct instruction *meaning = &run->wrapper->meaning;
    struct memory_operand *access = meaning->accesses;
    *meaning = *instruction;
    if (run->has_meaning ||
        (meaning->access_count && (!rename_slot(run, &access->base, 1 + access->base_is_pair) ||
                                   !rename_slot(run, &access->uniform, 1 + access->uniform_is_pair))))
        return false;
    for (struct operand *source = meaning->sources; source < meaning->sources + meaning->source_count;
         source++) {
        unsigned slot = source->slot;
        if (source->kind == OPERAND_REGISTER && !rename_slot(run, &slot, source->count))
            return false;
        source->slot = (uint16_t)slot;
    }
    set_results(run, instruction, true);
    return run->has_meaning = true;
}

// A register is saved, or restored.
static bool use_stack(struct run *run, const struct instruction *instruction)
{
    const struct memory_operand *access = instruction->accesses;
    if (access->base >= SLOT_COUNT || run->slots[access->base].kind != TAG_STACK || access->size % 4)
        return false;
    for (unsigned word = 0; word < access->size / 4; word++) {
        uint32_t depth = -(run->slots[access->base].value + (uint32_t)access->offset + 4 * word + 4);
        if (depth % 4 || depth / 4 >= STACK_WORDS)
            return false;
        if (instruction->family == FAMILY_STORE)
            run->stack[depth / 4] = tag_of(run, instruction->sources, word);
        else if (instruction->destinations->kind == OPERAND_REGISTER)
            set_tag(run, instruction->destinations->slot + word, run->stack[depth / 4]);
    }
    return true;
}

// It may copy, move the stack pointer, and compute with what is none of the caller's.
static bool compute(struct run *run, const struct instruction *instruction)
{
    const struct operand *copied = copied_source(instruction), *result = instruction->destinations;
    if (copied && instruction->operation != OPERATION_SHUFFLE && !copied->negated && !copied->inverted &&
        result->kind == OPERAND_REGISTER && result->count == 1) {
        set_tag(run, result->slot, tag_of(run, copied, 0));
        return true;
    }
    struct tag sum = {TAG_OTHER, 0};
    for (unsigned i = 0; i < instruction->source_count; i++) {
        const struct operand *source = &instruction->sources[i];
        struct tag tag = tag_of(run, source, 0);
        if (tag.kind == TAG_RESULT || (tag.kind == TAG_GIVEN && source->kind == OPERAND_REGISTER))
            return false;
        sum.kind = tag.kind == TAG_STACK ? TAG_STACK : sum.kind;
        sum.value += source->kind == OPERAND_PREDICATE ? 0 : tag.value;
    }
    set_results(run, instruction, false);
    if (instruction->operation == OPERATION_ADD && result->slot == STACK_POINTER)
        set_tag(run, STACK_POINTER, sum);
    return true;
}

static bool execute(struct run *run, const struct instruction *instruction)
{
    enum space space = instruction->access_count ? instruction->accesses->space : SPACE_GENERIC;
    switch (instruction->family) {
    case FAMILY_INTEGER:
        return reads_clock(instruction) ? take_meaning(run, instruction) : compute(run, instruction);
    case FAMILY_STORE:
        return space == SPACE_LOCAL && use_stack(run, instruction);
    case FAMILY_LOAD:
        return space == SPACE_LOCAL      ? use_stack(run, instruction)
               : space == SPACE_CONSTANT ? compute(run, instruction)
                                         : take_meaning(run, instruction);
    case FAMILY_ATOMIC:
        return take_meaning(run, instruction);
    case FAMILY_CONTROL:
        run->has_fence |= same_text(instruction->name, "MEMBAR");
        return instruction->operation == OPERATION_SLEEP ? take_meaning(run, instruction)
                                                         : compute(run, instruction);
    default:
        return false;
    }
}

// The only choice that a wrapper may make is in its check of the stack, which jumps over a trap.
static bool always_jumps(const struct code *code, const struct instruction *jump)
{
    struct instruction next;
    return !jump->falls_through ||
           (instruction_at(code, jump->address + INSTRUCTION_SIZE, &next) && next.family == FAMILY_TRAP);
}

static bool run_call(struct run *run, const struct callees *callees, const struct instruction *call,
                     unsigned sm, unsigned depth, unsigned *steps)
{
    uint64_t pc;
    if (depth == DEEPEST_CALL || !always_holds(call->guard) || !call_target(call, sm, &pc))
        return false;
    struct code code = callees->code_at(callees->context, pc);
    struct instruction instruction;
    while (++*steps < MOST_STEPS && instruction_at(&code, pc, &instruction)) {
        bool is_branch = instruction.family == FAMILY_BRANCH;
        if (condition_is_constant(instruction.guard) && instruction.guard.negated) {
            pc += INSTRUCTION_SIZE;
            continue;
        }
        if (is_branch ? !always_jumps(&code, &instruction) : !always_holds(instruction.guard))
            return false;
        if (instruction.family == FAMILY_RETURN)
            return true;
        if (instruction.family == FAMILY_CALL ? !run_call(run, callees, &instruction, sm, depth + 1, steps)
                                              : !is_branch && !execute(run, &instruction))
            return false;
        pc = is_branch ? instruction.target : pc + INSTRUCTION_SIZE;
    }
    return false;
}

static struct tag first_tag(unsigned slot)
{
    return slot == STACK_POINTER ? (struct tag){TAG_STACK, 0} : (struct tag){TAG_GIVEN, slot};
}

bool wrapper_read(const struct callees *callees, const struct instruction *call, unsigned sm,
                  struct wrapper *wrapper)
{
    *wrapper = (struct wrapper){{.name = "MEMBAR", .family = FAMILY_CONTROL, .guard = call->guard}};
    struct run run = {.wrapper = wrapper, .result_slot = SLOT_COUNT};
    unsigned steps = 0;
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        run.slots[slot] = first_tag(slot);
    if (call->family != FAMILY_CALL || !run_call(&run, callees, call, sm, 0, &steps) ||
        !(run.has_meaning || run.has_fence))
        return false;
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        if (run.slots[slot].kind != first_tag(slot).kind || run.slots[slot].value != first_tag(slot).value)
            slots_add(&wrapper->writes, slot, 1);
    struct instruction *meaning = &wrapper->meaning;
    meaning->address = call->address;
    meaning->destination_count = run.result_slot < SLOT_COUNT;
    meaning->destinations->slot = (uint16_t)run.result_slot;
    for (unsigned word = 0; meaning->destination_count && word < meaning->destinations->count; word++) {
        struct tag tag = tag_of(&run, meaning->destinations, word);
        if (tag.kind != TAG_RESULT || tag.value != word)
            return false;
    }
    return true;
}
