// A load whose result is not needed for a long while, so that the warp runs on far past its fault.
__global__ void stir(unsigned *out, volatile unsigned *table, const int *ids)
{
    int id = ids[threadIdx.x];
    unsigned value = table[id], hash = table[0], a = 1, b = 2;
#pragma unroll
    for (int i = 0; i < 50; i++)
        hash = (hash ^ a >> 7) * 2654435761u + b, b = a, a = hash * 5 ^ b >> 3;
#ifdef KEEPS_ADDRESS
    table[id] = value + hash;
#else
    out[threadIdx.x] = value + hash;
#endif
}
