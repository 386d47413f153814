#include "analysis/fault/access.h"

#include "analysis/fault/recovery.h"
#include "eval/arguments.h"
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
    struct lane lanes[WARP_LANES]; // that stand with that one, and could supply an address
    unsigned lane_count;
};

static void set_grounds(struct access *access, struct grounds grounds)
{
    access->grounds = grounds;
    access->confidence = grounds.kind < GROUNDS_RECOMPUTED    ? CONFIDENCE_CERTAIN
                         : grounds.kind == GROUNDS_RECOMPUTED ? CONFIDENCE_RECOVERED
                         : grounds.kind < GROUNDS_WRITTEN     ? CONFIDENCE_LIKELY
                                                              : CONFIDENCE_STALE;
}

// By the address's own registers

static struct passage passage_to_stop(const struct inquiry *inquiry, const struct slot_set *slots)
{
    return passage_between(inquiry->graph, inquiry->error->pc, inquiry->lane->row.pc, slots);
}

static struct grounds judge_registers(const struct inquiry *inquiry, const struct memory_operand *operand)
{
    static const enum grounds_kind kinds[] = {[PASSAGE_UNTOUCHED] = GROUNDS_UNTOUCHED,
                                              [PASSAGE_WRITTEN_BY_FIRST] = GROUNDS_OWN_LOAD,
                                              [PASSAGE_WRITTEN] = GROUNDS_WRITTEN,
                                              [PASSAGE_UNKNOWN_CODE] = GROUNDS_UNKNOWN_CODE,
                                              [PASSAGE_NO_PATH] = GROUNDS_NO_PATH};
    struct slot_set slots = address_slots(operand);
    if (slots_first_common(&slots, &slots) == SLOT_COUNT)
        return (struct grounds){GROUNDS_CONSTANT};
    struct passage passage = passage_to_stop(inquiry, &slots);
    struct grounds grounds = {kinds[passage.outcome], passage.slot, passage.culprit.name,
                              passage.culprit.address - inquiry->error->function->address};
    if (inquiry->lane->row.pc == inquiry->error->pc)
        grounds.kind = GROUNDS_UNTOUCHED;
    if (grounds.kind >= GROUNDS_WRITTEN)
        return grounds;
    // A core does not say how often the warp passed the place where it stopped.
    struct passage round = passage_around(inquiry->graph, inquiry->lane->row.pc, &slots);
    if (round.outcome == PASSAGE_UNTOUCHED)
        return grounds;
    // Had it gone round, the load would have delivered.
    return grounds.kind == GROUNDS_OWN_LOAD
               ? grounds
               : (struct grounds){GROUNDS_LOOP, round.outcome <= PASSAGE_WRITTEN ? round.slot : SLOT_COUNT};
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
    return known;
}

static void add_lane(const struct inquiry *inquiry, struct access *access, const struct lane *lane,
                     uint64_t address)
{
    struct lane_access *one = &access->lanes[access->lane_count++];
    *one = (struct lane_access){*lane};
    if (access->operand.low_bits_are_count)
        address -= address % access->operand.size;
    if (access->confidence != CONFIDENCE_STALE)
        one->address = address_judge(inquiry->program, lane, &access->operand, address);
}

static void forget_addresses(struct access *access, struct grounds grounds)
{
    set_grounds(access, grounds);
    access->has_pattern = false;
    for (unsigned i = 0; i < access->lane_count; i++)
        access->lanes[i] = (struct lane_access){access->lanes[i].lane};
}

static void read_registers(const struct inquiry *inquiry, struct access *access)
{
    struct condition conditions[] = {inquiry->instruction.guard, access->operand.condition};
    enum confidence trust[] = {predicate_confidence(inquiry, conditions[0]),
                               predicate_confidence(inquiry, conditions[1])};
    set_grounds(access, judge_registers(inquiry, &access->operand));
    for (const struct lane *lane = inquiry->lanes; lane < inquiry->lanes + inquiry->lane_count; lane++) {
        struct machine machine = {inquiry->program->core, lane};
        bool takes_part = true;
        for (size_t j = 0; j < COUNT_OF(conditions); j++) {
            struct word predicate = machine_slot(&machine, conditions[j].slot);
            if (trust[j] != CONFIDENCE_STALE && predicate.state == KNOWN)
                takes_part &= (predicate.value != 0) != conditions[j].negated;
            access->lanes_uncertain |= trust[j] != CONFIDENCE_CERTAIN || predicate.state != KNOWN;
        }
        uint64_t address;
        if (!compute_address(&machine, &access->operand, &address) && takes_part &&
            access->confidence != CONFIDENCE_STALE)
            forget_addresses(access, (struct grounds){GROUNDS_NOT_DUMPED});
        if (takes_part)
            add_lane(inquiry, access, lane, address);
    }
    if (access->lane_count == 0 && access->confidence != CONFIDENCE_STALE)
        set_grounds(access, (struct grounds){GROUNDS_NO_LANE});
}

// By all that is left

static uint32_t lanes_at_fault(const struct inquiry *inquiry)
{
    uint32_t lanes = 0;
    for (unsigned i = 0; i < inquiry->lane_count; i++)
        lanes |= (uint32_t)(inquiry->lanes[i].row.exception != 0) << inquiry->lanes[i].row.id;
    return lanes;
}

// The lanes that the exception may be about must all be among those with an address.
static bool is_enough(const struct inquiry *inquiry, const struct recovery *recovery)
{
    uint32_t needed =
        lanes_at_fault(inquiry) ? lanes_at_fault(inquiry) & recovery->running : recovery->running;
    return needed && !(needed & ~recovery->known);
}

static void take_lanes(const struct inquiry *inquiry, struct access *access, const struct recovery *recovery,
                       struct grounds grounds)
{
    set_grounds(access, grounds);
    access->lane_count = 0;
    access->lanes_uncertain = recovery->lanes_uncertain;
    for (const struct lane *lane = inquiry->lanes; lane < inquiry->lanes + inquiry->lane_count; lane++)
        if ((access->confidence == CONFIDENCE_STALE ? recovery->running : recovery->known) >> lane->row.id &
            1)
            add_lane(inquiry, access, lane, recovery->addresses[lane->row.id]);
}

static struct grounds recovered_grounds(struct grounds own, const struct recovery *recovery)
{
    bool is_untouched = own.kind <= GROUNDS_UNTOUCHED || own.kind == GROUNDS_LOOP;
    if (own.kind == GROUNDS_CONSTANT)
        return own;
    if (recovery->may_run_anew)
        return (struct grounds){GROUNDS_CALLED_AGAIN};
    if (!recovery->is_steady)
        return is_untouched ? own : (struct grounds){GROUNDS_LATEST_ROUND};
    if (is_untouched)
        return own.kind == GROUNDS_LOOP ? (struct grounds){GROUNDS_FIRST_ROUND} : own;
    return (struct grounds){recovery->is_from_memory ? GROUNDS_MEMORY : GROUNDS_RECOMPUTED};
}

// Whether the kernel was given a pointer that differs from the address only in its low 16 bits.
static bool is_beside_argument(struct arguments arguments, uint64_t address)
{
    for (const struct argument *one = arguments.items; one < arguments.items + arguments.count; one++) {
        struct cursor cursor = cursor_at((struct span){one->bytes, one->bytes ? one->size : 0}, 0);
        while (cursor_left(&cursor) >= sizeof address)
            if ((cursor_u64(&cursor) ^ address) >> 16 == 0)
                return true;
    }
    return false;
}

// A register that is taken to have kept the address may hold something else after all: what the load
// delivered, or what a round of a loop left there. The pair is then seldom aligned and like a pointer.
static bool may_be_other(const struct inquiry *inquiry, const struct access *access, bool is_undelivered)
{
    enum { SMALL = 1 << 16 };
    const struct memory_operand *operand = &access->operand;
    struct arguments arguments = kernel_arguments(inquiry->program, inquiry->lane->warp->block->grid);
    struct slot_set results = instruction_writes(&inquiry->instruction);
    bool is_other = false, has_number = false, is_small = operand->base_is_pair, is_same = true,
         is_run = is_undelivered && access->lane_count > 2,
         loads_high_word = is_undelivered && operand->base_is_pair && slots_have(&results, operand->base + 1);
    for (const struct lane_access *one = access->lanes; one < access->lanes + access->lane_count; one++) {
        uint64_t address = one->address.value, held;
        bool has_small_word =
            (uint32_t)(address - (uint64_t)operand->offset) < (operand->size == 1 ? 256 : SMALL) &&
            !(address >> 32 && is_beside_argument(arguments, address));
        compute_address(&(struct machine){inquiry->program->core, &one->lane}, operand, &held);
        is_other |=
            (address % access_alignment(operand) && !flaws_explain(FLAW_MISALIGNED, inquiry->exception)) ||
            (address >> 32 && loads_high_word && !is_like_pointer(address));
        has_number |= address >> 32 && has_small_word && (uint32_t)held == (uint32_t)address;
        is_small &= has_small_word;
        is_same &= address == access->lanes->address.value;
        is_run &= operand->size >= 4 &&
                  address == access->lanes->address.value +
                                 (uint64_t)operand->size * (one->lane.row.id - access->lanes->lane.row.id);
    }
    // Small addresses that differ are those of an index into a null pointer.
    return is_other || (has_number && !is_run) ||
           (is_undelivered && is_small && (is_same || operand->size < 4));
}

static void give_up_address(const struct inquiry *inquiry, struct access *access,
                            const struct recovery *recovery, struct grounds grounds)
{
    if (grounds.kind == GROUNDS_OWN_LOAD || grounds.kind == GROUNDS_LOOP)
        grounds.kind = grounds.kind == GROUNDS_LOOP ? GROUNDS_NO_PATH : GROUNDS_WRITTEN;
    if (recovery)
        take_lanes(inquiry, access, recovery, grounds);
    else
        forget_addresses(access, grounds);
}

// False unless that gives an address.
static bool assume_direct_way(const struct inquiry *inquiry, struct access *access, struct recovery *recovery,
                              const struct recovery_plan *plan)
{
    struct grounds own = access->grounds;
    struct recovery direct;
    recovery_run(&direct, plan, ASSUME_DIRECT);
    bool is_found = is_enough(inquiry, &direct);
    if (is_found)
        take_lanes(inquiry, access, &direct,
                   access->confidence == CONFIDENCE_LIKELY ? own : (struct grounds){GROUNDS_FIRST_ARRIVAL});
    is_found = is_found && !may_be_other(inquiry, access, direct.is_undelivered);
    if (is_found && own.kind == GROUNDS_NO_PATH) {
        struct recovery plain = *recovery;
        *recovery = direct;
        direct = plain;
    }
    derivation_end(direct.derivation);
    return is_found;
}

// Leaves a derivation for the formula, if there is one.
static void recover(const struct inquiry *inquiry, struct access *access, struct recovery *recovery)
{
    const struct recovery_plan plan = {inquiry->program, inquiry->error, &inquiry->instruction,
                                       &access->operand, inquiry->lanes, inquiry->lane_count};
    struct grounds own = access->grounds;
    recovery_run(recovery, &plan, ASSUME_NOTHING);
    // The core does not fit the code, so only the registers themselves are believed.
    if (!recovery->running || (lanes_at_fault(inquiry) && !(lanes_at_fault(inquiry) & recovery->agreeing))) {
        if (own.kind == GROUNDS_OWN_LOAD && may_be_other(inquiry, access, true))
            give_up_address(inquiry, access, NULL, own);
        return;
    }
    if (is_enough(inquiry, recovery)) {
        take_lanes(inquiry, access, recovery, recovered_grounds(own, recovery));
        return;
    }
    if (access->confidence == CONFIDENCE_CERTAIN || assume_direct_way(inquiry, access, recovery, &plan))
        return;
    struct recovery again;
    recovery_rerun(&again, &plan);
    if (is_enough(inquiry, &again)) {
        take_lanes(inquiry, access, &again, (struct grounds){GROUNDS_RERUN});
        recovery->skipping = again.skipping;
    } else {
        give_up_address(inquiry, access, recovery, own);
    }
}

// Which lane is to blame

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

static const struct origin *trace_focus(const struct inquiry *inquiry, const struct access *access,
                                        const struct recovery *recovery)
{
    const struct lane_access *focus = &access->lanes[access->focus];
    // The derivation is of the last time that the lane came by, and a rerun may have found an earlier one.
    bool is_known = access->confidence != CONFIDENCE_STALE &&
                    !(access->grounds.kind == GROUNDS_RERUN && recovery->skipping >> focus->lane.row.id & 1);
    if (!access->lane_count || !recovery->agreeing || !derivation_solve(recovery->derivation, &focus->lane))
        return NULL;
    // The formula takes no more for granted than the address.
    if (is_known &&
        !derivation_suppose_address(recovery->derivation, focus->address.value,
                                    access->operand.low_bits_are_count ? access->operand.size : 1))
        return NULL;
    // Without an address, no confidence says that the warp may have gone round again.
    if (!is_known)
        derivation_hide_unsteady(recovery->derivation);
    struct bad_address address = {derivation_formula(recovery->derivation, recovery->address, false),
                                  &access->operand, is_known ? &focus->address : NULL,
                                  is_known && is_far_from_most(access, focus)};
    return address.formula ? origin_of(inquiry->program, &address) : NULL;
}

// Where most lanes are wrong, none stands out. But one that stays inside its array is not the one.
static bool refocus_by_array(struct access *access)
{
    const struct input *base = access->origin ? access->origin->formula->base : NULL;
    const struct lane_access *focus = &access->lanes[access->focus];
    int64_t indices[MOST_RANK];
    if (!base || !base->array || !array_find(&base->array->array, focus->address.value, indices) ||
        focus->address.flaws)
        return false;
    for (unsigned i = 0; i < access->lane_count; i++)
        if (access->lanes[i].lane.row.exception == focus->lane.row.exception &&
            !array_find(&base->array->array, access->lanes[i].address.value, indices)) {
            access->focus = i;
            return true;
        }
    return false;
}

// Small numbers passed for indices into a null pointer, but the base is none.
static bool has_taken_result(const struct access *access)
{
    const struct input *base = access->origin ? access->origin->formula->base : NULL;
    return access->grounds.kind == GROUNDS_OWN_LOAD && !(access->lanes[access->focus].address.value >> 32) &&
           base && number_is_known(base->number) && is_like_pointer((uint64_t)base->number.value);
}

static void examine(struct inquiry *inquiry, struct access *access)
{
    struct text expression = {0};
    address_spell(&access->operand, &expression);
    access->expression = text_finish(&expression, &inquiry->program->arena);
    struct lane *lanes = inquiry->lanes;
    inquiry->lane_count = 0;
    for (unsigned i = 0, count = warp_read_lanes(inquiry->program->core, inquiry->lane->warp, lanes);
         i < count; i++)
        if (lanes[i].row.pc == inquiry->lane->row.pc &&
            (lane_is_active(&lanes[i]) || lanes[i].row.exception) &&
            access->operand.lanes >> lanes[i].row.id & 1)
            lanes[inquiry->lane_count++] = lanes[i];
    struct recovery recovery;
    read_registers(inquiry, access);
    recover(inquiry, access, &recovery);
    if (access->confidence != CONFIDENCE_STALE)
        find_pattern(access);
    for (unsigned i = 1; i < access->lane_count; i++)
        if (blame(inquiry, access, &access->lanes[i]) > blame(inquiry, access, &access->lanes[access->focus]))
            access->focus = i;
    access->origin = trace_focus(inquiry, access, &recovery);
    if (has_taken_result(access)) {
        give_up_address(inquiry, access, NULL, access->grounds);
        access->origin = trace_focus(inquiry, access, &recovery);
    }
    if (refocus_by_array(access))
        access->origin = trace_focus(inquiry, access, &recovery);
    if (access->operand.role == ROLE_TENSOR_MAP && recovery.derivation)
        access->is_in_parameters = derivation_bank_offset(recovery.derivation, &access->bank_offset);
    derivation_end(recovery.derivation);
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
    if (graph && word.state == KNOWN &&
        (lane->row.pc == error->pc ||
         passage_between(graph, error->pc, lane->row.pc, &slots).outcome == PASSAGE_UNTOUCHED))
        return true;
    struct derivation *derivation = derivation_begin(program, lane, error, ASSUME_NOTHING);
    struct number number = {0, EVIDENCE_NONE};
    if (derivation) {
        struct operand operand = {slot < SLOTS_PREDICATES ? OPERAND_REGISTER : OPERAND_PREDICATE,
                                  (uint16_t)slot, 1};
        struct term *term = derivation_operand(derivation, &operand);
        derivation_solve(derivation, lane);
        number = derivation_number(derivation, term, false);
    }
    derivation_end(derivation);
    *value = (uint32_t)number.value;
    return number.evidence == EVIDENCE_STATE;
}

const char *confidence_name(enum confidence confidence)
{
    static const char *const names[] = {"certain", "recovered", "likely", "stale"};
    return names[confidence];
}
