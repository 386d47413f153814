// The commands that list what a core holds.
#include "view/listings.h"

#include "cli/command.h"
#include "view/coverage.h"
#include "json/coverage.h"
#include "json/listings.h"

static failure *run_devices(struct request *request)
{
    ANSWER(request, devices);
    ANSWER(request, coverage);
    return NULL;
}

const struct command devices_command = {
    .name = "devices",
    .operands = "CORE",
    .summary = "the GPUs",
    .details = "List the GPUs that the process could see, and how busy each was.",
    .run = run_devices,
};

static failure *run_kernels(struct request *request)
{
    ANSWER(request, kernels);
    ANSWER(request, coverage);
    return NULL;
}

const struct command kernels_command = {
    .name = "kernels",
    .operands = "CORE",
    .summary = "the grids that were running, with their arguments",
    .details = "List the grids, with their arguments and how many blocks and threads were live.",
    .run = run_kernels,
};

static failure *run_modules(struct request *request)
{
    ANSWER(request, modules);
    ANSWER(request, image_coverage);
    return NULL;
}

const struct command modules_command = {
    .name = "modules",
    .operands = "CORE",
    .summary = "the code images",
    .details = "List the code images, with their debug information and how many functions were loaded.",
    .run = run_modules,
};

static failure *run_warps(struct request *request)
{
    ANSWER(request, warps, &request->options.selection);
    ANSWER(request, coverage);
    return NULL;
}

const struct command warps_command = {
    .name = "warps",
    .operands = "CORE",
    .summary = "the live warps",
    .details = "List the live warps, each at its first active lane. Coordinates narrow the list.",
    .options = {TAKES_WARP, TAKES_SOURCE},
    .run = run_warps,
};

static failure *run_threads(struct request *request)
{
    failure *error = ANSWER(request, threads, &request->options.selection, request->options.all);
    if (!error)
        ANSWER(request, coverage);
    return error;
}

const struct command threads_command = {
    .name = "threads",
    .operands = "CORE",
    .summary = "the live threads, a run of alike ones to a line",
    .details = "List the live threads. Neighbours with one PC and state share a line, unless --all\nis "
               "given. Coordinates narrow the list.",
    .options = {TAKES(ALL), TAKES(WHERE), TAKES_THREAD, TAKES_SOURCE},
    .run = run_threads,
};

static failure *run_stacks(struct request *request)
{
    struct census census = {0};
    struct faults faults = {0};
    struct call_tree tree = {0};
    failure *error = census_take(request->session.core, &census);
    if (!error)
        error = faults_find(&request->session.program, &census, &faults);
    if (!error)
        error = call_tree_build(&request->session.program, &census, &faults, &tree);
    if (!error) {
        ANSWER(request, call_tree, &tree);
        ANSWER(request, coverage);
    }
    call_tree_free(&tree);
    faults_free(&faults);
    census_free(&census);
    return error;
}

const struct command stacks_command = {
    .name = "stacks",
    .operands = "CORE",
    .summary = "all threads merged into one call tree",
    .details = "Merge the stacks of all threads into one tree, from the kernel inwards, with counts.",
    .options = {TAKES_SOURCE},
    .run = run_stacks,
};
