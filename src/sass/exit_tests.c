#include "sass/exit_tests.h"

#include "sass/copies.h"

enum { MOST_VISITS = 256, MOST_COPIES = 4 };

struct search {
    const struct round *round;
    uint32_t load;
    const struct step_set *changing;
    struct exit_tests *tests;
    unsigned visits;
};

// The rows of a truth table in which each input is true.
static const unsigned rows_of_input[] = {0xf0, 0xcc, 0xaa};

int table_slope(unsigned table, unsigned input, unsigned rows)
{
    unsigned low = ~rows_of_input[input] & rows & 0xff, high = table >> (4U >> input);
    bool rises = ~table & high & low, falls = table & ~high & low;
    return rises - falls;
}

enum modifier relation_mirrored(enum modifier relation)
{
    return relation == MODIFIER_LT   ? MODIFIER_GT
           : relation == MODIFIER_GT ? MODIFIER_LT
           : relation == MODIFIER_LE ? MODIFIER_GE
           : relation == MODIFIER_GE ? MODIFIER_LE
                                     : relation;
}

static enum modifier relation_of(const struct instruction *instruction, bool holds)
{
    for (enum modifier relation = MODIFIER_LT; relation <= MODIFIER_GE; relation++)
        if (has_modifier(instruction, relation))
            return holds ? relation : MODIFIER_LT + MODIFIER_GE - relation;
    return MODIFIER_NONE;
}

static const struct instruction *instruction_of(const struct search *search, uint32_t step)
{
    return &search->round->steps.items[step].instruction;
}

static bool is_fixed_predicate(const struct operand *operand)
{
    return operand->slot % 8 == TRUE_PREDICATE;
}

static struct operand guard_of(const struct instruction *instruction)
{
    return (struct operand){OPERAND_PREDICATE, (uint16_t)instruction->guard.slot, 1,
                            .inverted = instruction->guard.negated};
}

static struct operand word_of(struct operand operand, unsigned word)
{
    if (operand.kind == OPERAND_IMMEDIATE)
        operand.value = operand.value >> 32 * (word % 2) & UINT32_MAX;
    else if (operand.kind == OPERAND_CONSTANT)
        operand.value += UINT64_C(4) * word;
    else
        operand.slot += word;
    operand.count = 1;
    return operand;
}

// What an instruction copies into a word of its result; of kind OPERAND_DISCARDED if it does more.
static struct operand original_of(const struct instruction *instruction, unsigned word)
{
    const struct memory_operand *access = instruction->accesses;
    const struct operand *source = instruction->operation == OPERATION_SHUFFLE || moves_half_word(instruction)
                                       ? NULL
                                       : copied_source(instruction);
    if (!always_holds(instruction->guard))
        return (struct operand){0};
    if (instruction->operation == OPERATION_LOAD && access->space == SPACE_CONSTANT && access->size >= 4 &&
        access->base == SLOT_COUNT && access->uniform == SLOT_COUNT)
        return word_of((struct operand){OPERAND_CONSTANT, .bank = (uint8_t)access->bank,
                                        .value = (uint64_t)access->offset},
                       word);
    bool is_plain = source && source->kind != OPERAND_SPECIAL && !source->negated && !source->inverted &&
                    (!word || source->count > word || source->kind == OPERAND_IMMEDIATE);
    return is_plain ? word_of(*source, word) : (struct operand){0};
}

// Where the loop copies it afresh in each round from something that never changes, that is read instead.
static struct read_operand read_at(const struct search *search, uint32_t step, struct operand operand)
{
    const struct round *round = search->round;
    struct read_operand first = {instruction_of(search, step)->address, operand}, read = first;
    for (unsigned i = 0; read.operand.kind == OPERAND_REGISTER || read.operand.kind == OPERAND_PREDICATE;
         i++) {
        struct step_set definitions = round_definitions(round, step, read.operand.slot);
        // With several definitions, the register may since have got another value from another of them.
        if (i == MOST_COPIES || steps_count(&definitions) > 1)
            return first;
        read.kept = round_keeping(round, read.operand.slot, &definitions);
        first = i ? first : read;
        if (!steps_have(&read.kept, step))
            return first;
        if ((step = steps_next(&definitions, 0)) == NOWHERE)
            break;
        const struct instruction *copy = instruction_of(search, step);
        read = (struct read_operand){copy->address,
                                     original_of(copy, read.operand.slot - copy->destinations->slot)};
    }
    read.operand.negated = operand.negated;
    read.operand.inverted = operand.inverted;
    return read.operand.kind == OPERAND_DISCARDED ? first : read;
}

static struct read_operand reading_of(const struct search *search, uint32_t step, unsigned source,
                                      unsigned word)
{
    return read_at(search, step, word_of(instruction_of(search, step)->sources[source], word));
}

static bool carries_load(const struct search *search, uint32_t step, const struct operand *operand)
{
    struct step_set data = round_operand_data(search->round, step, operand);
    return steps_have(&data, search->load);
}

// The only one among the first `count` sources that the load has a part in, or `count`.
static unsigned loaded_source(const struct search *search, uint32_t step, unsigned count)
{
    unsigned found = count;
    for (unsigned i = 0; i < count; i++) {
        if (!carries_load(search, step, &instruction_of(search, step)->sources[i]))
            continue;
        if (found != count)
            return count;
        found = i;
    }
    return found;
}

// The only definition that the load has a part in, or NOWHERE. The others serve lanes that do not load.
static uint32_t loaded_definition(const struct search *search, uint32_t step, unsigned variable)
{
    struct step_set definitions = round_definitions(search->round, step, variable);
    if (steps_have(&definitions, search->load))
        return search->load;
    uint32_t found = NOWHERE;
    FOR_EACH_STEP (i, &definitions) {
        if (steps_have(&search->round->steps.items[i].data, search->load)) {
            if (found != NOWHERE)
                return NOWHERE;
            found = i;
        }
    }
    return found;
}

// From a word to its comparison

// It changes no value from 0 to 255.
static bool widens_half_word(const struct instruction *instruction)
{
    return instruction->operation == OPERATION_PERMUTE &&
           (is_immediate(&instruction->sources[1], 0x9910) || is_immediate(&instruction->sources[1], 0x7710));
}

static const struct operand *pass_logic(const struct search *search, uint32_t step,
                                        struct tested_word *tested)
{
    const struct instruction *instruction = instruction_of(search, step);
    unsigned source = loaded_source(search, step, 3);
    if (source == 3 || tested->has_logic)
        return NULL;
    tested->has_logic = true;
    tested->table = (uint8_t)instruction->sources[3].value;
    for (unsigned i = 0; i < 3; i++)
        tested->logic[i] = i == source ? (struct read_operand){0} : reading_of(search, step, i, 0);
    return &instruction->sources[source];
}

static const struct operand *pass_addition(const struct search *search, uint32_t step, unsigned word,
                                           struct tested_word *tested)
{
    const struct instruction *instruction = instruction_of(search, step);
    const struct operand *sources = instruction->sources;
    bool multiplies = instruction->operation == OPERATION_MULTIPLY_ADD;
    if (tested->has_logic || tested->term.at ||
        (multiplies && (has_modifier(instruction, MODIFIER_64) || has_modifier(instruction, MODIFIER_HIGH) ||
                        !(is_immediate(&sources[1], 1) || is_immediate(sources, 0)))))
        return NULL;
    unsigned count = 0;
    while (count < instruction->source_count && sources[count].kind != OPERAND_PREDICATE)
        count++;
    unsigned source = loaded_source(search, step, count);
    tested->term = (struct read_operand){instruction->address, {.kind = OPERAND_IMMEDIATE, .count = 1}};
    for (unsigned i = 0, terms = 0; i < count; i++) {
        if (i == source || (multiplies && i == 1) ||
            (sources[i].kind == OPERAND_IMMEDIATE && !sources[i].value))
            continue;
        if (terms++)
            return NULL;
        tested->term = reading_of(search, step, i, word);
    }
    return source < count ? &sources[source] : NULL;
}

// Follows a word back to the load. Returns its place among the loaded registers, or NOWHERE.
static uint32_t trace_word(struct search *search, uint32_t step, struct operand operand,
                           struct exit_test *test, struct tested_word *tested)
{
    const struct instruction *load = instruction_of(search, search->load);
    while (operand.kind == OPERAND_REGISTER && !operand.absolute && search->visits++ < MOST_VISITS &&
           (step = loaded_definition(search, step, operand.slot)) != NOWHERE) {
        const struct instruction *instruction = instruction_of(search, step);
        unsigned word = operand.slot - instruction->destinations[0].slot;
        if (word >= MOST_ACCESS_WORDS)
            break;
        if (step == search->load)
            return word;
        const struct operand *source = copied_source(instruction);
        bool adds = false;
        test->is_pooled |= instruction->operation == OPERATION_SHUFFLE;
        if (instruction->family == FAMILY_LOAD) {
            unsigned cell = search->round->steps.items[step].cells[word];
            if ((step = loaded_definition(search, step, cell)) == NOWHERE)
                break;
            for (word = 0; search->round->steps.items[step].cells[word] != cell;)
                word++;
            source = instruction_of(search, step)->sources;
        } else if (widens_half_word(instruction) && load->accesses->size == 1) {
            source = instruction->sources;
        } else if (instruction->operation == OPERATION_LOGIC) {
            source = pass_logic(search, step, tested);
        } else if (!source && (instruction->operation == OPERATION_ADD ||
                               instruction->operation == OPERATION_MULTIPLY_ADD)) {
            source = pass_addition(search, step, word, tested);
            adds = true;
        }
        if (!source || (!adds && (source->negated || source->inverted)))
            break;
        test->is_subtracted |= source->negated || source->inverted;
        operand = word_of(*source, word);
    }
    return NOWHERE;
}

static bool reads_register(const struct instruction *instruction, unsigned slot)
{
    for (unsigned i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i].kind == OPERAND_REGISTER &&
            slot - instruction->sources[i].slot < instruction->sources[i].count)
            return true;
    return false;
}

static bool joins_local_bytes(const struct search *search, uint32_t step)
{
    const struct step_set *data = &search->round->steps.items[step].data;
    FOR_EACH_STEP (i, data)
        if (instruction_of(search, i)->accesses->space == SPACE_LOCAL &&
            instruction_of(search, i)->accesses->size == 1)
            return instruction_of(search, step)->operation == OPERATION_PERMUTE &&
                   !steps_have(data, search->load);
    return false;
}

// The load, and whatever loads the same register for the lanes that skip it: NCCL may use a multimem load,
// and libcu++ has a way for local memory.
static struct step_set like_loads(const struct search *search, unsigned slot)
{
    const struct round *round = search->round;
    struct step_set loads = {0};
    steps_add(&loads, search->load);
    for (uint32_t i = 0; i < round->steps.count; i++) {
        const struct step *user = &round->steps.items[i];
        struct step_set definitions = round_definitions(round, i, slot);
        if (!steps_have(&user->data, search->load) || !steps_have(&definitions, search->load) ||
            !reads_register(&user->instruction, slot))
            continue;
        FOR_EACH_STEP (j, &definitions) {
            const struct instruction *other = instruction_of(search, j);
            if (other->family == FAMILY_LOAD
                    ? same_place(other->accesses, instruction_of(search, search->load)->accesses)
                    : joins_local_bytes(search, j))
                steps_add(&loads, j);
        }
    }
    return loads;
}

struct operand address_word(const struct memory_operand *access, unsigned word)
{
    unsigned slot = word < 2 ? access->base : access->uniform;
    bool exists = access->size && slot < SLOT_COUNT &&
                  (word % 2 == 0 || (word < 2 ? access->base_is_pair : access->uniform_is_pair));
    return exists ? (struct operand){OPERAND_REGISTER, (uint16_t)(slot + word % 2), 1} : (struct operand){0};
}

static void locate(const struct search *search, struct exit_test *test)
{
    const struct instruction *load = instruction_of(search, search->load);
    test->load = load->address;
    test->access = load->accesses[0];
    for (unsigned i = 0; i < COUNT_OF(test->address); i++) {
        struct operand word = address_word(&test->access, i);
        test->address[i] = read_at(search, search->load, word);
    }
    bool is_alone = true;
    for (unsigned i = 0; i < test->words; i++) {
        struct operand result = word_of(load->destinations[0], test->word + i);
        struct step_set loads = like_loads(search, result.slot);
        test->tested[i].loaded =
            (struct read_operand){load->address, result, round_keeping(search->round, result.slot, &loads)};
        is_alone = steps_count(&loads) == 1;
    }
    if (is_alone && !condition_is_constant(load->guard))
        test->guard = read_at(search, search->load, guard_of(load));
}

static void add_test(struct search *search, const struct exit_test *test)
{
    if (search->tests->count == MOST_EXIT_TESTS)
        return;
    search->tests->items[search->tests->count] = *test;
    locate(search, &search->tests->items[search->tests->count++]);
}

// `low` and `high` are the comparisons of the two words, which may be one instruction; or `high` is NOWHERE.
static void add_comparison(struct search *search, uint32_t low, uint32_t high, struct exit_test test)
{
    unsigned side = loaded_source(search, low, 2);
    if (side == 2)
        return;
    struct operand word = word_of(instruction_of(search, low)->sources[side], 0);
    test.relation = side ? relation_mirrored(test.relation) : test.relation;
    test.word = word.negated ? NOWHERE : trace_word(search, low, word, &test, &test.tested[0]);
    test.words = 1;
    test.tested[0].wanted = reading_of(search, low, !side, 0);
    if (test.word == NOWHERE)
        return;
    if (high != NOWHERE) {
        word = word_of(instruction_of(search, high)->sources[side], high == low);
        test.tested[1].wanted = reading_of(search, high, !side, high == low);
        bool is_widened = is_immediate(&word, 0) && !test.tested[0].term.at;
        test.words += !is_widened;
        if (is_widened && test.is_signed)
            return;
        if (!is_widened && (trace_word(search, high, word, &test, &test.tested[1]) != test.word + 1 ||
                            !test.tested[0].term.at != !test.tested[1].term.at))
            return;
    }
    add_test(search, &test);
}

// From a branch to the comparisons behind it

static void follow_predicate(struct search *search, uint32_t step, const struct operand *predicate, bool ends,
                             struct exit_test test);

static bool is_steady(const struct search *search, uint32_t step, const struct operand *operand)
{
    struct step_set data = round_operand_data(search->round, step, operand);
    struct step_set definitions = round_definitions(search->round, step, operand->slot);
    return operand->kind == OPERAND_IMMEDIATE ||
           (!steps_meet(&data, search->changing) && steps_count(&definitions) <= 1);
}

static void gate_by_predicate(const struct search *search, uint32_t step, unsigned source, bool value,
                              struct exit_test *test)
{
    const struct operand *predicate = &instruction_of(search, step)->sources[source];
    if (is_fixed_predicate(predicate) || !is_steady(search, step, predicate))
        return;
    test->gate[0] = reading_of(search, step, source, 0);
    test->gate[1] = (struct read_operand){0};
    test->gate_is_equal = value == predicate->inverted;
}

// A truth value that went through a register: SEL makes it, and a comparison with a constant reads it.
static void follow_truth(struct search *search, uint32_t step, struct operand operand, uint64_t constant,
                         bool equal_ends, struct exit_test test)
{
    while (operand.kind == OPERAND_REGISTER && search->visits++ < MOST_VISITS &&
           (step = loaded_definition(search, step, operand.slot)) != NOWHERE) {
        const struct instruction *instruction = instruction_of(search, step);
        const struct operand *sources = instruction->sources;
        if (instruction->operation == OPERATION_SELECT && sources[0].kind == OPERAND_IMMEDIATE &&
            sources[1].kind == OPERAND_IMMEDIATE &&
            (sources[0].value == constant) != (sources[1].value == constant))
            follow_predicate(search, step, &sources[2], equal_ends == (sources[0].value == constant), test);
        const struct operand *source = widens_half_word(instruction) ? sources : copied_source(instruction);
        if (!source)
            return;
        operand = *source;
    }
}

static void follow_comparison(struct search *search, uint32_t step, bool ends, struct exit_test test)
{
    const struct instruction *instruction = instruction_of(search, step);
    const struct operand *sources = instruction->sources;
    bool is_and = has_modifier(instruction, MODIFIER_AND),
         is_high = has_modifier(instruction, MODIFIER_CARRY);
    enum modifier relation = relation_of(instruction, true);
    bool is_equality = relation == MODIFIER_EQ || relation == MODIFIER_NE;
    if (has_modifier(instruction, MODIFIER_XOR) && !is_fixed_predicate(&sources[2]))
        return;
    if (has_modifier(instruction, MODIFIER_XOR))
        ends = ends == sources[2].inverted;
    struct exit_test joined = test;
    if (is_equality && !is_high && instruction->operation == OPERATION_COMPARE && sources->count == 1 &&
        is_steady(search, step, &sources[0]) && is_steady(search, step, &sources[1])) {
        joined.gate[0] = reading_of(search, step, 0, 0);
        joined.gate[1] = reading_of(search, step, 1, 0);
        joined.gate_is_equal = is_and == (relation == MODIFIER_EQ);
    }
    follow_predicate(search, step, &sources[2], ends, joined);

    gate_by_predicate(search, step, 2, is_and, &test);
    if (is_equality && !is_high && sources[1].kind == OPERAND_IMMEDIATE)
        follow_truth(search, step, sources[0], sources[1].value, ends == (relation == MODIFIER_EQ), test);
    test.relation = relation_of(instruction, ends);
    test.is_float = instruction->operation == OPERATION_COMPARE_FLOATS;
    test.is_signed = !is_equality && has_modifier(instruction, MODIFIER_SIGNED);
    uint32_t low = is_high ? loaded_definition(search, step, sources[3].slot) : step;
    if (low != NOWHERE && instruction_of(search, low)->operation == instruction->operation &&
        relation_of(instruction_of(search, low), true) == relation)
        add_comparison(search, low, is_high || has_modifier(instruction, MODIFIER_64) ? step : NOWHERE, test);
}

// Its predicate says that its result is not zero.
static void follow_logic(struct search *search, uint32_t step, bool ends, struct exit_test test)
{
    const struct operand *source = pass_logic(search, step, test.tested);
    test.relation = ends ? MODIFIER_NE : MODIFIER_EQ;
    test.words = 1;
    test.tested[0].wanted = (struct read_operand){1, {.kind = OPERAND_IMMEDIATE, .count = 1}};
    if (source && (test.word = trace_word(search, step, *source, &test, test.tested)) != NOWHERE)
        add_test(search, &test);
}

static void follow_table(struct search *search, uint32_t step, unsigned table, bool ends,
                         struct exit_test test)
{
    const struct operand *sources = instruction_of(search, step)->sources;
    unsigned rows = 0xff;
    for (unsigned i = 0; i < 3; i++)
        if (is_fixed_predicate(&sources[i]))
            rows &= sources[i].inverted ? ~rows_of_input[i] : rows_of_input[i];
    for (unsigned i = 0; i < 3; i++) {
        int slope = table_slope(table, i, rows);
        struct exit_test gated = test;
        for (unsigned j = 0; j < 3; j++) {
            bool counts_if_true = table_slope(table, i, rows & rows_of_input[j]);
            if (j != i && counts_if_true != !!table_slope(table, i, rows & ~rows_of_input[j]))
                gate_by_predicate(search, step, j, counts_if_true, &gated);
        }
        if (slope)
            follow_predicate(search, step, &sources[i], ends == (slope > 0), gated);
    }
}

// `ends` is the value of the operand that leads out of the loop.
static void follow_predicate(struct search *search, uint32_t step, const struct operand *predicate, bool ends,
                             struct exit_test test)
{
    struct step_set definitions = round_definitions(search->round, step, predicate->slot);
    ends = ends != predicate->inverted;
    FOR_EACH_STEP (i, &definitions) {
        const struct step *definition = &search->round->steps.items[i];
        const struct instruction *instruction = &definition->instruction;
        bool is_first = instruction->destinations[0].slot == predicate->slot;
        if (!steps_have(&definition->data, search->load) || search->visits++ >= MOST_VISITS)
            continue;
        struct exit_test pooled = test;
        pooled.is_pooled = true;
        if (instruction->operation == OPERATION_PREDICATE_LOGIC) {
            follow_table(search, i, (unsigned)instruction->sources[is_first ? 3 : 4].value, ends, test);
        } else if (instruction->operation == OPERATION_LOGIC) {
            follow_logic(search, i, ends, test);
        } else if (is_first && (instruction->operation == OPERATION_COMPARE ||
                                instruction->operation == OPERATION_COMPARE_FLOATS)) {
            follow_comparison(search, i, ends, test);
        } else if (instruction->operation == OPERATION_VOTE && !has_modifier(instruction, MODIFIER_EQ)) {
            follow_predicate(search, i, instruction->sources, ends, pooled);
        } else if (same_text(instruction->name, "B2R")) {
            uint32_t barrier = loaded_definition(search, i, definition->cells[0]);
            if (barrier != NOWHERE)
                follow_predicate(search, barrier, &instruction_of(search, barrier)->sources[2], ends, pooled);
        }
    }
}

static int compare_tests(const void *left, const void *right)
{
    const struct exit_test *a = left, *b = right;
    return COMPARE(a->word, b->word);
}

static void follow_branch(struct search *search, uint32_t step, bool ends_if_taken, struct exit_test test)
{
    const struct instruction *branch = instruction_of(search, step);
    struct operand guard = guard_of(branch);
    follow_predicate(search, step, &guard, ends_if_taken, test);
    if (branch->source_count && branch->sources->kind == OPERAND_PREDICATE)
        follow_predicate(search, step, branch->sources, ends_if_taken, test);
}

static void finish_tests(struct search *search, struct exit_test test)
{
    struct exit_tests *tests = search->tests;
    array_sort(tests->items, tests->count, sizeof *tests->items, compare_tests);
    const struct instruction *look = instruction_of(search, search->load);
    if (look->destinations->kind == OPERAND_REGISTER && look->access_count && look->accesses->size <= 8)
        test.words = howmany(look->accesses->size, 4);
    if (look->operation == OPERATION_TEST_PHASE)
        test.tested->wanted = reading_of(search, search->load, 0, 0);
    if (!tests->count)
        add_test(search, &test);
}

void exit_tests_find(const struct round *round, uint32_t load, const struct step_set *changing,
                     struct exit_tests *tests)
{
    struct search search = {round, load, changing, tests};
    tests->count = 0;
    for (uint32_t i = 0; i < round->steps.count; i++) {
        const struct step *step = &round->steps.items[i];
        if (step->leaves && steps_have(&step->data, load))
            follow_branch(&search, i, step->next[1] == NOWHERE, (struct exit_test){0});
    }
    finish_tests(&search, (struct exit_test){0});
}

bool exit_tests_at_hurdle(const struct round *round, uint32_t load, const struct step_set *changing,
                          struct hurdle hurdle, struct exit_tests *tests)
{
    struct search search = {round, load, changing, tests};
    const uint32_t *ways = round->steps.items[hurdle.step].next;
    struct exit_test test = {.passed = round_following(round, ways[hurdle.onward], 0)};
    struct step_set otherwise = round_following(round, ways[!hurdle.onward], 0);
    for (size_t i = 0; i < COUNT_OF(otherwise.words); i++)
        test.passed.words[i] &= ~otherwise.words[i];
    tests->count = 0;
    follow_branch(&search, hurdle.step, hurdle.onward, test);
    if (!hurdle.is_sure) {
        if (tests->count && tests->items->relation == MODIFIER_EQ &&
            is_immediate(&tests->items->tested->wanted.operand, 0))
            return false;
        tests->count = 0;
    }
    finish_tests(&search, test);
    return true;
}
