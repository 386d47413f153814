// What `run` says about each core, in a few lines among the program's own output.
#include "core/notes.h"
#include "view/frame_text.h"
#include "view/host.h"
#include "view/inspect.h"

enum { INDENT = 2 };

static void put_detail(struct page *page, const char *before, const char *text)
{
    page_pad(page, INDENT);
    put(page, "%s%s", before, text);
    page_break(page);
}

static void put_cause(struct page *page, const struct fault *fault)
{
    if (fault_frame(fault)) {
        struct text place = {0};
        add_place(&place, fault_frame(fault));
        put_detail(page, "in ", text_string(&place));
        text_free(&place);
    }
    if (fault->findings.count)
        put_detail(page, "the address is ", fault->findings.items[0].text);
}

void show_verdict(struct output *output, const struct report *report, const char *path)
{
    const struct host_record *record = core_host_record(output->program->core);
    struct text headline = {0};
    add_headline(&headline, report);
    if (output->is_json) {
        document_add(&output->document, "path", json_text(path));
        document_add(&output->document, "verdict", json_text(verdict_name(report->verdict)));
        document_add(&output->document, "summary", json_text(text_string(&headline)));
        document_add(&output->document, "process", process_record(output->program->core));
    } else {
        struct page *page = &output->page;
        put(page, "cudbg-core: ");
        if (record && record->process.items->rank != NUMBER_UNKNOWN)
            put(page, "rank %" PRId32 ": ", record->process.items->rank);
        put_styled(page, STYLE_ALARM, "%.300s", text_string(&headline));
        page_break(page);
        if (report->faults.list.count)
            put_cause(page, report->faults.list.items[0]);
        struct text quoted = {0};
        text_add_shell_word(&quoted, path);
        put_detail(page, "for more: cudbg-core inspect ", text_string(&quoted));
        text_free(&quoted);
    }
    text_free(&headline);
}
