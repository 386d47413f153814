// Bulk and tensor copies, mbarriers, multimem and the other instructions by which threads meet.
#include <cstdint>

#define ARCH __CUDA_ARCH__
#define KERNEL(name, ...) extern "C" __global__ void name(__VA_ARGS__)
#define PTX(...) asm volatile(__VA_ARGS__)

struct alignas(64) TensorMap {
    uint64_t words[16];
};

extern __shared__ int4 pool[];
__device__ __forceinline__ unsigned shared_address(const void *p) { return __cvta_generic_to_shared(p); }

KERNEL(barriers, int *out, int id, int count)
{
    int t = out[threadIdx.x];
    __syncthreads();
    PTX("bar.sync 3, 128; bar.arrive 2, 64; bar.sync 5;");
    PTX("bar.sync %0, 256; bar.sync 7, %1; bar.sync %0, %1; bar.sync %0; bar.arrive %0, %1;" ::"r"(id), "r"(count));
    PTX("barrier.sync %0, %1;" ::"r"(t), "r"(count));
    out[1] = __syncthreads_or(t > 3) + __syncthreads_and(t > 4) + __syncthreads_count(t > 5);
}

KERNEL(masks, int *out, unsigned mask, int count)
{
    int t = out[threadIdx.x];
    if (t < count) {
        __syncwarp(0xff00);
        out[1] = __shfl_sync(mask, t, 3);
        __syncwarp(t);
        out[2] = __ballot_sync(0xffff, t > 1);
        out[3] = __match_any_sync(mask + 1, t);
        out[4] = __match_all_sync(0xf, long(t) * count, &t);
#if ARCH >= 800
        out[5] = __reduce_add_sync(0xf0, t) + __reduce_min_sync(t, t) + __reduce_xor_sync(~0u, t);
#endif
    }
    out[threadIdx.x] = t;
}

#if ARCH >= 900
#define COMPLETE ".mbarrier::complete_tx::bytes"
#define TENSOR_KERNEL(name, rank, coordinates)                                                                       \
    KERNEL(name, const __grid_constant__ TensorMap map, int x, int y, int z, int v, int w, unsigned at, unsigned bar) \
    {                                                                                                                \
        PTX("cp.async.bulk.tensor." rank ".shared::cluster.global" COMPLETE " [%0], [%1, " coordinates "], [%2];"    \
            ::"r"(at), "l"(&map), "r"(bar), "r"(x), "r"(y), "r"(z), "r"(v), "r"(w));                                 \
        PTX("cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%1, " coordinates "], [%0];"               \
            ::"r"(at), "l"(&map), "r"(bar), "r"(x), "r"(y), "r"(z), "r"(v), "r"(w));                                 \
        PTX("cp.reduce.async.bulk.tensor." rank ".global.shared::cta.add.bulk_group [%1, " coordinates "], [%0];"    \
            ::"r"(at), "l"(&map), "r"(bar), "r"(x), "r"(y), "r"(z), "r"(v), "r"(w));                                 \
        PTX("cp.async.bulk.prefetch.tensor." rank ".L2.global [%1, " coordinates "];"                                \
            ::"r"(at), "l"(&map), "r"(bar), "r"(x), "r"(y), "r"(z), "r"(v), "r"(w));                                 \
    }
TENSOR_KERNEL(tensor_1, "1d", "{%3}")
TENSOR_KERNEL(tensor_2, "2d", "{%3, %4}")
TENSOR_KERNEL(tensor_3, "3d", "{%3, %4, %5}")
TENSOR_KERNEL(tensor_5, "5d", "{%3, %4, %5, %6, %7}")

KERNEL(tensor_variants, const void *map, int x, int y, int z, unsigned at, unsigned bar, uint64_t hint, short peers)
{
    PTX("prefetch.tensormap [%0];" ::"l"(map));
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COMPLETE ".multicast::cluster.L2::cache_hint "
        "[%0], [%1, {%3, %4}], [%2], %5, %6;" ::"r"(at), "l"(map), "r"(bar), "r"(x), "r"(y), "h"(peers), "l"(hint));
    PTX("cp.async.bulk.tensor.3d.shared::cluster.global.im2col" COMPLETE " [%0], [%1, {%3, %4, %5}], [%2], {%6};"
        ::"r"(at), "l"(map), "r"(bar), "r"(x), "r"(y), "r"(z), "h"(peers));
    PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map));
}

KERNEL(bulk_load, const void *in, unsigned at, unsigned bar, unsigned size)
{
    PTX("cp.async.bulk.shared::cluster.global" COMPLETE " [%0], [%1], %2, [%3];" ::"r"(at), "l"(in), "r"(size), "r"(bar));
}

KERNEL(bulk_store, void *out, unsigned at, unsigned bar, unsigned size)
{
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(out), "r"(at), "r"(size));
}

KERNEL(bulk_variants, void *out, unsigned at, unsigned bar, unsigned size, unsigned from, uint64_t hint, short peers)
{
    PTX("cp.async.bulk.shared::cluster.shared::cta" COMPLETE " [%0], [%1], %2, [%3];"
        ::"r"(at), "r"(from), "r"(size), "r"(bar));
    PTX("cp.async.bulk.shared::cluster.global" COMPLETE ".multicast::cluster.L2::cache_hint [%0], [%1], %2, [%3], %4, %5;"
        ::"r"(at), "l"(out), "r"(size), "r"(bar), "h"(peers), "l"(hint));
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], %2;" ::"l"(out), "r"(at), "r"(size));
    PTX("cp.reduce.async.bulk.shared::cluster.shared::cta" COMPLETE ".add.u32 [%0], [%1], %2, [%3];"
        ::"r"(at), "r"(from), "r"(size), "r"(bar));
    PTX("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(out), "r"(size));
}

KERNEL(mbarriers, int *out, unsigned bar, unsigned count, int phase)
{
    unsigned own = out[threadIdx.x], done;
    uint64_t state;
    PTX("mbarrier.init.shared.b64 [%0+8], %1;" ::"r"(bar), "r"(count));
    PTX("mbarrier.init.shared.b64 [%0+16], %1;" ::"r"(own), "r"(count));
    PTX("mbarrier.arrive.shared.b64 %0, [%1+24];" : "=l"(state) : "r"(own));
    PTX("mbarrier.arrive.shared.b64 _, [%0], %1;" ::"r"(bar), "r"(count));
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0+32], %1;" ::"r"(own + bar), "r"(count));
    PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(own));
    PTX("mbarrier.expect_tx.shared.b64 [%0], %1;" ::"r"(bar), "r"(count));
    PTX("mbarrier.arrive_drop.shared.b64 _, [%0];" ::"r"(bar));
    PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0+40];" ::"r"(own));
    PTX("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1+48], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(done) : "r"(bar), "r"(phase));
    out[0] = done;
    PTX("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(done) : "r"(own), "l"(state));
    out[1] = done;
    PTX("mbarrier.inval.shared.b64 [%0];" ::"r"(own));
}

KERNEL(remote, const unsigned *in, unsigned bar)
{
    unsigned at = in[threadIdx.x];
    PTX("st.async.weak.shared::cluster" COMPLETE ".u32 [%0+16], %1, [%2+16];" ::"r"(at), "r"(in[1]), "r"(bar));
    PTX("st.async.weak.shared::cluster" COMPLETE ".v4.u32 [%0], {%1, %1, %1, %1}, [%2];" ::"r"(at), "r"(in[2]), "r"(bar));
    PTX("red.async.relaxed.cluster.shared::cluster" COMPLETE ".add.u64 [%0], %1, [%2];" ::"r"(at), "l"(in), "r"(bar));
}

KERNEL(multimem, float4 *out, const float4 *in)
{
    const float4 *own = in + threadIdx.x;
    float4 v;
    uint64_t wide;
    unsigned word;
    PTX("multimem.ld_reduce.relaxed.sys.global.add.v4.f32 {%0, %1, %2, %3}, [%4+32];"
        : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "l"(own));
    PTX("multimem.ld_reduce.relaxed.sys.global.min.s64 %0, [%1+-8];" : "=l"(wide) : "l"(own));
    PTX("multimem.ld_reduce.relaxed.sys.global.add.acc::f32.bf16x2 %0, [%1];" : "=r"(word) : "l"(in));
    PTX("multimem.st.relaxed.sys.global.v4.f32 [%4], {%0, %1, %2, %3};" ::"f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w), "l"(out));
    PTX("multimem.red.relaxed.sys.global.add.u64 [%0], %1;" ::"l"(out + word), "l"(wide));
}
#endif

#if defined __CUDA_ARCH_FEAT_SM90_ALL || defined __CUDA_ARCH_FEAT_SM100_ALL
#define REPLACE(field, type, values, ...) \
    PTX("tensormap.replace.tile." field ".global.b1024." type " [%0], " values ";" ::"l"(map), ##__VA_ARGS__)
#define DIMENSION(n)                                                   \
    REPLACE("global_dim", "b32", #n ", %1", "r"(extent + n));          \
    REPLACE("box_dim", "b32", #n ", %1", "r"(box + n));                \
    REPLACE("element_stride", "b32", #n ", %1", "r"(1))
#define STRIDE(n) REPLACE("global_stride", "b64", #n ", %1", "l"(stride * (n + 1)))

// This one is run, by the tests' interpreter.
KERNEL(encode_map, void *map, uint64_t data, uint64_t stride, unsigned extent, unsigned box)
{
    REPLACE("global_address", "b64", "%1", "l"(data));
    REPLACE("rank", "b32", "%1", "r"(4));
    REPLACE("elemtype", "b32", "10");
    REPLACE("swizzle_mode", "b32", "3");
    DIMENSION(0); DIMENSION(1); DIMENSION(2); DIMENSION(3); DIMENSION(4);
    STRIDE(0); STRIDE(1); STRIDE(2); STRIDE(3);
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
KERNEL(tensor_memory, unsigned at, unsigned columns)
{
    PTX("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], %1;" ::"r"(at), "r"(columns));
    PTX("tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [%0];" ::"l"(pool));
    PTX("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, %1;" ::"r"(pool->x), "r"(columns));
}
#endif
