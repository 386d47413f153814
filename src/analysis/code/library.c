#include "analysis/code/library.h"

#include <fnmatch.h>

static bool matches_any(const char *text, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool file_is_library(const char *path)
{
    static const char *const sources[] = {"*.cu", "*.cpp", "*.cc", NULL};
    static const char *const headers[] = {"*/include/cutlass/*",
                                          "*/include/cute/*",
                                          "*/thrust/*",
                                          "*/cub/*",
                                          "*/cccl/*",
                                          "*/libcudacxx/*",
                                          "*/cuda/std/*",
                                          "*/include/cuda/*",
                                          "*/targets/*/include/*",
                                          "*/cuda/include/*",
                                          "*/cuda/bin/*include/*",
                                          "*/cuda-[0-9]*/include/*",
                                          "*/nvidia/*/include/*",
                                          "/usr/include/*",
                                          NULL};
    return !matches_any(path, sources) && matches_any(path, headers);
}

static bool name_is_library(const struct names *names)
{
    static const char *const functions[] = {"cutlass::*", "cute::*", "thrust::*",
                                            "cub::*",     "cuda::*", "cooperative_groups::*",
                                            "nvcuda::*",  "__*",     NULL};
    return matches_any(names->qualified, functions);
}

bool frame_is_library(const struct frame *frame)
{
    const struct site *site = frame->site;
    return site->file ? file_is_library(site->file->path) : !site->names || name_is_library(site->names);
}

bool host_code_is_library(const char *module, const char *file, const struct names *names)
{
    static const char *const modules[] = {"libcuda.so*",
                                          "libcudart*",
                                          "libcublas*",
                                          "libcudnn*",
                                          "libcufft*",
                                          "libcurand*",
                                          "libcusolver*",
                                          "libcusparse*",
                                          "libnccl*",
                                          "libc10*",
                                          "libc.so*",
                                          "libpthread*",
                                          "libstdc++*",
                                          "ld-linux*",
                                          "libcudbg-core-recorder*",
                                          "\\[vdso]",
                                          NULL};
    static const char *const stubs[] = {"*__device_stub_*", "_start", NULL};
    static const char *const runtime[] = {"cuda[A-Z]*", "cudart::*", "libcudart_static_*", "std::*", NULL};
    if ((module && matches_any(basename(module), modules)) || (names && matches_any(names->qualified, stubs)))
        return true;
    return file ? file_is_library(file)
                : names && (name_is_library(names) || matches_any(names->qualified, runtime));
}

size_t first_user_frame(struct frames frames)
{
    size_t i = 0;
    while (i < frames.count && frame_is_library(&frames.items[i]))
        i++;
    return i;
}
