// Where an answer goes, and in which form.
#ifndef VIEW_OUTPUT_H
#define VIEW_OUTPUT_H

#include "analysis/code/sources.h"
#include "view/screen.h"
#include "json/document.h"

struct host_core;

struct output {
    bool is_json;
    struct screen screen;
    struct document document;
    struct program *program;
    struct sources sources;
    const struct host_core *host_core; // NULL without --host-core
};

#endif
