#include "analysis/derive/reasons.h"

enum { MOST_VISITS = 200, MOST_HOPS = 6, MOST_REASONS = 8 };

struct reason {
    struct term *comparison;
    bool outcome;
};

struct inquest {
    struct solver *solver;
    struct scene *scene;
    struct reason reasons[MOST_REASONS];
    unsigned count, visits;
};

static bool is_ruled_out(const struct term *term, bool outcome)
{
    return term->kind == TERM_CONSTANT ? term->detail != outcome
                                       : term_is_known(term) && term->known.value != outcome;
}

// Unoptimized code turns a truth into a number and back. This finds the choice of numbers below such steps.
static struct term *choice_below(struct term *term)
{
    for (unsigned i = 0; i < MOST_HOPS * 2 && term->kind >= TERM_SAME && term->kind != TERM_SELECT; i++) {
        if (term->operands[1] && term->operands[1]->kind != TERM_CONSTANT)
            return NULL;
        term = term->operands[0];
    }
    return term->kind == TERM_SELECT &&
                   (term->operands[1]->kind == TERM_CONSTANT || term->operands[2]->kind == TERM_CONSTANT)
               ? term
               : NULL;
}

static struct term *with_arm(struct terms *terms, struct term *term, const struct term *choice, unsigned arm)
{
    if (term == choice)
        return term->operands[arm];
    struct term *inner = with_arm(terms, term->operands[0], choice, arm);
    return term->kind == TERM_SAME ? inner
           : term->operands[1]     ? term_binary(terms, term->kind, inner, term->operands[1])
                                   : term_unary(terms, term->kind, inner);
}

// Compilers join several tests by putting their truths, or signs, into one word.
static struct term *is_zero(const struct inquest *inquest, struct term *word)
{
    struct terms *terms = &inquest->scene->slicer->terms;
    struct term *test = word->kind == TERM_SHIFT_RIGHT && term_is(word->operands[1], word->width - 1)
                            ? term_not(terms, term_with(terms, TERM_LESS_SIGNED, word->operands[0], 0))
                            : term_with(terms, TERM_EQUAL, word, 0);
    solver_settle(inquest->solver);
    return test;
}

static void take_apart(struct inquest *inquest, struct term *term, bool outcome)
{
    struct terms *terms = &inquest->scene->slicer->terms;
    if (is_ruled_out(term, outcome) || ++inquest->visits > MOST_VISITS)
        return;
    struct term *choice = term->kind == TERM_SELECT  ? term
                          : term->kind == TERM_EQUAL ? choice_below(term)
                                                     : NULL;
    struct term *tested =
        term->kind == TERM_EQUAL && term_is(term->operands[1], 0) ? term->operands[0] : NULL;
    if (term_is_negation(term)) {
        take_apart(inquest, term->operands[0], !outcome);
    } else if (term->kind == TERM_AND || term->kind == TERM_OR) {
        take_apart(inquest, term->operands[0], outcome);
        take_apart(inquest, term->operands[1], outcome);
    } else if (tested && tested->kind == TERM_OR) {
        take_apart(inquest, is_zero(inquest, tested->operands[0]), outcome);
        take_apart(inquest, is_zero(inquest, tested->operands[1]), outcome);
    } else if (choice) {
        for (unsigned arm = 1; arm <= 2; arm++) {
            struct term *value = with_arm(terms, term, choice, arm);
            solver_settle(inquest->solver);
            if (is_ruled_out(choice->operands[0], arm == 1) || is_ruled_out(value, outcome))
                continue;
            if (value->kind == TERM_CONSTANT)
                take_apart(inquest, choice->operands[0], arm == 1);
            else
                take_apart(inquest, value, outcome);
        }
    } else if (term->kind >= TERM_EQUAL && term->kind <= TERM_LESS_SIGNED && inquest->count < MOST_REASONS) {
        for (unsigned i = 0; i < inquest->count; i++)
            if (inquest->reasons[i].comparison == term)
                return;
        inquest->reasons[inquest->count++] = (struct reason){term, outcome};
    }
}

// Goes back from a node to the nearest branches. False if one of them tests something that we cannot read.
static bool find_branches(struct inquest *inquest, uint32_t node, unsigned hops)
{
    const struct flow_node *to = &inquest->scene->flow.nodes[node];
    bool is_whole = node && hops;
    for (uint32_t i = 0; is_whole && i < to->source_count && to->sources[i] < node; i++) {
        struct term *condition = slice_edge(inquest->scene, to->sources[i], node),
                    *way = slice_way(inquest->scene, node, i);
        unsigned before = inquest->count;
        solver_settle(inquest->solver);
        if (++inquest->visits > MOST_VISITS)
            return false;
        if (is_ruled_out(way, true))
            continue;
        if (term_is(condition, 1)) {
            is_whole = find_branches(inquest, to->sources[i], hops - 1);
        } else {
            take_apart(inquest, condition, true);
            is_whole = inquest->count > before;
        }
    }
    return is_whole;
}

static bool reads_data(const struct term *term, unsigned *visits)
{
    bool reads = term->kind == TERM_LOADED || term->kind == TERM_UNKNOWN;
    for (unsigned i = 0; !reads && i < MOST_OPERANDS && term->operands[i] && ++*visits < MOST_VISITS; i++)
        reads = reads_data(term->operands[i], visits);
    return reads;
}

// One that is known to hold comes first, then one about data, then an upper bound.
static unsigned merit(const struct reason *reason)
{
    unsigned visits = 0, left_visits = 0;
    return term_is_known(reason->comparison) * 4U + reads_data(reason->comparison, &visits) * 2U +
           (!reason->outcome && reads_data(reason->comparison->operands[0], &left_visits));
}

struct term *reason_for(struct solver *solver, struct scene *scene, uint32_t node, struct term *guard,
                        bool *is_sure)
{
    struct inquest inquest = {solver, scene};
    bool is_whole = true;
    if (term_is(guard, 1))
        is_whole = find_branches(&inquest, node, MOST_HOPS);
    else
        take_apart(&inquest, guard, true);
    const struct reason *best = NULL;
    for (unsigned i = 0; i < inquest.count; i++)
        if (!best || merit(&inquest.reasons[i]) > merit(best))
            best = &inquest.reasons[i];
    if (!best)
        return NULL;
    *is_sure = term_is_known(best->comparison) || (is_whole && inquest.count == 1);
    return best->outcome ? best->comparison : term_not(&scene->slicer->terms, best->comparison);
}
