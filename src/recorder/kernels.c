// From a launch's handle to the kernel's name and the layout of its parameters.
#include "recorder/recorder.h"

#include <string.h>

enum { SLOTS = 1 << 18, NAME_BYTES = 64 << 20, ALL_PARAMETERS = 1 << 23 };

// It never changes once it is in use, so a launch needs no lock.
struct layout {
    uint32_t first, count;
};

// A program can look up tens of thousands of kernels. Only those that it launches reach the journal.
struct kernel {
    word handle;
    const char *name;
    bool is_function; // else it is a CUkernel
    uint32_t epoch;   // in which the two below were filled in; 0 for none
    string_ref journal_name;
    _Alignas(uint64_t) struct layout layout;
};

struct kernel_index {
    uint32_t slots[SLOTS];
    struct kernel kernels[SLOTS / 2]; // from 1
    uint32_t count, unloads;
    size_t parameter_count;
    struct parameter parameters[ALL_PARAMETERS];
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
        bool is_same = wanted && kernel->name && strcmp(kernel->name, wanted) == 0;
        if (!is_same) {
            kernel->name = name ? keep_name(index, name) : wanted;
            kernel->journal_name = 0;
        }
        // Some programs look a kernel up before each launch.
        if (!is_same || kernel->is_function != is_function || kernel->epoch != LOAD(&index->unloads) + 1)
            STORE(&kernel->epoch, 0);
        kernel->is_function = is_function;
    }
    recording_unlock();
}

void kernels_doubt(struct recording *recording)
{
    __atomic_add_fetch(&recording->kernels->unloads, 1, __ATOMIC_RELAXED);
}

static struct layout ask_layout(struct kernel_index *index, const struct kernel *kernel)
{
    uint32_t count = parameters_count(kernel->handle, kernel->is_function, kernel->name);
    size_t first = __atomic_fetch_add(&index->parameter_count, count, __ATOMIC_RELAXED);
    struct layout layout = {first < ALL_PARAMETERS ? (uint32_t)first : 0};
    while (layout.count < count && first + count <= ALL_PARAMETERS &&
           parameter_ask(kernel->handle, kernel->is_function, layout.count,
                         &index->parameters[first + layout.count]))
        layout.count++;
    return layout;
}

// How much of a layout still holds after an unload. It is most likely the same kernel, so it is not counted
// again.
static struct layout confirm_layout(const struct kernel_index *index, const struct kernel *kernel)
{
    struct layout known = kernel->layout, layout = {known.first};
    struct parameter now;
    while (layout.count < known.count &&
           parameter_ask(kernel->handle, kernel->is_function, layout.count, &now) &&
           memcmp(&now, &index->parameters[known.first + layout.count], sizeof now) == 0)
        layout.count++;
    return layout;
}

static void refresh(struct recording *recording, struct kernel *kernel, uint32_t epoch)
{
    struct layout layout = LOAD(&kernel->epoch) ? confirm_layout(recording->kernels, kernel)
                                                : ask_layout(recording->kernels, kernel);
    recording_lock();
    __atomic_store(&kernel->layout, &layout, __ATOMIC_RELEASE);
    if (!kernel->journal_name)
        kernel->journal_name = journal_add_string(recording->journal, kernel->name);
    STORE(&kernel->epoch, epoch);
    recording_unlock();
}

void kernels_describe_launch(struct recording *recording, word handle, struct launch_values values,
                             struct api_call_row *row)
{
    struct kernel *kernel = find(recording->kernels, handle, &(size_t){0});
    struct layout layout = {0};
    uint32_t epoch = LOAD(&recording->kernels->unloads) + 1;
    if (kernel) {
        if (LOAD(&kernel->epoch) != epoch)
            refresh(recording, kernel, epoch);
        row->kernel = kernel->journal_name;
        __atomic_load(&kernel->layout, &layout, __ATOMIC_ACQUIRE);
    }
    parameters_copy(recording->journal, recording->kernels->parameters + layout.first, layout.count, values,
                    row);
}
