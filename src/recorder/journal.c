// The journal's file: a shared mapping, so that what is stored in it outlives the process however that ends.
#include "command_line.h"
#include "launchers.h"
#include "recorder/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct recording recording;
static bool started;
static char folder[PATH_MAX];
static PER_THREAD uint32_t own_thread_id;
static void (*real_abort)(void);

void recording_lock(void)
{
    pthread_mutex_lock(&lock);
}

void recording_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

uint32_t thread_id(void)
{
    if (!own_thread_id)
        own_thread_id = (uint32_t)syscall(SYS_gettid);
    return own_thread_id;
}

static string_ref journal_add_bytes(struct journal *journal, const char *bytes, size_t size)
{
    string_ref at = journal->string_size;
    if (size >= JOURNAL_STRING_BYTES - at)
        return 0;
    memcpy(journal->strings + at, bytes, size);
    STORE(&journal->string_size, at + (uint32_t)size + 1);
    return at;
}

string_ref journal_add_string(struct journal *journal, const char *string)
{
    return string && *string ? journal_add_bytes(journal, string, strlen(string)) : 0;
}

static size_t read_file(const char *path, char *buffer, size_t room)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    for (ssize_t part; descriptor >= 0 && (part = read(descriptor, buffer + size, room - size)) > 0;)
        size += (size_t)part;
    if (descriptor >= 0)
        close(descriptor);
    return size;
}

static const char *own_variable(const void *context, const char *name)
{
    (void)context;
    return getenv(name);
}

// /proc/self would show nothing once the main thread has ended.
static void describe_process(struct journal *journal, const char *host)
{
    struct process_row *process = &journal->process;
    process->pid = (uint32_t)getpid();
    process->is_recorded = true;
    static char raw[COMMAND_BYTES];
    static struct command_line command;
    clean_command(raw, read_file("/proc/thread-self/cmdline", raw, sizeof raw), &command);
    journal->string_size = 1;
    process->command = journal_add_bytes(journal, command.words, command.size);
    process->word_count = command.count;
    process->host = journal_add_string(journal, host);
    struct rank rank = read_rank(own_variable, NULL);
    process->rank_variable = journal_add_string(journal, rank.variable);
    process->rank = rank.rank;
    process->local_rank = rank.local_rank;
    process->world_size = rank.world_size;
    process->job = journal_add_string(journal, read_job(own_variable, NULL).text);
    for (int id = 0; id < CALL_COUNT; id++)
        recording.call_names[id] = journal_add_string(journal, calls[id].name);
    journal->stack_word_count = 1;
    journal->magic = JOURNAL_MAGIC;
}

// A full disk or a limit on file size would kill the program with a signal, so all the room is taken now.
static struct journal *map_journal(const char *path)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof(struct journal))
        return NULL;
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return NULL;
    void *journal = MAP_FAILED;
    // The mapping keeps the lock, which tells `run` that this process lives.
    flock(descriptor, LOCK_EX | LOCK_NB);
    if (posix_fallocate(descriptor, 0, sizeof(struct journal)) == 0)
        journal = mmap(NULL, sizeof(struct journal), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (journal != MAP_FAILED) {
        madvise(journal, sizeof(struct journal), MADV_DONTFORK);
        madvise(journal, sizeof(struct journal), MADV_DONTDUMP);
        return journal;
    }
    unlink(path);
    return NULL;
}

static void *map_private(size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    madvise(memory, size, MADV_DONTDUMP);
    return memory;
}

// The driver writes its core there too. The job may have removed the folder, or become another user.
static void ensure_folder(void)
{
    for (char *end = folder; access(folder, F_OK) != 0 && (end = strchr(end + 1, '/'));) {
        *end = 0;
        mkdir(folder, 0700);
        *end = '/';
    }
    mkdir(folder, 0700);
    // The path is not shown: whoever knows it can write there.
    if (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) != 0)
        dprintf(STDERR_FILENO,
                "cudbg-core: warning: process %d (user %u) cannot write to the folder given to run, and will "
                "leave no core: %m\n",
                getpid(), geteuid());
}

static void start(bool has_unwinder)
{
    static char host[HOST_NAME_MAX + 1], path[sizeof folder + 128], draft[sizeof path];
    ensure_folder();
    gethostname(host, sizeof host - 1);
    snprintf(path, sizeof path, "%s/" JOURNAL_PREFIX "%s-%d", folder, host, getpid());
    snprintf(draft, sizeof draft, "%s/draft-%s-%d", folder, host, getpid());
    recording.allocations = map_private(allocation_index_size);
    recording.kernels = map_private(kernel_index_size);
    recording.records = map_private(record_index_size);
    recording.sites = map_private(site_index_size);
    recording.python = map_private(python_search_size);
    bool has_indexes = recording.allocations && recording.kernels && recording.records && recording.sites &&
                       recording.python;
    struct journal *journal = has_indexes ? map_journal(draft) : NULL;
    if (!journal)
        return;
    journal->lacks_unwinder = !has_unwinder;
    describe_process(journal, host);
    rename(draft, path);
    recording.journal = journal;
}

struct recording *recording_get(void)
{
    if (!LOAD(&started) && folder[0]) {
        bool has_unwinder = stacks_load_unwinder();
        recording_lock();
        if (!started)
            start(has_unwinder);
        STORE(&started, true);
        recording_unlock();
    }
    return recording.journal ? &recording : NULL;
}

// The child has none of the mappings, and starts a journal of its own if it ever calls the driver.
static void forget_parent(void)
{
    lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    recording = (struct recording){0};
    started = false;
    own_thread_id = 0;
    stacks_forget_parent();
}

__attribute__((constructor)) static void prepare(void)
{
    const char *name = getenv(JOURNAL_FOLDER_VARIABLE);
    real_abort = (void (*)(void))libc_dlsym()(RTLD_NEXT, "abort");
    if (name && pthread_atfork(NULL, NULL, forget_parent) == 0)
        snprintf(folder, sizeof folder, "%s", name);
}

// The driver aborts right after its dump, perhaps before `run` has seen the process's mappings.
EXPORTED void abort(void)
{
    struct journal *journal = recording.journal;
    if (journal)
        STORE(&journal->maps_size,
              (uint32_t)read_file("/proc/thread-self/maps", journal->maps, JOURNAL_MAPS_BYTES));
    (real_abort ? real_abort : (void (*)(void))libc_dlsym()(RTLD_NEXT, "abort"))();
    __builtin_trap();
}
