#include "view/inspect.h"

#include "cli/command.h"

static failure *run(struct request *request)
{
    struct diagnosis diagnosis = {0};
    request_unwind_host(request);
    failure *error = diagnose(&request->program, &diagnosis);
    if (!error && request->output.is_json)
        inspect_json(&request->output, &diagnosis);
    else if (!error)
        inspect_text(&request->output, &diagnosis, request->options.full);
    if (request->options.fail_on && diagnosis.faults.list.count)
        request->status = EXIT_CONDITION;
    diagnosis_free(&diagnosis);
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
