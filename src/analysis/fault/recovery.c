#include "analysis/fault/recovery.h"

#include "analysis/derive/rerun.h"

enum { GUARDS = 2, CONDITIONS = GUARDS + 1 };

static void add_lane(struct recovery *recovery, const struct lane *lane, struct term *always,
                     struct term *const conditions[CONDITIONS])
{
    struct derivation *derivation = recovery->derivation;
    uint32_t bit = UINT32_C(1) << lane->row.id;
    bool runs = derivation_solve(derivation, lane);
    if (!runs)
        return;
    if (!recovery->agreeing)
        recovery->may_run_anew = !derivation_is_steady(derivation, always);
    recovery->agreeing |= bit;
    for (size_t i = 0; i < CONDITIONS; i++) {
        struct number holds = derivation_number(derivation, conditions[i], false);
        bool is_sure = holds.evidence == EVIDENCE_STATE &&
                       (conditions[i] == always || derivation_is_steady(derivation, conditions[i]));
        recovery->lanes_uncertain |= !is_sure;
        // A lane that has the exception ran it in some round.
        bool skips = holds.evidence == EVIDENCE_STATE && !holds.value;
        runs &= !skips || (!is_sure && lane->row.exception);
        recovery->skipping |= skips ? bit : 0;
        recovery->doubtful |= i < GUARDS && holds.evidence != EVIDENCE_STATE ? bit : 0;
    }
    struct number number = derivation_number(derivation, recovery->address, false);
    recovery->running |= runs ? bit : 0;
    if (!runs || !number_is_known(number))
        return;
    recovery->known |= bit;
    recovery->addresses[lane->row.id] = (uint64_t)number.value;
    recovery->is_from_memory |= number.evidence == EVIDENCE_MEMORY;
    recovery->is_undelivered |= derivation_assumes_no_delivery(derivation);
    recovery->is_steady = recovery->is_steady && derivation_is_steady(derivation, recovery->address);
}

// Those with the exception go first. `turn` begins as 0.
static const struct lane *next_lane(const struct recovery_plan *plan, unsigned *turn)
{
    while (*turn < 2 * plan->lane_count) {
        bool is_first_pass = *turn < plan->lane_count;
        const struct lane *lane = &plan->lanes[(*turn)++ - (is_first_pass ? 0 : plan->lane_count)];
        if ((lane->row.exception != 0) == is_first_pass)
            return lane;
    }
    return NULL;
}

void recovery_run(struct recovery *recovery, const struct recovery_plan *plan, enum assumption assumption)
{
    struct derivation *derivation =
        plan->lane_count ? derivation_begin(plan->program, plan->lanes, plan->error, assumption) : NULL;
    *recovery = (struct recovery){derivation, .is_steady = true};
    if (!derivation)
        return;
    recovery->address = derivation_address(derivation, plan->operand);
    struct term *always =
                    derivation_condition(derivation, (struct condition){SLOTS_PREDICATES + TRUE_PREDICATE}),
                *conditions[] = {derivation_condition(derivation, plan->instruction->guard),
                                 derivation_condition(derivation, plan->operand->condition),
                                 derivation_passage(derivation)};
    recovery->lanes_uncertain = plan->lane_count > 1 && derivation_may_have_rejoined(derivation);
    // Once a lane with the exception has lost its address, the others' are of no use.
    bool is_lost = false;
    uint32_t at_fault = 0;
    const struct lane *lane;
    for (unsigned turn = 0; (lane = next_lane(plan, &turn));) {
        if (is_lost) {
            recovery->running |= UINT32_C(1) << lane->row.id;
            recovery->lanes_uncertain = true;
            continue;
        }
        add_lane(recovery, lane, always, conditions);
        at_fault |= (uint32_t)(lane->row.exception != 0) << lane->row.id;
        is_lost = lane->row.exception && recovery->running & ~recovery->known;
    }
    // The address that a lane would have had in the latest round is none that it ever used.
    if (recovery->is_steady)
        return;
    recovery->known &= ~(recovery->skipping | recovery->doubtful);
    if (recovery->known & at_fault)
        recovery->running &= ~recovery->skipping;
}

void recovery_rerun(struct recovery *recovery, const struct recovery_plan *plan)
{
    struct rerun *rerun = rerun_begin(plan->program, plan->lanes, plan->error, plan->operand);
    *recovery = (struct recovery){.lanes_uncertain = plan->lane_count > 1};
    bool is_lost = !rerun;
    const struct lane *lane;
    for (unsigned turn = 0; (lane = next_lane(plan, &turn));) {
        uint32_t bit = UINT32_C(1) << lane->row.id;
        enum rerun_outcome outcome =
            is_lost ? RERUN_LOST : rerun_lane(rerun, lane, &recovery->addresses[lane->row.id]);
        is_lost = outcome == RERUN_LOST;
        recovery->running |= outcome != RERUN_NO_ACCESS ? bit : 0;
        recovery->known |= outcome >= RERUN_EARLIER ? bit : 0;
        recovery->skipping |= outcome == RERUN_EARLIER ? bit : 0;
    }
    rerun_end(rerun);
}
