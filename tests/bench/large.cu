// Tens of megabytes of -G code and debug information, as a template library gives.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>

template <typename Key, int THREADS, int ITEMS> __global__ void sort_and_sum(Key *keys)
{
    using Sort = cub::BlockRadixSort<Key, THREADS, ITEMS>;
    using Reduce = cub::BlockReduce<Key, THREADS>;
    __shared__ typename Sort::TempStorage sorting;
    __shared__ typename Reduce::TempStorage reducing;
    Key items[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        items[i] = keys[threadIdx.x * ITEMS + i];
    Sort(sorting).Sort(items);
    keys[threadIdx.x] = Reduce(reducing).Sum(items);
}

#define KEYS(threads, items)                                               \
    template __global__ void sort_and_sum<int, threads, items>(int *);     \
    template __global__ void sort_and_sum<float, threads, items>(float *); \
    template __global__ void sort_and_sum<long, threads, items>(long *);
#define ITEMS(threads) KEYS(threads, 2) KEYS(threads, 3) KEYS(threads, 4) KEYS(threads, 5) KEYS(threads, 6) KEYS(threads, 7)
ITEMS(32) ITEMS(64) ITEMS(96) ITEMS(128) ITEMS(192) ITEMS(256)
