// Host stacks through libdwfl, which unwinds for any processor. It is given our reader of cores, since only
// that takes wrapped and cut ones.
#include "base/arena.h"
#include "host/host_core.h"
#include "host/libdw.h"
#include "host/symbolize.h"

#include <fcntl.h>

enum { MOST_HOST_FRAMES = 1024, THE_THREAD = 1 };

struct walk {
    struct host_core *core;
    Dwfl *session;
    struct arena arena;
    struct host_registers registers; // of the first frame, or of the one that a signal interrupted
    size_t first_frame;
    bool is_resumed;
};

// A file that is missing here, like the vDSO, may be in the core as far as its unwinding rules.
static Elf *copy_from_core(struct walk *walk, const struct host_image *image)
{
    uint64_t size = host_core_dumped_end(walk->core, image->unwind_table) - image->start;
    char *bytes = size <= store_size(walk->core->store) ? ARENA_NEW(&walk->arena, char, size) : NULL;
    return bytes && host_core_read(walk->core, image->start, size, bytes) ? libdw.elf_memory(bytes, size)
                                                                          : NULL;
}

static int find_file(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr start, char **path,
                     Elf **elf)
{
    (void)module, (void)name, (void)path;
    struct walk *walk = *context;
    module_ref number = host_core_image_at(walk->core, start);
    const struct host_image *image = number ? &walk->core->images.items[number - 1] : NULL;
    if (image && image->file.elf)
        return open(image->path, O_RDONLY | O_CLOEXEC);
    *elf = image && image->unwind_table ? copy_from_core(walk, image) : NULL;
    return -1;
}

static pid_t next_thread(Dwfl *session, void *walk, void **thread)
{
    (void)session;
    bool is_first = !*thread;
    *thread = walk;
    return is_first ? THE_THREAD : 0;
}

// Unwinding needs only addresses, and aarch64 signs those that it will return to, in their highest bits.
static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)session;
    struct host_core *core = ((struct walk *)context)->core;
    *word = 0;
    bool is_read = host_core_read_mapped(core, address, sizeof *word, word);
    *word &= core->processor->address_mask;
    return is_read;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const struct walk *walk = context;
    libdw.dwfl_thread_state_register_pc(thread, walk->registers.pc);
    return libdw.dwfl_thread_state_registers(thread, 0, walk->core->processor->register_count,
                                             walk->registers.general);
}

static bool has_rule(const struct walk *walk, uint64_t pc)
{
    Dwarf_Addr bias;
    Dwarf_Frame *rule = NULL;
    Dwarf_CFI *rules = libdw.dwfl_module_eh_cfi(libdw.dwfl_addrmodule(walk->session, pc), &bias);
    bool is_found = rules && libdw.dwarf_cfi_addrframe(rules, pc - bias, &rule) == 0;
    libdw.free(rule);
    return is_found;
}

// aarch64 has no rules for the code that returns from a signal handler.
static bool resume_after_signal(struct walk *walk, Dwfl_Frame *frame, uint64_t pc)
{
    enum { STACK_POINTER = 31, SAVED_REGISTERS = 312 };
    const uint64_t call_sigreturn = 0xd4000001d2801168;
    uint64_t code, stack, saved[MOST_HOST_REGISTERS + 1];
    struct host_core *core = walk->core;
    if (core->processor->machine != EM_AARCH64 || !host_core_read_mapped(core, pc, sizeof code, &code) ||
        code != call_sigreturn || !libdw.dwfl_frame_reg ||
        libdw.dwfl_frame_reg(frame, STACK_POINTER, &stack) != 0 ||
        !host_core_read(core, stack + SAVED_REGISTERS, sizeof saved, saved))
        return false;
    walk->registers = host_registers_from(core->processor, (struct span){(uint8_t *)saved, sizeof saved});
    return true;
}

static void add_frame(struct host_core *core, uint64_t pc, bool is_interrupted)
{
    HOST_ADD(&core->record, frames,
             {pc, host_core_image_at(core, pc - !is_interrupted),
              .flags = is_interrupted ? FRAME_INTERRUPTED : 0});
}

static int visit_frame(Dwfl_Frame *frame, void *context)
{
    struct walk *walk = context;
    Dwarf_Addr pc;
    bool is_interrupted;
    if (heap_ran_out() || walk->core->record.frames.count - walk->first_frame == MOST_HOST_FRAMES ||
        !libdw.dwfl_frame_pc(frame, &pc, &is_interrupted))
        return DWARF_CB_ABORT;
    walk->is_resumed = resume_after_signal(walk, frame, pc);
    add_frame(walk->core, pc, is_interrupted || walk->is_resumed);
    // Without a rule libdwfl would guess from the frame pointer, and a false frame is worse than none.
    return !walk->is_resumed && has_rule(walk, pc - !is_interrupted) ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static bool attach(struct walk *walk)
{
    static const Dwfl_Thread_Callbacks callbacks = {
        .next_thread = next_thread, .memory_read = read_word, .set_initial_registers = set_registers};
    for (size_t i = 0; i < walk->core->images.count; i++) {
        const struct host_image *image = &walk->core->images.items[i];
        Dwfl_Module *module = image->unwind_table ? libdw.dwfl_report_module(walk->session, image->path,
                                                                             image->start, image->end)
                                                  : NULL;
        void **context;
        if (libdw.dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL))
            *context = walk;
    }
    return libdw.dwfl_report_end(walk->session, NULL, NULL) == 0 &&
           libdw.dwfl_attach_state(walk->session, NULL, THE_THREAD, &callbacks, walk);
}

static void walk_threads(struct host_core *core, bool has_libdw)
{
    const Dwfl_Callbacks callbacks = {.find_elf = find_file,
                                      .find_debuginfo = libdw.dwfl_build_id_find_debuginfo};
    struct walk walk = {core, has_libdw ? libdw.dwfl_begin(&callbacks) : NULL};
    bool is_attached = walk.session && attach(&walk);
    for (size_t i = 0; i < core->threads.count; i++) {
        struct host_thread *thread = &core->threads.items[i];
        walk.first_frame = core->record.frames.count;
        walk.registers = thread->registers;
        for (bool more = is_attached; more; more = walk.is_resumed) {
            walk.is_resumed = false;
            libdw.dwfl_getthread_frames(walk.session, THE_THREAD, visit_frame, &walk);
        }
        if (core->record.frames.count == walk.first_frame)
            add_frame(core, thread->registers.pc, true);
        HOST_ADD(&core->record, stacks,
                 {(uint32_t)walk.first_frame, (uint32_t)(core->record.frames.count - walk.first_frame)});
        thread->stack = (stack_ref)core->record.stacks.count;
    }
    if (walk.session)
        libdw.dwfl_end(walk.session);
    arena_free(&walk.arena);
}

void host_core_unwind(struct host_core *core, struct damage *notices)
{
    const char *trouble = libdw_load();
    if (trouble)
        damage_note(notices, "host stacks have only their first frame: %s", trouble);
    walk_threads(core, !trouble);
    for (size_t i = 0; i < core->record.frames.count; i++) {
        module_ref number = core->record.frames.items[i].module;
        const struct host_image *image = number ? &core->images.items[number - 1] : NULL;
        if (image && !image->file.elf && image->path[0] == '/')
            damage_note(notices,
                        "%s is missing here, or is not the build that ran; host stacks may end in it",
                        image->path);
    }
    host_symbolize(&core->record);
}
