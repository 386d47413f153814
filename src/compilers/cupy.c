// CuPy. Its kernels have the user's own names, and take arrays as CArray<T, rank, is_contiguous, ...>.
#include "compilers/entry.h"
#include "cubin/terms.h"

enum { WORD = 8 };

static bool made(const char *symbol, const char *file)
{
    return starts_with(symbol, "cupy_") || starts_with(symbol, "cupyx_") || strstr(symbol, "6CArrayI") ||
           (file && ends_with(file, ".cubin.cu"));
}

// The data, the count, and then the extents and the strides.
static bool layout_of_size(uint64_t size, struct array_layout *layout)
{
    unsigned rank = (unsigned)MIN(size / WORD / 2, MOST_RANK + 1) - 1;
    *layout = (struct array_layout){.size = 2 * WORD * (rank + 1),
                                    .rank = rank,
                                    .width = WORD,
                                    .count_at = WORD,
                                    .shape_at = 2 * WORD,
                                    .strides_at = (2 + rank) * WORD,
                                    .flattens = true};
    return size && layout->size == size;
}

static bool layout_of_type(const struct type *type, struct array_layout *layout)
{
    const struct member *data =
        type->name && starts_with(type->name, "CArray<") ? type_member(type, "data_") : NULL;
    if (!data || type_resolve(data->type)->kind != TYPE_POINTER || !layout_of_size(type->size, layout))
        return false;
    layout->element = type_resolve(data->type)->target;
    layout->element_size = layout->element->size;
    return true;
}

// A CIndexer of the same size has its count first, where an array has its pointer.
static bool looks_like_array(struct launch_outline *launch, const struct descriptor *descriptor)
{
    struct array array;
    return descriptor->layout.rank &&
           array_read(&descriptor->layout, launch->bytes.bytes + descriptor->offset, &array) &&
           (array.data > UINT32_MAX || array.data == 0);
}

static void regroup(struct launch_outline *launch)
{
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const struct written_argument *argument = &launch->arguments.items[i];
        struct descriptor found = {argument->offset};
        if (argument->declared ? !layout_of_type(type_resolve(argument->declared), &found.layout)
                               : !layout_of_size(argument->size, &found.layout))
            continue;
        const struct term *element = argument->type && starts_with(argument->type, "CArray<")
                                         ? template_arguments(launch->arena, argument->type)
                                         : NULL;
        if (element && !found.layout.element && (found.layout.element = type_plain(element->name)))
            found.layout.element_size = found.layout.element->size;
        if (element || (!argument->type && looks_like_array(launch, &found)))
            ARRAY_ADD(&launch->descriptors, found);
    }
}

const struct compiler_entry cupy_entry = {
    .made = made,
    .leaves_no_mark = true,
    .switches = {"options=('-lineinfo',)", "CUPY_CUDA_COMPILE_WITH_DEBUG=1", "CUPY_CACHE_SAVE_CUDA_SOURCE=1",
                 .lines_may_not_apply = true},
    .library_files = (const char *const[]){"*/cupy/_core/include/*", "cupy/*.cuh", NULL},
    .library_functions = (const char *const[]){"CArray::*", "CIndexer::*", "cupy::*", NULL},
    .layout_of_type = layout_of_type,
    .regroup = regroup,
};
