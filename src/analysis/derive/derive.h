// Where the values at one instruction came from, and what they were when a lane last ran it. The code is
// sliced backwards to arguments, indices and loads, and forwards to where the lane stands. What the core
// holds there is then carried through both slices. docs/causes.md has the limits.
//
// Begin, name the values of interest, solve for a lane, and then ask for their numbers and formulas.
#ifndef ANALYSIS_DERIVE_DERIVE_H
#define ANALYSIS_DERIVE_DERIVE_H

#include "analysis/derive/assumption.h"
#include "analysis/derive/formula.h"
#include "sass/instruction.h"

struct derivation;
// A value that the code computes. It lasts as long as its derivation.
struct term;

// `at` is an instruction that the lane has run, or stands on, in any frame of its stack. NULL when its code
// is not known, or memory runs out.
struct derivation *derivation_begin(struct program *program, const struct lane *lane, const struct place *at,
                                    enum assumption assumption);
// Accepts NULL. Formulas outlive it, in the program's arena.
void derivation_end(struct derivation *derivation);

// These are as the instruction found them, and never NULL.
struct term *derivation_address(struct derivation *derivation, const struct memory_operand *operand);
struct term *derivation_operand(struct derivation *derivation, const struct operand *operand);
struct term *derivation_condition(struct derivation *derivation, struct condition condition);
// What it left in `count` registers, 1 or 2.
struct term *derivation_result(struct derivation *derivation, unsigned slot, unsigned count);

// Whether a lane that stands where the first one does came by the instruction, and not round it. Solving
// takes that for granted, so this is known only where the lane's values say so by themselves.
struct term *derivation_passage(struct derivation *derivation);

// Whether lanes that stand there may have run it at different times.
bool derivation_may_have_rejoined(struct derivation *derivation);

// Two integers, and the relation between them that a predicate stands for.
struct comparison_terms {
    struct term *left, *right;
    enum modifier relation; // from MODIFIER_LT to MODIFIER_GE
    bool is_signed;
};

// False when the predicate is no single comparison. Both halves of a 64-bit one are joined.
bool derivation_comparison(struct derivation *derivation, struct term *predicate,
                           struct comparison_terms *comparison);

// For any lane of the grid that stands where the first one does. False when its registers disagree with the
// code, as they do in a lane that never ran the instruction; nothing is known then.
bool derivation_solve(struct derivation *derivation, const struct lane *lane);

// These are about the lane that was solved last.
// Tells it the address, rounded down to a multiple of `unit`. False when that disagrees with its registers.
bool derivation_suppose_address(struct derivation *derivation, uint64_t address, unsigned unit);
struct number derivation_number(struct derivation *derivation, const struct term *term, bool is_signed);
// False unless the address is that of a kernel's parameter, at a known offset in constant bank 0.
bool derivation_bank_offset(struct derivation *derivation, uint32_t *offset);
// Whether a load over its own address was taken to have written nothing. That is ASSUME_DIRECT's last resort.
bool derivation_assumes_no_delivery(const struct derivation *derivation);
// NULL when it disagrees with the registers, or memory runs out. Where the slice ends early, it has inputs of
// the unknown kind.
const struct formula *derivation_formula(struct derivation *derivation, struct term *term, bool is_signed);
// From now on, formulas have no value for an input that may be of a later round of a loop.
void derivation_hide_unsteady(struct derivation *derivation);
// The comparison that sent the lane to the instruction, as a predicate that holds; or NULL. `is_sure` is
// false when it is one of several, and the values do not say which.
struct term *derivation_reason(struct derivation *derivation, bool *is_sure);
// Whether the value was the same each time that the lane has run the instruction: it does not change in the
// loops around it, or they are in their first round.
bool derivation_is_steady(struct derivation *derivation, struct term *term);

#endif
