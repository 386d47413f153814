// Reads from a loop's code what a loaded word must be for the loop to end.
#ifndef SASS_EXIT_TESTS_H
#define SASS_EXIT_TESTS_H

#include "sass/round.h"

// An operand of 32 bits, as the instruction at an address reads it. Zero stands for none.
struct read_operand {
    uint64_t at;
    struct operand operand;
    struct step_set kept; // where its register still holds that value
};

// What happens to one word on its way to the comparison: first logic, then an addition.
struct tested_word {
    struct read_operand loaded; // the load's result
    bool has_logic;
    uint8_t table;                    // as in LOP3
    struct read_operand logic[3];     // none for the word itself
    struct read_operand term, wanted; // an mbarrier wants a phase
};

struct exit_test {
    uint64_t load;
    struct memory_operand access;
    struct read_operand address[4]; // as address_word numbers them
    struct read_operand guard;      // of a load that some lanes leave out
    unsigned word, words;           // which of the loaded registers are tested: one or two
    enum modifier relation; // that ends the loop; MODIFIER_NONE when the test is of no form that we know
    bool is_signed, is_float;
    bool is_subtracted; // the word is taken from the term
    bool is_pooled;     // the lanes of a warp or a block share the outcome
    struct tested_word tested[2];
    // The test counts only in a lane where these two are equal, or are not.
    struct read_operand gate[2];
    bool gate_is_equal;
    struct step_set passed; // a lane gets there only by passing the test
};

// A branch from which only one way leads to the poll, as the first test of `a < goal || b < goal` does.
struct hurdle {
    uint32_t step;
    unsigned onward; // which of the step's two ways
    bool is_sure;    // the other way cannot leave the loop
};

enum { MOST_EXIT_TESTS = 8 };

struct exit_tests {
    struct exit_test items[MOST_EXIT_TESTS];
    unsigned count;
};

// Finds the tests of that step's result, or else one with no relation. `changing` are the steps whose results
// may differ between rounds.
void exit_tests_find(const struct round *round, uint32_t load, const struct step_set *changing,
                     struct exit_tests *tests);
// The same for what lets a lane go on to the poll. If the other way may leave, there is no relation; and the
// answer is false for what looks like an abort flag, which sends a lane that way when it is set.
bool exit_tests_at_hurdle(const struct round *round, uint32_t load, const struct step_set *changing,
                          struct hurdle hurdle, struct exit_tests *tests);

// How a truth table of three inputs follows one of them, where the others may be anything among `rows`: 1 if
// it never falls as the input rises, -1 if it never rises, else 0.
int table_slope(unsigned table, unsigned input, unsigned rows);
// The halves of the base, and then of the uniform register. One that is absent is OPERAND_DISCARDED.
struct operand address_word(const struct memory_operand *access, unsigned word);
// a < b is b > a
enum modifier relation_mirrored(enum modifier relation);

#endif
