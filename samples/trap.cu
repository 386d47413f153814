// Gives up with a trap on a header that it does not know.
#include "sample.h"

__global__ void check_header(unsigned *out, const unsigned *header)
{
    unsigned magic = header[0];
    if (magic != 0xfeedf00d)
        __trap();
    out[threadIdx.x] = magic;
}

int main()
{
    unsigned *header = device_array<unsigned>(1, [](int) { return 0xdeadbeef; });
    check_header<<<1, 32>>>(device_zeros<unsigned>(32), header);
    return wait_for_kernel();
}
