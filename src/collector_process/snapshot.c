#include "collector_process/snapshot.h"

#include "collector_process/watchdog.h"
#include "host/capture.h"
#include "journal.h"
#include "launch/dump.h"
#include "launch/processes.h"
#include "launch/settings.h"
#include "view/screen.h"

#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

// For the call that is under way at the deadline.
enum { GRACE_SECONDS = 5 };

static bool read_target(void *source, uint64_t address, uint64_t size, void *buffer)
{
    struct iovec here = {buffer, size},
                 there = {(void *)address, size}; // NOLINT(performance-no-int-to-ptr): not ours
    return process_vm_readv(*(const pid_t *)source, &here, 1, &there, 1, 0) == (ssize_t)size;
}

static failure *publish(const struct snapshot *snapshot, const char *suffix)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s.core", snapshot->stem, suffix);
    // With skip_abort, two dumps can fall in one second.
    for (int copy = 2; access(path, F_OK) == 0; copy++)
        snprintf(path, sizeof path, "%s%s.%d.core", snapshot->stem, suffix, copy);
    return rename(snapshot->draft, path) == 0 ? NULL : fail_errno("cannot create %s", path);
}

static void read_journal(const struct duty *duty, pid_t target, struct host_record *record)
{
    char path[PATH_MAX];
    struct text maps = {0};
    snprintf(path, sizeof path, "%s/" JOURNAL_PREFIX "%s-%d", duty->spool, own_host_name(), target);
    process_read(target, "maps", &maps);
    failure *error = journal_read(path, text_span(&maps), record);
    if (error)
        complain("warning: the allocations of process %d are not known: %s", target, error->message);
    failure_free(error);
    text_free(&maps);
}

static failure *add_driver_core(const struct snapshot *snapshot, const struct duty *duty)
{
    watchdog_allow(duty->deadline + GRACE_SECONDS);
    CUDBGResult result = API_CALL(duty->engine.api, generateCoredump, snapshot->draft,
                                  duty->memory == MEMORY_NONE ? CUDBG_COREDUMP_LIGHTWEIGHT_FLAGS
                                                              : CUDBG_COREDUMP_DEFAULT_FLAGS);
    return result == CUDBG_SUCCESS
               ? publish(snapshot, ".driver")
               : fail(CUDBGCORE_IO, "generateCoredump gave %s", cudbgGetErrorString(result));
}

failure *snapshot_take(struct snapshot *snapshot, const struct duty *duty, const struct inventory *inventory)
{
    char scratch[2 * PATH_MAX];
    snprintf(snapshot->draft, sizeof snapshot->draft, "%s/" DRAFT_PREFIX "%d", duty->spool, getpid());
    snprintf(scratch, sizeof scratch, "%s.light", snapshot->draft);
    snprintf(snapshot->stem, sizeof snapshot->stem, "%s/" CORE_PREFIX "%s-%d-%lld", duty->spool,
             own_host_name(), snapshot->target, (long long)time(NULL));
    struct host_record record = {0};
    read_journal(duty, snapshot->target, &record);
    pid_t thread = process_live_thread(snapshot->target);
    struct collection_plan plan = {duty->engine.api,
                                   inventory,
                                   &record,
                                   {read_target, &thread},
                                   snapshot->draft,
                                   scratch,
                                   duty->memory,
                                   duty->max_size,
                                   duty->deadline,
                                   API_MAJOR,
                                   duty->engine.driver_minor};
    struct collection *collection = NULL;
    failure *error = collection_create(&plan, &collection);
    if (!error) {
        snapshot->collection = collection;
        watchdog_allow(duty->deadline + GRACE_SECONDS);
        error = collection_run(collection);
        watchdog_allow(DUMP_PATIENCE);
        snapshot->collection = NULL;
    }
    if (!error)
        error = publish(snapshot, "");
    collection_free(collection);
    host_record_free(&record);
    return error || !duty->with_driver_core ? error : add_driver_core(snapshot, duty);
}

failure *snapshot_rescue(struct snapshot *snapshot, const char *what_happened)
{
    struct collection *collection = snapshot->collection;
    failure *error = collection ? collection_abandon(collection, what_happened) : NULL;
    return error || !collection ? error : publish(snapshot, "");
}
