// A fault deep in a header library, which the user's code reaches through a wrapper that only forwards.
#line 1 "/usr/local/include/tiles/copy.hpp"
namespace tiles {
template <int Depth, class Layout> struct Copy {
    __device__ __forceinline__ static float apply(const float *from)
    {
        return Copy<Depth - 1, Copy<Depth, Layout>>::apply(from) + Depth;
    }
};
template <class Layout> struct Copy<0, Layout> {
    __device__ __forceinline__ static float apply(const float *from)
    {
        return *from;
    }
};
}

#line 100 "shims.cu"
__device__ __forceinline__ float load(const float *from)
{
    return tiles::Copy<9, int>::apply(from);
}

__device__ __forceinline__ float load_row(const float *cells, int row)
{
    return load(cells + 33 * row);
}

__global__ void gather(float *out, const float *cells, const int *rows)
{
    out[threadIdx.x] = load_row(cells, rows[threadIdx.x]);
}
