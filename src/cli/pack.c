// pack and unpack.
#include "store/pack.h"

#include "cli/command.h"
#include "cli/destination.h"
#include "view/outcomes.h"
#include "view/progress.h"
#include "json/outcomes.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct conversion {
    bool packs;
    struct output_file file;
    uint64_t plain_size, size;
    int outline; // for standard output, which cannot be read again: the core's header and section table alone
    int outline_error;
};

// Copies what the bytes have of the range.
static void outline_range(struct conversion *conversion, uint64_t position, struct span bytes, uint64_t start,
                          uint64_t size)
{
    uint64_t first = MAX(position, start), end = position + bytes.size;
    if (first >= end || first - start >= size)
        return;
    size_t count = MIN(end - first, size - (first - start));
    if (pwrite(conversion->outline, bytes.bytes + (first - position), count, (off_t)first) != (ssize_t)count)
        conversion->outline_error = errno;
}

static void outline_bytes(void *context, uint64_t position, struct span bytes)
{
    struct conversion *conversion = context;
    Elf64_Ehdr header;
    Elf64_Shdr first = {0};
    outline_range(conversion, position, bytes, 0, sizeof header);
    if (pread(conversion->outline, &header, sizeof header, 0) != sizeof header || !header.e_shoff)
        return;
    outline_range(conversion, position, bytes, header.e_shoff, sizeof first);
    if (header.e_shnum ||
        pread(conversion->outline, &first, sizeof first, (off_t)header.e_shoff) == sizeof first)
        outline_range(conversion, position, bytes, header.e_shoff,
                      MIN(header.e_shnum ? header.e_shnum : first.sh_size, LIMIT_SECTIONS) *
                          header.e_shentsize);
}

static failure *convert_entry(void *context, struct entry *entry, bool *is_done)
{
    (void)is_done;
    struct conversion *conversion = context;
    const char *name = conversion->file.path ? conversion->file.path : "the output";
    failure *error = container_identify(entry->start);
    entry->observe = conversion->file.path ? NULL : outline_bytes;
    entry->observer = conversion;
    if (!error)
        error = conversion->packs
                    ? pack_entry(entry, conversion->file.stream, name, show_progress, &conversion->size)
                    : entry_copy(entry, conversion->file.stream, conversion->file.path != NULL, name);
    conversion->plain_size = entry->position;
    conversion->size = conversion->packs ? conversion->size : entry->position;
    return error;
}

static failure *open_outline(const struct conversion *conversion, struct store **store)
{
    errno = conversion->outline_error;
    return errno || ftruncate(conversion->outline, (off_t)conversion->plain_size) != 0
               ? fail_errno("cannot check that the core is whole")
               : store_open_descriptor(conversion->outline, store);
}

// A pipe whose writer died looks just like one that has ended.
static void check_result(struct request *request, const struct conversion *conversion)
{
    struct store *store = NULL;
    struct container container;
    if (!damage_absorb(&request->session.damage, request->is_silent
                                                     ? open_outline(conversion, &store)
                                                     : store_open(request->options.output, &store)) &&
        !damage_absorb(&request->session.damage, container_read(store, &container)))
        damage_absorb(&request->session.damage, container_check_whole(store, &container));
    store_close(store);
}

static failure *convert(struct request *request, bool packs)
{
    const char *input = request->options.operands[0], *path = request->options.output;
    struct conversion conversion = {packs, .outline = memfd_create("outline", MFD_CLOEXEC)};
    struct session_plan plan = request_plan(request);
    struct unwrapping how = session_unwrapping(&request->session, &plan);
    failure *error = destination_open(&request->options, input, &conversion.file);
    if (!error)
        error = fail_within(unwrap_one(input, &how, convert_entry, &conversion), input);
    request->is_silent = !conversion.file.path;
    if (!error && packs && request->session.damage.count && !request->is_silent)
        error = pack_withdraw_end(conversion.file.stream, path, conversion.plain_size, &conversion.size);
    error = destination_close(&conversion.file, error);
    clear_progress();
    if (!error && !(packs && request->session.damage.count))
        check_result(request, &conversion);
    close(conversion.outline);
    if (error || request->is_silent)
        return error;
    if (packs)
        ANSWER(request, packed, path, conversion.size, conversion.plain_size);
    else
        ANSWER(request, unpacked, path, conversion.size);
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
    .options = {TAKES(OUTPUT_FILE), TAKES(FORCE), TAKES_WRAPPING},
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
    .options = {TAKES(OUTPUT_FILE), TAKES(FORCE), TAKES_WRAPPING},
    .input = READS_NOTHING,
    .fewest_operands = 1,
    .most_operands = 1,
    .check = check,
    .run = run_unpack,
};
