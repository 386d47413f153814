#include "analysis/code/library.h"

#include "analysis/code/shims.h"

static bool file_is_library(const char *path)
{
    static const char *const packages[] = {"*/site-packages/*", "*/dist-packages/*", NULL};
    static const char *const sources[] = {"*.cu", "*.cpp", "*.cc", NULL};
    static const char *const headers[] = {"/usr/include/*",
                                          "/usr/local/include/*",
                                          "/usr/lib/*",
                                          "*/include/c++/*",
                                          "*/envs/*/include/*",
                                          "/opt/conda/include/*",
                                          "*/opt/spack/*/include/*",
                                          NULL};
    return matches_any(path, packages) ||
           (!matches_any(path, sources) && (matches_any(path, headers) || file_is_compilers(path)));
}

bool frame_is_library(const struct frame *frame)
{
    const struct site *site = frame->site;
    if (!frame->place->function)
        return true;
    return site->file ? file_is_library(site->file->path)
                      : !site->names || function_is_compilers(site->names->qualified);
}

bool frame_is_users_own(const struct frame *frame)
{
    return !frame_is_library(frame) && !frame_only_forwards(frame);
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
    return file
               ? file_is_library(file)
               : names && (function_is_compilers(names->qualified) || matches_any(names->qualified, runtime));
}

size_t first_user_frame(struct frames frames)
{
    size_t i = 0;
    while (i < frames.count && frame_is_library(&frames.items[i]))
        i++;
    for (size_t past_shims = i; past_shims < frames.count; past_shims++)
        if (frame_is_users_own(&frames.items[past_shims]))
            return past_shims;
    return i;
}
