// The crash report in the words of inspect, and the faults and groups that the other views refer to.
#include "page/parts.h"
#include "view/inspect.h"
#include "json/coverage.h"
#include "json/fault.h"
#include "json/records.h"

enum { FULL_REPORT_PERCENT = 10, MOST_FULL_FRAMES = 4096, FRAMES_FOR_WORDING = 8 };

static char *tagged_report(struct core_page *page, bool full)
{
    struct capture capture;
    if (page_begin_capture(page, &capture))
        put_inspect_body(&capture.output, &page->diagnosis, full);
    return capture_end(&capture);
}

static size_t count_frames(const struct faults *faults)
{
    size_t count = 0;
    for (size_t i = 0; i < faults->list.count; i++)
        count += faults->list.items[i]->frames.count;
    return count;
}

static void add_reports(struct core_page *page)
{
    char *plain = inspect_as_string(&page->diagnosis, &page->session->sources),
         *brief = tagged_report(page, false),
         *full = count_frames(&page->diagnosis.faults) <= MOST_FULL_FRAMES ? tagged_report(page, true) : NULL;
    bool fits = full && strlen(full) < page->plan->budget / 100 * FULL_REPORT_PERCENT;
    document_add(page->document, "text", json_text(plain));
    document_add(page->document, "report", json_text(brief));
    document_add(page->document, "full_report", fits ? json_text(full) : NULL);
    if (!fits)
        page_leave_out(page,
                       "The full report is too long for the page; cudbg-core inspect --full prints it.");
    free(plain);
    free(brief);
    free(full);
}

// A stack can be any depth, and the layout has it already.
static json *fault_without_stacks(struct core_page *page, const struct fault *whole)
{
    static const char *const dropped[] = {"location", "site", "where", "frames", "launch"};
    struct fault fault = *whole;
    fault.frames.count = MIN(fault.frames.count, (size_t)FRAMES_FOR_WORDING);
    fault.where.frames.count = MIN(fault.where.frames.count, (size_t)FRAMES_FOR_WORDING);
    json *record = fault_record(page->program, &fault);
    for (size_t i = 0; record && i < COUNT_OF(dropped); i++)
        json_object_object_del(record, dropped[i]);
    return record;
}

static json *group_in_brief(const struct group *group)
{
    struct text summary = {0}, awaited = {0}, conclusion = {0};
    add_group_place(&summary, group);
    if (group->wait) {
        add_wait(&awaited, group, group->wait);
        add_conclusion(&conclusion, group->wait);
    }
    json *record = json_record();
    json_set(record, "threads", json_count(group->threads));
    json_set(record, "activity", json_text(activity_phrase(group->activity)));
    json_set(record, "first", thread_record(group->first));
    json_set(record, "summary", json_take_text(&summary));
    json_set(record, "wait", json_take_text(&awaited));
    json_set(record, "conclusion", json_take_text(&conclusion));
    return record;
}

void page_add_verdict(struct core_page *page)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    struct document *document = html_begin_document(page->html, page->program);
    struct text headline = {0};
    add_headline(&headline, diagnosis);
    document_add(document, "verdict", json_text(verdict_name(diagnosis->verdict)));
    document_add(document, "summary", json_take_text(&headline));
    document_add(document, "threads", json_count(diagnosis->census.threads));
    coverage_json(document);
    add_reports(page);
    document_begin_list(document, "faults");
    for (size_t i = 0; i < diagnosis->faults.list.count; i++)
        document_add_item(document, fault_without_stacks(page, diagnosis->faults.list.items[i]));
    document_begin_list(document, "groups");
    for (size_t i = 0; i < diagnosis->groups.count; i++)
        document_add_item(document, group_in_brief(diagnosis->groups.items[i]));
    html_end_document(page->html, page->number, "verdict");
}
