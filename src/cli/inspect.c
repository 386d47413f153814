#include "view/inspect.h"

#include "cli/command.h"

static failure *run(struct request *request)
{
    struct report report = {0};
    request_unwind_host(request);
    failure *error = report_make(&request->program, &report);
    if (!error && request->output.is_json)
        inspect_json(&request->output, &report);
    else if (!error)
        inspect_text(&request->output, &report, request->options.full);
    if (request->options.fail_on && report.faults.list.count)
        request->status = EXIT_CONDITION;
    report_free(&report);
    return error;
}

const struct command inspect_command = {
    .name = "inspect",
    .operands = "CORE",
    .summary = "the crash report: what faulted, where, and why",
    .details = "Say on one screen what faulted, where in the source and at which address, with the\ncall "
               "stack, its variables, and where all the other threads are.",
    .options = TAKES(FULL) | TAKES(FAIL_ON_FAULT) | TAKES_SOURCE | TAKES(HOST_CORE),
    .run = run,
};
