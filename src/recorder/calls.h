// The driver's functions that are hooked, and where each has its arguments.
#ifndef RECORDER_CALLS_H
#define RECORDER_CALLS_H

#include "our_notes.h"

#include <stdbool.h>

// Every hooked function takes only integers and pointers, or a struct that lies on the stack, in at most
// this many words. So one prototype can pass any of them on unchanged.
enum { CALL_WORDS = 14 };
typedef uintptr_t word;
#define WORD_PARAMETERS                                                                                     \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, \
        word n
#define WORD_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n
typedef int driver_function(WORD_PARAMETERS);

enum { DRIVER_SUCCESS = 0, DRIVER_NOT_FOUND = 500 };

// Calls that only teach the recorder something, and are not listed.
enum lesson {
    LESSON_NONE,
    LESSON_LOOKUP,
    LESSON_FUNCTION,
    LESSON_KERNEL,
    LESSON_ALIAS,
    LESSON_PRIMARY,
    LESSON_RESULT,
    LESSON_LOG
};

struct call {
    const char *name;                // as cuGetProcAddress knows it
    const char *symbol, *per_thread; // as exported, and the suffix of its twin for per-thread streams
    int since;                       // the first CUDA version in which the name has these arguments
    enum api_call_kind kind;
    enum allocation_kind allocation;
    enum lesson lesson;
    // Arguments, counted from 1. `made` points to where the driver puts the address or the handle.
    uint8_t made, address, source, size, stream, context, device, pitch, rows, parameters, options,
        configuration;
};

#define ALLOCATES(what) .kind = API_ALLOCATE, .allocation = ALLOCATION_##what
#define FREES(what) .kind = API_FREE, .allocation = ALLOCATION_##what, .address = 1
#define COPIES .kind = API_COPY, .address = 1, .source = 2, .size = 3
#define COPIES_PEER .kind = API_COPY, .address = 1, .source = 3, .size = 5
#define FILLS .kind = API_FILL, .address = 1, .size = 3
#define LOADS .kind = API_LOAD, .made = 1
#define LAUNCHES .kind = API_LAUNCH, .stream = 9, .parameters = 10

// X(name, version suffix, per-thread suffix or _none, since, the rest of struct call)
#define HOOKED_CALLS(X)                                                                                    \
    X(cuGetProcAddress, , _none, 0, .lesson = LESSON_LOOKUP)                                               \
    X(cuGetProcAddress, _v2, _none, 12000, .lesson = LESSON_LOOKUP)                                        \
    X(cuModuleGetFunction, , _none, 0, .lesson = LESSON_FUNCTION)                                          \
    X(cuLibraryGetKernel, , _none, 0, .lesson = LESSON_KERNEL)                                             \
    X(cuKernelGetFunction, , _none, 0, .lesson = LESSON_ALIAS)                                             \
    X(cuDevicePrimaryCtxRetain, , _none, 0, .lesson = LESSON_PRIMARY)                                      \
    X(cuStreamQuery, , _ptsz, 0, .lesson = LESSON_RESULT)                                                  \
    X(cuEventQuery, , _none, 0, .lesson = LESSON_RESULT)                                                   \
    X(cuLogsRegisterCallback, , _none, 0, .lesson = LESSON_LOG)                                            \
    X(cuInit, , _none, 0, .kind = API_OTHER)                                                               \
    X(cuMemAlloc, _v2, _none, 3020, ALLOCATES(DEVICE), .made = 1, .size = 2)                               \
    X(cuMemAllocPitch, _v2, _none, 3020, ALLOCATES(DEVICE), .made = 1, .pitch = 2, .rows = 4)              \
    X(cuMemAllocManaged, , _none, 0, ALLOCATES(MANAGED), .made = 1, .size = 2)                             \
    X(cuMemAllocHost, _v2, _none, 3020, ALLOCATES(PINNED), .made = 1, .size = 2)                           \
    X(cuMemHostAlloc, , _none, 0, ALLOCATES(PINNED), .made = 1, .size = 2)                                 \
    X(cuMemHostRegister, _v2, _none, 6050, ALLOCATES(REGISTERED), .address = 1, .size = 2)                 \
    X(cuMemAllocAsync, , _ptsz, 0, ALLOCATES(POOLED), .made = 1, .size = 2, .stream = 3)                   \
    X(cuMemAllocFromPoolAsync, , _ptsz, 0, ALLOCATES(POOLED), .made = 1, .size = 2, .stream = 4)           \
    X(cuMemMap, , _none, 0, ALLOCATES(MAPPED), .address = 1, .size = 2)                                    \
    X(cuIpcOpenMemHandle, , _none, 0, ALLOCATES(IMPORTED), .made = 1)                                      \
    X(cuIpcOpenMemHandle, _v2, _none, 11000, ALLOCATES(IMPORTED), .made = 1)                               \
    X(cuMemFree, _v2, _none, 3020, FREES(DEVICE))                                                          \
    X(cuMemFreeHost, , _none, 0, FREES(PINNED))                                                            \
    X(cuMemHostUnregister, , _none, 0, FREES(REGISTERED))                                                  \
    X(cuMemFreeAsync, , _ptsz, 0, FREES(POOLED), .stream = 2)                                              \
    X(cuMemUnmap, , _none, 0, FREES(MAPPED), .size = 2)                                                    \
    X(cuIpcCloseMemHandle, , _none, 0, FREES(IMPORTED))                                                    \
    X(cuMemcpy, , _ptds, 0, COPIES)                                                                        \
    X(cuMemcpyHtoD, _v2, _ptds, 3020, COPIES)                                                              \
    X(cuMemcpyDtoH, _v2, _ptds, 3020, COPIES)                                                              \
    X(cuMemcpyDtoD, _v2, _ptds, 3020, COPIES)                                                              \
    X(cuMemcpyPeer, , _ptds, 0, COPIES_PEER)                                                               \
    X(cuMemcpy2D, _v2, _ptds, 3020, .kind = API_COPY)                                                      \
    X(cuMemcpy2DUnaligned, _v2, _ptds, 3020, .kind = API_COPY)                                             \
    X(cuMemcpy3D, _v2, _ptds, 3020, .kind = API_COPY)                                                      \
    X(cuMemcpyAsync, , _ptsz, 0, COPIES, .stream = 4)                                                      \
    X(cuMemcpyHtoDAsync, _v2, _ptsz, 3020, COPIES, .stream = 4)                                            \
    X(cuMemcpyDtoHAsync, _v2, _ptsz, 3020, COPIES, .stream = 4)                                            \
    X(cuMemcpyDtoDAsync, _v2, _ptsz, 3020, COPIES, .stream = 4)                                            \
    X(cuMemcpyPeerAsync, , _ptsz, 0, COPIES_PEER, .stream = 6)                                             \
    X(cuMemcpy2DAsync, _v2, _ptsz, 3020, .kind = API_COPY, .stream = 2)                                    \
    X(cuMemcpy3DAsync, _v2, _ptsz, 3020, .kind = API_COPY, .stream = 2)                                    \
    X(cuMemcpyBatchAsync, , _ptsz, 0, .kind = API_COPY, .stream = 9)                                       \
    X(cuMemcpyBatchAsync, _v2, _ptsz, 13000, .kind = API_COPY, .stream = 8)                                \
    X(cuMemsetD8, _v2, _ptds, 3020, FILLS)                                                                 \
    X(cuMemsetD8Async, , _ptsz, 0, FILLS, .stream = 4)                                                     \
    X(cuModuleLoad, , _none, 0, LOADS)                                                                     \
    X(cuModuleLoadData, , _none, 0, LOADS)                                                                 \
    X(cuModuleLoadDataEx, , _none, 0, LOADS)                                                               \
    X(cuModuleLoadFatBinary, , _none, 0, LOADS)                                                            \
    X(cuLibraryLoadData, , _none, 0, LOADS)                                                                \
    X(cuLibraryLoadFromFile, , _none, 0, LOADS)                                                            \
    X(cuModuleUnload, , _none, 0, .kind = API_UNLOAD, .address = 1)                                        \
    X(cuLibraryUnload, , _none, 0, .kind = API_UNLOAD, .address = 1)                                       \
    X(cuLaunchKernel, , _ptsz, 0, LAUNCHES, .options = 11)                                                 \
    X(cuLaunchCooperativeKernel, , _ptsz, 0, LAUNCHES)                                                     \
    X(cuLaunchKernelEx, , _ptsz, 0, .kind = API_LAUNCH, .configuration = 1, .parameters = 3, .options = 4) \
    X(cuGraphLaunch, , _ptsz, 0, .kind = API_LAUNCH_GRAPH, .address = 1, .stream = 2)                      \
    X(cuCtxSynchronize, , _none, 0, .kind = API_WAIT_CONTEXT)                                              \
    X(cuCtxSynchronize, _v2, _none, 13000, .kind = API_WAIT_CONTEXT, .context = 1)                         \
    X(cuStreamSynchronize, , _ptsz, 0, .kind = API_WAIT_STREAM, .stream = 1)                               \
    X(cuEventSynchronize, , _none, 0, .kind = API_WAIT_EVENT, .address = 1)                                \
    X(cuCtxDestroy, _v2, _none, 4000, .kind = API_RESET, .context = 1)                                     \
    X(cuDevicePrimaryCtxReset, , _none, 0, .kind = API_RESET, .device = 1)                                 \
    X(cuDevicePrimaryCtxReset, _v2, _none, 11000, .kind = API_RESET, .device = 1)

#define CALL_ID(name, version, ...) CALL_##name##version,
enum call_id { HOOKED_CALLS(CALL_ID) CALL_COUNT };

extern const struct call calls[CALL_COUNT];

struct variant {
    const struct call *call; // NULL for a function that is not hooked
    bool is_per_thread;      // it takes stream 0 for the thread's own
};

struct variant call_by_symbol(const char *symbol);
// With the arguments of cuGetProcAddress.
struct variant call_by_name(const char *name, int version, uint64_t flags);

// The driver's interface passes pointers as words here.
static inline void *word_pointer(word value)
{
    return (void *)value; // NOLINT(performance-no-int-to-ptr)
}

#endif
