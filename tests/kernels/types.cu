// Every kind of type that a local can have, in registers, on the stack and in each address space.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

enum Colour { RED, GREEN = 5, BLUE = -3 };
enum Access { READ = 1, WRITE = 2, EXECUTE = 8 };
enum class Small : unsigned char { OFF, ON, AUTO = 200 };
namespace geometry {
enum Axis { X = 3, Y = 7 };
template <typename T, int N> struct Point {
    T at[N];
};
} // namespace geometry
struct Empty {
};
struct Base {
    int id;
};
struct Mixin {
    float weight;
};
struct Derived : Base, Mixin, Empty {
    double extra;
    static const int LIMIT = 4;
};
struct Bits {
    unsigned low : 3;
    int middle : 7;
    bool flag : 1;
    unsigned long long wide : 40;
    Access access : 4;
};
union Word {
    unsigned bits;
    float real;
    unsigned char bytes[4];
};
struct Nested {
    struct {
        short a, b;
    };
    union {
        int whole;
        char text[4];
    };
    Word words[2];
    const Nested *next;
};
struct Shape {
    int sides;
    __device__ virtual int area() const { return sides; }
};
typedef unsigned long long Ticks;
struct Settings {
    int count;
    float gain[3];
    const char *label;
};

__constant__ Settings defaults = {3, {1, 2, 3}, nullptr};
__device__ int counter;
__managed__ int managed_total;

__device__ __noinline__ void keep(const void *pointer) { counter += *static_cast<const char *>(pointer); }

__device__ __noinline__ int scalars(char c, signed char sc, unsigned char uc, short s, unsigned short us, bool flag)
{
    long l = c * 100000L;
    unsigned long long ull = uc + us;
    Ticks ticks = ull << 3;
    float f = s * 0.5f;
    double d = f * 3.0 + sc;
    bool other = flag && l > 4;
    Colour colour = Colour(s);
    Access access = Access(uc & 15);
    Small small = Small(uc);
    geometry::Axis axis = geometry::Axis(c & 7);
    const int constant = 42;
    const float half_of = 0.5f;
    __int128 huge = (__int128)l * l;
    wchar_t wide = us;
    char16_t utf16 = us;
    return l + ticks + d + other + colour + access + int(small) + axis + constant + half_of + int(huge >> 70) + wide + utf16;
}

__device__ __noinline__ float aggregates(const Derived &by_reference, Word word, int &out, Base by_value)
{
    Derived derived = by_reference;
    Bits bits = {word.bits, out, true, 77, READ};
    Nested nested = {};
    Empty empty;
    Shape shape;
    geometry::Point<short, 3> point = {{1, 2, short(out)}};
    int matrix[2][3] = {{1, 2, 3}, {4, 5, by_value.id}};
    char name[12] = "kernel";
    int many[230];
    bool flags[3] = {out > 0};
    const char *message = "hello";
    void (*callback)(const void *) = keep;
    int(*row)[3] = &matrix[1];
    int Base::*field = &Base::id;
    many[out] = 1;
    keep(&derived), keep(&bits), keep(&nested), keep(&empty), keep(&shape), keep(&point), keep(row);
    keep(name), keep(many), keep(flags), callback(message);
    out += by_value.*field;
    return derived.weight + word.real;
}

__device__ __noinline__ float vectors(float4 v, __half h, __nv_bfloat16 b)
{
    int2 pair = make_int2(v.x, v.y);
    uchar4 pixel = make_uchar4(1, 2, 3, pair.x);
    double2 wide = make_double2(v.z, v.w);
    dim3 extent(pair.x, pair.y);
    __half2 both = {h, h};
    __nv_bfloat162 brain = {b, b};
    __half halves[3] = {h, h, h};
    __nv_fp8_e4m3 tiny;
    __nv_fp8_e5m2 coarse;
    tiny.__x = pixel.w, coarse.__x = pixel.w;
    keep(&both), keep(&brain), keep(halves), keep(&tiny), keep(&coarse);
    return pixel.w + wide.x + extent.y;
}

__global__ void all_types(float *out, const Derived *input, Settings settings, const __grid_constant__ Settings fixed,
                          __half h, __nv_bfloat16 b, char c, double scale)
{
    __shared__ Word tile[12];
    __shared__ int leader;
    extern __shared__ float dynamic[];
    static int calls;
    int index = threadIdx.x;
    int *into_shared = &leader;
    int &alias = index;
    const Settings &chosen = index ? fixed : defaults;
    tile[index].bits = scalars(c, c, c, index, index, c > 3) + calls++;
    *into_shared = settings.count + chosen.count + managed_total;
    float total = aggregates(*input, tile[1], alias, *input);
    total += vectors(make_float4(total, 1, 2, dynamic[index]), h, b);
    out[index] = total * scale;
}
