#include "launch/dump.h"

#include "core/container.h"

#include <errno.h>
#include <fcntl.h>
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

bool dump_is_whole(const char *path)
{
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
