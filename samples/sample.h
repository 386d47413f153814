// Host-side helpers shared by the samples.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

inline void check(cudaError_t status, const char *what)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
        std::exit(1);
    }
}

// A device array of `count` elements, element i being make(i).
template <typename T, typename Make> T *device_array(int count, Make make)
{
    T *host = new T[count];
    for (int i = 0; i < count; i++)
        host[i] = make(i);
    T *device;
    check(cudaMalloc(&device, count * sizeof(T)), "cudaMalloc");
    check(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice), "cudaMemcpy");
    delete[] host;
    return device;
}

template <typename T> T *device_zeros(int count)
{
    return device_array<T>(count, [](int) { return T(); });
}

// record.sh waits for the line on stdout before it triggers the dump of a hang.
inline int wait_for_kernel()
{
    check(cudaGetLastError(), "launch");
    std::puts("launched");
    std::fflush(stdout);
    check(cudaDeviceSynchronize(), "kernel");
    return 0;
}
