#include "page/core.h"

#include "page/parts.h"
#include "session/answer.h"
#include "json/listings.h"

static void add_inventory(struct core_page *page)
{
    html_begin_document(page->html, page->program);
    devices_json(page->document);
    kernels_json(page->document);
    html_end_document(page->html, page->number, "inventory");
}

static void add_about(struct core_page *page, const char *name, size_t first_sentence)
{
    struct document *document = page->document;
    html_begin_document(page->html, page->program);
    document_add(document, "name", json_text(name));
    answer_add_warnings(page->session, document);
    document_begin_list(document, "left_out");
    for (size_t i = first_sentence; i < page->left_out->count; i++)
        document_add_item(document, json_text(page->left_out->items[i]));
    html_end_document(page->html, page->number, "about");
}

failure *page_add_core(struct html *html, struct session *session, size_t number, const char *name,
                       const struct page_plan *plan, sentence_list *left_out)
{
    struct core_page page = {html, &html->document, session,         &session->program,
                             plan, number,          html_size(html), .left_out = left_out};
    size_t first_sentence = left_out->count;
    failure *error = session_diagnose(session, &page.diagnosis);
    if (!error) {
        page_add_host(&page);
        page_add_verdict(&page);
        add_inventory(&page);
        error = page_add_buffers(&page);
    }
    if (!error) {
        page_add_layout(&page);
        page_add_code(&page);
        error = page_add_grid_watches(&page);
    }
    if (!error)
        error = page_add_details(&page);
    if (!error)
        add_about(&page, name, first_sentence);
    diagnosis_free(&page.diagnosis);
    map_free(&page.frame_numbers, NULL);
    free(page.frames.items);
    return error;
}
