// What the page holds of one core.
#ifndef PAGE_CORE_H
#define PAGE_CORE_H

#include "page/html.h"
#include "page/plan.h"
#include "session/session.h"

// The sentences about what was left out are added to `left_out`, in the program's arena.
failure *page_add_core(struct html *html, struct session *session, size_t number, const char *name,
                       const struct page_plan *plan, sentence_list *left_out);

#endif
