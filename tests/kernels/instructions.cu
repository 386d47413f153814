// As many kinds of machine instruction as the compiler can be talked into. Never run.
#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#define ARCH __CUDA_ARCH__
#define KERNEL(name, ...) __global__ void name(__VA_ARGS__)
#define FOR_EACH_WIDTH(apply) apply(char) apply(unsigned char) apply(short) apply(unsigned short) \
    apply(int) apply(long) apply(int4)

__constant__ int4 table[64];
extern __shared__ int4 pool[];
__device__ __forceinline__ unsigned shared_address(const void *p) { return __cvta_generic_to_shared(p); }

template <typename T> __device__ __noinline__ void copy_generic(T *to, const T *from)
{
    to[3] = from[-5];
    to[1 << 20] = from[threadIdx.x];
}

template <typename T> KERNEL(move, T *out, const T *in, const int *index, int n, T *const *anywhere)
{
    T *shared = reinterpret_cast<T *>(pool), local[40];
    int i = index[threadIdx.x];
    for (int k = 0; k < n; k++)
        local[index[k]] = in[k * n + i];
    shared[i] = in[-7];
    shared[n + 2] = __ldg(in + i + 1000);
    __syncthreads();
    if (i > 4)
        out[i - 9] = shared[i + 5];
    out[blockIdx.x] = local[i + 1];
    out[n] = reinterpret_cast<const T *>(table)[i + 1];
    out[n + 1] = reinterpret_cast<const T *>(table)[n];
    out[n + 2] = shared[n];
    copy_generic(anywhere[0], anywhere[i]);
    copy_generic(local, shared);
}
#define MOVE(T) template KERNEL(move<T>, T *, const T *, const int *, int, T *const *);
FOR_EACH_WIDTH(MOVE)

template <typename T> __device__ __forceinline__ T add(T *p, T v)
{
    atomicAdd(p - 3, v);
    return atomicAdd(p + 5, v);
}

template <typename T> KERNEL(sums, T *global, T *const *anywhere, T v, int n)
{
    T *shared = reinterpret_cast<T *>(pool);
    global[1] = add(global + threadIdx.x, v);
    global[2] = add(shared + threadIdx.x, v);
    global[3] = add(anywhere[threadIdx.x], v);
    global[4] = add(global + n, v);
}
#define SUMS(T) template KERNEL(sums<T>, T *, T *const *, T, int);
SUMS(int) SUMS(unsigned long long) SUMS(float) SUMS(double) SUMS(__half) SUMS(__half2)
#if ARCH >= 800
SUMS(__nv_bfloat162)
#endif

template <typename T> __device__ __forceinline__ T swap(T *p, T v)
{
    atomicMin(p + 1, v);
    return atomicCAS(p + 2, v, v + 1) + atomicExch(p - 3, v) + atomicMax(p, v) + atomicXor(p + 9, v);
}

template <typename T> KERNEL(swaps, T *global, T *const *anywhere, T v)
{
    T *shared = reinterpret_cast<T *>(pool);
    *global = swap(global + threadIdx.x, v) + swap(shared + threadIdx.x, v) + swap(anywhere[threadIdx.x], v);
    atomicAdd(reinterpret_cast<int *>(pool) + *global, 1);
}
template KERNEL(swaps<int>, int *, int *const *, int);
template KERNEL(swaps<unsigned long long>, unsigned long long *, unsigned long long *const *, unsigned long long);

KERNEL(arithmetic, double *d, float *f, long *l, int *i, __half2 *h, long divisor)
{
    int t = threadIdx.x;
    d[t] = sin(d[t]) / sqrt(d[t + 1]) + f[t] + l[t] + i[t] + rint(d[3]) + fmin(d[4], d[5]);
    f[t] = powf(f[t], d[t]) + l[t + 1] + floorf(f[2]) + __half2float(h[t].x);
    l[t] = l[t] / divisor + long(d[t]) + long(f[t]) + __umul64hi(l[2], l[3]) + clock64() + min(l[4], l[5]);
    i[t] = i[t] % i[1] + __popc(i[2]) + __clz(i[3]) + __brev(i[4]) + __dp4a(i[5], i[6], 1) + int(d[9]) +
           __vabsdiffu4(i[7], i[8]) + __mulhi(i[9], i[10]) + abs(i[11]) + __vimax3_s32(i[1], i[2], i[3]);
    h[t] = __hfma2(h[t], h[1], __floats2half2_rn(f[1], f[2])) * __hgt2(h[3], h[4]);
    unsigned mask = __ballot_sync(~0u, i[t] > 0) ^ __match_any_sync(~0u, l[t]);
    i[mask] = __shfl_xor_sync(mask, t, 3) + __syncthreads_count(t & 1) + __isShared(d);
    __nanosleep(mask);
    __threadfence();
}

KERNEL(textures, float4 *out, cudaTextureObject_t texture, cudaSurfaceObject_t surface, float x)
{
    int t = threadIdx.x;
    out[t] = tex2D<float4>(texture, x, t);
    out[t + 32] = tex1Dfetch<float4>(texture, t);
    out[t + 64] = tex2Dgather<float4>(texture, x, t, 1);
    out[t + 96].x = tex2DGrad<float>(texture, x, t, {x, x}, {1, 2});
    out[t + 128] = surf2Dread<float4>(surface, t, 2);
    surf2Dwrite(out[0], surface, t, 3);
}

template <typename In, typename Out, int M, int N, int K> KERNEL(multiply, Out *out, const In *in, int n)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, M, N, K, In, row_major> a;
    fragment<matrix_b, M, N, K, In, col_major> b;
    fragment<accumulator, M, N, K, Out> c;
    fill_fragment(c, 0);
    for (int k = 0; k < n; k++) {
        load_matrix_sync(a, in + k * 256, 32);
        load_matrix_sync(b, reinterpret_cast<In *>(pool) + k * 256, 32);
        mma_sync(c, a, b, c);
    }
    store_matrix_sync(out, c, 32, mem_row_major);
}
template __global__ void multiply<__half, float, 16, 16, 16>(float *, const __half *, int);
template __global__ void multiply<__half, __half, 16, 16, 16>(__half *, const __half *, int);
template __global__ void multiply<signed char, int, 16, 16, 16>(int *, const signed char *, int);

#if ARCH >= 800
template __global__ void multiply<double, double, 8, 8, 4>(double *, const double *, int);

KERNEL(pipeline, int *out, const int4 *in, int n)
{
    __shared__ uint64_t barrier;
    unsigned to = shared_address(pool + threadIdx.x), bar = shared_address(&barrier), done, x, y;
    uint64_t state;
    asm volatile("cp.async.ca.shared.global [%0+64], [%1+8], 4;" ::"r"(to), "l"(in + threadIdx.x));
    asm volatile("cp.async.ca.shared.global [%0], [%1+-16], 8, %2;" ::"r"(to), "l"(in + n), "r"(n ? 8 : 0));
    asm volatile("cp.async.cg.shared.global [%0+4096], [%1], 16;" ::"r"(to + n), "l"(in + out[threadIdx.x]));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(n), "l"(in), "r"(out[threadIdx.x]));
    asm volatile("cp.async.commit_group; cp.async.wait_all;");
    asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"(bar));
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(bar));
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(bar));
    do
        asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(bar), "l"(state));
    while (!done);
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2+32];" : "=r"(x), "=r"(y) : "r"(to));
    out[x] = __reduce_add_sync(~0u, y);
}
#endif

#if ARCH >= 900
KERNEL(cluster, float4 *out, const void *in, const void *map, int n)
{
    __shared__ uint64_t barrier;
    unsigned to = shared_address(pool), bar = shared_address(&barrier), peer, done;
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 64;" ::"r"(bar));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(to), "l"(in), "r"(n), "r"(bar));
    asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2}], [%3];"
                 ::"r"(to), "l"(map), "r"(n), "r"(bar));
    do
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(bar));
    while (!done);
    asm volatile("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(peer) : "r"(to), "r"(n));
    asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(peer + threadIdx.x), "r"(n));
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(peer), "r"(n), "r"(bar));
    asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0+16], {%1};" ::"r"(to + threadIdx.x), "r"(n));
    out[1] = atomicAdd(out + threadIdx.x, out[2]);
    atomicAdd(reinterpret_cast<float2 *>(out) + threadIdx.x, float2{1, 2});
    struct alignas(16) Pair {
        long a, b;
    } *pairs = reinterpret_cast<Pair *>(out);
    pairs[3] = atomicExch(pairs + threadIdx.x, pairs[4]);
    pairs[5] = atomicCAS(pairs + threadIdx.x, pairs[6], pairs[7]);
}
#endif

#if ARCH >= 1000 && __CUDACC_VER_MAJOR__ >= 13
KERNEL(widest, double4_32a *out, const double4_32a *in, int n)
{
    out[threadIdx.x + 3] = in[threadIdx.x - 2];
    out[n] = in[n + 1];
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
KERNEL(warp_group, float *out, uint64_t a, uint64_t b)
{
    float d[8] = {};
    asm volatile("wgmma.fence.sync.aligned;\n"
                 "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, 1, 1, 1, 0, 0;\n"
                 "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
                 : "l"(a), "l"(b));
    for (int i = 0; i < 8; i++)
        out[threadIdx.x * 8 + i] = d[i];
}
#endif
