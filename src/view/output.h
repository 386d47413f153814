// Where an answer goes, and in which form.
#ifndef VIEW_OUTPUT_H
#define VIEW_OUTPUT_H

#include "analysis/sources.h"
#include "view/json.h"
#include "view/page.h"

struct output {
    bool is_json;
    struct page page;
    struct document document;
    struct program *program;
    struct sources sources;
};

#endif
