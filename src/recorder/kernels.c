// From a launch's handle to the kernel's name and the layout of its parameters.
#include "recorder/recorder.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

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
    uint32_t count, unloads, parameter_count;
    pthread_mutex_t asking; // zero is a free one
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

// The parameters from `first` on are this thread's to fill, while it is the one that asks.
static struct layout ask_layout(struct kernel_index *index, const struct kernel *kernel)
{
    struct layout known = kernel->layout, asked = {index->parameter_count};
    // After an unload it is most likely the same kernel, whose count need not be found again.
    size_t most = MIN(ALL_PARAMETERS - asked.first, kernel->epoch ? known.count : PARAMETER_BLOCK_BYTES);
    asked.count = (uint32_t)parameters_ask(kernel->handle, kernel->is_function, kernel->name,
                                           index->parameters + asked.first, most);
    if (asked.count == known.count && memcmp(index->parameters + asked.first, index->parameters + known.first,
                                             known.count * sizeof(struct parameter)) == 0)
        return known;
    index->parameter_count += asked.count;
    return asked;
}

static void refresh(struct recording *recording, struct kernel *kernel, uint32_t epoch)
{
    struct kernel_index *index = recording->kernels;
    pthread_mutex_lock(&index->asking);
    struct layout layout = ask_layout(index, kernel);
    recording_lock();
    __atomic_store(&kernel->layout, &layout, __ATOMIC_RELEASE);
    if (!kernel->journal_name)
        kernel->journal_name = journal_add_string(recording->journal, kernel->name);
    STORE(&kernel->epoch, epoch);
    recording_unlock();
    pthread_mutex_unlock(&index->asking);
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
