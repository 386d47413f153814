// cuda-gdb's info commands.
#include "cli/shell/shell.h"
#include "cli/thread.h"
#include "view/coverage.h"
#include "view/listings.h"
#include "view/threads/thread.h"
#include "json/coverage.h"
#include "json/listings.h"
#include "json/thread.h"

enum { INFO_LOCALS, INFO_ARGUMENTS, INFO_REGISTERS, INFO_CUDA, INFO_FRAME };
const char *const info_topics[] = {"locals", "args", "registers", "cuda", "frame", NULL};
enum { CUDA_DEVICES, CUDA_SMS, CUDA_WARPS, CUDA_LANES, CUDA_KERNELS, CUDA_BLOCKS, CUDA_THREADS, CUDA_STATE };
const char *const cuda_topics[] = {"devices", "sms",     "warps", "lanes", "kernels",
                                   "blocks",  "threads", "state", NULL};

// The first that begins with the word; -1 for none.
static int topic_of(const char *word, const char *const *topics)
{
    for (int i = 0; *word && topics[i]; i++)
        if (starts_with(topics[i], word))
            return i;
    return -1;
}

static failure *show_variables(struct request *request, bool arguments)
{
    struct lane lane;
    struct frames frames;
    failure *error = request_pick(request, &lane, &frames);
    if (error)
        return error;
    frames_read_variables(&request->session.program, &lane, frames, request->focus_frame,
                          request->focus_frame);
    struct frame *frame = &frames.items[request->focus_frame];
    size_t count = 0;
    while (count < frame->variable_count && frame->variables[count].is_argument)
        count++;
    frame->variables += arguments || !count ? 0 : count;
    frame->variable_count = arguments ? count : frame->variable_count - count;
    ANSWER(request, locals, &lane, frames, request->focus_frame);
    return NULL;
}

static failure *show_named_registers(struct shell *shell, const char *rest)
{
    struct text names = {0};
    while (*rest) {
        const char *name = shell_take_word(shell, &rest);
        text_printf(&names, " %s ", name + (*name == '$'));
    }
    failure *error = answer_registers(shell->request, names.length ? text_string(&names) : NULL);
    text_free(&names);
    return error;
}

static failure *show_state(struct shell *shell)
{
    struct request *request = shell->request;
    ANSWER(request, devices);
    failure *error = request->focus.warp ? verb_thread(shell, "") : NULL;
    if (!error)
        ANSWER(request, dumped_sizes,
               dumped_sizes(request->session.core, request->focus.warp ? &request->focus : NULL));
    return error;
}

static failure *info_cuda(struct shell *shell, const char *rest)
{
    struct request *request = shell->request;

    struct selection selection = {0};
    int topic = topic_of(shell_take_word(shell, &rest), cuda_topics);
    const char *after = rest;
    bool all = same_text(shell_take_word(shell, &after), "all");
    failure *error =
        topic < 0 ? fail(CUDBGCORE_INVALID,
                         "info cuda takes devices, sms, warps, lanes, kernels, blocks, threads or state")
                  : read_coordinates(shell, all ? after : rest, &selection);
    if (error)
        return error;
    // As in cuda-gdb, these two are about the focus unless told otherwise.
    const struct warp *warp = request->focus.warp;
    if (warp && !all && !selection_is_narrowed(&selection) && (topic == CUDA_WARPS || topic == CUDA_LANES))
        selection = (struct selection){{true, warp->block->sm->device->row.id},
                                       {true, warp->block->sm->row.id},
                                       {topic == CUDA_LANES, warp->row.id}};
    if (topic == CUDA_DEVICES)
        ANSWER(request, devices);
    else if (topic == CUDA_SMS)
        ANSWER(request, sms, &selection);
    else if (topic == CUDA_WARPS)
        ANSWER(request, warps, &selection);
    else if (topic == CUDA_KERNELS)
        ANSWER(request, kernels);
    else if (topic == CUDA_BLOCKS)
        ANSWER(request, blocks, &selection);
    else if (topic == CUDA_STATE)
        error = show_state(shell);
    else
        error = ANSWER(request, threads, &selection, all || topic == CUDA_LANES);
    if (!error)
        ANSWER(request, coverage);
    return error;
}

failure *verb_info(struct shell *shell, const char *rest)
{
    int topic = topic_of(shell_take_word(shell, &rest), info_topics);
    if (topic == INFO_CUDA)
        return info_cuda(shell, rest);
    if (topic == INFO_REGISTERS)
        return show_named_registers(shell, rest);
    if (topic < 0 || *rest)
        return fail(CUDBGCORE_INVALID, "info takes locals, args, frame, registers [NAME...] or cuda WHAT");
    return topic == INFO_FRAME ? verb_frame(shell, "")
                               : show_variables(shell->request, topic == INFO_ARGUMENTS);
}
