// What the page holds of one core. web/core.js reads it.
#ifndef PAGE_CORE_H
#define PAGE_CORE_H

#include "analysis/diagnosis.h"
#include "analysis/memory/buffer.h"
#include "page/html.h"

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
    // As nvdisasm_run; may be NULL.
    failure *(*disassemble)(const struct code *code, struct arena *arena, const char **texts);
};

typedef ARRAY(const char *) sentence_list;

// The sentences about what was left out are added to `left_out`, in the program's arena.
failure *page_add_core(struct html *html, struct output *output, size_t number, const char *name,
                       const struct page_plan *plan, sentence_list *left_out);

// For the files of this folder.
struct core_page {
    struct html *html;
    struct output *output;
    struct program *program;
    const struct page_plan *plan;
    size_t number, start; // the page's size when this core began
    struct diagnosis diagnosis;
    sentence_list *left_out;
    struct map frame_numbers;
    ARRAY(struct frame) frames; // distinct ones, without variables; those that matter most come first
};

void page_leave_out(struct core_page *page, const char *format, ...) PRINTF_LIKE(2, 3);
// Consumes a failure that the plan forgives.
failure *page_forgive(struct core_page *page, const char *option, const char *value, failure *error);
// Whether the core has used less than so many hundredths of its budget.
bool page_has_room(struct core_page *page, size_t percent);
json *page_frame_numbers(struct core_page *page, struct frames frames);

failure *page_add_buffers(struct core_page *page);
void page_add_host(struct core_page *page);
void page_add_layout(struct core_page *page);
void page_add_code(struct core_page *page);
failure *page_add_details(struct core_page *page);

#endif
