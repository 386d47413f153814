// The program could have scribbled over its journal, so every count and reference in it is checked.
#include "host/capture.h"

#include "core/host_calls.h"
#include "host/process.h"
#include "host/stacks.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct reading {
    const struct journal *journal;
    struct host_record *record;
    struct stack_reader stacks;
};

// False when the row is empty, or was being replaced.
static bool copy_row(void *row, const void *place, size_t size, const uint64_t *number)
{
    uint64_t before = __atomic_load_n(number, __ATOMIC_ACQUIRE);
    memcpy(row, place, size);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return before && before == __atomic_load_n(number, __ATOMIC_ACQUIRE);
}

static int compare_allocations(const void *left, const void *right)
{
    const struct allocation_row *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->made.call, b->made.call);
}

static void read_allocations(struct reading *reading)
{
    struct host_record *record = reading->record;
    const struct allocation_row *places = reading->journal->allocations;
    struct allocation_row row;
    for (size_t i = 0; i < JOURNAL_ALLOCATIONS; i++)
        if (copy_row(&row, &places[i], sizeof row, &places[i].made.call))
            HOST_ADD(record, allocations, row);
    ARRAY_SORT(&record->allocations, compare_allocations);
    size_t ranges = reading->journal->forgotten_count;
    for (size_t i = 0; i < MIN(ranges, JOURNAL_FORGOTTEN); i++)
        HOST_ADD(record, forgotten, reading->journal->forgotten[i]);
}

static void settle_allocations(struct reading *reading)
{
    struct host_record *record = reading->record;
    size_t kept = 0, count = record->allocations.count;
    for (size_t i = 0; i < count; i++) {
        struct allocation_row row = record->allocations.items[i];
        // A freed range that was handed out again, whole, explains nothing any more.
        const struct allocation_row *next = i + 1 < count ? &record->allocations.items[i + 1] : NULL;
        if (next && next->address == row.address && next->size >= row.size &&
            !allocation_is_live(record, &row))
            continue;
        row.made.stack = keep_stack(&reading->stacks, row.made.stack);
        row.freed = row.freed.call ? row.freed : (struct allocation_event){0};
        row.freed.stack = keep_stack(&reading->stacks, row.freed.stack);
        record->allocations.items[kept++] = row;
    }
    record->allocations.count = kept;
}

static void read_calls(struct reading *reading)
{
    const struct api_call_row *places = reading->journal->calls;
    struct api_call_row row;
    for (size_t i = 0; i < JOURNAL_CALLS; i++)
        if (copy_row(&row, &places[i], sizeof row, &places[i].number))
            HOST_ADD(reading->record, calls, row);
    ARRAY_SORT(&reading->record->calls, compare_leading_u64);
}

// After the calls, so that one which leaves the ring meanwhile is not missed.
static void read_marks(struct reading *reading)
{
    const struct journal *journal = reading->journal;
    struct host_record *record = reading->record;
    // This row says that launches were counted, even if there were none.
    HOST_ADD(record, launch_counts, {0});
    for (size_t i = 0; i < JOURNAL_MARKS; i++) {
        struct journal_mark mark = journal->marks[i];
        if (mark.count && mark.kind == API_LAUNCH)
            HOST_ADD(record, launch_counts, {mark.count, mark.kernel});
        if (mark.number)
            HOST_ADD(record, earlier,
                     {mark.number, mark.number, .context = mark.context, .stream = mark.stream,
                      .kind = mark.kind, .thread = mark.thread, .kernel = mark.kernel});
    }
    // A call that left the ring meanwhile would count twice.
    if (journal->marks[0].count || !record->process.count ||
        __atomic_load_n(&journal->process.calls_made, __ATOMIC_ACQUIRE) != record->process.items->calls_made)
        record->launch_counts.count = 0;
}

// False when later launches have gone round the ring.
static bool copy_block(const struct journal *journal, const struct api_call_row *call, uint8_t *bytes)
{
    memcpy(bytes, journal->parameters + call->block % JOURNAL_PARAMETER_BYTES, call->block_size);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return __atomic_load_n(&journal->parameter_end, __ATOMIC_ACQUIRE) - call->block <=
           JOURNAL_PARAMETER_BYTES;
}

// The blocks of one kernel's launches with the same dimensions, which a grid cannot tell apart.
struct look_alikes {
    uint64_t latest, bytes;
};

// Of many that differ, little would be common to all, so only the first are kept. Equal ones share their
// bytes.
static bool keep_block(struct host_record *record, struct look_alikes *alike, struct api_call_row *call,
                       const uint8_t *bytes)
{
    enum { MOST_BYTES = 128 << 10 };
    if (!alike->bytes || !range_fits(alike->latest, call->block_size, record->parameters.count) ||
        memcmp(record->parameters.items + alike->latest, bytes, call->block_size) != 0) {
        if (alike->bytes + call->block_size > MOST_BYTES)
            return false;
        *alike = (struct look_alikes){record->parameters.count, alike->bytes + call->block_size};
        for (size_t i = 0; i < call->block_size; i++)
            HOST_ADD(record, parameters, {bytes[i]});
    }
    call->block = alike->latest;
    return true;
}

static void read_blocks(struct reading *reading)
{
    struct host_record *record = reading->record;
    struct map groups = {0};
    uint8_t bytes[PARAMETER_BLOCK_BYTES];
    for (size_t i = 0; i < record->calls.count; i++) {
        struct api_call_row *call = &record->calls.items[i];
        uint32_t key[] = {call->kernel, XYZ(call->grid_dim), XYZ(call->block_dim), call->block_size};
        struct look_alikes *alike = NULL;
        if (call->block_size && call->block_size <= sizeof bytes && !(call->flags & CALL_CAPTURED) &&
            !call_has_finished(record, call) && copy_block(reading->journal, call, bytes) &&
            !(alike = map_get(&groups, key, sizeof key)))
            alike = map_put_new(&groups, key, sizeof key, sizeof *alike);
        if (!alike || !keep_block(record, alike, call, bytes))
            call->block = call->block_size = 0;
    }
    map_free(&groups, NULL);
}

static void add_notices(const struct journal *journal, struct host_record *record)
{
    const char *python = host_string(record, journal->unknown_python);
    if (python)
        host_add_notice(record,
                        "host stacks have no Python frames: the process ran %s, and the recorder reads only "
                        "ordinary builds of CPython 3.10 to 3.14",
                        python);
    if (journal->lacks_python_room)
        host_add_notice(record,
                        "some host stacks have no Python frames: the recorder's room for those was used up");
    if (journal->lacks_unwinder)
        host_add_notice(
            record,
            "no host stacks were recorded: the process could load neither libunwind.so.8 nor libgcc_s.so.1");
}

static void read_all(struct reading *reading, struct span maps)
{
    const struct journal *journal = reading->journal;
    struct host_record *record = reading->record;
    HOST_ADD(record, process, journal->process);
    size_t modules = journal->module_count;
    for (size_t i = 0; i < MIN(modules, JOURNAL_MODULES); i++)
        HOST_ADD(record, modules, journal->modules[i]);
    read_allocations(reading);
    read_calls(reading);
    read_marks(reading);
    // After the rows, so that they hold whatever those refer to. They keep their offsets.
    size_t strings = journal->string_size, last_maps = journal->maps_size;
    host_add_bytes(record, journal->strings + 1, MIN(MAX(strings, 1), JOURNAL_STRING_BYTES) - 1);
    for (size_t i = 0; i < record->calls.count; i++)
        record->calls.items[i].stack = keep_stack(&reading->stacks, record->calls.items[i].stack);
    host_index_calls(record);
    settle_allocations(reading);
    read_blocks(reading);
    add_notices(journal, record);
    process_add_mappings(
        record,
        maps.size ? maps : (struct span){(const uint8_t *)journal->maps, MIN(last_maps, JOURNAL_MAPS_BYTES)});
}

failure *journal_read(const char *path, struct span maps, struct host_record *record)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail_errno("cannot open the recorder's journal");
    struct journal *journal = fstat(descriptor, &status) == 0 && status.st_size == sizeof *journal
                                  ? mmap(NULL, sizeof *journal, PROT_READ, MAP_SHARED, descriptor, 0)
                                  : MAP_FAILED;
    close(descriptor);
    struct reading reading = {
        journal, record, {journal, record, heap_alloc(JOURNAL_STACK_WORDS, sizeof(uint32_t))}};
    failure *error = NULL;
    if (journal == MAP_FAILED || journal->magic != JOURNAL_MAGIC)
        error = fail(CUDBGCORE_DAMAGED, "the recorder's journal is damaged, or from another release");
    else if (!reading.stacks.kept)
        error = fail_memory();
    else
        read_all(&reading, maps);
    free(reading.stacks.kept);
    if (journal != MAP_FAILED)
        munmap(journal, sizeof *journal);
    return error;
}
