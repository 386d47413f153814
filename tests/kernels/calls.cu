// Calls, inlining, recursion, lambdas, shadowing, and enough live values to spill.
#include <cassert>
#include <cstdio>

namespace math {
template <typename T> __device__ __forceinline__ T square(T x)
{
    T product = x * x;
    return product;
}

template <typename T> struct Accumulator {
    T sum;
    int count;
    __device__ __forceinline__ void add(T item)
    {
        T squared = square(item);
        sum += squared;
        count++;
    }
    __device__ __noinline__ T operator()(T bias) const { return sum / count + bias; }
};
} // namespace math

namespace {
__device__ __noinline__ long leaf(const long *cells, long at, double weight)
{
    long cell = cells[at];
    double scaled = math::square(weight) * cell;
    return long(scaled) + at;
}
} // namespace

__device__ __forceinline__ long through_inline(const long *cells, int at)
{
    long shifted = at + 1L;
    long result = leaf(cells, shifted, 0.5);
    return result + shifted;
}

__device__ __noinline__ long recurse(const long *cells, int depth)
{
    int history[3] = {depth, depth * 2, depth * 3};
    long below = depth > 0 ? recurse(cells + 1, depth - 1) : through_inline(cells, depth);
    return below + history[depth % 3] + cells[0];
}

__device__ __noinline__ int shadows(int value)
{
    int level = value + 1;
    for (int i = 0; i < value; i++) {
        int level = i * 2;
        for (int i = 0; i < level; i++) {
            float level = i * 0.5f;
            value -= int(level);
        }
        value += level;
    }
    return level + value;
}

#define TEN(apply, p) apply(p##0) apply(p##1) apply(p##2) apply(p##3) apply(p##4) apply(p##5) apply(p##6) apply(p##7) apply(p##8) apply(p##9)
#define LOAD(name) long name = *cells++;
#define MIX(name) mixed = mixed * 3 + name;
__device__ __noinline__ long crowded(const long *cells)
{
    TEN(LOAD, a) TEN(LOAD, b)
    long mixed = leaf(cells, a0, 2.0);
    TEN(MIX, a) TEN(MIX, b)
    return mixed;
}

__global__ void walk(long *out, const long *cells, int depth, float bias)
{
    int self = blockIdx.x * blockDim.x + threadIdx.x;
    math::Accumulator<float> accumulator = {0, 0};
    auto visit = [&](int step) {
        float item = step * bias;
        accumulator.add(item);
    };
    for (int step = 0; step < depth; step++)
        visit(step);
    assert(self >= 0);
    long found = recurse(cells, depth) + through_inline(cells, self);
    if (found < 0)
        printf("%ld\n", found);
    out[self] = found + shadows(self) + crowded(cells) + long(accumulator(bias));
}

extern "C" __global__ void plain_c(int *out, unsigned count)
{
    for (unsigned at = threadIdx.x; at < count; at += 32)
        out[at] = shadows(out[at]);
}
