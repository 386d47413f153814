#include "analysis/hang/awaited.h"

#include "analysis/derive/derive.h"
#include "eval/machine.h"
#include "sass/waits.h"

struct reader {
    struct program *program;
    const struct place *place;
    struct lane lane;
    uint32_t step; // of the loop, where the lane stands
    const struct stack *stack;
    unsigned depth; // of the loop's frame in the stack
};

enum question { ASK_OPERAND, ASK_RESULT };

// For what is no longer in its register.
static struct wait_number derive(const struct reader *reader, uint64_t at, enum question question,
                                 const struct operand *operand)
{
    const struct place *place = program_place_in(reader->program, reader->place->binary, at);
    struct derivation *derivation = derivation_begin(reader->program, &reader->lane, place, ASSUME_NOTHING);
    if (!derivation)
        return (struct wait_number){0};
    struct term *term = question == ASK_OPERAND ? derivation_operand(derivation, operand)
                                                : derivation_result(derivation, operand->slot, 1);
    struct number number = {.evidence = EVIDENCE_NONE};
    if (derivation_solve(derivation, &reader->lane))
        number = derivation_number(derivation, term, false);
    derivation_end(derivation);
    // What memory holds now says nothing of what was seen there.
    bool is_known = question == ASK_RESULT ? number.evidence == EVIDENCE_STATE : number_is_known(number);
    return (struct wait_number){is_known ? (uint64_t)number.value : 0, is_known};
}

// As the loop's own frame has it, given the machine of the frame at that depth.
static struct word slot_in_loop(const struct reader *reader, const struct machine *machine, unsigned depth,
                                unsigned slot)
{
    if (depth == reader->depth)
        return machine_slot(machine, slot);
    struct machine caller =
        machine_of_caller(machine, program_place(reader->program, grid_vantage(reader->stack->grid),
                                                 reader->stack->pcs[depth], depth > 0));
    return slot_in_loop(reader, &caller, depth + 1, slot);
}

// With neither negation nor inversion.
static struct wait_number read_word(const struct reader *reader, struct read_operand read,
                                    enum question question)
{
    if (read.operand.kind == OPERAND_DISCARDED || read.operand.kind == OPERAND_IMMEDIATE)
        return (struct wait_number){read.operand.value & UINT32_MAX, true};
    uint32_t word;
    struct address constant = {SPACE_CONSTANT, (uint64_t)read.operand.bank << 32 | read.operand.value};
    if (read.operand.kind == OPERAND_CONSTANT &&
        memory_read(reader->program->core, &reader->lane, constant, sizeof word, &word) == KNOWN)
        return (struct wait_number){word, true};
    read.operand.negated = read.operand.inverted = false;
    struct word kept = {.state = OPTIMIZED_OUT};
    if (steps_have(&read.kept, reader->step))
        kept = slot_in_loop(reader, &(struct machine){reader->program->core, &reader->lane}, 0,
                            read.operand.slot);
    if (kept.state == KNOWN)
        return (struct wait_number){kept.value, true};
    // A lane within a wrapper may not have its result yet.
    return reader->depth && question == ASK_RESULT ? (struct wait_number){0}
                                                   : derive(reader, read.at, question, &read.operand);
}

static struct wait_number joined(struct wait_number low, struct wait_number high)
{
    return (struct wait_number){high.value << 32 | (low.value & UINT32_MAX), low.is_known && high.is_known};
}

static struct wait_number read_pair(const struct reader *reader, struct read_operand low,
                                    struct read_operand high)
{
    struct wait_number number =
        joined(read_word(reader, low, ASK_OPERAND), read_word(reader, high, ASK_OPERAND));
    number.value = low.operand.inverted ? ~number.value : low.operand.negated ? -number.value : number.value;
    return number;
}

// A shared address loses the block's rank in its cluster.
static struct wait_number polled_address(const struct reader *reader, const struct exit_test *test)
{
    const struct memory_operand *access = &test->access;
    struct wait_number base = read_pair(reader, test->address[0], test->address[1]);
    struct wait_number uniform = read_pair(reader, test->address[2], test->address[3]);
    uint64_t address = base.value * access->scale + uniform.value + (uint64_t)access->offset;
    return (struct wait_number){access->space == SPACE_SHARED ? address % (1U << CLUSTER_RANK_SHIFT)
                                                              : address,
                                access->size && base.is_known && uniform.is_known};
}

// Polled values

// The logic must come to (word ^ flipped) & mask.
static bool read_logic(const struct reader *reader, const struct tested_word *tested, uint64_t *mask,
                       uint64_t *flipped)
{
    uint32_t inputs[3], results[2] = {0};
    *mask = UINT32_MAX;
    *flipped = 0;
    if (!tested->has_logic)
        return true;
    for (size_t i = 0; i < 3; i++) {
        struct wait_number input = read_pair(reader, tested->logic[i], (struct read_operand){0});
        if (!input.is_known)
            return false;
        inputs[i] = (uint32_t)input.value;
    }
    for (unsigned word = 0; word < 2; word++)
        for (unsigned row = 0; row < 8; row++) {
            uint32_t bits = tested->table >> row & 1 ? UINT32_MAX : 0;
            for (size_t i = 0; i < 3; i++) {
                uint32_t input = tested->logic[i].at ? inputs[i] : -word;
                bits &= row >> (2 - i) & 1 ? input : ~input;
            }
            results[word] |= bits;
        }
    *mask = results[0] ^ results[1];
    *flipped = results[0];
    return !(results[0] & results[1]);
}

// Whether the test only asks for a sign. If so, it is rewritten as `>= 0` or `< 0`.
static bool tests_sign(struct awaited_value *value, uint64_t all)
{
    bool is_above = value->relation == MODIFIER_GT, is_at_most = value->relation == MODIFIER_LE;
    if (value->wanted.value == all && (is_above || is_at_most)) {
        value->relation = is_above ? MODIFIER_GE : MODIFIER_LT;
        value->wanted.value = 0;
    }
    return value->wanted.value == 0 && (value->relation == MODIFIER_GE || value->relation == MODIFIER_LT);
}

static void read_condition(const struct reader *reader, const struct exit_test *test,
                           struct awaited_value *value)
{
    const struct tested_word *tested = test->tested;
    uint64_t all = test->words == 2 ? UINT64_MAX : UINT32_MAX, masks[2], flips[2];
    struct wait_number term = read_pair(reader, tested[0].term, tested[1].term);
    if (!term.is_known || !read_logic(reader, &tested[0], &masks[0], &flips[0]) ||
        !read_logic(reader, &tested[1], &masks[1], &flips[1]))
        return;
    uint64_t mask = (masks[1] << 32 | masks[0]) & all, flipped = flips[1] << 32 | flips[0];
    struct awaited_value found = *value;
    found.relation = test->relation;
    found.wanted = read_pair(reader, tested[0].wanted, tested[1].wanted);
    bool is_signed = test->is_signed && found.wanted.is_known, has_term = tested->term.at;
    if (is_signed && tested[test->words - 1].has_logic && !has_term && tests_sign(&found, all)) {
        found.relation = found.relation == MODIFIER_GE ? MODIFIER_EQ : MODIFIER_NE;
        mask &= ~(all >> 1);
        flipped &= mask;
    }
    bool is_equality = found.relation == MODIFIER_EQ || found.relation == MODIFIER_NE;
    if (!mask || (flipped && (!is_equality || has_term)) ||
        (test->is_float && (tested->has_logic || has_term || tested->wanted.operand.negated ||
                            tested->wanted.operand.absolute)))
        return;
    found.wanted.value ^= flipped;
    found.mask = mask == all ? 0 : mask;
    // Code that lets a counter wrap tests the sign of its distance from the goal.
    found.wraps = has_term && is_signed && (tests_sign(&found, all) || found.wanted.value == 0);
    if (found.wraps || (has_term && is_equality)) {
        found.wanted.value =
            (test->is_subtracted ? term.value - found.wanted.value : found.wanted.value - term.value) & all;
        found.relation = test->is_subtracted ? relation_mirrored(found.relation) : found.relation;
    } else if (test->is_subtracted) {
        return;
    } else {
        found.addend = sign_extend(term.value, 32 * test->words);
        found.is_signed = test->is_signed && !is_equality;
    }
    *value = found;
}

static void extend(struct wait_number *number, const struct awaited_value *value)
{
    if (value->is_signed)
        number->value = (uint64_t)sign_extend(number->value, value->size > 4 ? 64 : 32);
}

// False also when it is not known.
static bool is_satisfied(const struct awaited_value *value)
{
    uint64_t left = (value->mask ? value->seen.value & value->mask : value->seen.value),
             right = value->wanted.value;
    unsigned bits = value->size > 4 ? 64 : 32;
    left += (uint64_t)value->addend;
    int order = value->wraps       ? COMPARE(sign_extend(left - right, bits), 0)
                : value->is_signed ? COMPARE(sign_extend(left, bits), (int64_t)right)
                                   : COMPARE(left << (64 - bits) >> (64 - bits), right);
    // The relations are numbered by their bits for less, equal and greater.
    return value->seen.is_known && value->wanted.is_known && !value->is_float &&
           value->relation >> (order + 1) & 1;
}

static bool applies(const struct reader *reader, const struct exit_test *test)
{
    if (!test->gate[0].at)
        return true;
    struct wait_number a = read_word(reader, test->gate[0], ASK_OPERAND),
                       b = read_word(reader, test->gate[1], ASK_OPERAND);
    return !a.is_known || !b.is_known || (a.value == b.value) == test->gate_is_equal;
}

// Returns whether the test may be what keeps the lane in the loop.
static bool read_test(const struct reader *reader, const struct exit_test *test, struct wait *wait)
{
    struct awaited_value *value = &wait->value;
    bool counts = applies(reader, test);
    struct wait_number guard =
        test->guard.at ? read_word(reader, test->guard, ASK_OPERAND) : (struct wait_number){0};
    if (steps_have(&test->passed, reader->step) ||
        (guard.is_known && guard.value == test->guard.operand.inverted))
        return false;
    wait->address = polled_address(reader, test);
    *value = (struct awaited_value){4 * test->word, MIN(test->access.size, 4 * test->words),
                                    .is_float = test->is_float};
    if (counts && test->words)
        value->seen = joined(read_word(reader, test->tested[0].loaded, ASK_RESULT),
                             read_word(reader, test->tested[1].loaded, ASK_RESULT));
    if (test->relation)
        read_condition(reader, test, value);
    extend(&value->seen, value);
    extend(&value->wanted, value);
    value->is_met = is_satisfied(value);
    return counts && !value->is_met;
}

// Reads the first test that may hold the lane, and says whether there is one.
static bool read_poll(const struct reader *reader, const struct wait_loop *loop, struct wait *wait)
{
    const struct exit_test *tests = loop->tests.items;
    if (read_test(reader, tests, wait))
        return true;
    for (unsigned i = 1; i < loop->tests.count; i++) {
        struct wait other = *wait;
        bool holds = read_test(reader, &tests[i], &other);
        if (holds || steps_have(&tests[i - 1].passed, reader->step))
            *wait = other;
        if (holds)
            return true;
    }
    return false;
}

static void find_holder(struct reader *reader, const struct wait_loop *loop, const struct cohort *cohort,
                        struct wait *wait)
{
    struct lane lanes[WARP_LANES];
    unsigned count = warp_read_lanes(reader->program->core, cohort->first.warp, lanes);
    for (unsigned i = 0; i < count && !wait->holder; i++) {
        struct wait other = {lane_thread(&lanes[i]), .loads = wait->loads};
        reader->lane = lanes[i];
        if (cohort->lanes >> lanes[i].row.id & 1 && applies(reader, loop->tests.items) &&
            read_poll(reader, loop, &other))
            wait->holder = arena_copy(&reader->program->arena, &other, 1, sizeof other);
    }
    // It loads for this lane too.
    if (wait->holder && !wait->address.is_known) {
        wait->address = wait->holder->address;
        wait->value = wait->holder->value;
    }
}

// Barriers

// The lane stands on the instruction or just after it, and it writes no register. That counts as step 0.
static struct read_operand at_hand(const struct instruction *instruction, struct operand operand)
{
    return (struct read_operand){instruction->address, operand, {{1}}};
}

static struct exit_test first_try(const struct instruction *instruction)
{
    struct exit_test test = {instruction->address, instruction->accesses[0]};
    for (unsigned i = 0; i < COUNT_OF(test.address); i++)
        test.address[i] = at_hand(instruction, address_word(&test.access, i));
    if (instruction->operation == OPERATION_TEST_PHASE)
        test.tested->wanted = at_hand(instruction, instruction->sources[0]);
    return test;
}

// A new mbarrier has 2^20 less its count in two fields. One stays, and arrivals can only bring the other
// nearer to its end, so it does not matter which is which.
static struct mbarrier_state decode_mbarrier(uint64_t word)
{
    enum { FIELD = 1 << 20, BETWEEN = 1 << 22 };
    uint32_t low = -(word >> 1) % FIELD, high = -(word >> 43) % FIELD;
    return (struct mbarrier_state){low || high, word, MAX(low, high), MIN(low, high),
                                   word >> 21 & (BETWEEN - 1)};
}

static void read_mbarrier(const struct reader *reader, const struct exit_test *test, struct wait *wait)
{
    wait->address = polled_address(reader, test);
    if (test->tested->wanted.at) {
        wait->parity = read_word(reader, test->tested->wanted, ASK_OPERAND);
        wait->parity.value = wait->parity.value >> 31 & 1;
    }
    uint64_t word;
    if (wait->address.is_known &&
        memory_read(reader->program->core, &reader->lane, (struct address){SPACE_SHARED, wait->address.value},
                    sizeof word, &word) == KNOWN)
        wait->mbarrier = decode_mbarrier(word);
}

static void read_barrier(const struct reader *reader, const struct instruction *barrier, struct wait *wait)
{
    enum { BARRIERS = 16, COUNTS = 1 << 12 };
    const struct operand *sources = barrier->sources;
    wait->barrier = read_word(reader, at_hand(barrier, sources[0]), ASK_OPERAND);
    wait->expected = read_word(reader, at_hand(barrier, sources[1]), ASK_OPERAND);
    // One register holds both.
    if (sources[0].kind == OPERAND_REGISTER && sources[1].kind == OPERAND_REGISTER)
        wait->expected.value >>= 16;
    wait->barrier.value %= BARRIERS;
    wait->expected.value %= COUNTS;
    wait->counts_all = wait->expected.is_known && !wait->expected.value;
    if (wait->counts_all)
        wait->expected.value = volume_xyz(wait->thread.warp->block->grid->row.block_dim);
}

void awaited_read(struct program *program, const struct stance *stance, const struct cohort *cohort,
                  struct wait *wait)
{
    struct reader reader = {program, stance->place, .stack = cohort->stack, .depth = stance->depth};
    struct code code = place_code(stance->place);
    struct instruction instruction;
    if (stance->loop) {
        wait->loop_writes = stance->loop->writes;
        while (reader.step + 1 < stance->loop->step_count &&
               stance->loop->addresses[reader.step] !=
                   cohort->stack->pcs[stance->depth] - (stance->depth ? INSTRUCTION_SIZE : 0))
            reader.step++;
    }
    if (!instruction_at(&code, stance->place->pc, &instruction) ||
        !thread_read_lane(program->core, cohort->first, &reader.lane))
        return;
    if (stance->loop && stance->activity == ACTIVITY_POLLING && stance->loop->sweeps) {
        wait->sweeps = true;
        wait->address = polled_address(&reader, stance->loop->tests.items);
    } else if (stance->loop && stance->activity == ACTIVITY_POLLING) {
        wait->loads = stance->loop->loads;
        if (!read_poll(&reader, stance->loop, wait) &&
            (stance->loop->tests.items->is_pooled || !wait->address.is_known))
            find_holder(&reader, stance->loop, cohort, wait);
    } else if (stance->activity == ACTIVITY_MBARRIER) {
        struct exit_test first = first_try(&instruction);
        read_mbarrier(&reader, stance->loop ? stance->loop->tests.items : &first, wait);
    } else if (stance->activity == ACTIVITY_BLOCK_BARRIER && instruction.operation == OPERATION_BARRIER) {
        read_barrier(&reader, &instruction, wait);
    }
}
