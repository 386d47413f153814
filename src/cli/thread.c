// The commands about one thread.
#include "view/threads/thread.h"

#include "cli/thread.h"
#include "view/host/host.h"
#include "json/host.h"
#include "json/thread.h"

#define DEFAULT_THREAD \
    "\nThe default thread is the one most to blame for a fault, or else the first live one."

static failure *run_bt(struct request *request)
{
    struct lane lane;
    struct frames frames;
    failure *error = request_pick(request, &lane, &frames);
    if (error)
        return error;
    frames_read_variables(&request->session.program, &lane, frames, 0, frames.count);
    ANSWER(request, backtrace, &lane, frames);
    if (request->session.has_host_core)
        ANSWER(request, host_threads, session_host_core(&request->session));
    return NULL;
}

const struct command bt_command = {
    .name = "bt",
    .operands = "CORE",
    .summary = "one thread's call stack",
    .details = "Print a thread's call stack with its arguments; --full adds the locals." DEFAULT_THREAD,
    .options = {TAKES(FULL), TAKES_THREAD, TAKES_SOURCE, TAKES(HOST_CORE)},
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
    frames_read_variables(&request->session.program, &lane, frames, number, number);
    ANSWER(request, locals, &lane, frames, number);
    return NULL;
}

const struct command locals_command = {
    .name = "locals",
    .operands = "CORE",
    .summary = "the arguments and locals of one frame",
    .details = "Print the variables of one frame. They need a debug build, such as nvcc -G." DEFAULT_THREAD,
    .options = {TAKES(FRAME), TAKES_THREAD, TAKES_SOURCE, TAKES(HOST_CORE)},
    .run = run_locals,
};

failure *answer_registers(struct request *request, const char *names)
{
    struct lane lane;
    struct frames frames;
    failure *error = request_pick(request, &lane, &frames);
    if (error)
        return error;
    size_t number = request->options.frame.value;
    struct register_listing listing = {0};
    error = registers_list(frames_unwind(&request->session.program, &lane, frames, number),
                           frames.items[number].place->address, names, &listing);
    if (!error) {
        ANSWER(request, frame, &lane, frames, number);
        ANSWER(request, registers, &listing);
    }
    free(listing.registers.items);
    return error;
}

static failure *run_regs(struct request *request)
{
    return answer_registers(request, NULL);
}

const struct command regs_command = {
    .name = "regs",
    .operands = "CORE",
    .summary = "one thread's registers and predicates",
    .details = "Print a thread's registers and predicates, as one of its frames sees them." DEFAULT_THREAD,
    .options = {TAKES(FRAME), TAKES_THREAD, TAKES_SOURCE},
    .run = run_regs,
};
