// Warp 0 polls a flag that nobody sets, warp 1 waits for it at a barrier, and warp 2 leaves.
#include "sample.h"

__global__ void await_peer(float *data, volatile int *flag, int step)
{
    int warp = threadIdx.x >> 5;
    if (warp == 2)
        return;
    if (warp == 0)
        while (*flag < step) {
        }
    __syncthreads();
    data[threadIdx.x] = warp + step;
}

int main()
{
    int *flag = device_array<int>(1, [](int) { return 6; });
    await_peer<<<2, 96>>>(device_zeros<float>(96), flag, 7);
    return wait_for_kernel();
}
