// Two threads each open the core, and print the innermost function of the thread at fault.
#include <cudbg-core.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *read_core(void *path)
{
    struct cudbgcore *core;
    size_t thread;
    struct cudbgcore_frame frame = {.size = sizeof frame};
    struct cudbgcore_value value = {.size = sizeof value};
    if (cudbgcore_open(path, &core) || cudbgcore_focus(core, &thread) ||
        cudbgcore_evaluate(core, thread, 0, "row + 1", &value) ||
        cudbgcore_get_frame(core, thread, 0, &frame))
        exit(1);
    puts(frame.function);
    cudbgcore_close(core);
    return NULL;
}

int main(int count, char **words)
{
    pthread_t other;
    if (count != 2 || pthread_create(&other, NULL, read_core, words[1]))
        return 2;
    read_core(words[1]);
    return pthread_join(other, NULL);
}
