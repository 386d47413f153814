// One fault in the crash report.
#include "core/exception.h"
#include "view/frame_text.h"
#include "view/host.h"
#include "view/inspect.h"

enum { MOST_ARGUMENTS = 8, MOST_LISTED_LANES = 4, WIDEST_TYPE = 40 };

void put_kernel_line(struct output *output, const struct grid *grid, bool full)
{
    struct page *page = &output->page;
    struct label label = label_of(&output->program->arena, place_names(grid_kernel(output->program, grid)));
    page_label(page, "Kernel");
    put_styled(page, STYLE_FUNCTION, "%s", label.title);
    if (page->column > PAGE_WIDTH - strlen(" <<<(4096,1,1), (128,1,1)>>>")) {
        page_break(page);
        page_label(page, "");
    }
    put(page, " <<<" XYZ_FORMAT ", " XYZ_FORMAT ">>>", XYZ(grid->row.grid_dim), XYZ(grid->row.block_dim));
    if (volume_xyz(grid->row.cluster_dim) > 1)
        put(page, " in clusters of " XYZ_FORMAT, XYZ(grid->row.cluster_dim));
    page_break(page);
    if (label.configuration) {
        page_label(page, "Config");
        put_clipped(page, label.configuration, strlen(label.configuration),
                    full ? SIZE_MAX : PAGE_WIDTH - LABEL_WIDTH);
        page_break(page);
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

static void put_threads(struct page *page, const struct core *core, const struct fault *fault)
{
    page_label(page, fault->kind == VERDICT_TRAP     ? "Trapped"
                     : fault->kind == VERDICT_ASSERT ? "Failed"
                                                     : "Faulted");
    if (fault->focus.warp && lacks_faulting_threads(&core->coverage))
        put(page, "at least ");
    if (!fault->focus.warp) {
        put(page, "a warp on SM %" PRIu32 " that has since exited; no thread survives, and so no registers",
            fault->sm->row.id);
    } else if (fault->threads == 1) {
        put(page, "1 thread: %s", thread_phrase(fault->first).text);
    } else {
        struct thread_id focus = lane_thread(&fault->focus);
        put(page, "%s in %s; %s is %s", counted(fault->threads, "thread").text,
            counted(fault->warps, "warp").text,
            compare_threads(&focus, &fault->first) ? "the one shown" : "first", thread_phrase(focus).text);
    }
    page_break(page);
}

static void put_lane_list(struct page *page, const struct access *access, bool full)
{
    unsigned listed = 0, left_out = 0;
    for (unsigned i = 0; i < access->lane_count; i++) {
        const struct lane_access *one = &access->lanes[i];
        if (i == access->focus || (access->has_pattern && !one->is_odd))
            continue;
        if (listed == MOST_LISTED_LANES && !full)
            left_out++;
        else
            put_wrapped(page, LABEL_WIDTH, "%s%" PRIu32 "=0x%" PRIx64, listed++ ? ", " : "lanes ",
                        one->lane.row.id, one->address.value);
    }
    if (left_out)
        put_wrapped(page, LABEL_WIDTH, " and %u more", left_out);
}

static void put_pattern(struct page *page, const struct access *access)
{
    put(page, "0x%" PRIx64, access->base);
    if (access->stride)
        put(page, " %c %" PRIu64 " per lane", access->stride < 0 ? '-' : '+',
            access->stride < 0 ? -(uint64_t)access->stride : (uint64_t)access->stride);
}

static void put_other_lanes(struct page *page, const struct access *access, bool pattern_shown, bool full)
{
    uint32_t regular = 0, flawed = 0, odd = 0;
    for (unsigned i = 0; i < access->lane_count; i++) {
        const struct lane_access *one = &access->lanes[i];
        regular |= (uint32_t)(access->has_pattern && !one->is_odd) << one->lane.row.id;
        flawed |= (uint32_t)(one->address.flaws != 0) << one->lane.row.id;
        odd += i != access->focus && (one->is_odd || !access->has_pattern);
    }
    if (regular && !pattern_shown) {
        page_label(page, "");
        put(page, "lanes %s: ", ranges_phrase(regular).text);
        put_pattern(page, access);
        page_break(page);
    }
    if (odd) {
        page_label(page, "");
        put_lane_list(page, access, full);
        page_break(page);
    }
    if (__builtin_popcount(flawed) > 1 && (unsigned)__builtin_popcount(flawed) < access->lane_count) {
        page_label(page, "");
        put(page, "bad in lanes %s", ranges_phrase(flawed).text);
        page_break(page);
    }
}

static void put_access(struct page *page, const struct fault *fault, bool full)
{
    const struct access *access = fault->access;
    page_label(page, "Address");
    if (access->confidence == CONFIDENCE_STALE) {
        put_wrapped(page, LABEL_WIDTH, "unknown: it was in %s, but %s", access->expression, access->reason);
        page_break(page);
        return;
    }
    const struct lane_access *focus = &access->lanes[access->focus];
    bool as_pattern = access->has_pattern && access->focus == 0 && !focus->is_odd &&
                      (focus->lane.row.id == 0 || access->stride == 0);
    if (as_pattern)
        put_pattern(page, access);
    else
        put(page, "0x%" PRIx64 " in lane %" PRIu32, focus->address.value, focus->lane.row.id);
    put_wrapped(page, LABEL_WIDTH, "%s, from %s (%s: %s)",
                as_pattern && access->stride == 0 ? " in each lane" : "", access->expression,
                confidence_name(access->confidence), access->reason);
    page_break(page);
    for (size_t i = 0; i < fault->findings.count; i++) {
        page_label(page, "");
        put_wrapped(page, LABEL_WIDTH, "%s", fault->findings.items[i].text);
        page_break(page);
    }
    put_other_lanes(page, access, as_pattern, full);
    if (access->lanes_uncertain) {
        page_label(page, "");
        put(page, "its guard predicate may have changed, so some of these lanes may have skipped it");
        page_break(page);
    }
}

static void put_instruction(struct page *page, const struct fault *fault)
{
    page_label(page, "Error PC");
    if (!fault->error) {
        put(page, "none in this core, so no instruction is blamed; the stack shows where the thread stopped");
        page_break(page);
        return;
    }
    const struct place *error = fault->error;
    put(page, "0x%" PRIx64, error->pc);
    if (!error->function)
        put(page, ", which is in no image");
    else if (!fault->is_decoded)
        put(page, " (+0x%" PRIx64 "); the sm_%u code there was not decoded",
            error->pc - error->function->address, error->binary->image->sm);
    else
        put(page, " (+0x%" PRIx64 "), %s", error->pc - error->function->address,
            fault->instruction.name ? fault->instruction.name : "an unknown instruction");
    if (fault->frames.count && fault->frames.items[0].place->pc != error->pc) {
        const struct frame *stop = &fault->frames.items[0];
        put_wrapped(page, LABEL_WIDTH, "; the warp stopped at 0x%" PRIx64, stop->place->pc);
        if (stop->site->line)
            put_wrapped(page, LABEL_WIDTH, " (%s)", position_phrase(stop).text);
    }
    page_break(page);
}

static void put_assertion(struct page *page, const struct assertion *assertion)
{
    page_label(page, "Assertion");
    if (!assertion->file) {
        put(page, "could not be recovered from the code; the program printed it on stderr");
        page_break(page);
        return;
    }
    put(page, "%s", assertion->text ? assertion->text : "(its text could not be recovered)");
    page_break(page);
    page_label(page, "");
    put(page, "at %s", assertion->file);
    if (assertion->line)
        put(page, ":%" PRIu32, assertion->line);
    if (assertion->function) {
        put(page, " in ");
        put_clipped(page, assertion->function, strlen(assertion->function),
                    MAX(PAGE_WIDTH - MIN(page->column, PAGE_WIDTH), WIDEST_TYPE));
    }
    page_break(page);
}

static void put_peers(struct page *page, const struct fault *fault)
{
    page_label(page, "Peer");
    for (size_t i = 0; i < fault->peer_count; i++)
        put_wrapped(page, LABEL_WIDTH, "%s" XYZ_FORMAT,
                    i                       ? ", "
                    : fault->peer_count > 1 ? "blocks "
                                            : "block ",
                    XYZ(fault->peers[i]));
    put_wrapped(page, LABEL_WIDTH, " of the cluster %s",
                fault->peer_is_live     ? "was the target"
                : fault->peer_count > 1 ? "are missing: exited, or not started"
                                        : "is missing: it has exited, or not started");
    page_break(page);
}

static void put_arguments(struct output *output, struct arguments arguments, bool full)
{
    struct page *page = &output->page;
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
        page_label(page, i ? "" : "Arguments");
        put(page, "%-*s  ", (int)width, labels[i]);
        put_clipped(page, text_string(&value), value.length,
                    full ? SIZE_MAX : MAX(PAGE_WIDTH - MIN(page->column, PAGE_WIDTH), WIDEST_TYPE));
        page_break(page);
        text_free(&value);
    }
    if (shown < arguments.count) {
        page_label(page, "");
        put(page, "and %zu more; --full shows all", arguments.count - shown);
        page_break(page);
    }
    if (arguments.note && shown) {
        page_label(page, "");
        put_wrapped(page, LABEL_WIDTH, "(%s)", arguments.note);
        page_break(page);
    }
}

static void put_meaning(struct page *page, const struct fault *fault)
{
    const struct exception_info *info = exception_info(fault->code);
    page_label(page, "Meaning");
    if (fault->kind == VERDICT_TRAP)
        put_wrapped(
            page, LABEL_WIDTH,
            "The kernel stopped itself on purpose, with __trap() or the like. It is no fault and no hang.");
    else
        put_wrapped(page, LABEL_WIDTH, "%s Usual causes: %s.", info->meaning, info->causes);
    page_break(page);
    if (fault->sm->exception_text) {
        page_label(page, "Driver");
        put_clipped(page, fault->sm->exception_text, strlen(fault->sm->exception_text),
                    (size_t)2 * PAGE_WIDTH);
        page_break(page);
    }
}

void put_fault(struct output *output, const struct fault *fault, bool full)
{
    struct page *page = &output->page;
    if (fault->focus.warp)
        put_kernel_line(output, fault->focus.warp->block->grid, full);
    put_threads(page, output->program->core, fault);
    put_fault_stack(output, fault, full);
    page_break(page);
    if (fault->kind == VERDICT_ASSERT)
        put_assertion(page, &fault->assertion);
    if (fault->access)
        put_access(page, fault, full);
    if (fault->peer_count)
        put_peers(page, fault);
    if (fault->kind == VERDICT_FAULT)
        put_instruction(page, fault);
    put_arguments(output, fault->arguments, full);
    put_meaning(page, fault);
}
