// Loops that wait, in the forms that libraries write them, and loops that only look as if they might.
// Each kernel takes the words to poll and a goal. A comment marks each line that a test names.
#include <cuda/atomic>
#include <cstdio>

using u64 = unsigned long long;
#define KERNEL(name, type) extern "C" __global__ void name(volatile type *words, type goal, volatile unsigned *stop)

KERNEL(with_abort_first, u64)
{
    while (!*stop && words[2] < goal)
        __nanosleep(40);
    words[0] = 1;
}

KERNEL(flag_with_abort, unsigned)
{
    for (unsigned spins = 1; !words[3]; spins++)
        if (spins % 1000 == 0 && *stop)
            break;
    words[0] = 1;
}

KERNEL(with_backoff, unsigned)
{
    cuda::atomic_ref<unsigned> counter(const_cast<unsigned &>(words[1]));
    for (unsigned delay = 8; counter.load(cuda::memory_order_acquire) != goal; delay = min(2 * delay, 4096))
        __nanosleep(delay);
    words[0] = 1;
}

KERNEL(with_timeout, int)
{
    long long start = clock64();
    while (words[1] > goal)
        if (clock64() - start > 1ll << 40) {
            printf("gave up\n");
            __trap();
        }
    words[0] = 1;
}

KERNEL(with_warning, unsigned)
{
    for (unsigned spins = 1; words[1] < goal; spins++)
        if (spins == 1 << 30)
            printf("still waiting\n");
    words[0] = 1;
}

KERNEL(wrapping, unsigned)
{
    while ((int)(words[1] - goal) < 0)
        ;
    words[0] = 1;
}

KERNEL(with_credit, u64)
{
    while (words[1] + 8 < goal)
        ;
    words[0] = 1;
}

KERNEL(top_bit, unsigned)
{
    while (((words[1] ^ goal) & 0x80000000) == 0)
        ;
    words[0] = 1;
}

KERNEL(float_sentinel, float)
{
    while (words[1] != goal)
        ;
    words[0] = 1;
}

KERNEL(lock, unsigned)
{
    while (atomicCAS(const_cast<unsigned *>(words + 1), 0, goal) != 0)
        ;
    words[0] = 1;
}

KERNEL(adding_zero, unsigned)
{
    while (atomicAdd(const_cast<unsigned *>(words + 1), 0) < goal)
        ;
    words[0] = 1;
}

// One lane in eight has a flag, as in NCCL's LL128.
KERNEL(voting, unsigned)
{
    bool has_flag = threadIdx.x % 8 == 7, must_reload;
    do
        must_reload = (words[threadIdx.x] != goal) & has_flag;
    while (__any_sync(~0u, must_reload));
    words[0] = 1;
}

// One thread looks for the block, as in Triton.
KERNEL(relayed, unsigned)
{
    __shared__ unsigned seen;
    do {
        __syncthreads();
        if (threadIdx.x == 0)
            seen = words[1];
        __syncthreads();
    } while (seen != goal);
    words[0] = 1;
}

KERNEL(idle_worker, unsigned)
{
    for (float *data = (float *)stop;;)
        if (words[1] == goal) {
            data[threadIdx.x] = sqrtf(data[threadIdx.x + goal]);
            goal++;
        }
}

KERNEL(with_patience, unsigned)
{
    int tries = 1 << 30;
    while (words[1] != goal && --tries)
        ;
    words[0] = tries;
}

KERNEL(first_of_two, unsigned)
{
    while (words[1] < goal || words[2] < goal)
        ;
    words[0] = 1;
}

KERNEL(all_flags, unsigned)
{
    for (bool are_set = false; !are_set;) {
        are_set = true;
#pragma unroll 1
        for (unsigned i = 0; i < goal % 4; i++)
            are_set &= words[i] >= goal;
    }
    words[9] = 1;
}

// These make progress.

KERNEL(timed_sum, unsigned)
{
    unsigned sum = 0;
    for (long long start = clock64(); sum < goal && clock64() - start < 1ll << 40;)
        sum += words[1];
    *stop = sum;
}

KERNEL(timed_search, unsigned)
{
    float value = 1;
    for (long long start = clock64(); !*stop && clock64() - start < 1ll << 40;)
        value = value * 1.0001f + 2;
    words[0] = value;
}

KERNEL(scan, unsigned)
{
    unsigned slot = 0;
    while (words[slot % 64] != goal)
        slot++;
    *stop = slot;
}

KERNEL(chase, unsigned)
{
    unsigned slot = 0;
    while (slot != goal)
        slot = words[slot % 64];
    *stop = slot;
}

KERNEL(search_until_stopped, unsigned)
{
    unsigned state = threadIdx.x;
    while (!*stop && state != goal)
        state = (state ^ state >> 7) * 2654435761u + 1;
    words[0] = state;
}

KERNEL(sparse_work, unsigned)
{
#pragma unroll 1
    for (unsigned i = 0; i < goal && !*stop; i++)
        if (i % 16 == threadIdx.x)
            words[i % 64] = __float_as_uint(sqrtf(i));
}

KERNEL(take_tickets, unsigned)
{
    while (atomicAdd(const_cast<unsigned *>(words), 1) < goal)
        ;
}

KERNEL(retry_swap, unsigned)
{
    for (unsigned expected, old = 0; goal; goal--)
        do {
            expected = old;
            old = atomicCAS(const_cast<unsigned *>(words), expected, expected * 3 + 1);
        } while (old != expected);
}

KERNEL(sum_samples, unsigned)
{
    unsigned sum = 0;
    while (sum < goal)
        sum += words[1];
    *stop = sum;
}

#if __CUDA_ARCH__ >= 900
__device__ __forceinline__ void await_phase(u64 *barrier, unsigned parity)
{
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }"
                 :: "r"((unsigned)__cvta_generic_to_shared(barrier)), "r"(parity) : "memory");
}

// Barrier n is awaited on the line that says so, so a loop's address tells whose it is.
KERNEL(pipeline, unsigned)
{
    __shared__ u64 barriers[3];
#pragma unroll
    for (int turn = 0; turn < 3; turn++) {
        words[turn] = goal;
        await_phase(barriers + 0, goal); // barrier 0
        words[turn + 8] = words[turn + 4];
        await_phase(barriers + 1, goal); // barrier 1
        words[turn + 16] += goal;
        await_phase(barriers + 2, goal); // barrier 2
    }
}
#endif
