#include <cupy/complex.cuh>
#include <cupy/carray.cuh>

extern "C" __global__ void gather(CArray<float, 1, true, true> out, CArray<float, 2, false, false> table, int column,
                                  CArray<long long, 1, true, true> ids)
{
    ptrdiff_t at[] = {ids[threadIdx.x], column};
    out[threadIdx.x] = table[at];
}

// As an ElementwiseKernel with a raw argument, which is indexed as if it were flat.
extern "C" __global__ void flat(CArray<double, 2, true, true> table, CArray<int, 1, true, true> ids, CIndexer<1> size)
{
    if (threadIdx.x < size.size())
        table[ids[threadIdx.x]] = 1;
}

template <typename T> __global__ void typed(CArray<T, 3, false, false> field, CArray<int, 1, true, true> ids)
{
    ptrdiff_t at[] = {1, 2, ids[threadIdx.x]};
    field[at] = 1;
}
template __global__ void typed(CArray<short, 3, false, false>, CArray<int, 1, true, true>);
