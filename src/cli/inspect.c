#include "view/inspect.h"

#include "cli/command.h"

static failure *run(struct session *session)
{
    struct report report = {0};
    failure *error = report_make(&session->program, &report);
    if (!error && session->output.is_json)
        inspect_json(&session->output, &report);
    else if (!error)
        inspect_text(&session->output, &report, session->options.full);
    report_free(&report);
    return error;
}

const struct command inspect_command = {
    .name = "inspect",
    .operands = "CORE",
    .summary = "the crash report: what faulted, where, and why",
    .details = "Say on one screen what faulted, where in the source and at which address, with the\ncall "
               "stack, its variables, and where all the other threads are.",
    .options = TAKES(FULL) | TAKES_SOURCE,
    .run = run,
};
