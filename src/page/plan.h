// What the page is asked to hold.
#ifndef PAGE_PLAN_H
#define PAGE_PLAN_H

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "sass/instruction.h"

struct buffer_request {
    const char *expression, *type; // the type may be NULL
    uint64_t shape[3];             // width, height and channels; zeros when not given
};

struct page_plan {
    const char *const *watches;
    size_t watch_count;
    const struct buffer_request *buffers;
    size_t buffer_count;
    size_t budget;   // in bytes, for this core
    bool is_lenient; // a watch or a buffer that fails is only left out
    bool is_brief;   // one of many cores: it gets nothing that takes long and was not asked for
    // As nvdisasm_run; may be NULL.
    failure *(*disassemble)(const struct code *code, struct arena *arena, const char **texts);
};

typedef ARRAY(const char *) sentence_list;

#endif
