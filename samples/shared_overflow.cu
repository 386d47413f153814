// One key is far larger than the shared array that it indexes.
#include "sample.h"

__global__ void last_owner(int *out, const int *keys)
{
    __shared__ int owner[32];
    int self = threadIdx.x;
    owner[self] = -1;
    __syncthreads();
    int key = keys[self];
    owner[key] = self;
    __syncthreads();
    out[self] = owner[self] + key;
}

int main()
{
    int *keys = device_array<int>(32, [](int i) { return i == 9 ? 100000 : i; });
    last_owner<<<1, 32>>>(device_zeros<int>(32), keys);
    return wait_for_kernel();
}
