// From a launch's handle to the kernel's name and its first parameters.
#include "recorder/recorder.h"

#include <string.h>
#include <sys/param.h>

enum { SLOTS = 1 << 18, NAME_BYTES = 64 << 20, MOST_PARAMETERS = 16 };

struct layout {
    uint8_t count, offsets[MOST_PARAMETERS], sizes[MOST_PARAMETERS];
};

// A program can look up tens of thousands of kernels. Only those that it launches reach the journal.
struct kernel {
    word handle;
    const char *name;
    bool is_function; // else it is a CUkernel
    uint32_t epoch;   // in which the two below were filled in; 0 for none
    string_ref journal_name;
    struct layout layout;
};

struct kernel_index {
    uint32_t slots[SLOTS];
    struct kernel kernels[SLOTS / 2]; // from 1
    uint32_t count, unloads;
    size_t name_size;
    char names[NAME_BYTES];
};
const size_t kernel_index_size = sizeof(struct kernel_index);

// NULL when it is new; `slot` then gets the place where it belongs. Needs no lock.
static struct kernel *find(struct kernel_index *index, word handle, size_t *slot)
{
    for (*slot = mix(handle) % SLOTS;; *slot = (*slot + 1) % SLOTS) {
        uint32_t number = LOAD(&index->slots[*slot]);
        if (!number || index->kernels[number].handle == handle)
            return number ? &index->kernels[number] : NULL;
    }
}

static const char *keep_name(struct kernel_index *index, const char *name)
{
    size_t size = strlen(name) + 1;
    if (size > NAME_BYTES - index->name_size)
        return NULL;
    index->name_size += size;
    return memcpy(index->names + index->name_size - size, name, size);
}

void kernels_learn(struct recording *recording, word handle, const char *name, word original,
                   bool is_function)
{
    struct kernel_index *index = recording->kernels;
    size_t slot;
    recording_lock();
    const struct kernel *twin = name ? NULL : find(index, original, &slot);
    struct kernel *kernel = find(index, handle, &slot);
    if (!kernel && index->count + 1 < SLOTS / 2) {
        kernel = &index->kernels[++index->count];
        kernel->handle = handle;
        STORE(&index->slots[slot], index->count);
    }
    if (kernel) {
        const char *wanted = twin ? twin->name : name;
        if (!wanted || !kernel->name || strcmp(kernel->name, wanted) != 0) {
            kernel->name = name ? keep_name(index, name) : wanted;
            kernel->journal_name = 0;
        }
        kernel->is_function = is_function;
        STORE(&kernel->epoch, 0);
    }
    recording_unlock();
}

void kernels_doubt(struct recording *recording)
{
    __atomic_add_fetch(&recording->kernels->unloads, 1, __ATOMIC_RELAXED);
}

// Empty with a driver before CUDA 12.4.
static struct layout ask_layout(word handle, bool is_function)
{
    typedef int query(word handle, size_t number, size_t * offset, size_t * size);
    query *ask = (query *)driver_symbol(is_function ? "cuFuncGetParamInfo" : "cuKernelGetParamInfo");
    struct layout layout = {0};
    size_t offset = 0, size = 0;
    while (ask && layout.count < MOST_PARAMETERS &&
           ask(handle, layout.count, &offset, &size) == DRIVER_SUCCESS && size &&
           offset < KEPT_PARAMETER_BYTES) {
        layout.offsets[layout.count] = (uint8_t)offset;
        layout.sizes[layout.count++] = (uint8_t)MIN(size, KEPT_PARAMETER_BYTES - offset);
    }
    return layout;
}

void kernels_describe_launch(struct recording *recording, word handle, void *const *parameters,
                             struct api_call_row *row)
{
    struct kernel *kernel = find(recording->kernels, handle, &(size_t){0});
    if (!kernel)
        return;
    uint32_t epoch = LOAD(&recording->kernels->unloads) + 1;
    if (LOAD(&kernel->epoch) != epoch) {
        struct layout layout = ask_layout(handle, kernel->is_function);
        recording_lock();
        kernel->layout = layout;
        if (kernel->name && !kernel->journal_name)
            kernel->journal_name = journal_add_string(recording->journal, kernel->name);
        STORE(&kernel->epoch, epoch);
        recording_unlock();
    }
    row->kernel = kernel->journal_name;
    const struct layout *layout = &kernel->layout;
    for (int i = 0; parameters && i < layout->count && parameters[i]; i++) {
        memcpy(row->parameters + layout->offsets[i], parameters[i], layout->sizes[i]);
        row->parameter_mask |= UINT64_MAX >> (KEPT_PARAMETER_BYTES - layout->sizes[i]) << layout->offsets[i];
    }
}
