// A stand-in for libcuda.so.1. It runs no kernel, and hands out addresses without memory behind them.
// With -DRELEASE=12090 it has an error log, which is its standard error; from 13020 it counts parameters.
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, INVALID_VALUE = 1, CONTEXT = 0xc0, GRANULE = 2 << 20 };

static const uint64_t alias_distance = UINT64_C(1) << 47;
static device_pointer next_address = 0x7e3000000000;
static _Thread_local handle current;
static void *registered;
static handle captured_stream;
static device_pointer pooled;

int stand_in_nothing(void)
{
    return 0;
}

int cuInit(unsigned flags)
{
    dumps_arm();
    return 0;
}

int cuGetProcAddress_v2(const char *name, void **found, int version, uint64_t flags, int *status)
{
    *found = (void *)stand_in_nothing;
#define FIND_CALL(call, suffix, parameters) \
    if (strcmp(name, #call) == 0)           \
        *found = (void *)call##suffix;
    DRIVER_CALLS(FIND_CALL)
    if (status)
        *status = 0;
    return 0;
}

int cuDriverGetVersion(int *version)
{
    *version = 13000;
    return 0;
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuDeviceGet(int *device, int number)
{
    *device = number;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    enum { COMPUTE_MODE = 20, MAJOR = 75, MINOR = 76 };
    *value = attribute == MAJOR ? 9 : attribute == MINOR || attribute == COMPUTE_MODE ? 0 : 1024;
    return 0;
}

int cuDevicePrimaryCtxRetain(handle *context, int device)
{
    *context = CONTEXT + device;
    return 0;
}

int cuCtxSetCurrent(handle context)
{
    current = context;
    return 0;
}

int cuCtxGetCurrent(handle *context)
{
    *context = current;
    return 0;
}

int cuCtxGetDevice(int *device)
{
    *device = (int)(current - CONTEXT);
    return 0;
}

int cuCtxSynchronize(void)
{
    return dumps_wait_for_kernel();
}

int cuModuleLoadData(handle *module, const void *image)
{
    *module = 0x30d;
    if (engine_tell)
        engine_tell(ENGINE_LOAD);
    return 0;
}

int cuModuleGetFunction(handle *function, handle module, const char *name)
{
    static handle count;
    *function = __atomic_add_fetch(&count, 0x100, __ATOMIC_RELAXED);
    return 0;
}

int cuLibraryGetKernel(handle *kernel, handle library, const char *name)
{
    *kernel = 0x6e1;
    return 0;
}

int cuKernelGetFunction(handle *function, handle kernel)
{
    *function = kernel + 1;
    return 0;
}

// STAND_IN_PARAMETERS has the sizes of every kernel's parameters. They are two words unless it is set.
static size_t find_parameter(size_t number, size_t *offset, size_t *size)
{
    char *rest = getenv("STAND_IN_PARAMETERS");
    rest = rest ? rest : "8 8";
    size_t count = 0;
    for (*offset = *size = 0; *rest && count <= number; count++) {
        *offset += *size;
        *size = strtoul(rest, &rest, 10);
    }
    return count;
}

int cuFuncGetParamInfo(handle function, size_t number, size_t *offset, size_t *size)
{
    if (find_parameter(number, offset, size) > number)
        return 0;
#if RELEASE >= 12090
    fputs("logged: no such parameter\n", stderr);
#endif
    return INVALID_VALUE;
}

#if RELEASE >= 12090
int cuLogsCurrent(unsigned *place, unsigned flags)
{
    return 0;
}
#endif

#if RELEASE >= 13020
int cuFuncGetParamCount(handle function, size_t *count)
{
    *count = find_parameter(SIZE_MAX, &(size_t){0}, &(size_t){0});
    return 0;
}
#endif

int cuStreamBeginCapture_v2(handle stream, int mode)
{
    captured_stream = stream;
    return 0;
}

int cuStreamEndCapture(handle stream, handle *graph)
{
    captured_stream = 0;
    return 0;
}

int cuStreamIsCapturing(handle stream, int *status)
{
    *status = stream && stream == captured_stream;
    return 0;
}

int cuMemAlloc_v2(device_pointer *address, size_t size)
{
    if (size >> 40)
        return OUT_OF_MEMORY;
    *address = __atomic_fetch_add(&next_address, (size / GRANULE + 1) * GRANULE, __ATOMIC_RELAXED);
    return 0;
}

int cuMemAllocPitch_v2(device_pointer *address, size_t *pitch, size_t width, size_t rows, unsigned element)
{
    *pitch = (width + 511) / 512 * 512;
    return cuMemAlloc_v2(address, *pitch * rows);
}

// As a pool does, it hands out again what has only been queued for freeing.
int cuMemAllocAsync(device_pointer *address, size_t size, handle stream)
{
    *address = __atomic_exchange_n(&pooled, 0, __ATOMIC_RELAXED);
    return *address ? 0 : cuMemAlloc_v2(address, size);
}

int cuMemHostAlloc(void **address, size_t size, unsigned flags)
{
    return posix_memalign(address, 4096, size) ? OUT_OF_MEMORY : 0;
}

int cuMemAllocManaged(device_pointer *address, size_t size, unsigned flags)
{
    return cuMemHostAlloc((void **)address, size, 0);
}

int cuMemHostRegister_v2(void *address, size_t size, unsigned flags)
{
    registered = address;
    return 0;
}

// As on a real device, registered memory may have another address there.
int cuMemHostGetDevicePointer_v2(device_pointer *alias, void *address, unsigned flags)
{
    *alias = (uintptr_t)address + (address == registered ? alias_distance : 0);
    return 0;
}

int cuLaunchKernel(handle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                   unsigned bz, unsigned shared, handle stream, void **parameters, void **extra)
{
    if (!stream || stream != captured_stream)
        dumps_note_launch(extra ? (void *[]){extra[1], (uint64_t *)extra[1] + 1} : parameters);
    return extra && parameters ? INVALID_VALUE : 0;
}

int cuLaunchKernelEx(const struct launch_configuration *how, handle function, void **parameters, void **extra)
{
    dumps_note_launch(parameters);
    return 0;
}

int cuDevicePrimaryCtxReset_v2(int device)
{
    return 0;
}
int cuMemHostUnregister(void *address)
{
    return 0;
}
int cuMemMap(device_pointer address, size_t size, size_t offset, handle memory, uint64_t flags)
{
    return 0;
}
int cuMemUnmap(device_pointer address, size_t size)
{
    return 0;
}
int cuMemFree_v2(device_pointer address)
{
    return 0;
}
int cuStreamSynchronize(handle stream)
{
    return 0;
}
int cuModuleUnload(handle module)
{
    return 0;
}
int cuMemFreeAsync(device_pointer address, handle stream)
{
    pooled = address;
    return 0;
}
int cuMemcpyHtoD_v2(device_pointer target, const void *source, size_t size)
{
    return 0;
}
int cuGraphLaunch(handle graph, handle stream)
{
    return 0;
}
