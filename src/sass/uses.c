// One pass forwards follows the arguments' 32-bit words through the registers, and notes what they end up in.
// It ignores the edges that go back: a loop's first round already shows each use.
#include "sass/uses.h"

// How a word got into a register. A later one includes the earlier ones.
enum route_in { AS_COPY, AS_TERM, AS_PART };

enum { MOST_WORDS = 1 << 14, MOST_TRACES = 14, REGISTER_SLOTS = SLOTS_PREDICATES };

// The words that one register depends on.
struct traces {
    struct trace {
        uint16_t word : 14, route : 2;
    } items[MOST_TRACES];
    uint8_t count;
    bool is_partial; // there was no room for some
};

struct registers {
    struct traces slots[REGISTER_SLOTS];
};

struct evidence {
    uint8_t narrow_sizes[4]; // by byte: the size of a load of less than a word that begins there
    bool is_read, is_integer, is_float, is_factor;
    bool is_extended;                                   // its sign is copied, so no upper half follows it
    bool begins_integer, begins_double, begins_pointer; // of 64 bits
    unsigned element_size, reach;
};

struct survey {
    unsigned bank;
    uint32_t start, word_count;
    struct evidence *words; // with one to spare
    struct registers *now;
};

static void add_trace(struct traces *traces, unsigned word, enum route_in route)
{
    struct trace *spare = NULL;
    for (struct trace *one = traces->items; one < traces->items + traces->count; one++) {
        if (one->word == word) {
            one->route = MAX((enum route_in)one->route, route);
            return;
        }
        spare = one->route > AS_TERM ? one : spare;
    }
    if (traces->count < MOST_TRACES)
        spare = &traces->items[traces->count++];
    else
        traces->is_partial = true;
    // Pointers matter most, and they are terms.
    if (spare && (!traces->is_partial || route <= AS_TERM))
        *spare = (struct trace){word, route};
}

static void add_traces(struct traces *traces, const struct traces *more, enum route_in route)
{
    for (unsigned i = 0; i < more->count; i++)
        add_trace(traces, more->items[i].word, MAX((enum route_in)more->items[i].route, route));
    traces->is_partial |= more->is_partial;
}

// -1 when it is not there.
static int route_of(const struct traces *traces, unsigned word)
{
    for (unsigned i = 0; i < traces->count; i++)
        if (traces->items[i].word == word)
            return traces->items[i].route;
    return -1;
}

// NULL outside the arguments.
static struct evidence *word_at(const struct survey *survey, unsigned bank, uint64_t offset)
{
    uint64_t word = (offset - survey->start) / 4;
    return bank == survey->bank && word < survey->word_count ? &survey->words[word] : NULL;
}

static struct traces read_constant(const struct survey *survey, unsigned bank, uint64_t offset)
{
    struct evidence *word = word_at(survey, bank, offset);
    if (!word)
        return (struct traces){0};
    word->is_read = true;
    return (struct traces){{{(uint16_t)(word - survey->words), AS_COPY}}, 1};
}

static struct traces read_slot(const struct survey *survey, unsigned slot)
{
    return slot < REGISTER_SLOTS ? survey->now->slots[slot] : (struct traces){0};
}

static struct traces read_operand(const struct survey *survey, const struct operand *operand, unsigned part)
{
    if (part < operand->count && operand->kind == OPERAND_CONSTANT)
        return read_constant(survey, operand->bank, operand->value + UINT64_C(4) * part);
    return part < operand->count && operand->kind == OPERAND_REGISTER
               ? read_slot(survey, operand->slot + part)
               : (struct traces){0};
}

static bool is_number(const struct operand *operand, uint64_t value)
{
    return operand->kind == OPERAND_IMMEDIATE && operand->value == value;
}

// Compilers also move, add and shift by multiplying.
static enum route_in route_through_product(const struct operand *sources, unsigned source)
{
    if (source == 2)
        return is_number(&sources[0], 0) || is_number(&sources[1], 0) ? AS_COPY : AS_TERM;
    const struct operand *other = &sources[!source];
    if (is_number(other, 1))
        return is_number(&sources[2], 0) ? AS_COPY : AS_TERM;
    return AS_PART;
}

static enum route_in route_through(const struct instruction *instruction, unsigned source)
{
    switch (instruction->operation) {
    case OPERATION_MOVE:
    case OPERATION_SELECT:
        return AS_COPY;
    case OPERATION_ADD:
    case OPERATION_LOGIC: // which aligns a pointer
        return AS_TERM;
    case OPERATION_SHIFT_ADD:
        return source == 1 ? AS_TERM : AS_PART;
    case OPERATION_MULTIPLY_ADD:
        return source < 3 ? route_through_product(instruction->sources, source) : AS_PART;
    default:
        return AS_PART;
    }
}

static bool takes_floats(enum sass_operation operation)
{
    return operation == OPERATION_FLOAT || operation == OPERATION_COMPARE_FLOATS ||
           operation == OPERATION_RECIPROCAL || operation == OPERATION_TO_INTEGER;
}

// What an instruction shows of the words that it is given unchanged.
static void note_source(const struct survey *survey, const struct instruction *instruction, unsigned source)
{
    const struct operand *operand = &instruction->sources[source];
    struct traces low = read_operand(survey, operand, 0), high = read_operand(survey, operand, 1);
    enum route_in route = route_through(instruction, source);
    if (route == AS_COPY || instruction->access_count)
        return;
    bool continues = has_modifier(instruction, MODIFIER_CARRY) &&
                     (route == AS_TERM || instruction->operation == OPERATION_COMPARE);
    for (unsigned i = 0; i < low.count; i++) {
        unsigned number = low.items[i].word;
        struct evidence *word = &survey->words[number];
        if (low.items[i].route != AS_COPY)
            continue;
        bool is_pair = number % 2 == 0 && route_of(&high, number + 1) == AS_COPY;
        if (takes_floats(instruction->operation)) {
            word->is_float = true;
            word->begins_double |= is_pair;
        } else if (instruction->operation != OPERATION_LOGIC && instruction->operation != OPERATION_PERMUTE) {
            word->is_integer = true;
            word->is_extended |= instruction->operation == OPERATION_SHIFT && source == 2 &&
                                 has_modifier(instruction, MODIFIER_SIGNED) &&
                                 !has_modifier(instruction, MODIFIER_64) && is_number(operand - 1, 31);
            word->begins_integer |= is_pair;
            if (continues && number % 2)
                word[-1].begins_integer = true;
        }
    }
}

static void note_address(const struct survey *survey, const struct memory_operand *access, unsigned slot,
                         bool is_pair)
{
    struct traces low = read_slot(survey, slot), high = read_slot(survey, is_pair ? slot + 1 : SLOT_COUNT);
    for (unsigned i = 0; i < low.count; i++) {
        unsigned number = low.items[i].word;
        struct evidence *word = &survey->words[number];
        word->is_factor |= low.items[i].route > AS_TERM;
        int upper = number % 2 ? -1 : route_of(&high, number + 1);
        // Only the upper half of a number can change the upper half of an address, and not the lower.
        if (upper < 0 || route_of(&low, number + 1) >= 0)
            continue;
        word->begins_integer |= !low.is_partial;
        if (low.items[i].route > AS_TERM || upper > AS_TERM)
            continue;
        word->begins_pointer = true;
        word->element_size = MAX(word->element_size, access->size);
        word->reach = MAX(word->reach, (unsigned)MAX(access->offset, 0) + access->size);
    }
}

static struct traces load_constant(const struct survey *survey, const struct memory_operand *access,
                                   unsigned part)
{
    if (access->space != SPACE_CONSTANT || access->base != SLOT_COUNT || access->uniform != SLOT_COUNT)
        return (struct traces){0};
    if (access->size >= 4)
        return read_constant(survey, access->bank, (uint64_t)access->offset + UINT64_C(4) * part);
    struct evidence *word = word_at(survey, access->bank, (uint64_t)access->offset);
    if (word)
        word->narrow_sizes[(uint64_t)access->offset % 4] = (uint8_t)access->size;
    return (struct traces){0};
}

static struct traces result_part(const struct survey *survey, const struct instruction *instruction,
                                 unsigned part)
{
    if (instruction->access_count)
        return load_constant(survey, instruction->accesses, part);
    struct traces result = {0};
    for (unsigned i = 0; i < instruction->source_count; i++) {
        const struct operand *source = &instruction->sources[i];
        // A narrow source reaches both halves, but is no upper half itself.
        bool spreads = part >= source->count;
        struct traces given = read_operand(survey, source, spreads ? 0 : part);
        add_traces(&result, &given, MAX(route_through(instruction, i), spreads ? AS_PART : AS_COPY));
    }
    return result;
}

static void follow(const struct survey *survey, const struct instruction *instruction)
{
    enum { WIDEST_RESULT = 4 };
    for (unsigned i = 0; i < instruction->source_count; i++)
        note_source(survey, instruction, i);
    for (unsigned i = 0; i < instruction->access_count; i++) {
        const struct memory_operand *access = &instruction->accesses[i];
        note_address(survey, access, access->base, access->base_is_pair);
        note_address(survey, access, access->uniform, access->uniform_is_pair);
    }
    // What is read after a call was kept across it.
    if (instruction->family == FAMILY_CALL)
        return;
    struct traces results[WIDEST_RESULT] = {0};
    for (unsigned part = 0; part < MIN(instruction->destinations->count, WIDEST_RESULT); part++)
        results[part] = result_part(survey, instruction, part);
    for (unsigned i = 0; i < instruction->destination_count; i++) {
        const struct operand *to = &instruction->destinations[i];
        for (unsigned part = 0; part < to->count && to->slot + part < REGISTER_SLOTS; part++) {
            struct traces *traces = &survey->now->slots[to->slot + part];
            if (always_holds(instruction->guard))
                *traces = (struct traces){0};
            if (i == 0 && part < WIDEST_RESULT)
                add_traces(traces, &results[part], AS_COPY);
        }
    }
}

// Where ways meet, a register keeps what the first of them gave it.
static void join(struct registers *into, const struct registers *other)
{
    for (unsigned slot = 0; slot < REGISTER_SLOTS; slot++)
        if (into->slots[slot].count == 0)
            into->slots[slot] = other->slots[slot];
}

static void follow_blocks(const struct survey *survey, struct graph *graph)
{
    enum { MOST_PENDING = 512 };
    // By block: the registers at the branches that lead forwards to it.
    struct registers **pending = (struct registers **)heap_alloc(graph->blocks.count + 1, sizeof *pending);
    size_t pending_count = 0;
    for (uint32_t i = 0; pending && i < graph->blocks.count; i++) {
        const struct basic_block *block = &graph->blocks.items[i];
        if (i && block[-1].successors[0] != i)
            memset(survey->now, 0, sizeof *survey->now);
        if (pending[i]) {
            join(survey->now, pending[i]);
            free(pending[i]);
            pending_count--;
        }
        for (uint32_t number = block->first; number < MIN(block->end, (uint32_t)MOST_SEARCHED); number++) {
            struct instruction instruction;
            graph_decode(graph, number, &instruction);
            follow(survey, &instruction);
        }
        uint32_t target = block->successors[1];
        if (target == NOWHERE || target <= i || block->end >= MOST_SEARCHED)
            continue;
        if (!pending[target] && pending_count < MOST_PENDING &&
            (pending[target] = heap_alloc(1, sizeof *pending[target])))
            pending_count++;
        if (pending[target])
            join(pending[target], survey->now);
    }
    free((void *)pending);
}

// Of size 0 when the word is not read whole.
static struct field field_of(const struct evidence *word, uint32_t offset)
{
    if (word->begins_pointer)
        return (struct field){offset, 8, FIELD_POINTER, word->element_size, word->reach};
    if (word->begins_double)
        return (struct field){offset, 8, FIELD_FLOAT};
    if (word->begins_integer && !word->is_extended)
        return (struct field){offset, 8, FIELD_INTEGER, .is_factor = word->is_factor};
    enum field_kind kind = word->is_float == word->is_integer ? FIELD_BITS
                           : word->is_float                   ? FIELD_FLOAT
                                                              : FIELD_INTEGER;
    return (struct field){offset, word->is_read ? 4 : 0, kind, .is_factor = word->is_factor};
}

struct fields fields_used(struct graph *graph, unsigned bank, uint32_t start, uint32_t size)
{
    struct survey survey = {bank, start, MIN((size + 3) / 4, (uint32_t)MOST_WORDS)};
    survey.words = heap_alloc(survey.word_count + 1, sizeof *survey.words);
    survey.now = heap_alloc(1, sizeof *survey.now);
    ARRAY(struct field) fields = {0};
    if (survey.words && survey.now)
        follow_blocks(&survey, graph);
    for (uint32_t at = 0; survey.words && at < MIN(size, 4 * survey.word_count);) {
        const struct evidence *word = &survey.words[at / 4];
        struct field field = {at, word->narrow_sizes[at % 4], FIELD_INTEGER};
        if (!field.size && at % 4 == 0)
            field = field_of(word, at);
        if (field.size && field.size <= size - at)
            ARRAY_ADD(&fields, field);
        at += MAX(field.size, 1U);
    }
    free(survey.words);
    free(survey.now);
    return (struct fields){fields.items, fields.count};
}
