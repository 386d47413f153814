#include "launch/dump.h"

#include "core/container.h"
#include "store/unwrap.h"
#include "view/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

bool dump_request(const char *pipe, enum dump_kind kind)
{
    struct stat status;
    int descriptor = open(pipe, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    sighandler_t before = signal(SIGPIPE, SIG_IGN);
    errno = ENXIO;
    bool sent = fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) &&
                write(descriptor, &(char){(char)kind}, 1) == 1;
    int problem = errno;
    signal(SIGPIPE, before);
    close(descriptor);
    errno = problem;
    return sent;
}

static failure *read_through(void *context, struct entry *entry, bool *is_done)
{
    (void)context, (void)is_done;
    static char buffer[1 << 16];
    while (entry_read(entry, buffer, sizeof buffer))
        ;
    return NULL;
}

static bool stream_is_whole(const char *path)
{
    struct damage damage = {0};
    damage_absorb(&damage,
                  unwrap_one(path, &(struct unwrapping){is_gpu_core, .damage = &damage}, read_through, NULL));
    return !damage.count;
}

bool dump_is_whole(const char *path)
{
    if (same_text(strrchr(path, '.'), GZIP_SUFFIX))
        return stream_is_whole(path);
    struct store *store = NULL;
    struct container container;
    failure *error = store_open(path, &store);
    if (!error)
        error = container_read(store, &container);
    if (!error)
        error = container_check_whole(store, &container);
    bool is_whole = !error;
    failure_free(error);
    store_close(store);
    return is_whole;
}

void end_for_fault(pid_t pid)
{
    complain("ending process %d: it has a GPU fault, and could go on with corrupt data", pid);
    kill(pid, SIGKILL);
}

uint64_t dump_progress(const char *pattern)
{
    glob_t found = {0};
    uint64_t progress = 0;
    struct stat status;
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        progress += 1 + (stat(found.gl_pathv[i], &status) == 0 ? (uint64_t)status.st_size : 0);
    globfree(&found);
    return progress;
}
