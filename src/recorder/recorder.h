// What the recorder's files share. It lives in the user's process, so it never fails or uses the heap:
// what does not fit is counted and dropped.
#ifndef RECORDER_RECORDER_H
#define RECORDER_RECORDER_H

#include "journal.h"
#include "recorder/calls.h"

#define EXPORTED __attribute__((visibility("default")))
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
#define LOAD(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)

static inline uint64_t mix(uint64_t value)
{
    value *= UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 32;
}

// linker.c: symbols as the program would find them without us.
typedef void *symbol_finder(void *handle, const char *name);
symbol_finder *libc_dlsym(void);
// NULL when the driver is not loaded, or lacks it.
void *driver_symbol(const char *name);
bool is_own_code(const void *address);

// hooks.c: a function that records and then calls `real`; or `real` itself, when no hook is left.
void *hook_for(struct variant variant, void *real);

// handshake.c: waits for a collector, if `run` offers one. Only the first call does anything.
void meet_collector(void);

// observe.c
int observe(struct variant variant, driver_function *real, const word *arguments);

// journal.c
struct allocation_index;
struct kernel_index;
struct record_index;
struct site_index;
struct python_search;
struct recording {
    struct journal *journal;
    struct allocation_index *allocations;
    struct kernel_index *kernels;
    struct record_index *records;
    struct site_index *sites;
    struct python_search *python;
    unsigned long long loads_seen; // of modules, by the loader's count
    string_ref call_names[CALL_COUNT];
    bool is_place_taken[JOURNAL_CALLS]; // of the ring of calls
};
// This process's, started on first use. NULL when nothing is recorded.
struct recording *recording_get(void);
// Guards the journal's strings, stacks, modules and allocations. Never call the loader or the driver under
// it.
void recording_lock(void);
void recording_unlock(void);
// Needs the lock. 0 for NULL or an empty one, and when there is no room.
string_ref journal_add_string(struct journal *journal, const char *string);
uint32_t thread_id(void);

// history.c
void history_begin(struct recording *recording, struct api_call_row *row);
void history_end(struct recording *recording, const struct api_call_row *row);

// records.c. Both give 0 for none. Only a record that is new takes the lock.
extern const size_t record_index_size;
#define WORDS_OF(record) (sizeof(record) / sizeof(uint64_t))
record_ref records_find(struct recording *recording, enum record_kind kind, const void *words, size_t count);
record_ref records_keep(struct recording *recording, enum record_kind kind, const void *words, size_t count);

// python_frames.c: that stack with the thread's Python frames, if it has any.
extern const size_t site_index_size, python_search_size;
stack_ref python_frames_add(struct recording *recording, stack_ref native);

// stacks.c
// False when there is none.
bool stacks_load_unwinder(void);
void stacks_forget_parent(void);
stack_ref stacks_record(struct recording *recording);

// allocations.c. `key` is the address by which the program will free it.
extern const size_t allocation_index_size;
void allocations_add(struct recording *recording, const struct allocation_row *row, word key, word context);
// Gives the size that was freed, or 0.
uint64_t allocations_free(struct recording *recording, word key, bool is_registered,
                          struct allocation_event event);
void allocations_free_context(struct recording *recording, word context, struct allocation_event event);

// parameters.c
struct parameter {
    uint16_t offset, size;
};
// A launch gives either a pointer to each parameter, or a list of options that names all their bytes.
struct launch_values {
    void *const *pointers, *const *options;
};
// The program reads the driver's error log as it grows.
void parameters_spare_log(void);
// Both ask the driver. `name` may be NULL.
uint32_t parameters_count(word handle, bool is_function, const char *name);
bool parameter_ask(word handle, bool is_function, size_t number, struct parameter *parameter);
void parameters_copy(struct journal *journal, const struct parameter *layout, size_t count,
                     struct launch_values values, struct api_call_row *row);

// kernels.c. `name` is NULL when `handle` is another handle of the kernel `original`.
extern const size_t kernel_index_size;
void kernels_learn(struct recording *recording, word handle, const char *name, word original,
                   bool is_function);
// After an unload, any handle may come to mean another kernel.
void kernels_doubt(struct recording *recording);
void kernels_describe_launch(struct recording *recording, word handle, struct launch_values values,
                             struct api_call_row *row);

#endif
