// Arguments whose types no name gives away, and a recursion. Never run.
#include <cstdint>

struct Parameters {
    const float *rows;
    int64_t stride;
    int count;
    float scale;
    double bias;
    short step;
    int unread;
    float *out;
};

extern "C" __global__ void scale_rows(Parameters p, const int *ids, float shift, int limit)
{
    int id = ids[blockIdx.x];
    for (int i = threadIdx.x; i < p.count && id < limit; i += p.step)
        p.out[i] = p.rows[id * p.stride + i] * p.scale + shift + p.bias;
}

extern "C" __device__ __noinline__ int odd(const int *next, int node);
extern "C" __device__ __noinline__ int even(const int *next, int node)
{
    return node < 0 ? 1 : odd(next, next[node]) * node + *next;
}

extern "C" __device__ __noinline__ int odd(const int *next, int node)
{
    return even(next, next[node]) * node + next[1];
}

extern "C" __global__ void recurse(int *next)
{
    *next = even(next, threadIdx.x);
}
