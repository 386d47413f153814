// Reads 8-byte fields from packed 12-byte records: every other one is misaligned.
#include "sample.h"

__global__ void read_stamps(long *out, const char *records, int record_size)
{
    int index = threadIdx.x;
    const long *stamp = reinterpret_cast<const long *>(records + index * record_size);
    out[index] = *stamp + index;
}

int main()
{
    char *records = device_array<char>(32 * 12, [](int i) { return char('a' + i % 12); });
    read_stamps<<<1, 32>>>(device_zeros<long>(32), records, 12);
    return wait_for_kernel();
}
