// Gives variables of every kind a known value, then faults two calls down, beneath inlined frames.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum Colour { RED, GREEN = 5, BLUE = -3 };
enum Access { READ = 1, WRITE = 2, EXECUTE = 8 };
struct Base {
    int id;
};
struct Derived : Base {
    double extra;
};
struct Bits {
    unsigned low : 3;
    int middle : 7;
    bool flag : 1;
};
union Word {
    unsigned bits;
    float real;
};
struct Settings {
    int count;
    float gain[2];
};

__device__ int counter = 77;
__device__ __noinline__ void keep(const void *) {}

__device__ __noinline__ long crash(const long *nowhere, long first)
{
    // Held across a call, so this frame saves and reuses the registers that hold its callers' values.
    long a = first + 1, b = first + 2, c = first + 3, d = first + 4;
    keep(nowhere);
    return *nowhere + a + b + c + d;
}

__device__ __forceinline__ long inner_inline(const long *nowhere, int step)
{
    int tripled = step * 3;
    return crash(nowhere, 0x5000000000) + tripled;
}

__device__ __forceinline__ long outer_inline(const long *nowhere, int step)
{
    int doubled = step * 2;
    return inner_inline(nowhere, doubled) + doubled;
}

__device__ __noinline__ long middle(const long *nowhere, int &seed)
{
    long wide = 0x1122334455667700 + seed;
    int level = seed + 100;
    int window[3] = {seed, seed + 1, seed + 2};
    keep(window);
    {
        int level = seed + 200;
        wide += outer_inline(nowhere, seed) + level;
    }
    return wide + level + seed;
}

__global__ void planted(long *out, const long *nowhere, Settings settings, float scale)
{
    __shared__ int tile[4];
    int seed = settings.count;
    long far = -5000000000 - seed;
    char letter = 'A' + seed;
    bool flag = seed == 7;
    Colour colour = BLUE;
    Access access = Access(READ | EXECUTE);
    Derived derived;
    derived.id = 12, derived.extra = 0.125;
    Bits bits;
    bits.low = 5, bits.middle = -9, bits.flag = true;
    Word word;
    word.bits = 0x3fc00000;
    int2 pair = {seed, -seed};
    __half half;
    __nv_bfloat16 brain;
    *reinterpret_cast<unsigned short *>(&half) = 0xc100;
    *reinterpret_cast<unsigned short *>(&brain) = 0x4049;
    short matrix[2][2] = {{1, 2}, {3, -4}};
    int zeros[16];
    for (int i = 0; i < 16; i++)
        zeros[i] = 0;
    char name[8] = "tab\t\033";
    const char *message = "hello";
    int *global = &counter;
    for (int i = 0; i < 4; i++)
        tile[i] = 10 * i;
    keep(&derived), keep(&bits), keep(&word), keep(&pair), keep(&half), keep(&brain), keep(matrix);
    keep(zeros), keep(name), keep(tile);
    long result = middle(nowhere, seed);
    *out = result + far + letter + flag + colour + access + *message + *global + long(scale);
}
