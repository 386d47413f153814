#include "view/watch/watch.h"

#include "eval/notation.h"

#include "view/code/frame_text.h"
#include "view/link.h"
#include "words/watch.h"

enum { SHOWN_VALUES = 10, SHOWN_BREAKERS = 5, WIDEST_VALUE = 44 };

static void put_threads_of(struct screen *screen, const struct watch *watch, const struct outcome *outcome)
{
    const struct sample *first = &watch->samples.items[outcome->first], *last = range_end(watch, first);
    link_thread(screen, first->id);
    put(screen, "%s", thread_phrase(first->id).text);
    if (last->id.warp->block != first->id.warp->block)
        put(screen, " to %s", thread_phrase(last->id).text);
    else if (last != first)
        put(screen, " to " XYZ_FORMAT, XYZ(last->id.thread));
    if (outcome->ranges > 1)
        put(screen, ", and %s more", count_phrase(outcome->threads - (uint64_t)(last - first) - 1).text);
}

static void put_outcome(struct screen *screen, const struct watch *watch, const struct outcome *outcome,
                        size_t value_width)
{
    put(screen, "%9s  ", count_phrase(outcome->threads).text);
    size_t start = screen->column;
    if (outcome->state == KNOWN)
        put(screen, "%s%s", outcome->text, outcome->uncertain ? " (uncertain)" : "");
    else
        put_styled(screen, STYLE_FAINT, "<%s>",
                   outcome->text                    ? outcome->text
                   : outcome->state == OUT_OF_SCOPE ? "not in scope"
                                                    : availability_words(outcome->state));
    screen_pad(screen, MAX(start + value_width, screen->column) + 2);
    put_threads_of(screen, watch, outcome);
    screen_break(screen);
}

static void put_outcomes(struct screen *screen, const struct watch *watch, size_t most)
{
    size_t width = strlen("<optimized out>"), shown = 0, left_out = 0;
    for (size_t i = 0; i < MIN(watch->outcomes.count, most); i++)
        width =
            MAX(width,
                watch->outcomes.items[i]->text ? strnlen(watch->outcomes.items[i]->text, WIDEST_VALUE) : 0);
    put_styled(screen, STYLE_STRONG, "%9s  %-*s  Where", "Threads", (int)width, "Value");
    screen_break(screen);
    for (size_t i = 0; i < watch->outcomes.count; i++)
        if (watch->outcomes.items[i]->state != KNOWN || shown++ < most)
            put_outcome(screen, watch, watch->outcomes.items[i], width);
        else
            left_out++;
    if (left_out) {
        put(screen, "%9s  and %s; --all lists them", "", counted(left_out, "more value").text);
        screen_break(screen);
    }
}

static void put_sample(struct screen *screen, const char *label, const struct sample *sample)
{
    screen_label(screen, label);
    link_thread(screen, sample->id);
    put(screen, "%s in %s", sample->outcome->text, thread_phrase(sample->id).text);
    screen_break(screen);
}

static void put_specials(struct screen *screen, const char *label, uint64_t count, const struct sample *first)
{
    if (!count)
        return;
    screen_label(screen, label);
    link_thread(screen, first->id);
    put_styled(screen, STYLE_ALARM, "%s", counted(count, "thread").text);
    put(screen, "; first is %s", thread_phrase(first->id).text);
    screen_break(screen);
}

static void put_pattern(struct screen *screen, const struct watch *watch)
{
    const struct pattern *pattern = &watch->pattern;
    struct text text = {0};
    add_pattern(&text, watch);
    screen_label(screen, "Pattern");
    put(screen, "%s, in %s%s", text_string(&text), pattern->breakers.count ? "" : "all ",
        counted(pattern->followers, "thread").text);
    if (pattern->breakers.count)
        put_styled(screen, STYLE_ALARM, "; %s break%s it:", count_phrase(pattern->breakers.count).text,
                   pattern->breakers.count == 1 ? "s" : "");
    screen_break(screen);
    for (size_t i = 0; i < MIN(pattern->breakers.count, (size_t)SHOWN_BREAKERS); i++) {
        const struct sample *sample = &watch->samples.items[pattern->breakers.items[i]];
        set_expected(&text, watch, sample);
        screen_label(screen, "");
        link_thread(screen, sample->id);
        put(screen, "%s has %s, not %s", thread_phrase(sample->id).text, sample->outcome->text,
            text_string(&text));
        screen_break(screen);
    }
    text_free(&text);
}

void watch_text(struct output *output, const struct watch *watch)
{
    struct screen *screen = &output->screen;
    const struct statistics *statistics = &watch->statistics;
    const struct sample *samples = watch->samples.items;
    size_t distinct = 0;
    for (size_t i = 0; i < watch->outcomes.count; i++)
        distinct += watch->outcomes.items[i]->state == KNOWN;
    put_styled(screen, STYLE_STRONG, "%s", watch->expression);
    put(screen, ": %s in %s", counted(distinct, "distinct value").text, counted(watch->known, "thread").text);
    if (watch->known < watch->samples.count)
        put(screen, "; none in %s more", count_phrase(watch->samples.count - watch->known).text);
    screen_break(screen);
    if (watch->samples.count == 0)
        return;
    if (watch->pattern.is_found)
        put_pattern(screen, watch);
    if (statistics->finite && distinct > 1) {
        put_sample(screen, "Minimum", &samples[statistics->minimum.at]);
        put_sample(screen, "Maximum", &samples[statistics->maximum.at]);
    }
    put_specials(screen, "NaN", statistics->nans, &samples[statistics->first_nan]);
    put_specials(screen, "Infinite", statistics->infinities, &samples[statistics->first_infinity]);
    screen_break(screen);
    put_outcomes(screen, watch, output->shows_all ? SIZE_MAX : SHOWN_VALUES);
}
