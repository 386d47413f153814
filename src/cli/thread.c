// The commands about one thread.
#include "view/thread.h"

#include "cli/command.h"

#define DEFAULT_THREAD \
    "\nThe default thread is the one most to blame for a fault, or else the first live one."

static failure *run_bt(struct session *session)
{
    struct lane lane;
    struct frames frames;
    failure *error = session_pick(session, &lane, &frames);
    if (error)
        return error;
    frames_read_variables(&session->program, &lane, frames, 0, frames.count);
    show_backtrace(&session->output, &lane, frames, session->options.full);
    return NULL;
}

const struct command bt_command = {
    .name = "bt",
    .operands = "CORE",
    .summary = "one thread's call stack",
    .details = "Print a thread's call stack with its arguments; --full adds the locals." DEFAULT_THREAD,
    .options = TAKES(FULL) | TAKES_THREAD | TAKES_SOURCE,
    .run = run_bt,
};

static failure *run_locals(struct session *session)
{
    struct lane lane;
    struct frames frames;
    failure *error = session_pick(session, &lane, &frames);
    if (error)
        return error;
    size_t number = session->options.frame.value;
    frames_read_variables(&session->program, &lane, frames, number, number);
    show_locals(&session->output, &lane, frames, number);
    return NULL;
}

const struct command locals_command = {
    .name = "locals",
    .operands = "CORE",
    .summary = "the arguments and locals of one frame",
    .details = "Print the variables of one frame. They need code built with -G." DEFAULT_THREAD,
    .options = TAKES(FRAME) | TAKES_THREAD | TAKES_SOURCE,
    .run = run_locals,
};

static failure *run_regs(struct session *session)
{
    struct lane lane;
    struct frames frames;
    failure *error = session_pick(session, &lane, &frames);
    if (error)
        return error;
    struct machine machine;
    frames_load_machine(&session->program, &lane, frames, session->options.frame.value, &machine);
    show_registers(&session->output, &machine, frames, session->options.frame.value);
    return NULL;
}

const struct command regs_command = {
    .name = "regs",
    .operands = "CORE",
    .summary = "one thread's registers and predicates",
    .details = "Print a thread's registers and predicates, as one of its frames sees them." DEFAULT_THREAD,
    .options = TAKES(FRAME) | TAKES_THREAD | TAKES_SOURCE,
    .run = run_regs,
};
