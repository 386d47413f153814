#include "page/core.h"

#include "view/inspect.h"
#include "view/listings.h"
#include "json/records.h"

void page_leave_out(struct core_page *page, const char *format, ...)
{
    struct text sentence = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&sentence, format, arguments);
    va_end(arguments);
    ARRAY_ADD(page->left_out, text_finish(&sentence, &page->program->arena));
}

failure *page_forgive(struct core_page *page, const char *option, const char *value, failure *error)
{
    if (!error || !page->plan->is_lenient)
        return error;
    page_leave_out(page, "%s %s: %s.", option, value, error->message);
    failure_free(error);
    return NULL;
}

bool page_has_room(struct core_page *page, size_t percent)
{
    return html_size(page->html) - page->start < page->plan->budget / 100 * percent;
}

static json *report_as_text(struct core_page *page)
{
    char *bytes = NULL;
    size_t length;
    struct screen earlier = page->output->screen;
    page->output->screen = (struct screen){heap_checked(open_memstream(&bytes, &length))};
    if (page->output->screen.stream) {
        inspect_text(page->output, &page->diagnosis, false);
        close_memory_stream(page->output->screen.stream, &bytes);
    }
    page->output->screen = earlier;
    json *text = json_text(bytes);
    free(bytes);
    return text;
}

static void add_views(struct core_page *page)
{
    html_begin_document(page->html, page->output);
    inspect_json(page->output, &page->diagnosis);
    html_end_document(page->html, page->number, "inspect");
    html_begin_document(page->html, page->output);
    show_devices(page->output);
    show_kernels(page->output);
    html_end_document(page->html, page->number, "inventory");
}

static void add_about(struct core_page *page, const char *name, size_t first_sentence)
{
    struct document *document = &page->output->document;
    bool was_json = page->output->is_json;
    page->output->is_json = false;
    json *text = report_as_text(page);
    page->output->is_json = was_json;
    html_begin_document(page->html, page->output);
    document_add(document, "name", json_text(name));
    document_add(document, "text", text);
    document_add(document, "warnings", warnings_record(page->program));
    document_begin_list(document, "left_out");
    for (size_t i = first_sentence; i < page->left_out->count; i++)
        document_add_item(document, json_text(page->left_out->items[i]));
    html_end_document(page->html, page->number, "about");
}

failure *page_add_core(struct html *html, struct output *output, size_t number, const char *name,
                       const struct page_plan *plan, sentence_list *left_out)
{
    struct core_page page = {html,   output,          output->program,     plan,
                             number, html_size(html), .left_out = left_out};
    size_t first_sentence = left_out->count;
    failure *error = diagnose(page.program, &page.diagnosis);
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
