// A thread that ran out of stack. Optimized code does not check, so the driver sees only a bad local address.
#include "analysis/fault/fault.h"
#include "core/exception.h"

enum {
    STACK_SLOT = SLOTS_REGISTERS + STACK_POINTER,
    LONGEST_PROLOGUE = 64, // in instructions
    LONGEST_CHECK = 4,
    LONGEST_CYCLE = 16, // in functions
};

static bool is_stack_pointer(const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->slot == STACK_SLOT;
}

bool trap_checks_stack(const struct place *trap)
{
    struct code code = place_code(trap);
    struct instruction before;
    for (uint64_t back = 1; back <= LONGEST_CHECK; back++)
        if (instruction_at(&code, trap->pc - back * INSTRUCTION_SIZE, &before) &&
            before.operation == OPERATION_COMPARE)
            return is_stack_pointer(before.sources);
    return false;
}

// What its prologue takes from the stack pointer.
static uint64_t frame_size(const struct place *place)
{
    struct code code = place_code(place);
    struct instruction one;
    uint64_t size =
        place->function ? MIN(place->function->size, (uint64_t)LONGEST_PROLOGUE * INSTRUCTION_SIZE) : 0;
    for (uint64_t at = 0; at < size && instruction_at(&code, place->function->address + at, &one);
         at += INSTRUCTION_SIZE)
        if (one.operation == OPERATION_ADD && is_stack_pointer(one.destinations) &&
            is_stack_pointer(one.sources) && one.sources[1].kind == OPERAND_IMMEDIATE)
            return (uint64_t)MAX(-(int64_t)(int32_t)one.sources[1].value, 0);
    return 0;
}

// An address inside the function's own frame can be out of range only if that frame is. One that a bad index
// made lies elsewhere.
static bool is_in_lost_frame(struct program *program, const struct fault *fault)
{
    const struct access *access = fault->access;
    if (!access ||
        !(fault->code == EXCEPTION_OUT_OF_RANGE || exception_is(fault->code, EXCEPTION_ILLEGAL_ADDRESS)))
        return false;
    const struct memory_operand *operand = &access->operand;
    uint64_t size = frame_size(fault->error), start;
    if (access->confidence == CONFIDENCE_STALE)
        return operand->space == SPACE_LOCAL && operand->base == STACK_SLOT &&
               operand->uniform == SLOT_COUNT && (uint64_t)operand->offset < size;
    const struct judged_address *address = &access->lanes[access->focus].address;
    struct extent local = lane_local_memory(program->core, &fault->focus, &start);
    uint32_t pointer;
    return address->resolved.space == SPACE_LOCAL &&
           !(address->flaws & (FLAW_PAST_END | FLAW_WRONG_WINDOW)) &&
           (!local.size || address->resolved.offset < start) &&
           register_at_fault(program, &fault->focus, fault->error, STACK_SLOT, &pointer) &&
           address->resolved.offset - pointer < size;
}

// Of the runs in which each function is also the one `period` calls further out, takes the longest.
static void find_cycle(struct frames calls, struct stack_overflow *overflow)
{
    size_t longest = 0;
    for (size_t period = 1; period <= LONGEST_CYCLE; period++)
        for (size_t i = period, run = 0; i < calls.count; i++) {
            const struct symbol *function = calls.items[i].place->function;
            run = function && function == calls.items[i - period].place->function ? run + 1 : 0;
            if (run < period || run <= longest)
                continue;
            longest = run;
            overflow->repeats = run / period + 1;
            // The outermost round, since the innermost frame is at no call.
            overflow->repeating = (struct frames){&calls.items[i + 1 - period], period, calls.arena};
        }
}

static struct stack_overflow measure(struct program *program, const struct lane *lane)
{
    struct frames calls = frames_of_lane(program, &program->arena, lane);
    size_t count = 0;
    for (size_t i = 0; i < calls.count; i++)
        if (!calls.items[i].site->inlined)
            calls.items[count++] = calls.items[i];
    calls.count = count;
    if (count == 0)
        return (struct stack_overflow){0};
    struct stack_overflow overflow = {count - 1, frame_size(calls.items->place)};
    bool knows_all = true;
    for (size_t i = 0, size = 0; i < count; i++) {
        const struct place *place = calls.items[i].place;
        if (i == 0 || place->function != calls.items[i - 1].place->function)
            size = frame_size(place);
        overflow.used += size;
        knows_all &= place_code(place).bytes.size && sm_is_decoded(place_code(place).sm);
    }
    overflow.used = knows_all ? overflow.used : 0;
    find_cycle(calls, &overflow);
    return overflow;
}

void find_stack_overflow(struct program *program, struct fault *fault)
{
    if (!fault->focus.warp)
        return;
    if (is_in_lost_frame(program, fault))
        fault->true_code = EXCEPTION_STACK_OVERFLOW;
    if (exception_is(fault->true_code, EXCEPTION_STACK_OVERFLOW))
        findings_add(&fault->findings,
                     (struct finding){FINDING_STACK_OVERFLOW, .overflow = measure(program, &fault->focus)});
}
