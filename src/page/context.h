// What the parts of one core on the page share: its budget, and the numbers of its frames.
#ifndef PAGE_CONTEXT_H
#define PAGE_CONTEXT_H

#include "base/phrase.h"
#include "page/html.h"
#include "page/plan.h"
#include "session/session.h"
#include "view/capture.h"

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
size_t page_frame_number(struct core_page *page, const struct frame *frame);
// As capture_begin, for text that web/report.js lays out.
struct output *page_begin_capture(struct core_page *page, struct capture *capture);

#endif
