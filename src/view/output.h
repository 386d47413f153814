// Where the text of an answer goes, and what it is about.
#ifndef VIEW_OUTPUT_H
#define VIEW_OUTPUT_H

#include "analysis/code/sources.h"
#include "view/screen.h"

struct output {
    struct screen screen;
    struct program *program;
    struct sources *sources;
    bool is_full;   // --full: no detail is left out
    bool shows_all; // --all: no item of a list is
};

#endif
