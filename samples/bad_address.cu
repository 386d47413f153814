// An embedding lookup with one corrupt token id: block 1 reads far outside the table.
#include "sample.h"

struct Table {
    const float *cells;
    int rows;
    int width;
};

__device__ __forceinline__ float cell_at(const Table &table, long row, int column)
{
    return table.cells[row * table.width + column];
}

__device__ __noinline__ float embed(Table table, int id, float scale)
{
    int column = threadIdx.x;
    float cell = cell_at(table, id, column);
    return cell * scale + column;
}

__global__ void lookup(float *out, Table table, const int *ids, float scale)
{
    int token = blockIdx.x;
    int id = ids[token];
    float value = embed(table, id, scale);
    out[token * table.width + threadIdx.x] = value + id;
}

int main()
{
    Table table = {device_array<float>(8 * 32, [](int i) { return 0.5f * i; }), 8, 32};
    int *ids = device_array<int>(3, [](int i) { return i == 1 ? 123456789 : i; });
    lookup<<<3, 32>>>(device_zeros<float>(3 * 32), table, ids, 1.5f);
    return wait_for_kernel();
}
