// Launches a collective for each letter of its first argument, after as many as its second one says. Then it
// waits for them.
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LAUNCH(kernel) \
    cuLaunchKernel(kernel, 1, 1, 1, 256, 1, 1, 0, 0, (void *[]){&buffer, &buffer, &buffer}, NULL)

int main(int count, char **words)
{
    handle context, module, reduce, gather, compute;
    device_pointer buffer = 0;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    cuModuleLoadData(&module, "");
    cuModuleGetFunction(&reduce, module,
                        "_Z32ncclDevKernel_AllReduce_f32_RING24ncclDevKernelArgsStorageILm4096EE");
    cuModuleGetFunction(&gather, module,
                        "_Z28ncclDevKernel_AllGather_RING24ncclDevKernelArgsStorageILm4096EE");
    cuModuleGetFunction(&compute, module, "triton_poi_fused_all_reduce_0");
    for (long i = count > 2 ? strtol(words[2], NULL, 10) : 0; i > 0; i--)
        LAUNCH(reduce); // warm-up
    for (const char *letter = words[1]; *letter; letter++) {
        if (*letter == 'r')
            LAUNCH(reduce); // gradients
        if (*letter == 'l')
            LAUNCH(reduce); // loss
        if (*letter == 'g')
            LAUNCH(gather); // weights
        if (*letter == 'c')
            LAUNCH(compute);
    }
    printf("launched %d\n", getpid());
    fflush(stdout);
    return cuCtxSynchronize();
}
