#include "page/core.h"

#include "page/parts.h"
#include "session/answer.h"
#include "view/inspect.h"
#include "json/inspect.h"
#include "json/listings.h"

static void add_views(struct core_page *page)
{
    html_begin_document(page->html, page->program);
    inspect_json(page->document, &page->diagnosis);
    html_end_document(page->html, page->number, "inspect");
    html_begin_document(page->html, page->program);
    devices_json(page->document);
    kernels_json(page->document);
    html_end_document(page->html, page->number, "inventory");
}

static void add_about(struct core_page *page, const char *name, size_t first_sentence)
{
    struct document *document = page->document;
    char *text = inspect_as_string(&page->diagnosis, &page->session->sources);
    html_begin_document(page->html, page->program);
    document_add(document, "name", json_text(name));
    document_add(document, "text", json_text(text));
    free(text);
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
        add_views(&page);
        error = page_add_buffers(&page);
    }
    if (!error) {
        page_add_layout(&page);
        page_add_code(&page);
        error = page_add_details(&page);
    }
    if (!error)
        add_about(&page, name, first_sentence);
    diagnosis_free(&page.diagnosis);
    map_free(&page.frame_numbers, NULL);
    free(page.frames.items);
    return error;
}
