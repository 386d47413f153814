#include "analysis/fault/access.h"

#include "sass/describe.h"
#include "sass/passage.h"

// Lanes nearer to each other than a page are likely to be mapped, or not, together.
enum { PAGE_SIZE_ON_GPU = 2 << 20 };

struct inquiry {
    struct program *program;
    const struct lane *lane;
    const struct place *error;
    struct graph *graph;
    struct instruction instruction;
    uint32_t exception;
};

static void set_confidence(const struct inquiry *inquiry, struct access *access, enum confidence confidence,
                           const char *format, ...) PRINTF_LIKE(4, 5);
static void set_confidence(const struct inquiry *inquiry, struct access *access, enum confidence confidence,
                           const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    access->confidence = confidence;
    access->reason = text_finish(&text, &inquiry->program->arena);
}

static struct passage passage_to_stop(const struct inquiry *inquiry, const struct slot_set *slots)
{
    return passage_between(inquiry->graph, inquiry->error->pc, inquiry->lane->row.pc, slots);
}

// A core does not say how often the warp passed the place where it stopped.
static void doubt_further_rounds(const struct inquiry *inquiry, struct access *access,
                                 const struct slot_set *slots)
{
    struct passage round = passage_around(inquiry->graph, inquiry->lane->row.pc, slots);
    if (round.outcome == PASSAGE_WRITTEN || round.outcome == PASSAGE_WRITTEN_BY_FIRST)
        set_confidence(inquiry, access, CONFIDENCE_LIKELY,
                       "unless the warp went round its loop again, which writes %s",
                       slot_name(round.slot).text);
    else if (round.outcome != PASSAGE_UNTOUCHED)
        set_confidence(inquiry, access, CONFIDENCE_LIKELY,
                       "unless the warp went round its loop again, and we cannot tell what that writes");
}

static void judge_confidence(const struct inquiry *inquiry, struct access *access)
{
    struct slot_set slots = address_slots(&access->operand);
    if (slots_first_common(&slots, &slots) == SLOT_COUNT) {
        set_confidence(inquiry, access, CONFIDENCE_CERTAIN, "it is a constant");
        return;
    }
    struct passage passage = passage_to_stop(inquiry, &slots);
    uint64_t offset = passage.culprit.address - inquiry->error->function->address;
    switch (passage.outcome) {
    case PASSAGE_UNTOUCHED:
        set_confidence(inquiry, access, CONFIDENCE_CERTAIN, "not written since the fault");
        break;
    case PASSAGE_WRITTEN_BY_FIRST:
        set_confidence(inquiry, access, CONFIDENCE_LIKELY, "only this load could have written %s",
                       slot_name(passage.slot).text);
        break;
    case PASSAGE_WRITTEN:
        set_confidence(inquiry, access, CONFIDENCE_STALE,
                       "%s at +0x%" PRIx64 " may have written %s since the fault", passage.culprit.name,
                       offset, slot_name(passage.slot).text);
        break;
    case PASSAGE_UNKNOWN_CODE:
        set_confidence(inquiry, access, CONFIDENCE_STALE,
                       "%s at +0x%" PRIx64
                       " may have run since the fault, and we cannot tell what that wrote",
                       passage.culprit.name ? passage.culprit.name : "an unknown instruction", offset);
        break;
    case PASSAGE_NO_PATH:
        set_confidence(inquiry, access, CONFIDENCE_STALE,
                       "we cannot tell what ran between the fault and where the warp stopped");
        break;
    }
    if (access->confidence != CONFIDENCE_STALE)
        doubt_further_rounds(inquiry, access, &slots);
}

// Whether a predicate still says which lanes ran the instruction.
static enum confidence predicate_confidence(const struct inquiry *inquiry, struct condition condition)
{
    struct slot_set slots = {0};
    slots_add(&slots, condition.slot, 1);
    if (condition_is_constant(condition))
        return CONFIDENCE_CERTAIN;
    if (passage_to_stop(inquiry, &slots).outcome != PASSAGE_UNTOUCHED)
        return CONFIDENCE_STALE;
    return passage_around(inquiry->graph, inquiry->lane->row.pc, &slots).outcome == PASSAGE_UNTOUCHED
               ? CONFIDENCE_CERTAIN
               : CONFIDENCE_LIKELY;
}

static bool add_term(const struct machine *machine, unsigned slot, bool is_pair, uint64_t scale,
                     uint64_t *sum)
{
    if (slot == SLOT_COUNT)
        return true;
    struct word low = machine_slot(machine, slot),
                high = is_pair ? machine_slot(machine, slot + 1) : (struct word){0, KNOWN};
    *sum += ((uint64_t)high.value << 32 | low.value) * scale;
    return low.state == KNOWN && high.state == KNOWN;
}

static bool compute_address(const struct machine *machine, const struct memory_operand *operand,
                            uint64_t *address)
{
    *address = (uint64_t)operand->offset;
    bool known = add_term(machine, operand->base, operand->base_is_pair, operand->scale, address) &&
                 add_term(machine, operand->uniform, operand->uniform_is_pair, 1, address);
    if (!operand->base_is_pair && !operand->uniform_is_pair)
        *address = (uint32_t)*address;
    if (operand->low_bits_are_count)
        *address -= *address % operand->size;
    return known;
}

static void gather_lanes(const struct inquiry *inquiry, struct access *access)
{
    struct condition conditions[] = {inquiry->instruction.guard, access->operand.condition};
    enum confidence trust[] = {predicate_confidence(inquiry, conditions[0]),
                               predicate_confidence(inquiry, conditions[1])};
    struct core *core = inquiry->program->core;
    struct lane lanes[WARP_LANES];
    for (unsigned i = 0, count = warp_read_lanes(core, inquiry->lane->warp, lanes); i < count; i++) {
        const struct lane *lane = &lanes[i];
        bool takes_part = lane->row.pc == inquiry->lane->row.pc &&
                          (lane_is_active(lane) || lane->row.exception) &&
                          access->operand.lanes >> lane->row.id & 1;
        struct machine machine = {core, lane};
        for (size_t j = 0; j < COUNT_OF(conditions); j++) {
            struct word predicate = machine_slot(&machine, conditions[j].slot);
            if (trust[j] != CONFIDENCE_STALE && predicate.state == KNOWN)
                takes_part &= (predicate.value != 0) != conditions[j].negated;
            access->lanes_uncertain |= trust[j] != CONFIDENCE_CERTAIN || predicate.state != KNOWN;
        }
        if (!takes_part)
            continue;
        struct lane_access *one = &access->lanes[access->lane_count++];
        uint64_t address;
        one->lane = *lane;
        if (access->confidence == CONFIDENCE_STALE)
            continue;
        if (compute_address(&machine, &access->operand, &address))
            one->address = address_judge(inquiry->program, lane, &access->operand, address);
        else
            set_confidence(inquiry, access, CONFIDENCE_STALE, "its registers are not in this core");
    }
    if (access->lane_count == 0 && access->confidence != CONFIDENCE_STALE)
        set_confidence(inquiry, access, CONFIDENCE_STALE, "by the predicates, no lane ran this instruction");
    for (unsigned i = 0; access->confidence == CONFIDENCE_STALE && i < access->lane_count; i++)
        access->lanes[i].address = (struct judged_address){0};
}

static bool is_on_line(const struct lane_access *one, uint64_t base, int64_t stride)
{
    return one->address.value == base + (uint64_t)stride * one->lane.row.id;
}

// Tries the line through each pair of neighbours.
static void find_pattern(struct access *access)
{
    unsigned best = 0;
    for (unsigned i = 1; i < access->lane_count; i++) {
        const struct lane_access *a = &access->lanes[i - 1], *b = &access->lanes[i];
        int64_t stride =
            (int64_t)(b->address.value - a->address.value) / (int64_t)(b->lane.row.id - a->lane.row.id);
        uint64_t base = a->address.value - (uint64_t)stride * a->lane.row.id;
        unsigned count = 0;
        for (unsigned j = 0; j < access->lane_count; j++)
            count += is_on_line(&access->lanes[j], base, stride);
        if (count > best) {
            best = count;
            access->base = base;
            access->stride = stride;
        }
    }
    // Any two lanes are on some line.
    access->has_pattern =
        (best > 2 || (best == 2 && access->stride == 0)) && best * 4 >= access->lane_count * 3;
    for (unsigned i = 0; access->has_pattern && i < access->lane_count; i++)
        access->lanes[i].is_odd = !is_on_line(&access->lanes[i], access->base, access->stride);
}

static bool is_far_from_most(const struct access *access, const struct lane_access *one)
{
    unsigned near = 0;
    for (unsigned i = 0; i < access->lane_count; i++)
        near += access->lanes[i].address.value - one->address.value + PAGE_SIZE_ON_GPU <
                UINT64_C(2) * PAGE_SIZE_ON_GPU;
    return near * 4 <= access->lane_count && (one->is_odd || !access->has_pattern);
}

// Higher for a lane that is more surely the cause.
static unsigned blame(const struct inquiry *inquiry, const struct access *access,
                      const struct lane_access *one)
{
    unsigned flaws = one->address.flaws;
    return (one->lane.row.exception != 0) * 8U + flaws_explain(flaws, inquiry->exception) * 4U +
           (flaws != 0) * 2U + is_far_from_most(access, one);
}

static void examine(const struct inquiry *inquiry, struct access *access)
{
    struct text expression = {0};
    address_spell(&access->operand, &expression);
    access->expression = text_finish(&expression, &inquiry->program->arena);
    judge_confidence(inquiry, access);
    gather_lanes(inquiry, access);
    if (access->confidence != CONFIDENCE_STALE)
        find_pattern(access);
    for (unsigned i = 1; i < access->lane_count; i++)
        if (blame(inquiry, access, &access->lanes[i]) > blame(inquiry, access, &access->lanes[access->focus]))
            access->focus = i;
}

static bool explains(const struct access *access, uint32_t code)
{
    return access->lane_count && flaws_explain(access->lanes[access->focus].address.flaws, code);
}

struct access *access_examine(struct program *program, const struct lane *lane, const struct place *error,
                              uint32_t code, const struct memory_operand *operand)
{
    struct inquiry inquiry = {program, lane, error, .exception = code};
    struct code function = place_code(error);
    struct access *access = ARENA_NEW(&program->arena, struct access, 1);
    if (!access || !instruction_at(&function, error->pc, &inquiry.instruction) ||
        !(inquiry.graph = binary_graph(error->binary, error->function)))
        return NULL;
    access->operand = *operand;
    examine(&inquiry, access);
    return access;
}

bool register_at_fault(struct program *program, const struct lane *lane, const struct place *error,
                       unsigned slot, uint32_t *value)
{
    struct graph *graph = error->function ? binary_graph(error->binary, error->function) : NULL;
    struct slot_set slots = {0};
    slots_add(&slots, slot, 1);
    struct word word = machine_slot(&(struct machine){program->core, lane}, slot);
    *value = word.value;
    return graph && word.state == KNOWN &&
           (lane->row.pc == error->pc ||
            passage_between(graph, error->pc, lane->row.pc, &slots).outcome == PASSAGE_UNTOUCHED);
}

struct access *access_find(struct program *program, const struct lane *lane, const struct place *error,
                           uint32_t code)
{
    struct inquiry inquiry = {program, lane, error, .exception = code};
    struct code function = place_code(error);
    if (!instruction_at(&function, error->pc, &inquiry.instruction) ||
        inquiry.instruction.access_count == 0 ||
        !(inquiry.graph = binary_graph(error->binary, error->function)))
        return NULL;
    unsigned count = inquiry.instruction.access_count;
    struct access *sides = ARENA_NEW(&program->arena, struct access, count);
    for (unsigned i = 0; sides && i < count; i++) {
        sides[i].operand = inquiry.instruction.accesses[i];
        examine(&inquiry, &sides[i]);
    }
    // A copy reads global memory and writes shared memory. The exception tells which side failed.
    if (sides && count == 2 &&
        (code == EXCEPTION_OUT_OF_RANGE ||
         (code == EXCEPTION_MISALIGNED && !explains(&sides[0], code) && explains(&sides[1], code))))
        return &sides[1];
    return sides;
}

const char *confidence_name(enum confidence confidence)
{
    static const char *const names[] = {"certain", "likely", "stale"};
    return names[confidence];
}
