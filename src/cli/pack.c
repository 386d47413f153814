// pack and unpack.
#include "store/pack.h"

#include "cli/command.h"
#include "cli/destination.h"
#include "view/progress.h"

#include <unistd.h>

struct conversion {
    bool packs;
    struct output_file file;
    uint64_t plain_size, size;
};

static failure *convert_entry(void *context, struct entry *entry, bool *is_done)
{
    (void)is_done;
    struct conversion *conversion = context;
    const char *name = conversion->file.path ? conversion->file.path : "the output";
    failure *error = container_identify(entry->start);
    if (!error)
        error = conversion->packs
                    ? pack_entry(entry, conversion->file.stream, name, show_progress, &conversion->size)
                    : entry_copy(entry, conversion->file.stream, conversion->file.path != NULL, name);
    conversion->plain_size = entry->position;
    conversion->size = conversion->packs ? conversion->size : entry->position;
    return error;
}

// A pipe whose writer died looks just like one that has ended.
static void check_result(struct request *request)
{
    struct store *store = NULL;
    struct container container;
    if (!damage_absorb(&request->damage, store_open(request->options.output, &store)) &&
        !damage_absorb(&request->damage, container_read(store, &container)))
        damage_absorb(&request->damage, container_check_whole(store, &container));
    store_close(store);
}

static failure *convert(struct request *request, bool packs)
{
    const char *input = request->options.operands[0], *path = request->options.output;
    struct conversion conversion = {packs};
    struct unwrapping how = request_unwrapping(request);
    failure *error = destination_open(&request->options, input, &conversion.file);
    if (!error)
        error = fail_within(unwrap_one(input, &how, convert_entry, &conversion), input);
    request->is_silent = !conversion.file.path;
    error = destination_close(&conversion.file, error);
    clear_progress();
    if (error || request->is_silent)
        return error;
    check_result(request);
    struct output *output = &request->output;
    if (output->is_json) {
        document_add(&output->document, "path", json_text(path));
        document_add(&output->document, "size", json_count(conversion.size));
        document_add(&output->document, "plain_size", json_count(conversion.plain_size));
        return NULL;
    }
    put(&output->page, "%s: %s", path, size_phrase(conversion.size).text);
    if (packs)
        put(&output->page, ", %.1f%% of %s", 100.0 * (double)conversion.size / (double)conversion.plain_size,
            size_phrase(conversion.plain_size).text);
    page_break(&output->page);
    return NULL;
}

static failure *check(struct request *request)
{
    const struct options *options = &request->options;
    if (!options->output)
        return fail(CUDBGCORE_INVALID, "give -o FILE, or -o - for standard output");
    if (same_text(options->output, "-") && (options->json || isatty(STDOUT_FILENO)))
        return fail(CUDBGCORE_INVALID,
                    "-o - sends the core to standard output, so that cannot be a terminal or take --json");
    return NULL;
}

static failure *run_pack(struct request *request)
{
    return convert(request, true);
}

static failure *run_unpack(struct request *request)
{
    return convert(request, false);
}

const struct command pack_command = {
    .name = "pack",
    .operands = "CORE -o FILE",
    .summary = "compress a core so that it can still be read in place",
    .details = "Write an LZ4 file with an index. Every command reads it without unpacking it, and lz4 "
               "-d\nrestores the original. CORE may be - for a pipe.",
    .options = TAKES(OUTPUT_FILE) | TAKES(FORCE) | TAKES_WRAPPING,
    .input = READS_NOTHING,
    .fewest_operands = 1,
    .most_operands = 1,
    .check = check,
    .run = run_pack,
};

const struct command unpack_command = {
    .name = "unpack",
    .operands = "CORE -o FILE",
    .summary = "write the plain core, which cuda-gdb needs",
    .details = "Take a core out of any wrapping that we read: packed, compressed or an archive.",
    .options = TAKES(OUTPUT_FILE) | TAKES(FORCE) | TAKES_WRAPPING,
    .input = READS_NOTHING,
    .fewest_operands = 1,
    .most_operands = 1,
    .check = check,
    .run = run_unpack,
};
