// Each of these adds a document about one core. web/core.js reads them.
#ifndef PAGE_PARTS_H
#define PAGE_PARTS_H

#include "page/context.h"

failure *page_add_buffers(struct core_page *page);
void page_add_verdict(struct core_page *page);
void page_add_host(struct core_page *page);
void page_add_layout(struct core_page *page);
void page_add_code(struct core_page *page);
failure *page_add_grid_watches(struct core_page *page);
failure *page_add_details(struct core_page *page);

#endif
