#include "collector_process/watchdog.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { TICKS_PER_SECOND = 10, RESCUE_SECONDS = 60 };

// Ticks and not a clock, so that the time for which a job is suspended does not count.
static atomic_long ticks_left;
static atomic_bool has_crashed;
static void (*last_word)(void *, const char *);

static void park(int number)
{
    (void)number;
    has_crashed = true;
    for (;;)
        pause();
}

static void *watch(void *context)
{
    for (long left; !has_crashed && (left = ticks_left) != 1; usleep(1000000 / TICKS_PER_SECOND))
        if (left)
            atomic_compare_exchange_strong(&ticks_left, &left, left - 1);
    // The rescue may itself wait for a lock that the lost thread holds.
    sigset_t none;
    sigemptyset(&none);
    sigaddset(&none, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &none, NULL);
    alarm(RESCUE_SECONDS);
    last_word(context, has_crashed ? "crashed" : "hung");
    _exit(EXIT_FAILURE);
}

failure *watchdog_start(void (*rescue)(void *context, const char *what_happened), void *context)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    last_word = rescue;
    if ((errno = pthread_create(&(pthread_t){0}, NULL, watch, context)))
        return fail_errno("cannot start a thread");
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = park}, NULL);
    return NULL;
}

void watchdog_allow(double seconds)
{
    ticks_left = seconds > 0 ? 2 + (long)(MIN(seconds, 1e9) * TICKS_PER_SECOND) : 0;
}
