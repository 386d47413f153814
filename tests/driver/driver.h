// The part of the CUDA driver's interface that the stand-in has.
#ifndef DRIVER_H
#define DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t handle, device_pointer;
struct launch_configuration {
    unsigned grid[3], block[3], shared;
    handle stream;
    void *attributes;
    unsigned attribute_count;
};

// X(name, suffix, parameters)
#define DRIVER_CALLS(X)                                                                                  \
    X(cuInit, , (unsigned flags))                                                                        \
    X(cuGetProcAddress, _v2, (const char *name, void **found, int version, uint64_t flags, int *status)) \
    X(cuGetExportTable, , (const void **table, const unsigned char *id))                                 \
    X(cuDriverGetVersion, , (int *version))                                                              \
    X(cuDeviceGetCount, , (int *count))                                                                  \
    X(cuDeviceGet, , (int *device, int number))                                                          \
    X(cuDeviceGetAttribute, , (int *value, int attribute, int device))                                   \
    X(cuDevicePrimaryCtxRetain, , (handle * context, int device))                                        \
    X(cuDevicePrimaryCtxReset, _v2, (int device))                                                        \
    X(cuCtxSetCurrent, , (handle context))                                                               \
    X(cuCtxGetCurrent, , (handle * context))                                                             \
    X(cuCtxGetDevice, , (int *device))                                                                   \
    X(cuCtxSynchronize, , (void))                                                                        \
    X(cuModuleLoadData, , (handle * module, const void *image))                                          \
    X(cuModuleGetFunction, , (handle * function, handle module, const char *name))                       \
    X(cuLibraryGetKernel, , (handle * kernel, handle library, const char *name))                         \
    X(cuKernelGetFunction, , (handle * function, handle kernel))                                         \
    X(cuFuncGetParamInfo, , (handle function, size_t number, size_t * offset, size_t * size))            \
    X(cuModuleUnload, , (handle module))                                                                 \
    X(cuStreamBeginCapture, _v2, (handle stream, int mode))                                              \
    X(cuStreamEndCapture, , (handle stream, handle * graph))                                             \
    X(cuStreamIsCapturing, , (handle stream, int *status))                                               \
    X(cuStreamSynchronize, , (handle stream))                                                            \
    X(cuMemAlloc, _v2, (device_pointer * address, size_t size))                                          \
    X(cuMemAllocPitch, _v2,                                                                              \
      (device_pointer * address, size_t * pitch, size_t width, size_t rows, unsigned element))           \
    X(cuMemAllocManaged, , (device_pointer * address, size_t size, unsigned flags))                      \
    X(cuMemAllocAsync, , (device_pointer * address, size_t size, handle stream))                         \
    X(cuMemHostAlloc, , (void **address, size_t size, unsigned flags))                                   \
    X(cuMemHostRegister, _v2, (void *address, size_t size, unsigned flags))                              \
    X(cuMemHostUnregister, , (void *address))                                                            \
    X(cuMemHostGetDevicePointer, _v2, (device_pointer * alias, void *address, unsigned flags))           \
    X(cuMemMap, , (device_pointer address, size_t size, size_t offset, handle memory, uint64_t flags))   \
    X(cuMemUnmap, , (device_pointer address, size_t size))                                               \
    X(cuMemFree, _v2, (device_pointer address))                                                          \
    X(cuMemFreeAsync, , (device_pointer address, handle stream))                                         \
    X(cuMemcpyHtoD, _v2, (device_pointer target, const void *source, size_t size))                       \
    X(cuGraphLaunch, , (handle graph, handle stream))                                                    \
    X(cuLaunchKernelEx, ,                                                                                \
      (const struct launch_configuration *how, handle function, void **parameters, void **extra))        \
    X(cuLaunchKernel, ,                                                                                  \
      (handle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,    \
       unsigned shared, handle stream, void **parameters, void **extra))

#define DECLARE_CALL(name, suffix, parameters) int name##suffix parameters;
DRIVER_CALLS(DECLARE_CALL)

// For the calls that a runtime wants to find, and whose work does not matter.
int stand_in_nothing(void);

// dump.c: the driver's side of core dumps.
void dumps_arm(void);
void dumps_note_launch(void *const *parameters);
// Does not return from a fault or a hang, unless the flags say skip_abort.
int dumps_wait_for_kernel(void);

// engine.c, where it is built in. False unless a debugger has shaken hands.
enum { ENGINE_LOAD = 'L', ENGINE_FAULT = 'F', ENGINE_BREAK = 'B' };
__attribute__((weak)) bool engine_tell(char what);
// A page of device addresses that lies in the host's memory, and where.
#define HOST_RESIDENT UINT64_C(0x7e6000000000)
#define HOST_RESIDENT_ALIAS UINT64_C(0x10000000)

#ifdef __cplusplus
}
#endif

#endif
