// The triage report for a terminal, or in Markdown. There, all text from a core goes in code spans, where
// nothing is markup, a link or a mention.
#include "view/triage/triage.h"

#include "view/markdown.h"
#include "words/evidence.h"

enum { MOST_BUCKETS = 20, MOST_NAMES = 3, MOST_FILES = 10 };

struct writer {
    struct screen *screen;
    bool as_markdown, full;
};

static void put_foreign(const struct writer *writer, const char *text)
{
    if (writer->as_markdown)
        put_code_span(writer->screen, text);
    else
        put(writer->screen, "%s", text);
}

static void begin_line(const struct writer *writer, const char *label)
{
    if (writer->as_markdown)
        put(writer->screen, "- %s: ", label);
    else
        screen_label(writer->screen, label);
}

static void put_line(const struct writer *writer, const char *label, const char *foreign)
{
    if (!foreign)
        return;
    begin_line(writer, label);
    put_foreign(writer, foreign);
    screen_break(writer->screen);
}

static void put_file(const struct writer *writer, const struct core_record *record)
{
    put_foreign(writer, record->path);
    if (record->entry) {
        put(writer->screen, ", entry ");
        put_foreign(writer, record->entry);
    }
    if (record->host) {
        put(writer->screen, " from ");
        put_foreign(writer, record->host);
    }
}

static size_t listed_of(const struct writer *writer, size_t count, size_t most)
{
    return writer->full ? count : MIN(count, most);
}

static void put_names(const struct writer *writer, const char *label, const name_list *names)
{
    size_t shown = listed_of(writer, names->count, MOST_NAMES);
    if (shown == 0)
        return;
    begin_line(writer, label);
    for (size_t i = 0; i < shown; i++) {
        put(writer->screen, "%s", i ? ", " : "");
        put_foreign(writer, names->items[i]);
    }
    if (shown < names->count)
        put(writer->screen, " and %s more", count_phrase(names->count - shown).text);
    screen_break(writer->screen);
}

static void put_bucket(const struct writer *writer, const struct triage *triage, const struct bucket *bucket)
{
    struct screen *screen = writer->screen;
    struct text ranks = {0};
    add_ranks(&ranks, bucket->members.items, bucket->members.count);
    screen_break(screen);
    put_styled(screen, record_has_fault(bucket->example) ? STYLE_ALARM : STYLE_STRONG, "%s%s%s%s%s",
               writer->as_markdown ? "### " : "",
               !triage->has_known ? ""
               : bucket->is_known ? "Known: "
                                  : "New: ",
               counted(bucket->members.count, "core").text, ranks.length ? ", " : "", text_string(&ranks));
    text_free(&ranks);
    screen_break(screen);
    if (writer->as_markdown)
        screen_break(screen);
    put_line(writer, "Verdict", bucket->example->summary);
    put_line(writer, "Where", bucket->example->place);
    put_line(writer, "Signature", bucket->example->signature.loose);
    size_t shown = 0;
    for (int known = 0; known <= 1; known++)
        for (size_t i = 0; i < bucket->other_faults.count; i++)
            if (bucket->other_faults.items[i].is_known == known &&
                shown < listed_of(writer, bucket->other_faults.count, MOST_NAMES)) {
                put_line(writer, triage->has_known && !known ? "Also, new" : "Also",
                         bucket->other_faults.items[i].signature.loose);
                shown++;
            }
    if (shown < bucket->other_faults.count) {
        begin_line(writer, "Also");
        put(screen, "%s; --full shows all",
            counted(bucket->other_faults.count - shown, "more signature").text);
        screen_break(screen);
    }
    if (bucket->first_time) {
        begin_line(writer, "Seen");
        put_foreign(writer, bucket->first_time);
        if (!same_text(bucket->first_time, bucket->last_time)) {
            put(screen, " to ");
            put_foreign(writer, bucket->last_time);
        }
        screen_break(screen);
    }
    put_names(writer, "Hosts", &bucket->hosts);
    put_names(writer, "GPUs", &bucket->gpus);
    begin_line(writer, "Example");
    put_file(writer, bucket->example);
    screen_break(screen);
}

static void indent(const struct writer *writer, int depth)
{
    put(writer->screen, "%*s%s", 2 * depth + (writer->as_markdown ? 0 : LABEL_WIDTH), "",
        writer->as_markdown ? "- " : "");
}

static void put_suspect(const struct writer *writer, const struct suspect *suspect)
{
    indent(writer, 1);
    put_file(writer, suspect->record);
    screen_break(writer->screen);
    for (size_t i = 0; i < suspect->evidence_count; i++) {
        struct text text = {0};
        add_evidence(&text, &suspect->evidence[i]);
        indent(writer, 2);
        if (writer->as_markdown)
            put_foreign(writer, text_string(&text));
        else
            put_wrapped(writer->screen, LABEL_WIDTH + 6, "%s", text_string(&text));
        screen_break(writer->screen);
        text_free(&text);
    }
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
    put_styled(writer->screen, STYLE_ALARM, "%s%s", text_string(&ranks), ranks.length ? ": " : "");
    put(writer->screen, "%s", first->reason);
    screen_break(writer->screen);
    if (first->kind == SUSPECT_SAME_GPU)
        put_line(writer, "At PCI", first->record->gpu_pci);
    size_t shown = first->record->path ? listed_of(writer, count, MOST_NAMES) : 0;
    for (size_t i = 0; i < shown; i++)
        put_suspect(writer, &first[i]);
    if (shown && shown < count) {
        indent(writer, 1);
        put(writer->screen, "and %s more", count_phrase(count - shown).text);
        screen_break(writer->screen);
    }
    text_free(&ranks);
    free(records.items);
    return count;
}

static void put_camps(const struct writer *writer, const struct job_cores *job)
{
    size_t shown = listed_of(writer, job->camps.count, MOST_FILES);
    for (const struct camp *camp = job->camps.items; camp && camp < job->camps.items + shown; camp++) {
        struct text ranks = {0}, name = {0};
        add_ranks(&ranks, camp->members.items, camp->members.count);
        add_collective(&name, camp->exchange->name, camp->exchange->type);
        begin_line(writer, "Polling");
        put(writer->screen, "%s in ",
            ranks.length ? text_string(&ranks) : counted(camp->members.count, "core").text);
        put_foreign(writer, text_string(&name));
        if (camp + 1 == job->camps.items + shown && shown < job->camps.count)
            put(writer->screen, "; and others in %s more", count_phrase(job->camps.count - shown).text);
        screen_break(writer->screen);
        text_free(&ranks);
        text_free(&name);
    }
}

static void put_remainder(const struct writer *writer, size_t count, const char *noun)
{
    if (!count)
        return;
    screen_break(writer->screen);
    put(writer->screen, "And %s; --full shows all.", counted(count, noun).text);
    screen_break(writer->screen);
}

static void put_lines_to_add(const struct writer *writer, const name_list *signatures)
{
    size_t shown = listed_of(writer, signatures->count, MOST_BUCKETS);
    if (shown == 0)
        return;
    screen_break(writer->screen);
    put(writer->screen, "To accept what is new, add to the known list:");
    screen_break(writer->screen);
    for (size_t i = 0; i < shown; i++) {
        put(writer->screen, "%s", writer->as_markdown ? "- " : "");
        put_foreign(writer, signatures->items[i]);
        screen_break(writer->screen);
    }
    put_remainder(writer, signatures->count - shown, "more line");
}

static void put_damage(const struct writer *writer, const struct triage *triage)
{
    size_t shown = 0;
    for (size_t i = 0; i < triage->records.count && shown < listed_of(writer, triage->damaged, MOST_FILES);
         i++) {
        const struct core_record *record = &triage->records.items[i];
        if (!record->problem && !record->warning)
            continue;
        if (shown++ == 0) {
            screen_break(writer->screen);
            put_styled(writer->screen, STYLE_STRONG, "%s%s", writer->as_markdown ? "### " : "",
                       triage->unsearched ? "Cut, damaged or not searched" : "Cut or damaged");
            screen_break(writer->screen);
        }
        begin_line(writer, record->is_unsearched ? "Unsearched" : record->problem ? "No verdict" : "Partial");
        put_file(writer, record);
        put(writer->screen, ": ");
        put_foreign(writer, record->problem ? record->problem : record->warning);
        screen_break(writer->screen);
    }
    put_remainder(writer, triage->damaged - shown, "more file");
}

void triage_text(struct screen *screen, const struct triage *triage, bool as_markdown, bool full)
{
    static const char *const sources[] = {
        "unknown; cudbg-core run records them, and names like rank3.core give them", "from our notes",
        "from the file names", "from our notes, and else from the file names"};
    const struct writer writer = {screen, as_markdown, full};
    screen->colour &= !as_markdown;
    put_styled(screen, STYLE_STRONG, "%s%s", as_markdown ? "## " : "", triage->headline);
    screen_break(screen);
    if (triage->cores || triage->suspects.count)
        screen_break(screen);
    for (size_t i = 0; i < triage->suspects.count;)
        i += put_suspects(&writer, &triage->suspects.items[i], triage->suspects.count - i);
    put_camps(&writer, triage->jobs.items);
    if (triage->conclusion) {
        begin_line(&writer, "Reading");
        if (as_markdown)
            put(screen, "%s", triage->conclusion);
        else
            put_wrapped(screen, LABEL_WIDTH, "%s", triage->conclusion);
        screen_break(screen);
    }
    if (triage->cores) {
        begin_line(&writer, "Ranks");
        put(screen, "%s", sources[triage->rank_sources >> 1]);
        screen_break(screen);
    }
    size_t shown = 0;
    for (int known = 0; known <= 1; known++)
        for (size_t i = 0; i < triage->buckets.count; i++)
            if (triage->buckets.items[i].is_known == known &&
                shown < listed_of(&writer, triage->buckets.count, MOST_BUCKETS)) {
                put_bucket(&writer, triage, &triage->buckets.items[i]);
                shown++;
            }
    put_remainder(&writer, triage->buckets.count - shown, "more signature");
    put_lines_to_add(&writer, &triage->new_signatures);
    put_damage(&writer, triage);
}
