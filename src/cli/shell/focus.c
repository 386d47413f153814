// Switching the thread and the frame.
#include "cli/shell/shell.h"
#include "view/host/host.h"
#include "view/threads/thread.h"
#include "json/host.h"
#include "json/thread.h"

#include <ctype.h>

static failure *show_place(struct shell *shell)
{
    struct request *request = shell->request;
    struct lane lane;
    struct frames frames;
    failure *error = request_pick(request, &lane, &frames);
    if (!error)
        ANSWER(request, frame, &lane, frames, request->focus_frame);
    shell->next_listed = (struct site){0};
    return error;
}

static failure *switch_to(struct shell *shell, const struct selection *asked)
{
    struct request *request = shell->request;
    struct selection near = *asked;
    struct lane lane;
    // What is left out stays as it is. Only a block, warp or SM may have to give up the lower coordinates.
    bool is_physical = asked->sm.present || asked->warp.present || asked->lane.present;
    if (request->focus.warp && !asked->device.present && !asked->grid.present) {
        const struct block *block = request->focus.warp->block;

        near.device = (struct optional){true, block->sm->device->row.id};
        if (is_physical && !asked->has_block && !asked->sm.present)
            near.sm = (struct optional){true, block->sm->row.id};
        if (asked->lane.present && !asked->has_block && !asked->sm.present && !asked->warp.present)
            near.warp = (struct optional){true, request->focus.warp->row.id};
        if (!is_physical)
            near.grid = (struct optional){true, block->row.grid};
        if (!is_physical && !asked->has_block) {
            near.has_block = true;
            memcpy(near.block, block->row.index, sizeof near.block);
        }
    }
    struct selection nearest = near;
    if (request->focus.warp && is_physical && !asked->has_thread && !asked->lane.present)
        nearest.lane = (struct optional){true, request->focus.row.id};
    if (request->focus.warp && !is_physical && !asked->has_thread && asked->has_block) {
        nearest.has_thread = true;
        memcpy(nearest.thread, request->focus.row.thread, sizeof nearest.thread);
    }
    failure *error = selection_pick(&request->session.program, &nearest, &lane);
    if (error) {
        failure_free(error);
        error = selection_pick(&request->session.program, &near, &lane);
    }
    if (error)
        return error;
    request->focus = lane;
    request->focus_frame = 0;
    return show_place(shell);
}

// cuda-gdb numbers the kernels from 0.
static failure *read_kernel(const struct core *core, const char *value, struct selection *selection)
{
    struct optional number;
    if (!parse_number(value, &number) || number.value >= core->grids.count)
        return fail(CUDBGCORE_NOT_FOUND, "no kernel %s: this core has %zu, from 0", value, core->grids.count);
    selection->device = (struct optional){true, core->grids.items[number.value]->device->row.id};
    selection->grid = (struct optional){true, core->grids.items[number.value]->row.id};
    return NULL;
}

failure *read_coordinates(struct shell *shell, const char *rest, struct selection *selection)
{
    static const char *const names[] = {"block", "thread", "grid", "device", "sm", "warp", "lane", "kernel"};
    struct optional *numbers[] = {
        NULL, NULL, &selection->grid, &selection->device, &selection->sm, &selection->warp, &selection->lane};
    while (*(rest = skip_spaces(rest + (*rest == ',')))) {
        size_t i = 0;
        while (i < COUNT_OF(names) && !starts_with(rest, names[i]))
            i++;
        if (i == COUNT_OF(names))
            return fail(CUDBGCORE_INVALID,
                        "expected device, sm, warp, lane, kernel, grid, block or thread, not '%s'", rest);
        rest = skip_spaces(rest + strlen(names[i]));
        // Up to the next name, so that a pasted "block (1, 0, 0), thread (2,0,0)" works.
        size_t length = strcspn(rest, "gklstw");
        for (const char *word = rest; word < rest + length; word++)
            length =
                starts_with(word, "block") || starts_with(word, "device") ? (size_t)(word - rest) : length;
        const char *start = rest;
        for (rest += length; length && strchr(", \t", start[length - 1]);)
            length--;
        const char *value = arena_string(&shell->request->scratch, start, length);
        if (!value)
            return fail_memory();
        if (!*value)
            continue;
        failure *error =
            i == COUNT_OF(numbers) ? read_kernel(shell->request->session.core, value, selection) : NULL;
        if (error)
            return error;
        if (i == 0   ? !(selection->has_block = parse_xyz(value, selection->block))
            : i == 1 ? !(selection->has_thread = parse_xyz(value, selection->thread))
                     : i < COUNT_OF(numbers) && !parse_number(value, numbers[i]))
            return fail(CUDBGCORE_INVALID, "%s takes %s, not '%s'", names[i], i < 2 ? "X[,Y,Z]" : "a number",
                        value);
    }
    return NULL;
}

failure *verb_cuda(struct shell *shell, const char *rest)
{
    struct selection selection = {0};
    failure *error = read_coordinates(shell, rest, &selection);
    return error                               ? error
           : selection_is_narrowed(&selection) ? switch_to(shell, &selection)
                                               : show_place(shell);
}

// <<<(TX,TY,TZ)>>> or <<<(BX,BY),(TX,TY,TZ)>>>
static bool read_chevrons(struct shell *shell, const char *rest, struct selection *selection)
{
    size_t length = strlen(rest);
    if (!starts_with(rest, "<<<") || length < 6 || !same_text(rest + length - 3, ">>>"))
        return false;
    char *first = arena_string(&shell->request->scratch, rest + 3, length - 6),
         *end = first ? strchr(first, ')') : NULL;
    char *comma = end ? strchr(end, ',') : NULL;
    if (comma)
        *comma = 0;
    selection->has_block = comma != NULL;
    selection->has_thread = true;
    return first && (!comma || parse_xyz(first, selection->block)) &&
           parse_xyz(comma ? comma + 1 : first, selection->thread);
}

failure *verb_thread(struct shell *shell, const char *rest)
{
    struct selection selection = {0};
    if (*rest)
        return read_chevrons(shell, rest, &selection)
                   ? switch_to(shell, &selection)
                   : fail(CUDBGCORE_INVALID, "thread takes <<<(TX,TY,TZ)>>> or <<<(BX,BY),(TX,TY,TZ)>>>");
    failure *error = show_place(shell);
    if (!error)
        ANSWER(shell->request, launcher, shell->request->focus.warp->block->grid);
    return error;
}

// `direction` is 0 when the number is the frame's own.
static failure *move_frame(struct shell *shell, const char *rest, int direction)
{
    struct request *request = shell->request;
    struct optional number = {true, direction ? 1 : request->focus_frame};
    struct lane lane;
    struct frames frames;
    if (*rest && !parse_number(rest, &number))
        return fail(CUDBGCORE_INVALID, "expected a number, not '%s'", rest);
    if (!direction)
        request->options.frame = number;
    failure *error = request_pick(request, &lane, &frames);
    if (error)
        return error;
    size_t room = direction > 0 ? frames.count - 1 - request->focus_frame : request->focus_frame;
    if (direction && room == 0)
        return fail(CUDBGCORE_NOT_FOUND, "this is the %s frame", direction > 0 ? "outermost" : "innermost");
    room = MIN(room, number.value);
    request->focus_frame = direction > 0   ? request->focus_frame + room
                           : direction < 0 ? request->focus_frame - room
                                           : number.value;
    return show_place(shell);
}

failure *verb_frame(struct shell *shell, const char *rest)
{
    return move_frame(shell, rest, 0);
}

failure *verb_up(struct shell *shell, const char *rest)
{
    return move_frame(shell, rest, 1);
}

failure *verb_down(struct shell *shell, const char *rest)
{
    return move_frame(shell, rest, -1);
}
