// Other builds of a function. One whose code is identical can supply its lines.
#ifndef EVAL_TWINS_H
#define EVAL_TWINS_H

#include "eval/catalog.h"

struct twin {
    struct function function; // zero when there is none to trust
    const char *refusal;      // why not; NULL when there is simply no function of that name
};

struct twin find_twin(struct catalog *symbols, struct function wanted);
// Apart from relocated addresses.
bool same_code(struct function a, struct function b);
// Of two with the same code. A file may be in another folder.
bool same_lines(struct function a, struct function b);
bool has_lines(struct function function);

#endif
