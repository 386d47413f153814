// Warps 0 and 1 wait at barrier 1 for 96 threads. Warp 2, which they wait for, is at barrier 2.
#include "sample.h"

__global__ void hand_over(float *data)
{
    if (threadIdx.x < 64)
        asm volatile("bar.sync 1, 96;" ::: "memory");
    else
        asm volatile("bar.sync 2, 96;" ::: "memory");
    data[threadIdx.x] = threadIdx.x;
}

int main()
{
    hand_over<<<1, 96>>>(device_zeros<float>(96));
    return wait_for_kernel();
}
