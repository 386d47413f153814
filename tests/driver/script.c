// A program on the driver API whose arguments are its calls, each a name and up to three numbers.
#include "driver.h"

#include <stdlib.h>
#include <string.h>

enum { PER_THREAD = 2, BLOCK_BYTES = 32764 };

static handle kernel, other_kernel;
static device_pointer buffers[8];
static size_t made;

// The parameters are that buffer, the first one, and then words that count up from `first`.
static void launch(handle function, size_t buffer, handle stream, size_t first, const char *way)
{
    static uint32_t block[BLOCK_BYTES / 4];
    __typeof__(cuLaunchKernel) *call = cuLaunchKernel;
    memcpy(block, (device_pointer[]){buffers[buffer], buffers[0]}, 2 * sizeof *buffers);
    for (size_t i = 4; i < BLOCK_BYTES / 4; i++)
        block[i] = (uint32_t)(first + i - 4);
    if (strcmp(way, "per-thread") == 0)
        cuGetProcAddress_v2("cuLaunchKernel", (void **)&call, 12000, PER_THREAD, NULL);
    if (strcmp(way, "packed") == 0)
        call(function, 1, 1, 1, 256, 1, 1, 0, stream, NULL,
             (void *[]){(void *)1, block, (void *)2, &(size_t){20}, NULL});
    else
        call(function, 1, 1, 1, 256, 1, 1, 0, stream, (void *[]){block, block + 2, block + 4}, NULL);
}

static void churn(size_t count, bool frees)
{
    for (device_pointer address; count--;)
        if (cuMemAlloc_v2(&address, 16) == 0 && frees)
            cuMemFree_v2(address);
}

static void perform(const char *name, size_t a, size_t b, size_t c)
{
#define IS(word) (strcmp(name, word) == 0)
    if (IS("allocate"))
        cuMemAlloc_v2(&buffers[made++], a);
    else if (IS("allocate-on"))
        cuMemAllocAsync(&buffers[made++], b, a);
    else if (IS("free"))
        cuMemFree_v2(buffers[a]);
    else if (IS("free-on"))
        cuMemFreeAsync(buffers[b], a);
    else if (IS("launch") || IS("packed") || IS("per-thread"))
        launch(kernel, b, a, c, name);
    else if (IS("others"))
        for (size_t i = 0; i < b; i++)
            launch(other_kernel, 0, a, 0, "");
    else if (IS("wait"))
        cuStreamSynchronize(a);
    else if (IS("capture"))
        cuStreamBeginCapture_v2(a, 0);
    else if (IS("end-capture"))
        cuStreamEndCapture(a, NULL);
    else if (IS("graph"))
        cuGraphLaunch(9, a);
    else if (IS("unload"))
        cuModuleUnload(1);
    else if (IS("churn") || IS("hoard"))
        churn(a, IS("churn"));
    else
        abort();
}

int main(int count, char **words)
{
    handle context, module;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    cuModuleLoadData(&module, "");
    cuModuleGetFunction(&kernel, module, getenv("KERNEL") ? getenv("KERNEL") : "_Z11read_stampsPlPKci");
    cuModuleGetFunction(&other_kernel, module, "other");
    for (int i = 1; i < count; i++) {
        char *rest = words[i] + strcspn(words[i], ":");
        size_t numbers[3] = {0};
        for (size_t j = 0; j < 3 && *rest; j++) {
            *rest = 0;
            numbers[j] = strtoul(rest + 1, &rest, 0);
        }
        perform(words[i], numbers[0], numbers[1], numbers[2]);
    }
    return cuCtxSynchronize();
}
