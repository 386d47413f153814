// The commands about one thread.
#include "view/threads/thread.h"

#include "cli/command.h"
#include "view/host/host.h"

#define DEFAULT_THREAD \
    "\nThe default thread is the one most to blame for a fault, or else the first live one."

static failure *run_bt(struct request *request)
{
    struct lane lane;
    struct frames frames;
    failure *error = request_pick(request, &lane, &frames);
    if (error)
        return error;
    frames_read_variables(&request->program, &lane, frames, 0, frames.count);
    show_backtrace(&request->output, &lane, frames, request->options.full);
    request_unwind_host(request);
    if (request->output.host_core)
        show_host_threads(&request->output);
    return NULL;
}

const struct command bt_command = {
    .name = "bt",
    .operands = "CORE",
    .summary = "one thread's call stack",
    .details = "Print a thread's call stack with its arguments; --full adds the locals." DEFAULT_THREAD,
    .options = TAKES(FULL) | TAKES_THREAD | TAKES_SOURCE | TAKES(HOST_CORE),
    .run = run_bt,
};

static failure *run_locals(struct request *request)
{
    struct lane lane;
    struct frames frames;
    failure *error = request_pick(request, &lane, &frames);
    if (error)
        return error;
    size_t number = request->options.frame.value;
    frames_read_variables(&request->program, &lane, frames, number, number);
    show_locals(&request->output, &lane, frames, number);
    return NULL;
}

const struct command locals_command = {
    .name = "locals",
    .operands = "CORE",
    .summary = "the arguments and locals of one frame",
    .details = "Print the variables of one frame. They need code built with -G." DEFAULT_THREAD,
    .options = TAKES(FRAME) | TAKES_THREAD | TAKES_SOURCE | TAKES(HOST_CORE),
    .run = run_locals,
};

static failure *run_regs(struct request *request)
{
    struct lane lane;
    struct frames frames;
    failure *error = request_pick(request, &lane, &frames);
    if (error)
        return error;
    size_t number = request->options.frame.value;
    return show_registers(&request->output, frames_unwind(&request->program, &lane, frames, number), frames,
                          number, NULL);
}

const struct command regs_command = {
    .name = "regs",
    .operands = "CORE",
    .summary = "one thread's registers and predicates",
    .details = "Print a thread's registers and predicates, as one of its frames sees them." DEFAULT_THREAD,
    .options = TAKES(FRAME) | TAKES_THREAD | TAKES_SOURCE,
    .run = run_regs,
};
