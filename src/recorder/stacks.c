// Native stacks, and the modules that their PCs lie in.
#include "recorder/processor.h"
#include "recorder/recorder.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { OWN_FRAMES = 6, LONGEST_BUILD_ID = 64 };

typedef int backtrace_function(void **pcs, int most);
static backtrace_function *unwind;
static unsigned unwinding_threads;
static bool is_locked_out;

// libunwind also exports _Unwind_*. Linked, or loaded globally, it would take over the program's exceptions.
// Many containers lack it. libc's way is several times slower, and needs libgcc_s.
bool stacks_load_unwinder(void)
{
    void *library = TRUSTS_LIBUNWIND ? dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL) : NULL, *pc;
    backtrace_function *found = library ? (backtrace_function *)libc_dlsym()(library, "unw_backtrace") : NULL;
    STORE(&unwind, found ? found : backtrace(&pc, 1) > 0 ? backtrace : NULL);
    dlerror();
    return LOAD(&unwind) != NULL;
}

static void find_build_id(const char *notes, size_t size, size_t align, char *hex)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t body = roundup(at + sizeof *note + note->n_namesz, align);
        at = roundup(body + note->n_descsz, align);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            for (size_t i = 0; i < MIN(note->n_descsz, LONGEST_BUILD_ID); i++)
                snprintf(hex + 2 * i, 3, "%02x", (uint8_t)notes[body + i]);
    }
}

// The loader has no name for the program, and may have a relative one for a library.
static const char *module_path(const char *name)
{
    static char path[PATH_MAX];
    if (name[0] == '/')
        return name;
    if (name[0])
        return realpath(name, path) ? path : name;
    // An emulator answers only for the first, and that is gone once the main thread has ended.
    return realpath("/proc/self/exe", path) || realpath("/proc/thread-self/exe", path) ? path : name;
}

static bool is_known(const struct journal *journal, const struct host_module_row *row, const char *build_id)
{
    for (uint32_t i = journal->module_count; i-- > 0;) {
        const struct host_module_row *known = &journal->modules[i];
        if (known->start < row->end && row->start < known->end)
            return known->start == row->start && known->end == row->end &&
                   strcmp(journal->strings + known->build_id, build_id) == 0;
    }
    return false;
}

struct scan {
    struct recording *recording;
    unsigned long long loads;
};

static int add_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct scan *scan = context;
    struct journal *journal = scan->recording->journal;
    scan->loads = module->dlpi_adds;
    if (scan->loads == LOAD(&scan->recording->loads_seen))
        return 1;
    struct host_module_row row = {.start = UINT64_MAX, .bias = module->dlpi_addr};
    char build_id[2 * LONGEST_BUILD_ID + 1] = "";
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++) {
        word start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_NOTE)
            find_build_id(word_pointer(start), part->p_filesz, part->p_align == 8 ? 8 : 4, build_id);
        if (part->p_type == PT_LOAD) {
            row.start = MIN(row.start, start);
            row.end = MAX(row.end, start + part->p_memsz);
        }
    }
    recording_lock();
    if (journal->module_count < JOURNAL_MODULES && !is_known(journal, &row, build_id)) {
        row.path = journal_add_string(journal, module_path(module->dlpi_name));
        row.build_id = journal_add_string(journal, build_id);
        journal->modules[journal->module_count] = row;
        STORE(&journal->module_count, journal->module_count + 1);
    }
    recording_unlock();
    return 0;
}

static stack_ref keep_native(struct recording *recording, void *const *pcs, size_t depth)
{
    stack_ref stack = records_find(recording, RECORD_NATIVE, pcs, depth);
    if (stack)
        return stack;
    struct scan scan = {recording};
    dl_iterate_phdr(add_module, &scan);
    STORE(&recording->loads_seen, scan.loads);
    return records_keep(recording, RECORD_NATIVE, pcs, depth);
}

// A thread that was taking its stack may have held the unwinder's lock or the loader's. In a child nobody
// would ever release them.
void stacks_forget_parent(void)
{
    is_locked_out |= unwinding_threads != 0;
}

stack_ref stacks_record(struct recording *recording)
{
    void *all[MOST_NATIVE_FRAMES + OWN_FRAMES], **pcs = all;
    __atomic_add_fetch(&unwinding_threads, 1, __ATOMIC_SEQ_CST);
    int count = LOAD(&unwind) && !is_locked_out ? LOAD(&unwind)(all, MOST_NATIVE_FRAMES + OWN_FRAMES) : 0;
    for (; count > 0 && is_own_code(*pcs); count--)
        pcs++;
    stack_ref stack = count > 0 ? keep_native(recording, pcs, (size_t)MIN(count, MOST_NATIVE_FRAMES)) : 0;
    __atomic_sub_fetch(&unwinding_threads, 1, __ATOMIC_SEQ_CST);
    if (!stack)
        __atomic_add_fetch(&recording->journal->process.stacks_lost, 1, __ATOMIC_RELAXED);
    return python_frames_add(recording, stack);
}
