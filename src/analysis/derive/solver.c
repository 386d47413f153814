#include "analysis/derive/solver.h"

static const uint64_t LOW_WORD = UINT32_MAX;

static void schedule(struct solver *solver, struct term *term)
{
    if (term->is_pending)
        return;
    term->is_pending = true;
    term->next_pending = solver->pending;
    solver->pending = term;
}

static bool disagree(struct bits a, struct bits b)
{
    return (a.value ^ b.value) & a.mask & b.mask;
}

static void record(struct solver *solver, struct term *term, uint64_t value, uint64_t mask)
{
    struct change *change = solver->has_conflict ? NULL : ARRAY_PUSH(&solver->changes);
    if (!change)
        return;
    *change = (struct change){term, term->known, term->is_from_memory};
    term->known = (struct bits){term->known.value | (value & mask), term->known.mask | mask};
    term->is_from_memory = solver->is_reading_memory;
    schedule(solver, term);
    for (struct term *user = term->first_user; user; user = term_next_user(term, user))
        schedule(solver, user);
}

static inline void learn(struct solver *solver, struct term *term, uint64_t value, uint64_t mask)
{
    mask &= width_mask(term->width);
    solver->has_conflict |= disagree(term->known, (struct bits){value, mask});
    if (mask & ~term->known.mask && term != &solver->terms->nothing)
        record(solver, term, value, mask);
}

static void equate(struct solver *solver, struct term *a, struct term *b)
{
    learn(solver, a, b->known.value, b->known.mask);
    learn(solver, b, a->known.value, a->known.mask);
}

static uint64_t low_mask(const struct term *a, const struct term *b)
{
    return width_mask(MIN(low_bits_known(a->known), low_bits_known(b->known)));
}

static unsigned low_zeros(struct bits bits)
{
    return low_bits_known((struct bits){0, bits.mask & ~bits.value});
}

struct bits bits_divide(struct bits product, uint64_t factor)
{
    unsigned known = low_bits_known(product), shift = factor ? (unsigned)__builtin_ctzll(factor) : 64;
    if (shift == 64 || known <= shift)
        return (struct bits){0};
    uint64_t odd = factor >> shift, inverse = odd, mask = width_mask(known - shift);
    // Each step doubles the number of right bits.
    for (int i = 0; i < 5; i++)
        inverse *= 2 - odd * inverse;
    return (struct bits){(product.value >> shift) * inverse & mask, mask};
}

// What the result and operand `b` say of operand `a`.
static void undo(struct solver *solver, struct term *term, struct term *a, const struct term *b)
{
    struct bits r = term->known, other = b->known, found = {0};
    uint64_t ones = r.value, zeros = r.mask & ~r.value;
    if (term->kind == TERM_ADD)
        found = (struct bits){r.value - other.value, low_mask(term, b)};
    else if (term->kind == TERM_MULTIPLY && term_is_known(b))
        found = bits_divide(r, other.value);
    else if (term->kind == TERM_AND)
        found = (struct bits){ones, ones | (zeros & other.value)};
    else if (term->kind == TERM_OR)
        found = (struct bits){ones, zeros | (ones & other.mask & ~other.value)};
    else if (term->kind == TERM_XOR)
        found = (struct bits){r.value ^ other.value, r.mask & other.mask};
    learn(solver, a, found.value, found.mask);
}

static void combine(struct solver *solver, struct term *term)
{
    const struct term *a = term->operands[0], *b = term->operands[1];
    struct bits x = a->known, y = b->known;
    uint64_t mask = x.mask & y.mask;
    if (term->kind == TERM_ADD)
        mask = low_mask(a, b);
    else if (term->kind == TERM_MULTIPLY)
        mask = width_mask(MIN(low_bits_known(x) + low_zeros(y), low_bits_known(y) + low_zeros(x)));
    else if (term->kind == TERM_AND)
        mask |= (x.mask & ~x.value) | (y.mask & ~y.value);
    else if (term->kind == TERM_OR)
        mask |= x.value | y.value;
    learn(solver, term, term_compute(term, (uint64_t[]){x.value, y.value, 0}), mask);
}

static void visit_symmetric(struct solver *solver, struct term *term)
{
    struct term *a = term->operands[0], *b = term->operands[1];
    size_t mark;
    do {
        combine(solver, term);
        mark = solver->changes.count;
        if (!term_is_known(a))
            undo(solver, term, a, b);
        if (!term_is_known(b))
            undo(solver, term, b, a);
    } while (solver->changes.count > mark);
}

// The low `count` bits of `to` are those of `from`, starting at bit `first`.
static void link_bits(struct solver *solver, struct term *to, struct term *from, unsigned first,
                      unsigned count)
{
    uint64_t field = width_mask(count);
    learn(solver, to, from->known.value >> first, from->known.mask >> first & field);
    learn(solver, from, to->known.value << first, (to->known.mask & field) << first);
}

// The term has the operand's bits from `first` on, and then zeros or its sign.
static void visit_extension(struct solver *solver, struct term *term, unsigned first, bool is_signed)
{
    struct term *a = term->operands[0];
    unsigned count = a->width - first;
    if (is_signed && term->known.mask & ~width_mask(count))
        learn(solver, a, term->known.value & ~width_mask(count) ? UINT64_MAX : 0,
              UINT64_C(1) << (a->width - 1));
    link_bits(solver, term, a, first, count);
    if (!is_signed || a->known.mask >> (a->width - 1))
        learn(solver, term, is_signed && a->known.value >> (a->width - 1) ? UINT64_MAX : 0,
              ~width_mask(count));
}

static void visit_shift(struct solver *solver, struct term *term)
{
    uint64_t amount = term->operands[1]->known.value;
    if (!term_is_known(term->operands[1]))
        return;
    if (term->kind == TERM_SHIFT_SIGNED) {
        visit_extension(solver, term, (unsigned)MIN(amount, term->width - 1), true);
    } else if (amount >= term->width) {
        learn(solver, term, 0, UINT64_MAX);
    } else if (term->kind == TERM_SHIFT_RIGHT) {
        visit_extension(solver, term, (unsigned)amount, false);
    } else {
        link_bits(solver, term->operands[0], term, (unsigned)amount, term->width - (unsigned)amount);
        learn(solver, term, 0, width_mask((unsigned)amount));
    }
}

static void visit_select(struct solver *solver, struct term *term)
{
    struct term *condition = term->operands[0], *a = term->operands[1], *b = term->operands[2];
    if (!term_is_known(condition) && (disagree(term->known, a->known) || disagree(term->known, b->known))) {
        if (term->is_contested)
            return;
        learn(solver, condition, disagree(term->known, b->known), 1);
    }
    if (term_is_known(condition))
        equate(solver, term, condition->known.value ? a : b);
    else
        learn(solver, term, a->known.value,
              a->known.mask & b->known.mask & ~(a->known.value ^ b->known.value));
}

static void visit_plain(struct solver *solver, struct term *term)
{
    uint64_t values[MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < MOST_OPERANDS && term->operands[i]; i++) {
        if (!term_is_known(term->operands[i]))
            return;
        values[i] = term->operands[i]->known.value;
    }
    learn(solver, term, term_compute(term, values), UINT64_MAX);
}

static void visit_leaf(struct solver *solver, struct term *term)
{
    uint64_t value = term->detail;
    if (term->kind == TERM_LOADED && term->load.size < 4 && !term->load.is_signed)
        learn(solver, term, 0, ~width_mask(term->load.size * 8U));
    if (!term_is_known(term) &&
        (term->kind == TERM_CONSTANT ||
         ((term->kind != TERM_LOADED || (term->load.is_exact && term_is_known(term->operands[0]))) &&
          solver->read(solver->context, term, &value))))
        learn(solver, term, value, UINT64_MAX);
}

static void visit(struct solver *solver, struct term *term)
{
    struct term *a = term->operands[0], *b = term->operands[1];
    switch (term->kind) {
    case TERM_CONSTANT:
    case TERM_BANK:
    case TERM_SPECIAL:
    case TERM_LOADED:
    case TERM_SHARED:
        visit_leaf(solver, term);
        break;
    case TERM_UNKNOWN:
    case TERM_CARRIED:
    case TERM_OPAQUE:
    case TERM_SHUFFLED:
    case TERM_TO_FLOAT:
    case TERM_RECIPROCAL:
    case TERM_INVERSE:
        break;
    case TERM_SAME:
        equate(solver, term, a);
        break;
    case TERM_ADD:
    case TERM_MULTIPLY:
    case TERM_AND:
    case TERM_OR:
    case TERM_XOR:
        visit_symmetric(solver, term);
        break;
    case TERM_SHIFT_LEFT:
    case TERM_SHIFT_RIGHT:
    case TERM_SHIFT_SIGNED:
        visit_shift(solver, term);
        break;
    case TERM_ZERO_EXTEND:
    case TERM_SIGN_EXTEND:
        visit_extension(solver, term, 0, term->kind == TERM_SIGN_EXTEND);
        break;
    case TERM_LOW:
    case TERM_HIGH:
        link_bits(solver, term, a, term->kind == TERM_HIGH ? 32 : 0, 32);
        break;
    case TERM_PAIR:
        link_bits(solver, a, term, 0, 32);
        link_bits(solver, b, term, 32, 32);
        break;
    case TERM_CARRY:
        if (term->detail == CARRY_ONLY)
            link_bits(solver, term, a, 32, 1);
        break;
    case TERM_SELECT:
        visit_select(solver, term);
        break;
    case TERM_EQUAL:
        if (disagree(a->known, b->known))
            learn(solver, term, 0, 1);
        else if (term->known.value)
            equate(solver, a, b);
        // fall through
    default:
        visit_plain(solver, term);
        break;
    }
}

void solver_forget(struct solver *solver, struct term *term)
{
    struct change *change = term->known.mask ? ARRAY_PUSH(&solver->changes) : NULL;
    if (!change)
        return;
    *change = (struct change){term, term->known, term->is_from_memory};
    term->known = (struct bits){0};
    schedule(solver, term);
}

void solver_undo(struct solver *solver, size_t mark)
{
    while (solver->changes.count > mark) {
        const struct change *change = &solver->changes.items[--solver->changes.count];
        change->term->known = change->before;
        change->term->is_from_memory = change->was_from_memory;
    }
}

// On a conflict, it goes back to the mark.
static bool run(struct solver *solver, size_t mark)
{
    for (struct term *term; (term = solver->pending);) {
        solver->pending = term->next_pending;
        solver->visits++;
        // One visit draws all that follows, so what it learns does not call for another.
        if (!solver->has_conflict)
            visit(solver, term);
        term->is_pending = false;
    }
    bool agrees = !solver->has_conflict;
    if (!agrees)
        solver_undo(solver, mark);
    solver->has_conflict = false;
    return agrees;
}

void solver_keep(struct solver *solver)
{
    // Terms may have changed since they were looked at.
    solver->settled = 0;
    solver_settle(solver);
    solver->kept_changes = solver->changes.count;
    solver->kept_terms = solver->settled;
    for (size_t i = 0; i < solver->kept_terms; i++) {
        struct term *term = solver->terms->all[i];
        if ((term->kind == TERM_BANK || term->kind == TERM_SPECIAL || term->kind == TERM_LOADED ||
             term->kind == TERM_SHUFFLED || term->kind == TERM_SHARED || term->kind == TERM_INVERSE) &&
            !term_is_known(term))
            ARRAY_ADD(&solver->kept_leaves, term);
    }
}

void solver_reset(struct solver *solver)
{
    solver_undo(solver, solver->kept_changes);
    solver->settled = solver->kept_terms;
    for (size_t i = 0; i < solver->kept_leaves.count; i++)
        schedule(solver, solver->kept_leaves.items[i]);
}

void solver_settle(struct solver *solver)
{
    for (size_t i = solver->terms->count; i-- > solver->settled;)
        schedule(solver, solver->terms->all[i]);
    solver->settled = solver->terms->count;
    run(solver, solver->changes.count);
}

bool solver_try(struct solver *solver, struct term *term, struct bits bits)
{
    size_t mark = solver->changes.count;
    learn(solver, term, bits.value, bits.mask);
    return run(solver, mark);
}

// The code corrects its quotient afterwards, so this need not be what the hardware had.
static uint64_t estimate_inverse(uint32_t divisor)
{
    union {
        float number;
        uint32_t bits;
    } rounded = {(float)divisor}, inverse;
    rounded.bits += (double)rounded.number < divisor;
    inverse.number = 1 / rounded.number;
    inverse.bits += 0x0ffffffe;
    return (uint64_t)inverse.number & LOW_WORD;
}

void solver_guess(struct solver *solver, bool from_memory)
{
    solver->is_reading_memory = from_memory;
    for (size_t i = 0; i < solver->kept_leaves.count; i++) {
        struct term *term = solver->kept_leaves.items[i], *operand = term->operands[0];
        uint64_t value;
        bool is_looked_up =
            term->kind == TERM_LOADED && term->load.space == SPACE_CONSTANT && term->is_related;
        if (is_looked_up && term_is_known(term) && !term_is_known(operand))
            solver_try(solver, operand, solver->locate(solver->context, term));
        if (!operand && term->is_related && !term_is_known(term) &&
            solver->presume(solver->context, term, &value))
            solver_try(solver, term, (struct bits){value, LOW_WORD});
        if (term->kind == TERM_SHUFFLED && !term_is_known(term) &&
            solver->read(solver->context, term, &value))
            solver_try(solver, term, (struct bits){value, LOW_WORD});
        if (term_is_known(term) || !operand || !term_is_known(operand))
            continue;
        if (term->kind == TERM_INVERSE && operand->known.value)
            solver_try(solver, term,
                       (struct bits){estimate_inverse((uint32_t)operand->known.value), LOW_WORD});
        else if (term->kind == TERM_LOADED && (from_memory || term->load.is_read_only) &&
                 solver->read(solver->context, term, &value))
            solver_try(solver, term, (struct bits){value, LOW_WORD});
    }
    solver->is_reading_memory = false;
}
