#include "view/hang/comparison.h"

#include "words/comparison.h"
#include "words/hang.h"

enum { MOST_CHANGES = 6 };

static void put_core(struct screen *screen, const char *label, const struct compared_core *core)
{
    screen_label(screen, label);
    put(screen, "%s: ", core->path);
    if (core->rank.present)
        put(screen, "rank %" PRIu64 ", ", core->rank.value);
    put(screen, "%s", counted(core->diagnosis->census.threads, "thread").text);
    if (core->diagnosis->faults.list.count)
        put(screen, ", with a fault");
    if (core->calls.present)
        put(screen, ", after %s", counted(core->calls.value, "driver call").text);
    if (core->launches.count.value)
        put(screen, " and %s", counted(core->launches.count.value, "collective").text);
    screen_break(screen);
}

static void put_change(struct screen *screen, const char *label, const struct comparison *comparison,
                       const struct group_change *change)
{
    const struct group *group = change->groups[change->groups[0] == NULL];
    struct text text = {0};
    add_group_place(&text, group);
    screen_label(screen, label);
    put_wrapped(screen, LABEL_WIDTH, "%s of %s, %s", counted(group->threads, "thread").text,
                group->label.text, text_string(&text));
    screen_break(screen);
    text_truncate(&text, 0);
    add_change(&text, comparison, change);
    screen_pad(screen, LABEL_WIDTH + 2);
    put_wrapped(screen, LABEL_WIDTH + 2, "%s", text_string(&text));
    screen_break(screen);
    text_free(&text);
}

enum section { SECTION_SAME, SECTION_UNSURE, SECTION_CHANGED, SECTION_NEW, SECTIONS };

static enum section section_of(const struct group_change *change)
{
    return !change->groups[0]                         ? SECTION_NEW
           : change->most_telling == MOVEMENT_NONE    ? SECTION_SAME
           : change->most_telling == MOVEMENT_UNKNOWN ? SECTION_UNSURE
                                                      : SECTION_CHANGED;
}

static void put_section(struct output *output, const struct comparison *comparison, enum section section)
{
    static const char *const labels[2][SECTIONS] = {{"Alike", "Unsure", "Different", "Only in B"},
                                                    {"Unmoved", "Unsure", "Moved", "New"}};
    size_t count = 0, shown = 0;
    for (size_t i = 0; i < comparison->changes.count; i++)
        count += section_of(&comparison->changes.items[i]) == section;
    for (size_t i = 0; shown < shown_of(count, MOST_CHANGES, output->is_full); i++)
        if (section_of(&comparison->changes.items[i]) == section)
            put_change(&output->screen, shown++ ? "" : labels[comparison->is_one_process][section],
                       comparison, &comparison->changes.items[i]);
    if (shown == count)
        return;
    screen_label(&output->screen, "");
    put(&output->screen, "and %s; --full shows all", counted(count - shown, "more group").text);
    screen_break(&output->screen);
}

void comparison_text(struct output *output, const struct comparison *comparison)
{
    struct screen *screen = &output->screen;
    struct text headline = {0};
    add_outcome(&headline, comparison);
    put_styled(screen, STYLE_STRONG, "%s", text_string(&headline));
    text_free(&headline);
    screen_break(screen);
    screen_break(screen);
    put_core(screen, comparison->is_one_process ? "Earlier" : "A", &comparison->cores[0]);
    put_core(screen, comparison->is_one_process ? "Later" : "B", &comparison->cores[1]);
    for (enum section section = 0; section < SECTIONS; section++)
        put_section(output, comparison, section);
    if (!comparison->new_threads)
        return;
    screen_label(screen, "In all");
    put(screen, "%s %s", counted(comparison->new_threads, "thread").text,
        comparison->is_one_process ? "began meanwhile" : "found only in B");
    screen_break(screen);
}
