#include "view/inspect.h"

#include "cli/command.h"
#include "json/inspect.h"

static failure *run(struct request *request)
{
    struct diagnosis diagnosis = {0};

    failure *error = session_diagnose(&request->session, &diagnosis);
    if (!error)
        ANSWER(request, inspect, &diagnosis);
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
    .options = {TAKES(FULL), TAKES(FAIL_ON_FAULT), TAKES_SOURCE, TAKES(HOST_CORE)},
    .run = run,
};
