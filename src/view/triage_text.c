// The triage report for a terminal, or in Markdown. There, all text from a core goes in code spans, where
// nothing is markup, a link or a mention.
#include "view/triage.h"

enum { MOST_BUCKETS = 20, MOST_NAMES = 3, MOST_FILES = 10 };

struct writer {
    struct page *page;
    bool as_markdown, full;
};

static void put_foreign(const struct writer *writer, const char *text)
{
    size_t longest = 0, length = strlen(text);
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    for (size_t i = 0; writer->as_markdown && i <= longest; i++)
        put(writer->page, "`");
    put(writer->page, writer->as_markdown && (longest || !length) ? " %s " : "%s", text);
    for (size_t i = 0; writer->as_markdown && i <= longest; i++)
        put(writer->page, "`");
}

static void begin_line(const struct writer *writer, const char *label)
{
    if (writer->as_markdown)
        put(writer->page, "- %s: ", label);
    else
        page_label(writer->page, label);
}

static void put_line(const struct writer *writer, const char *label, const char *foreign)
{
    if (!foreign)
        return;
    begin_line(writer, label);
    put_foreign(writer, foreign);
    page_break(writer->page);
}

static void put_file(const struct writer *writer, const struct core_record *record)
{
    put_foreign(writer, record->path);
    if (record->entry) {
        put(writer->page, ", entry ");
        put_foreign(writer, record->entry);
    }
    if (record->host) {
        put(writer->page, " from ");
        put_foreign(writer, record->host);
    }
}

static size_t shown_of(const struct writer *writer, size_t count, size_t most)
{
    return writer->full ? count : MIN(count, most);
}

static void put_names(const struct writer *writer, const char *label, const name_list *names)
{
    size_t shown = shown_of(writer, names->count, MOST_NAMES);
    if (shown == 0)
        return;
    begin_line(writer, label);
    for (size_t i = 0; i < shown; i++) {
        put(writer->page, "%s", i ? ", " : "");
        put_foreign(writer, names->items[i]);
    }
    if (shown < names->count)
        put(writer->page, " and %s more", count_phrase(names->count - shown).text);
    page_break(writer->page);
}

static void put_bucket(const struct writer *writer, const struct triage *triage, const struct bucket *bucket)
{
    struct page *page = writer->page;
    struct text ranks = {0};
    add_ranks(&ranks, bucket->members.items, bucket->members.count);
    page_break(page);
    put_styled(page, record_has_fault(bucket->example) ? STYLE_ALARM : STYLE_STRONG, "%s%s%s%s%s",
               writer->as_markdown ? "### " : "",
               !triage->has_known ? ""
               : bucket->is_known ? "Known: "
                                  : "New: ",
               counted(bucket->members.count, "core").text, ranks.length ? ", " : "", text_string(&ranks));
    text_free(&ranks);
    page_break(page);
    if (writer->as_markdown)
        page_break(page);
    put_line(writer, "Verdict", bucket->example->summary);
    put_line(writer, "Where", bucket->example->place);
    put_line(writer, "Signature", bucket->example->signature.loose);
    size_t shown = 0;
    for (int known = 0; known <= 1; known++)
        for (size_t i = 0; i < bucket->other_faults.count; i++)
            if (bucket->other_faults.items[i].is_known == known &&
                shown < shown_of(writer, bucket->other_faults.count, MOST_NAMES)) {
                put_line(writer, triage->has_known && !known ? "Also, new" : "Also",
                         bucket->other_faults.items[i].signature.loose);
                shown++;
            }
    if (shown < bucket->other_faults.count) {
        begin_line(writer, "Also");
        put(page, "%s; --full shows all", counted(bucket->other_faults.count - shown, "more signature").text);
        page_break(page);
    }
    if (bucket->first_time) {
        begin_line(writer, "Seen");
        put_foreign(writer, bucket->first_time);
        if (!same_text(bucket->first_time, bucket->last_time)) {
            put(page, " to ");
            put_foreign(writer, bucket->last_time);
        }
        page_break(page);
    }
    put_names(writer, "Hosts", &bucket->hosts);
    put_names(writer, "GPUs", &bucket->gpus);
    begin_line(writer, "Example");
    put_file(writer, bucket->example);
    page_break(page);
}

// Those that share a reason make one line. Returns how many did.
static size_t put_suspects(const struct writer *writer, const struct suspect *first, size_t left)
{
    record_list records = {0};
    size_t count = 0;
    for (; count < left && first[count].reason == first->reason; count++)
        ARRAY_ADD(&records, first[count].record);
    struct text ranks = {0};
    add_ranks(&ranks, records.items, records.count);
    begin_line(writer, count > 1 ? "Suspects" : "Suspect");
    put_styled(writer->page, STYLE_ALARM, "%s%s", text_string(&ranks), ranks.length ? ": " : "");
    put(writer->page, "%s", first->reason);
    page_break(writer->page);
    if (first->kind == SUSPECT_SAME_GPU)
        put_line(writer, "At PCI", first->record->gpu_pci);
    for (size_t i = 0; first->record->path && i < shown_of(writer, count, MOST_NAMES); i++) {
        put(writer->page, "%-*s", writer->as_markdown ? 0 : LABEL_WIDTH + 2,
            writer->as_markdown ? "  - " : "");
        put_file(writer, first[i].record);
        if (i + 1 == shown_of(writer, count, MOST_NAMES) && i + 1 < count)
            put(writer->page, ", and %s more", count_phrase(count - i - 1).text);
        page_break(writer->page);
    }
    text_free(&ranks);
    free(records.items);
    return count;
}

static void put_remainder(const struct writer *writer, size_t count, const char *noun)
{
    if (!count)
        return;
    page_break(writer->page);
    put(writer->page, "And %s; --full shows all.", counted(count, noun).text);
    page_break(writer->page);
}

static void put_lines_to_add(const struct writer *writer, const name_list *signatures)
{
    size_t shown = shown_of(writer, signatures->count, MOST_BUCKETS);
    if (shown == 0)
        return;
    page_break(writer->page);
    put(writer->page, "To accept what is new, add to the known list:");
    page_break(writer->page);
    for (size_t i = 0; i < shown; i++) {
        put(writer->page, "%s", writer->as_markdown ? "- " : "");
        put_foreign(writer, signatures->items[i]);
        page_break(writer->page);
    }
    put_remainder(writer, signatures->count - shown, "more line");
}

static void put_damage(const struct writer *writer, const struct triage *triage)
{
    size_t shown = 0;
    for (size_t i = 0; i < triage->records.count && shown < shown_of(writer, triage->damaged, MOST_FILES);
         i++) {
        const struct core_record *record = &triage->records.items[i];
        if (!record->problem && !record->warning)
            continue;
        if (shown++ == 0) {
            page_break(writer->page);
            put_styled(writer->page, STYLE_STRONG, "%s%s", writer->as_markdown ? "### " : "",
                       triage->unsearched ? "Cut, damaged or not searched" : "Cut or damaged");
            page_break(writer->page);
        }
        begin_line(writer, record->is_unsearched ? "Unsearched" : record->problem ? "No verdict" : "Partial");
        put_file(writer, record);
        put(writer->page, ": ");
        put_foreign(writer, record->problem ? record->problem : record->warning);
        page_break(writer->page);
    }
    put_remainder(writer, triage->damaged - shown, "more file");
}

void triage_text(struct page *page, const struct triage *triage, bool as_markdown, bool full)
{
    static const char *const sources[] = {
        "unknown; cudbg-core run records them, and names like rank3.core give them", "from our notes",
        "from the file names", "from our notes, and else from the file names"};
    const struct writer writer = {page, as_markdown, full};
    page->colour &= !as_markdown;
    put_styled(page, STYLE_STRONG, "%s%s", as_markdown ? "## " : "", triage->headline);
    page_break(page);
    if (triage->cores || triage->suspects.count)
        page_break(page);
    for (size_t i = 0; i < triage->suspects.count;)
        i += put_suspects(&writer, &triage->suspects.items[i], triage->suspects.count - i);
    if (triage->conclusion) {
        begin_line(&writer, "Reading");
        put(page, "%s", triage->conclusion);
        page_break(page);
    }
    if (triage->cores) {
        begin_line(&writer, "Ranks");
        put(page, "%s", sources[triage->rank_sources >> 1]);
        page_break(page);
    }
    size_t shown = 0;
    for (int known = 0; known <= 1; known++)
        for (size_t i = 0; i < triage->buckets.count; i++)
            if (triage->buckets.items[i].is_known == known &&
                shown < shown_of(&writer, triage->buckets.count, MOST_BUCKETS)) {
                put_bucket(&writer, triage, &triage->buckets.items[i]);
                shown++;
            }
    put_remainder(&writer, triage->buckets.count - shown, "more signature");
    put_lines_to_add(&writer, &triage->new_signatures);
    put_damage(&writer, triage);
}
