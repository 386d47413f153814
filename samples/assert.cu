// Thread 5 fails the second of two assertions.
#include "sample.h"
#include <cassert>

__global__ void scatter(int *out, const int *slots, int limit)
{
    int slot = slots[threadIdx.x];
    assert(slot >= 0);
    assert(slot < limit && "slot is past the end");
    out[slot] = limit;
}

int main()
{
    int *slots = device_array<int>(32, [](int i) { return i == 5 ? 4242 : i; });
    scatter<<<1, 32>>>(device_zeros<int>(32), slots, 32);
    return wait_for_kernel();
}
