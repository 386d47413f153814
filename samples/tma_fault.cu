// A tensor map claims 2^24 rows of a buffer that has 8, and the copy engine (TMA) is sent to row 10,000,000.
// Needs sm_90.
#include "sample.h"

#include <cuda.h>

constexpr int width = 64, tile_rows = 8, tile_bytes = width * tile_rows * sizeof(float);

__global__ void load_tile(const __grid_constant__ CUtensorMap map, float *out, int row)
{
    __shared__ alignas(128) float tile[tile_rows * width];
    __shared__ alignas(8) unsigned long long arrival;
    unsigned target = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrival);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
        asm volatile("fence.proxy.async;" ::: "memory");
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(tile_bytes) : "memory");
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1, {%2, %3}], [%4];" ::"r"(target), "l"(&map), "r"(0), "r"(row), "r"(barrier)
                     : "memory");
    }
    __syncthreads();
    for (int done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(barrier) : "memory");
    out[threadIdx.x] = tile[threadIdx.x];
}

int main()
{
    float *cells = device_zeros<float>(tile_rows * width);
    void *found = nullptr;
    check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault), "entry point");
    auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
    const cuuint64_t extents[] = {width, 1 << 24}, strides[] = {width * sizeof(float)};
    const cuuint32_t box[] = {width, tile_rows}, steps[] = {1, 1};
    CUtensorMap map;
    if (!encode || encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, cells, extents, strides, box, steps,
                          CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                          CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS)
        check(cudaErrorInvalidValue, "cuTensorMapEncodeTiled");
    load_tile<<<1, 32>>>(map, device_zeros<float>(32), 10000000);
    return wait_for_kernel();
}
