// An mbarrier is told to expect 1,024 bytes, and the bulk copy brings 512. Both warps wait for the rest.
// Needs sm_90.
#include "sample.h"

__global__ void await_tile(float *out, const float *cells, int expected_bytes)
{
    __shared__ alignas(16) float tile[128];
    __shared__ alignas(8) unsigned long long arrival;
    unsigned target = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrival);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
        asm volatile("fence.proxy.async;" ::: "memory");
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(expected_bytes) : "memory");
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 512, [%2];"
                     ::"r"(target), "l"(__cvta_generic_to_global(cells)), "r"(barrier) : "memory");
    }
    __syncthreads();
    for (int done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(barrier) : "memory");
    out[threadIdx.x] = tile[threadIdx.x];
}

int main()
{
    await_tile<<<1, 64>>>(device_zeros<float>(64), device_zeros<float>(128), 1024);
    return wait_for_kernel();
}
