// Other builds of a function. One whose code is identical can supply its lines.
#ifndef EVAL_TWINS_H
#define EVAL_TWINS_H

#include "eval/catalog.h"
#include "eval/program.h"

struct twin {
    struct function function; // zero when there is none to trust
    const char *refusal;      // why not; NULL when there is simply no function of that name
};

// Takes the catalog over. It is refused unless it matches code that was running.
failure *program_add_symbols(struct program *program, struct catalog *symbols);
// Of the place's function, in a program that has such a catalog.
struct twin find_twin(struct program *program, const struct place *place);
// Apart from relocated addresses.
bool same_code(struct function a, struct function b);
// Of two with the same code. A file may be in another folder.
bool same_lines(struct function a, struct function b);
bool has_lines(struct function function);

#endif
