// Turns polynomials into the formulas that people see, with a name and a source for each input.
#ifndef ANALYSIS_DERIVE_INPUTS_H
#define ANALYSIS_DERIVE_INPUTS_H

#include "analysis/derive/algebra.h"
#include "analysis/derive/slice.h"
#include "eval/arguments.h"

enum { MOST_NAMED = 64, MOST_STEMS = 16 };

// For one lane, once that is solved.
struct exposition {
    unsigned steady_depth; // what changes in deeper loops is not given
    struct program *program;
    struct lane lane;
    struct scene *scene; // where variables are looked for, besides where a value arises
    struct position position;
    struct arguments arguments;
    unsigned depth;
    struct {
        const char *text;
        unsigned uses;
    } stems[MOST_STEMS]; // of made-up names
    struct input *named[MOST_NAMED];
    unsigned named_count;
    struct algebra algebra;
};

// It lives in the program's arena. NULL when it disagrees with what is known of the term.
const struct formula *formula_of(struct exposition *exposition, struct term *term, bool is_signed);
struct number number_of(struct bits bits, unsigned width, bool is_signed, bool is_from_memory);
// Which of the block's and then the grid's three dimensions a word of constant memory is; 6 or more for none.
uint64_t dimension_at(unsigned sm, uint64_t address);

#endif
