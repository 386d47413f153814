#include "analysis/library.h"

#include <fnmatch.h>

static bool matches_any(const char *text, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

bool frame_is_library(const struct frame *frame)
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
    static const char *const functions[] = {"cutlass::*", "cute::*", "thrust::*",
                                            "cub::*",     "cuda::*", "cooperative_groups::*",
                                            "nvcuda::*",  "__*",     NULL};
    const struct site *site = frame->site;
    if (site->file)
        return !matches_any(site->file->path, sources) && matches_any(site->file->path, headers);
    return !site->names || matches_any(site->names->qualified, functions);
}

size_t first_user_frame(struct frames frames)
{
    size_t i = 0;
    while (i < frames.count && frame_is_library(&frames.items[i]))
        i++;
    return i;
}
