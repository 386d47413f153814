"""Programs whose host cores are hard to unwind."""
from . import stand_in

HANDLER = """#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>
static sem_t is_handling;
static void handle(int number) {
    sem_post(&is_handling);
    for (;;)
        pause();
}
static void *interrupted(void *unused) {
    raise(SIGUSR1);
    return unused;
}
__attribute__((constructor)) static void start(void) {
    sem_init(&is_handling, 0, 0);
    signal(SIGUSR1, handle);
    pthread_create(&(pthread_t){0}, NULL, interrupted, NULL);
    sem_wait(&is_handling);
}
"""


def with_signal_handler(folder):
    """The trainer, with a thread that stays in a handler."""
    (folder / "handler.c").write_text(HANDLER)
    stand_in.driver()
    return stand_in.compile_host(folder / "handling", stand_in.SOURCES / "trainer.c", folder / "handler.c",
                                 *stand_in.LINK, "-ldl")


def assert_unwound_through_handler(threads):
    stacks = [[(frame["function"], frame["line"]) for frame in thread["frames"]
               if (frame["file"] or "").endswith("handler.c")] for thread in threads]
    [(handler, caller)] = filter(None, stacks)
    assert handler[0] == "handle" and caller == ("interrupted", 12)
