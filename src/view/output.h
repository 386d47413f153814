// Where an answer goes, and in which form.
#ifndef VIEW_OUTPUT_H
#define VIEW_OUTPUT_H

#include "analysis/sources.h"
#include "view/json.h"
#include "view/page.h"

struct host_core;

struct output {
    bool is_json;
    struct page page;
    struct document document;
    struct program *program;
    struct sources sources;
    const struct host_core *host_core; // NULL without --host-core
};

#endif
