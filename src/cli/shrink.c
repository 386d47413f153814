#include "cli/command.h"
#include "cli/destination.h"
#include "store/file.h"
#include "view/shrunk.h"
#include "writer/writer.h"
#include "json/shrunk.h"

enum { USUAL_BUDGET = 900 << 10, SMALLEST_BUDGET = 64 << 10 };

static failure *check(struct request *request)
{
    const struct options *options = &request->options;
    if (!options->output || same_text(options->output, "-"))
        return fail(CUDBGCORE_INVALID, "shrink needs -o FILE");
    if (options->no_memory && options->more_memory)
        return fail(CUDBGCORE_INVALID, "give --no-memory or --more-memory, not both");
    return options->max_size && options->max_size < SMALLEST_BUDGET
               ? fail(CUDBGCORE_INVALID, "--max-size must be at least 64K")
               : NULL;
}

static failure *run(struct request *request)
{
    const struct options *options = &request->options;
    struct shrink_plan plan = {options->max_size ? options->max_size : USUAL_BUDGET, options->no_memory,
                               options->more_memory, options->no_notes};
    struct shrink_summary summary = {0};
    struct cudbgcore_writer *writer = NULL;
    failure *error = destination_check(options, options->operands[0]);
    if (error || (error = cudbgcore_writer_create(options->output, &writer)))
        return error;
    writer->stream.file.may_replace = options->force;
    destination_watch(writer->stream.file.temporary_path);
    error = shrink_core(&request->session.program, &plan, writer, &summary);
    if (!error)
        error = files_check_all();
    if (!error && !(error = stream_commit(&writer->stream)))
        ANSWER(request, shrunk, options->output, writer->stream.end, &summary);
    cudbgcore_writer_destroy(writer);
    destination_watch(NULL);
    return error;
}

const struct command shrink_command = {
    .name = "shrink",
    .operands = "CORE -o FILE",
    .summary = "write a core that is small enough for a bug report",
    .details = "Keep the faulting blocks (in a hang, a sample of each group), their stacks and shared "
               "memory, the\nfunctions that they are in, and the device memory that the report reads. Check "
               "that the verdict\nis the same. Then say what private data remains.",
    .options = {TAKES(OUTPUT_FILE), TAKES(FORCE), TAKES(BUDGET), TAKES(NO_MEMORY), TAKES(MORE_MEMORY),
                TAKES(NO_NOTES)},
    .check = check,
    .run = run,
};
