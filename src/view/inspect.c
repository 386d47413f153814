// The crash report as text: the verdict, the first fault, and what the other threads do.
#include "view/inspect.h"
#include "analysis/contents.h"
#include "core/notes.h"
#include "view/capture.h"
#include "view/code/frame_text.h"
#include "view/host/host.h"
#include "view/link.h"
#include "view/listings.h"
#include "words/advice.h"

enum { MOST_GAPS = 3 };

static void put_headline(struct screen *screen, struct text *text, enum style style)
{
    if (text->length > (size_t)2 * SCREEN_WIDTH) {
        text_truncate(text, (size_t)2 * SCREEN_WIDTH);
        text_add(text, "...");
    }
    screen_style(screen, style);
    put_wrapped(screen, 0, "%s", text_string(text));
    screen_style(screen, STYLE_PLAIN);
    text_free(text);
    screen_break(screen);
    screen_break(screen);
}

static void put_other_faults(struct output *output, const struct faults *faults, const struct detail *detail)
{
    struct screen *screen = &output->screen;
    size_t shown = 1 + shown_of(faults->list.count - 1, detail->most[PART_OTHER_FAULTS], detail->is_full);
    for (size_t i = 1; i < shown; i++) {
        const struct fault *fault = faults->list.items[i];
        struct frames at = fault->location.count ? fault->location : fault->site_frames;
        struct text text = {0};
        add_fault_headline(&text, fault);
        if (detail->is_full) {
            put_headline(screen, &text, STYLE_ALARM);
            put_fault(output, fault, detail);
        } else {
            screen_label(screen, i == 1 ? "Also" : "");
            link_thread(screen, lane_thread(&fault->focus));
            put_clipped(screen, text_string(&text), text.length, SCREEN_WIDTH - LABEL_WIDTH);
            put_wrapped(screen, LABEL_WIDTH + 2, "%s%s, %s", at.count ? " at " : "",
                        at.count ? position_phrase(at.items).text : "",
                        counted(fault->threads, "thread").text);
            text_free(&text);
        }
        screen_break(screen);
    }
    if (shown < faults->list.count) {
        screen_label(screen, shown > 1 ? "" : "Also");
        put(screen, "and %zu more faults; --full shows all", faults->list.count - shown);
        screen_break(screen);
    }
}

static void put_device(struct screen *screen, const struct diagnosis *diagnosis)
{
    const struct core *core = diagnosis->program->core;
    const struct device *device = diagnosis->device ? diagnosis->device : core->devices.items;
    screen_label(screen, "GPU");
    put(screen, "%" PRIu32 ", %.80s (sm_%u)", device->row.id, device->name ? device->name : "unnamed",
        device_sm(device));
    if (core->metadata.driver_major)
        put(screen, ", driver %" PRIu32 ".%02" PRIu32, core->metadata.driver_major,
            core->metadata.driver_minor);
    if (core->metadata.time)
        put(screen, ", dumped %s", dump_time(core, false).text);
    screen_break(screen);
}

static void put_coverage(struct screen *screen, const struct diagnosis *diagnosis, bool full)
{
    const struct core *core = diagnosis->program->core;
    const struct coverage *coverage = &core->coverage;
    if (coverage->origin != ORIGIN_DRIVER) {
        screen_label(screen, "");
        put(screen, "%s by cudbg-core", origin_name(core));
        if (!core_has_all_threads(core) && coverage->original_threads)
            put(screen, ": %s of %s", count_phrase(diagnosis->census.threads).text,
                counted(coverage->original_threads, "thread").text);
        if (coverage->flags & COVERS_SOME_MEMORY && !(diagnosis->omissions & OMITTED_GLOBAL))
            put(screen, ", with only part of the memory");
        screen_break(screen);
    }
    size_t shown = shown_of(coverage->gaps.count, MOST_GAPS, full);
    for (size_t i = 0; i < shown; i++) {
        const struct gap *gap = &coverage->gaps.items[i];
        screen_label(screen, i ? "" : "Missing");
        put_wrapped(screen, LABEL_WIDTH, "%.40s (%s): %.200s", gap->what, count_phrase(gap->count).text,
                    gap->why);
        screen_break(screen);
    }
    if (shown < coverage->gaps.count) {
        screen_label(screen, "");
        put(screen, "and %zu more; --full shows all", coverage->gaps.count - shown);
        screen_break(screen);
    }
}

static void put_contents(struct screen *screen, const struct diagnosis *diagnosis)
{
    size_t damage = diagnosis->program->damage->count;
    screen_label(screen, "Core");
    if (damage)
        put_styled(screen, STYLE_ALARM, "cut or damaged (%s)", counted(damage, "warning").text);
    else
        put(screen, "complete");
    unsigned memory = diagnosis->omissions & ~(unsigned)OMITTED_PARAMETERS;
    for (unsigned left = memory; left; left &= left - 1)
        put(screen, "%s%s",
            left == memory      ? "; no "
            : left & (left - 1) ? ", "
                                : " or ",
            omission_name(left & -left));
    put(screen, "%s%s", memory ? " memory" : "",
        !(diagnosis->omissions & OMITTED_PARAMETERS) ? ""
        : core_recording(diagnosis->program->core)   ? "; kernel arguments only as recorded"
                                                     : "; no kernel arguments");
    screen_break(screen);
}

static void put_advice(struct screen *screen, const struct diagnosis *diagnosis, const struct detail *detail)
{
    size_t shown = MIN(diagnosis->advice.count, detail->most[PART_ADVICE]);
    for (size_t i = 0; i < shown; i++) {
        struct text text = {0};
        add_advice(&text, &diagnosis->advice.items[i]);
        if (i + 1 == shown && shown < diagnosis->advice.count)
            text_printf(&text, " (--full has %zu more)", diagnosis->advice.count - shown);
        screen_label(screen, i ? "" : "Next");
        put_wrapped(screen, LABEL_WIDTH, "%s", text_string(&text));
        text_free(&text);
        screen_break(screen);
    }
}

static void put_body(struct output *output, const struct diagnosis *diagnosis, const struct detail *detail)
{
    struct screen *screen = &output->screen;
    bool full = detail->is_full;
    if (diagnosis->faults.list.count) {
        put_fault(output, diagnosis->faults.list.items[0], detail);
        screen_break(screen);
        put_other_faults(output, &diagnosis->faults, detail);
        put_groups(output, diagnosis, detail);
    } else if (diagnosis->groups.count) {
        put_hang(output, diagnosis, detail);
        screen_break(screen);
    }
    put_host_threads(output, diagnosis->host_core, full);
    put_process(output);
    if (diagnosis->program->core->devices.count == 0) {
        put(screen, "%s can still be found%s", counted(diagnosis->program->core->modules.count, "image").text,
            diagnosis->program->core->modules.count ? "; extract saves them" : "");
        screen_break(screen);
        if (diagnosis->program->core->modules.count)
            modules_text(output);
        return;
    }
    put_device(screen, diagnosis);
    put_contents(screen, diagnosis);
    put_coverage(screen, diagnosis, full);
    if (diagnosis->signature.loose) {
        screen_label(screen, "Signature");
        if (full)
            put(screen, "%s", diagnosis->signature.exact);
        else
            put_wrapped(screen, LABEL_WIDTH, "%s", diagnosis->signature.loose);
        screen_break(screen);
    }
    put_advice(screen, diagnosis, detail);
}

static void put_verdict(struct screen *screen, const struct diagnosis *diagnosis)
{
    struct text headline = {0};
    add_headline(&headline, diagnosis);
    put_headline(screen, &headline, diagnosis->verdict == VERDICT_NO_FAULT ? STYLE_STRONG : STYLE_ALARM);
}

struct trial {
    const struct output *output;
    const struct diagnosis *diagnosis;
};

static bool fits(const void *context, struct detail detail)
{
    const struct trial *trial = context;
    struct output measured = *trial->output;
    measured.screen = (struct screen){0};
    put_verdict(&measured.screen, trial->diagnosis);
    put_body(&measured, trial->diagnosis, &detail);
    return measured.screen.lines <= SCREEN_HEIGHT;
}

void put_inspect_body(struct output *output, const struct diagnosis *diagnosis, bool full)
{
    struct detail detail = full ? full_detail() : fitting_detail(fits, &(struct trial){output, diagnosis});
    put_body(output, diagnosis, &detail);
}

void inspect_text(struct output *output, const struct diagnosis *diagnosis)
{
    put_verdict(&output->screen, diagnosis);
    put_inspect_body(output, diagnosis, output->is_full);
}

char *inspect_as_string(const struct diagnosis *diagnosis, struct sources *sources)
{
    struct capture capture;
    if (capture_begin(&capture, diagnosis->program, sources))
        inspect_text(&capture.output, diagnosis);
    return capture_end(&capture);
}
