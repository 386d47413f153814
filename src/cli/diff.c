#include "cli/command.h"
#include "triage/pair.h"
#include "view/hang/comparison.h"
#include "json/comparison.h"

#include <sys/stat.h>

static failure *check(struct request *request)
{
    const char *const *paths = request->options.operands;
    struct stat one, other;
    if (same_text(paths[0], paths[1]) || (stat(paths[0], &one) == 0 && stat(paths[1], &other) == 0 &&
                                          one.st_dev == other.st_dev && one.st_ino == other.st_ino))
        return fail(CUDBGCORE_INVALID, "both are the same file; cudbg-core trigger --again takes two cores");
    return NULL;
}

static failure *run(struct request *request)
{
    struct session_plan plan = request_plan(request);
    struct pair *pair;
    failure *error = pair_open(request->options.operands, &plan, &request->session, &pair);
    if (!error)
        ANSWER(request, comparison, &pair->comparison);
    pair_close(pair);
    return error;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "CORE CORE",
    .summary = "tell stuck from slow: what moved between two cores",
    .details = "Compare two cores of one process, and say which threads and awaited values have moved and\n"
               "which have not. trigger --again takes such a pair. Given two ranks, say where they differ.",
    .options = {TAKES(FULL), TAKES(SYMBOLS), TAKES(MAX_UNPACKED)},
    .input = READS_NOTHING,
    .fewest_operands = 2,
    .most_operands = 2,
    .check = check,
    .run = run,
};
