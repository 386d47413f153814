// CUDA C++, through nvcc or NVRTC.
#include "compilers/entry.h"

const struct compiler_entry nvcc_entry = {
    .switches = {"-lineinfo", "-G"},
    .library_files =
        (const char *const[]){"*/include/cutlass/*", "*/include/cute/*", "*/thrust/*", "*/cub/*", "*/cccl/*",
                              "*/libcudacxx/*", "*/cuda/std/*", "*/include/cuda/*", "*/targets/*/include/*",
                              "*/cuda/include/*", "*/cuda/bin/*include/*", "*/cuda-[0-9]*/include/*",
                              "*/nvidia/*/include/*", NULL},
    .library_functions = (const char *const[]){"cutlass::*", "cute::*", "thrust::*", "cub::*", "cuda::*",
                                               "cooperative_groups::*", "nvcuda::*", "__*", NULL},
};
