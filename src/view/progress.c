#include "view/progress.h"

#include "base/clock.h"
#include "base/phrase.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

static const double first_delay = 0.5, interval = 0.1;
static double next_time;
static bool is_shown;

static void show(const char *activity, uint64_t done, uint64_t total, struct phrase (*spell)(uint64_t))
{
    double now = seconds_now();
    if (next_time == 0)
        next_time = now + first_delay;
    if (now < next_time)
        return;
    next_time = now + interval;
    if (!isatty(STDERR_FILENO) || same_text(getenv("TERM"), "dumb"))
        return;
    fprintf(stderr, "\r%s: %s", activity, spell(done).text);
    if (total >= done && total)
        fprintf(stderr, " of %s (%.0f%%)", spell(total).text, 100.0 * (double)done / (double)total);
    fputs("\033[K", stderr);
    fflush(stderr);
    is_shown = true;
}

void show_progress(const char *activity, uint64_t done, uint64_t total)
{
    show(activity, done, total, size_phrase);
}

void show_counted_progress(const char *activity, uint64_t done, uint64_t total)
{
    show(activity, done, total, count_phrase);
}

void clear_progress(void)
{
    if (!is_shown)
        return;
    fputs("\r\033[K", stderr);
    fflush(stderr);
    is_shown = false;
}
