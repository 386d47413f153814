#include "words/headline.h"
#include "words/fault.h"

#include <time.h>

void add_headline(struct text *text, const struct diagnosis *diagnosis)
{
    const struct core *core = diagnosis->program->core;
    bool has_all = core_has_all_threads(core);
    if (diagnosis->faults.list.count) {
        add_fault_headline(text, diagnosis->faults.list.items[0]);
        return;
    }
    if (diagnosis->verdict == VERDICT_UNKNOWN) {
        text_add(text, !core->threads_lost ? "Unknown: no fault was found, but the core is damaged"
                       : diagnosis->census.threads
                           ? "Unknown: no fault among the threads that could be read, but some could not"
                           : "Unknown: no thread can be read");
        return;
    }
    if (diagnosis->groups.count == 0) {
        text_add(text,
                 has_all ? "No fault, and no thread was running" : "No fault, and no thread is in this core");
        return;
    }
    uint64_t waiting = waiting_threads(&diagnosis->groups);
    if (has_all)
        text_printf(text, "No fault: %s in ", counted(diagnosis->census.threads, "thread").text);
    else if (core->coverage.original_threads)
        text_printf(text, "No fault: this core has %s of %s, in ",
                    count_phrase(diagnosis->census.threads).text,
                    counted(core->coverage.original_threads, "thread").text);
    else
        text_printf(text, "No fault: this core has only %s, in ",
                    counted(diagnosis->census.threads, "thread").text);
    if (diagnosis->absences.count == 1)
        text_add(text, diagnosis->groups.items[0]->label.title);
    else
        text_add_counted(text, diagnosis->absences.count, "grid");
    if (waiting == diagnosis->census.threads)
        text_add(text, has_all ? ", and all seem to be waiting" : ", and those seem to be waiting");
    else if (waiting)
        text_printf(text, ", of which %s %s to be waiting", count_phrase(waiting).text,
                    waiting == 1 ? "seems" : "seem");
}

struct phrase dump_time(const struct core *core, bool for_programs)
{
    struct phrase phrase = {""};
    time_t seconds = core->metadata.time;
    struct tm parts;
    if (seconds && gmtime_r(&seconds, &parts))
        strftime(phrase.text, sizeof phrase.text, for_programs ? "%FT%TZ" : "%F %T UTC", &parts);
    return phrase;
}
