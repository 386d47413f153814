// Every kind of memory with known values in it, for `cudbg-core run`. The argument chooses how it ends:
// freed (the default) reads a freed buffer, and crowd does that with the whole GPU busy. spin hangs until
// SIGUSR1 comes, and then ends well.
#include "sample.h"

#include <csignal>
#include <cstring>

__constant__ int constant_value = 1001;
__device__ int device_value = 1002;

__device__ __noinline__ int add_up(const volatile int *stale, const int *stack, int known)
{
    return stack[threadIdx.x % 4] + known + *stale;
}

__global__ void consume(const volatile int *stale, int *live, const volatile int *mapped, const int *managed)
{
    __shared__ int shared_value;
    int stack[4] = {2001, 2002, 2003, 2004};
    shared_value = 1003;
    __syncthreads();
    while (mapped[1] || blockIdx.x > 0) {
    }
    __nanosleep(1000000);
    *live = add_up(stale, stack, constant_value + device_value + shared_value + *live + *mapped + *managed);
}

static volatile int *hold;

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "freed";
    int *stale, *mapped, *managed, sms;
    check(cudaMalloc(&stale, 4 << 20), "cudaMalloc"); // made
    int *live = device_array<int>(256, [](int i) { return 3000 + i; });
    check(cudaHostAlloc(&mapped, 4096, cudaHostAllocMapped), "cudaHostAlloc");
    check(cudaMallocManaged(&managed, 4096), "cudaMallocManaged");
    check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0), "cudaDeviceGetAttribute");
    mapped[0] = 1004;
    managed[0] = 1005;
    hold = &mapped[1];
    *hold = std::strcmp(mode, "spin") == 0;
    std::signal(SIGUSR1, [](int) { *hold = 0; });
    // This loads the module now. At the launch, it could be loaded into the range that was just freed.
    cudaFuncAttributes attributes;
    check(cudaFuncGetAttributes(&attributes, consume), "cudaFuncGetAttributes");
    if (!*hold)
        check(cudaFree(stale), "cudaFree"); // freed
    bool crowd = std::strcmp(mode, "crowd") == 0;
    consume<<<crowd ? 8 * sms : 1, 256>>>(stale, live, mapped, managed); // launched
    return wait_for_kernel();
}
