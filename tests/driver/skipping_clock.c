// Preloaded, it lets a test say when time is up, so that no test has to finish its work before a short
// deadline.
//   SKIPPING_CLOCK   once this file exists, the monotonic clock is a day ahead, in this process and its forks
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DAY = 24 * 60 * 60 };

static char path[4096];
static atomic_bool has_skipped, is_hurried;

// The stand-in's debugger engine calls these two.
void clock_skip(void);
void clock_hurry(void);

void clock_skip(void)
{
    has_skipped = true;
}

void clock_hurry(void)
{
    is_hurried = true;
}

__attribute__((constructor)) static void start(void)
{
    const char *named = getenv("SKIPPING_CLOCK");
    snprintf(path, sizeof path, "%s", named ? named : "");
    unsetenv("SKIPPING_CLOCK");
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    __typeof__(clock_gettime) *next = dlsym(RTLD_NEXT, "clock_gettime");
    int result = next(clock_id, tp);
    if (clock_id == CLOCK_MONOTONIC && (has_skipped || (*path && access(path, F_OK) == 0)))
        tp->tv_sec += DAY;
    return result;
}

int usleep(useconds_t useconds)
{
    return is_hurried ? 0
                      : nanosleep(&(struct timespec){useconds / 1000000, useconds % 1000000 * 1000L}, NULL);
}
