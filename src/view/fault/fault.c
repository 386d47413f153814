// One fault in the crash report.
#include "core/exception.h"
#include "view/code/frame_text.h"
#include "view/host/host.h"
#include "view/inspect.h"

enum { MOST_ARGUMENTS = 8, MOST_LISTED_LANES = 4, WIDEST_TYPE = 40 };

void put_kernel_line(struct output *output, const struct grid *grid, bool full)
{
    struct screen *screen = &output->screen;
    struct label label = label_of(&output->program->arena, place_names(grid_kernel(output->program, grid)));
    screen_label(screen, "Kernel");
    put_styled(screen, STYLE_FUNCTION, "%s", label.title);
    if (screen->column > SCREEN_WIDTH - strlen(" <<<(4096,1,1), (128,1,1)>>>")) {
        screen_break(screen);
        screen_label(screen, "");
    }
    put(screen, " <<<" XYZ_FORMAT ", " XYZ_FORMAT ">>>", XYZ(grid->row.grid_dim), XYZ(grid->row.block_dim));
    if (volume_xyz(grid->row.cluster_dim) > 1)
        put(screen, " in clusters of " XYZ_FORMAT, XYZ(grid->row.cluster_dim));
    screen_break(screen);
    if (label.configuration) {
        screen_label(screen, "Config");
        put_clipped(screen, label.configuration, strlen(label.configuration),
                    full ? SIZE_MAX : SCREEN_WIDTH - LABEL_WIDTH);
        screen_break(screen);
    }
    put_launch(output, grid, full);
}

static bool lacks_faulting_threads(const struct coverage *coverage)
{
    for (size_t i = 0; i < coverage->gaps.count; i++)
        if (same_text(coverage->gaps.items[i].what, "faulting_threads"))
            return true;
    return false;
}

static void put_threads(struct screen *screen, const struct core *core, const struct fault *fault)
{
    screen_label(screen, fault->kind == VERDICT_TRAP     ? "Trapped"
                         : fault->kind == VERDICT_ASSERT ? "Failed"
                                                         : "Faulted");
    if (fault->focus.warp && lacks_faulting_threads(&core->coverage))
        put(screen, "at least ");
    if (!fault->focus.warp) {
        put(screen, "a warp on SM %" PRIu32 " that has since exited; no thread survives, and so no registers",
            fault->sm->row.id);
    } else if (fault->threads == 1) {
        put(screen, "1 thread: %s", thread_phrase(fault->first).text);
    } else {
        struct thread_id focus = lane_thread(&fault->focus);
        put(screen, "%s in %s; %s is %s", counted(fault->threads, "thread").text,
            counted(fault->warps, "warp").text,
            compare_threads(&focus, &fault->first) ? "the one shown" : "first", thread_phrase(focus).text);
    }
    screen_break(screen);
}

static void put_lane_list(struct screen *screen, const struct access *access, bool full)
{
    unsigned listed = 0, left_out = 0;
    for (unsigned i = 0; i < access->lane_count; i++) {
        const struct lane_access *one = &access->lanes[i];
        if (i == access->focus || (access->has_pattern && !one->is_odd))
            continue;
        if (listed == MOST_LISTED_LANES && !full)
            left_out++;
        else
            put_wrapped(screen, LABEL_WIDTH, "%s%" PRIu32 "=0x%" PRIx64, listed++ ? ", " : "lanes ",
                        one->lane.row.id, one->address.value);
    }
    if (left_out)
        put_wrapped(screen, LABEL_WIDTH, " and %u more", left_out);
}

static void put_pattern(struct screen *screen, const struct access *access)
{
    put(screen, "0x%" PRIx64, access->base);
    if (access->stride)
        put(screen, " %c %" PRIu64 " per lane", access->stride < 0 ? '-' : '+',
            access->stride < 0 ? -(uint64_t)access->stride : (uint64_t)access->stride);
}

static void put_other_lanes(struct screen *screen, const struct access *access, bool pattern_shown, bool full)
{
    uint32_t regular = 0, flawed = 0, odd = 0;
    for (unsigned i = 0; i < access->lane_count; i++) {
        const struct lane_access *one = &access->lanes[i];
        regular |= (uint32_t)(access->has_pattern && !one->is_odd) << one->lane.row.id;
        flawed |= (uint32_t)(one->address.flaws != 0) << one->lane.row.id;
        odd += i != access->focus && (one->is_odd || !access->has_pattern);
    }
    if (regular && !pattern_shown) {
        screen_label(screen, "");
        put(screen, "lanes %s: ", ranges_phrase(regular).text);
        put_pattern(screen, access);
        screen_break(screen);
    }
    if (odd) {
        screen_label(screen, "");
        put_lane_list(screen, access, full);
        screen_break(screen);
    }
    if (__builtin_popcount(flawed) > 1 && (unsigned)__builtin_popcount(flawed) < access->lane_count) {
        screen_label(screen, "");
        put(screen, "bad in lanes %s", ranges_phrase(flawed).text);
        screen_break(screen);
    }
}

static void put_access(struct screen *screen, const struct fault *fault, bool full)
{
    const struct access *access = fault->access;
    screen_label(screen, "Address");
    if (access->confidence == CONFIDENCE_STALE) {
        put_wrapped(screen, LABEL_WIDTH, "unknown: it was in %s, but %s", access->expression, access->reason);
        screen_break(screen);
        return;
    }
    const struct lane_access *focus = &access->lanes[access->focus];
    bool as_pattern = access->has_pattern && access->focus == 0 && !focus->is_odd &&
                      (focus->lane.row.id == 0 || access->stride == 0);
    if (as_pattern)
        put_pattern(screen, access);
    else
        put(screen, "0x%" PRIx64 " in lane %" PRIu32, focus->address.value, focus->lane.row.id);
    put_wrapped(screen, LABEL_WIDTH, "%s, from %s (%s: %s)",
                as_pattern && access->stride == 0 ? " in each lane" : "", access->expression,
                confidence_name(access->confidence), access->reason);
    screen_break(screen);
    for (size_t i = 0; i < fault->findings.count; i++) {
        screen_label(screen, "");
        put_wrapped(screen, LABEL_WIDTH, "%s", fault->findings.items[i].text);
        screen_break(screen);
    }
    put_other_lanes(screen, access, as_pattern, full);
    if (access->lanes_uncertain) {
        screen_label(screen, "");
        put(screen, "its guard predicate may have changed, so some of these lanes may have skipped it");
        screen_break(screen);
    }
}

static void put_instruction(struct screen *screen, const struct fault *fault)
{
    screen_label(screen, "Error PC");
    if (!fault->error) {
        put(screen,
            "none in this core, so no instruction is blamed; the stack shows where the thread stopped");
        screen_break(screen);
        return;
    }
    const struct place *error = fault->error;
    put(screen, "0x%" PRIx64, error->pc);
    if (!error->function)
        put(screen, ", which is in no image");
    else if (!fault->is_decoded)
        put(screen, " (+0x%" PRIx64 "); the sm_%u code there was not decoded",
            error->pc - error->function->address, error->binary->image->sm);
    else
        put(screen, " (+0x%" PRIx64 "), %s", error->pc - error->function->address,
            fault->instruction.name ? fault->instruction.name : "an unknown instruction");
    if (fault->frames.count && fault->frames.items[0].place->pc != error->pc) {
        const struct frame *stop = &fault->frames.items[0];
        put_wrapped(screen, LABEL_WIDTH, "; the warp stopped at 0x%" PRIx64, stop->place->pc);
        if (stop->site->line)
            put_wrapped(screen, LABEL_WIDTH, " (%s)", position_phrase(stop).text);
    }
    screen_break(screen);
}

static void put_assertion(struct screen *screen, const struct assertion *assertion)
{
    screen_label(screen, "Assertion");
    if (!assertion->file) {
        put(screen, "could not be recovered from the code; the program printed it on stderr");
        screen_break(screen);
        return;
    }
    put(screen, "%s", assertion->text ? assertion->text : "(its text could not be recovered)");
    screen_break(screen);
    screen_label(screen, "");
    put(screen, "at %s", assertion->file);
    if (assertion->line)
        put(screen, ":%" PRIu32, assertion->line);
    if (assertion->function) {
        put(screen, " in ");
        put_clipped(screen, assertion->function, strlen(assertion->function),
                    MAX(SCREEN_WIDTH - MIN(screen->column, SCREEN_WIDTH), WIDEST_TYPE));
    }
    screen_break(screen);
}

static void put_peers(struct screen *screen, const struct fault *fault)
{
    screen_label(screen, "Peer");
    for (size_t i = 0; i < fault->peer_count; i++)
        put_wrapped(screen, LABEL_WIDTH, "%s" XYZ_FORMAT,
                    i                       ? ", "
                    : fault->peer_count > 1 ? "blocks "
                                            : "block ",
                    XYZ(fault->peers[i]));
    put_wrapped(screen, LABEL_WIDTH, " of the cluster %s",
                fault->peer_is_live     ? "was the target"
                : fault->peer_count > 1 ? "are missing: exited, or not started"
                                        : "is missing: it has exited, or not started");
    screen_break(screen);
}

static void put_arguments(struct output *output, struct arguments arguments, bool full)
{
    struct screen *screen = &output->screen;
    struct arena *arena = &output->program->arena;
    size_t shown = full || arguments.count <= MOST_ARGUMENTS ? arguments.count : MOST_ARGUMENTS - 1,
           width = 0;
    const char **labels = ARENA_NEW(arena, const char *, shown);
    for (size_t i = 0; labels && i < shown; i++) {
        const struct argument *argument = &arguments.items[i];
        struct text label = {0};
        text_printf(&label, "%zu %s%s%s", i,
                    argument->type ? shorten_name(arena, argument->type, WIDEST_TYPE)
                                   : size_phrase(argument->size).text,
                    argument->name ? " " : "", argument->name ? argument->name : "");
        width = MAX(width, label.length);
        labels[i] = text_finish(&label, arena);
    }
    for (size_t i = 0; labels && i < shown; i++) {
        struct text value = {0};
        add_value(&value, arguments.items[i].value, arguments.items[i].state);
        screen_label(screen, i ? "" : "Arguments");
        put(screen, "%-*s  ", (int)width, labels[i]);
        put_clipped(screen, text_string(&value), value.length,
                    full ? SIZE_MAX : MAX(SCREEN_WIDTH - MIN(screen->column, SCREEN_WIDTH), WIDEST_TYPE));
        screen_break(screen);
        text_free(&value);
    }
    if (shown < arguments.count) {
        screen_label(screen, "");
        put(screen, "and %zu more; --full shows all", arguments.count - shown);
        screen_break(screen);
    }
    if (arguments.note && shown) {
        screen_label(screen, "");
        put_wrapped(screen, LABEL_WIDTH, "(%s)", arguments.note);
        screen_break(screen);
    }
}

static void put_meaning(struct screen *screen, const struct fault *fault)
{
    const struct exception_info *info = exception_info(fault->code);
    screen_label(screen, "Meaning");
    if (fault->kind == VERDICT_TRAP)
        put_wrapped(
            screen, LABEL_WIDTH,
            "The kernel stopped itself on purpose, with __trap() or the like. It is no fault and no hang.");
    else
        put_wrapped(screen, LABEL_WIDTH, "%s Usual causes: %s.", info->meaning, info->causes);
    screen_break(screen);
    if (fault->sm->exception_text) {
        screen_label(screen, "Driver");
        put_clipped(screen, fault->sm->exception_text, strlen(fault->sm->exception_text),
                    (size_t)2 * SCREEN_WIDTH);
        screen_break(screen);
    }
}

void put_fault(struct output *output, const struct fault *fault, bool full)
{
    struct screen *screen = &output->screen;
    if (fault->focus.warp)
        put_kernel_line(output, fault->focus.warp->block->grid, full);
    put_threads(screen, output->program->core, fault);
    put_fault_stack(output, fault, full);
    screen_break(screen);
    if (fault->kind == VERDICT_ASSERT)
        put_assertion(screen, &fault->assertion);
    if (fault->access)
        put_access(screen, fault, full);
    if (fault->peer_count)
        put_peers(screen, fault);
    if (fault->kind == VERDICT_FAULT)
        put_instruction(screen, fault);
    put_arguments(output, fault->arguments, full);
    put_meaning(screen, fault);
}
