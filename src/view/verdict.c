// What `run` says about each core, in a few lines among the program's own output.
#include "core/notes.h"
#include "view/code/frame_text.h"
#include "view/host/host.h"
#include "view/inspect.h"
#include "words/origin.h"

enum { INDENT = 2 };

static void put_detail(struct screen *screen, const char *before, const char *text)
{
    screen_pad(screen, INDENT);
    put(screen, "%s%s", before, text);
    screen_break(screen);
}

static void put_cause(struct screen *screen, struct program *program, const struct fault *fault)
{
    if (fault_frame(fault)) {
        struct text place = {0};
        add_place(&place, fault_frame(fault));
        put_detail(screen, "in ", text_string(&place));
        text_free(&place);
    }
    struct text cause = {0};
    add_fault_cause(&cause, program, fault);
    if (cause.length)
        put_detail(screen, "", text_string(&cause));
    text_truncate(&cause, 0);
    const struct origin *origin = fault->access ? fault->access->origin : NULL;
    if (fault->assertion.comparison)
        add_requirement(&cause, fault->assertion.comparison);
    else if (origin && origin->overflow.formula)
        add_overflow(&cause, &origin->overflow);
    else if (origin && origin->suspect)
        add_input(&cause, origin->suspect);
    if (cause.length)
        put_detail(screen, "", text_string(&cause));
    text_free(&cause);
}

void verdict_text(struct output *output, const struct diagnosis *diagnosis, const char *path)
{
    const struct host_record *record = core_host_record(output->program->core);
    struct text headline = {0};
    add_headline(&headline, diagnosis);
    struct screen *screen = &output->screen;
    put(screen, "cudbg-core: ");
    if (record && record->process.items->rank != NUMBER_UNKNOWN)
        put(screen, "rank %" PRId32 ": ", record->process.items->rank);
    put_styled(screen, STYLE_ALARM, "%.300s", text_string(&headline));
    screen_break(screen);
    const struct fault *fault = diagnosis->faults.list.count ? diagnosis->faults.list.items[0] : NULL;
    if (fault)
        put_cause(screen, output->program, fault);
    if (fault && fault->focus.warp)
        put_launch_briefly(output, fault->focus.warp->block->grid, INDENT);
    struct text quoted = {0};
    text_add_shell_word(&quoted, path);
    put_detail(screen, "for more: cudbg-core inspect ", text_string(&quoted));
    text_free(&quoted);
    text_free(&headline);
}
