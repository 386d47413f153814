#include "view/inspect.h"

#include "cli/command.h"
#include "json/inspect.h"

// The formats that are text. JSON is the other face.
static void (*const formats[])(struct output *output, const struct diagnosis *diagnosis) = {
    [FORMAT_TEXT] = inspect_text,
    [FORMAT_MARKDOWN] = inspect_markdown,
    [FORMAT_GNU] = inspect_gnu,
};

// --json and --markdown are short for --format.
static failure *check(struct request *request)
{
    struct options *options = &request->options;
    if (!options->report_format)
        options->report_format = options->json       ? FORMAT_JSON
                                 : options->markdown ? FORMAT_MARKDOWN
                                                     : FORMAT_TEXT;
    if ((options->json && options->report_format != FORMAT_JSON) ||
        (options->markdown && options->report_format != FORMAT_MARKDOWN))
        return fail(CUDBGCORE_INVALID, "--json, --markdown and --format name different formats; give one");
    options->json = options->report_format == FORMAT_JSON;
    return NULL;
}

static failure *run(struct request *request)
{
    struct diagnosis diagnosis = {0};

    failure *error = session_diagnose(&request->session, &diagnosis);
    if (!error && request->options.json)
        inspect_json(&request->document, &diagnosis);
    else if (!error)
        formats[request->options.report_format](&request->output, &diagnosis);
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
    .options = {TAKES(FULL), TAKES(MARKDOWN), TAKES(REPORT_FORMAT), TAKES(FAIL_ON_FAULT), TAKES_SOURCE,
                TAKES(HOST_CORE)},
    .check = check,
    .run = run,
};
