// Prints the nanoseconds that one launch and one allocation take, 20 frames deep, with N threads doing the
// same.
#include "driver.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEPTH = 20, ROUNDS = 200, BATCH = 1000, MOST_THREADS = 64 };

struct cost {
    double launch, allocation, release;
};

static handle kernel;

// This thread's own time, which counts spinning on a lock but not waiting for a core.
static double lap(double *since)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double before = *since;
    *since = (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
    return (*since - before) / (ROUNDS * BATCH);
}

__attribute__((noinline)) static void descend(struct cost *cost)
{
    device_pointer addresses[BATCH] = {0};
    double since = 0;
    if (backtrace((void *[DEPTH]){0}, DEPTH) < DEPTH) {
        descend(cost);
        __asm__ volatile("");
        return;
    }
    cuCtxSetCurrent(0xc0);
    lap(&since);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < BATCH; i++)
            cuMemAlloc_v2(&addresses[i], 512);
        cost->allocation += lap(&since);
        for (int i = 0; i < BATCH; i++)
            cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, (void *[]){&addresses[i], &addresses[0]}, NULL);
        cost->launch += lap(&since);
        for (int i = 0; i < BATCH; i++)
            cuMemFree_v2(addresses[i]);
        cost->release += lap(&since);
    }
}

static void *measure(void *cost)
{
    descend(cost);
    return NULL;
}

// For a caller that has built a stack of its own.
double launch_cost(void);
double launch_cost(void)
{
    device_pointer address = 0;
    double since = 0;
    cuCtxSetCurrent(0xc0);
    cuModuleGetFunction(&kernel, 1, "kernel");
    lap(&since);
    for (int i = 0; i < ROUNDS * BATCH; i++)
        cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, (void *[]){&address, &address}, NULL);
    return lap(&since);
}

int main(int count, char **words)
{
    static struct cost costs[MOST_THREADS], sum;
    pthread_t workers[MOST_THREADS];
    int threads = count > 1 ? (int)strtol(words[1], NULL, 10) % MOST_THREADS : 1;
    cuModuleGetFunction(&kernel, 1, "kernel");
    for (int i = 0; i < threads; i++)
        pthread_create(&workers[i], NULL, measure, &costs[i]);
    for (int i = 0; i < threads; i++) {
        pthread_join(workers[i], NULL);
        sum = (struct cost){sum.launch + costs[i].launch, sum.allocation + costs[i].allocation,
                            sum.release + costs[i].release};
    }
    printf("%f %f %f\n", sum.launch / threads, sum.allocation / threads, sum.release / threads);
}
