// One fault in the crash report.
#include "words/fault.h"
#include "view/code/frame_text.h"
#include "view/fault/parts.h"
#include "view/host/host.h"
#include "view/inspect.h"
#include "view/link.h"
#include "words/findings.h"
#include "words/transfer.h"

enum { WIDEST_PATH = 52 };

void put_paragraph(struct screen *screen, const char *label, struct text *text)
{
    screen_label(screen, label);
    put_wrapped(screen, LABEL_WIDTH, "%s", text_string(text));
    screen_break(screen);
    text_free(text);
}

void put_findings(struct output *output, const char *label, const struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        struct text text = {0};
        add_finding(&text, output->program, &findings->items[i]);
        put_paragraph(&output->screen, i ? "" : label, &text);
    }
}

void put_kernel_line(struct output *output, const struct grid *grid, bool full)
{
    struct screen *screen = &output->screen;
    struct label label = label_of(&output->program->arena, place_names(grid_kernel(output->program, grid)));
    screen_label(screen, "Kernel");
    screen_style(screen, STYLE_FUNCTION);
    put_wrapped(screen, LABEL_WIDTH, "%s", label.title);
    screen_style(screen, STYLE_PLAIN);
    put_unbroken(screen, LABEL_WIDTH, "<<<" XYZ_FORMAT ", " XYZ_FORMAT ">>>", XYZ(grid->row.grid_dim),
                 XYZ(grid->row.block_dim));
    if (volume_xyz(grid->row.cluster_dim) > 1)
        put_unbroken(screen, LABEL_WIDTH, "in clusters of " XYZ_FORMAT, XYZ(grid->row.cluster_dim));
    screen_break(screen);
    if (label.configuration) {
        screen_label(screen, "Config");
        put_clipped(screen, label.configuration, strlen(label.configuration),
                    full ? SIZE_MAX : SCREEN_WIDTH - LABEL_WIDTH);
        screen_break(screen);
    }
    put_launch(output, grid, full);
}

static void put_threads(struct screen *screen, const struct fault *fault)
{
    screen_label(screen, fault->kind == VERDICT_TRAP     ? "Trapped"
                         : fault->kind == VERDICT_ASSERT ? "Failed"
                                                         : "Faulted");
    link_thread(screen, lane_thread(&fault->focus));
    if (fault->has_more_threads)
        put(screen, "at least ");
    if (!fault->focus.warp) {
        put(screen, "a warp on SM %" PRIu32 " that has since exited; no thread survives, and so no registers",
            fault->sm->row.id);
    } else if (fault->threads == 1) {
        put(screen, "1 thread: %s", thread_phrase(fault->first).text);
    } else {
        struct thread_id focus = lane_thread(&fault->focus);
        put_wrapped(screen, LABEL_WIDTH, "%s in %s; %s is %s", counted(fault->threads, "thread").text,
                    counted(fault->warps, "warp").text,
                    compare_threads(&focus, &fault->first) ? "the one shown" : "first",
                    thread_phrase(focus).text);
    }
    screen_break(screen);
}

static void put_transfer(struct screen *screen, const struct transfer *transfer)
{
    struct text text = {0};
    add_transfer(&text, transfer);
    put_paragraph(screen, "Copy", &text);
    if (transfer->map && transfer->map->address) {
        add_tensor_map(&text, transfer->map);
        put_paragraph(screen, "Tensor", &text);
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

static void put_assertion(struct screen *screen, const struct assertion *assertion, bool full)
{
    screen_label(screen, "Assertion");
    if (!assertion->file && !assertion->text) {
        put(screen, "could not be recovered from the code; the program printed it on stderr");
        screen_break(screen);
        return;
    }
    put_wrapped(screen, LABEL_WIDTH, "%s",
                assertion->text ? assertion->text : "(its text could not be recovered)");
    screen_break(screen);
    if (!assertion->file || !*assertion->file)
        return;
    screen_label(screen, "");
    put(screen, "at ");
    put_ending(screen, assertion->file, full ? SIZE_MAX : WIDEST_PATH);
    if (assertion->line)
        put(screen, ":%" PRIu32, assertion->line);
    if (assertion->function) {
        put(screen, " in ");
        put_clipped(screen, assertion->function, strlen(assertion->function),
                    full ? SIZE_MAX : SCREEN_WIDTH - MIN(screen->column, SCREEN_WIDTH));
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

static void put_meaning(struct screen *screen, const struct fault *fault, const struct detail *detail)
{
    struct text meaning = {0};
    if (detail->most[PART_MEANING]) {
        add_fault_meaning(&meaning, fault, detail->most[PART_USUAL_CAUSES]);
        put_paragraph(screen, "Meaning", &meaning);
    }
    if (fault->sm->exception_text) {
        screen_label(screen, "Driver");
        put_wrapped(screen, LABEL_WIDTH, "%.*s", 2 * SCREEN_WIDTH, fault->sm->exception_text);
        screen_break(screen);
    }
}

void put_fault(struct output *output, const struct fault *fault, const struct detail *detail)
{
    struct screen *screen = &output->screen;
    if (fault->focus.warp)
        put_kernel_line(output, fault->focus.warp->block->grid, detail->is_full);
    put_threads(screen, fault);
    put_fault_stack(output, fault, detail);
    screen_break(screen);
    put_findings(output, "Cause", &fault->findings);
    if (fault->kind == VERDICT_ASSERT)
        put_assertion(screen, &fault->assertion, detail->is_full);
    put_requirement(screen, fault->assertion.comparison, detail);
    if (fault->access)
        put_access(output, fault, detail);
    if (fault->transfer.is_copy)
        put_transfer(screen, &fault->transfer);
    if (fault->peer_count)
        put_peers(screen, fault);
    if (fault->kind == VERDICT_FAULT)
        put_instruction(screen, fault);
    put_arguments(output, fault, detail);
    put_meaning(screen, fault, detail);
}
