// What the parts of one core on the page share: its budget, and the numbers of its frames.
#ifndef PAGE_CONTEXT_H
#define PAGE_CONTEXT_H

#include "base/phrase.h"
#include "page/html.h"
#include "page/plan.h"
#include "session/session.h"

struct core_page {
    struct html *html;
    struct document *document; // the html's
    struct session *session;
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

#endif
