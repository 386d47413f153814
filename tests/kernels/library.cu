// Template-heavy code from NVIDIA's libraries: deep inlining, long names, large types.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/std/tuple>

__global__ void reduce_and_scan(int *out, const int *in)
{
    using Reduce = cub::BlockReduce<int, 64>;
    using Scan = cub::BlockScan<int, 64>;
    __shared__ union {
        Reduce::TempStorage reduce;
        Scan::TempStorage scan;
    } storage;
    int items[2] = {in[threadIdx.x], in[threadIdx.x + 64]};
    int total = Reduce(storage.reduce).Sum(items);
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(items, items);
    cuda::std::tuple<int, float> both(total, items[1]);
    out[threadIdx.x] = cuda::std::get<0>(both) + cuda::std::get<1>(both);
}

__global__ void tile_sum(float *out, const float *in)
{
    namespace cg = cooperative_groups;
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    float sum = cg::reduce(tile, in[threadIdx.x], cg::plus<float>());
    if (tile.thread_rank() == 0)
        atomicAdd(out, sum);
}
