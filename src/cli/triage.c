#include "view/triage/triage.h"

#include "cli/gather.h"
#include "triage/json.h"

static failure *check(struct request *request)
{
    const struct options *options = &request->options;
    if (options->json + options->jsonl + options->markdown > 1)
        return fail(CUDBGCORE_INVALID, "give only one of --json, --jsonl and --markdown");
    if (options->fail_on == FAIL_ON_NEW && !options->known)
        return fail(CUDBGCORE_INVALID, "--fail-on new needs --known FILE");
    return gather_check(options);
}

static bool condition_holds(const struct options *options, const struct triage *triage)
{
    for (size_t i = 0; options->fail_on == FAIL_ON_NEW && i < triage->buckets.count; i++)
        if (!triage->buckets.items[i].is_known)
            return true;
    return options->fail_on == FAIL_ON_FAULT && triage->faulted;
}

static failure *run(struct request *request)
{
    const struct options *options = &request->options;
    struct gathering gathering = {.takes_records = true};
    const struct triage *triage = &gathering.triage;
    failure *error = gather(request, &gathering);
    if (!error && options->json)
        triage_json(&request->document, triage);
    else if (!error && !options->jsonl)
        triage_text(&request->output.screen, triage, options->markdown, options->full);
    request->status = condition_holds(options, triage) ? EXIT_CONDITION : 0;
    gathering_free(&gathering);
    return error;
}

const struct command triage_command = {
    .name = "triage",
    .operands = "PATH...",
    .summary = "sort many cores by signature, and name the guilty rank",
    .details = "Read the cores in files, folders and archives, and the records that --jsonl wrote; skip "
               "all\nelse. Bucket them by signature, and say which stand out.",
    .options = {TAKES(FULL), TAKES(JSONL), TAKES(MARKDOWN), TAKES(MERGE), TAKES(FAIL_ON), TAKES(HOST),
                TAKES_MANY_CORES, TAKES(MAX_UNPACKED)},
    .input = READS_NOTHING,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .check = check,
    .run = run,
};
