// Host stacks through libunwind. Its own reader of cores fails on those of gcore and of the kernel alike, so
// it is given ours.
#include "host/host_core.h"
#include "host/symbolize.h"

#ifdef __x86_64__
#include <libunwind.h>

enum { MOST_HOST_FRAMES = 1024 };

// Exported, but in no header.
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table, unw_proc_info_t *info,
                        int need_unwind_info, void *context);

struct walk {
    struct host_core *core;
    const struct host_thread *thread;
};

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info, int need_unwind_info,
                          void *context)
{
    struct host_core *core = ((struct walk *)context)->core;
    module_ref number = host_core_image_at(core, pc);
    const struct host_image *image = number ? &core->images.items[number - 1] : NULL;
    // .eh_frame_hdr as every linker writes it: a version, three encodings, a pointer, a count, and the table.
    struct {
        uint32_t encodings, frames, count;
    } header;
    if (!image || !image->unwind_table ||
        !host_core_read_mapped(core, image->unwind_table, sizeof header, &header) ||
        header.encodings != 0x3b031b01)
        return -UNW_ESTOPUNWIND;
    unw_dyn_info_t table = {.start_ip = image->start,
                            .end_ip = image->end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = image->unwind_table,
                                      .table_data = image->unwind_table + sizeof header,
                                      .table_len = header.count}};
    // Without a rule libunwind would guess from the frame pointer, and a false frame is worse than none.
    return search_unwind_table(space, pc, &table, info, need_unwind_info, context) < 0 ? -UNW_ESTOPUNWIND : 0;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *context)
{
    (void)space, (void)info, (void)context;
}

static int find_generated_code(unw_addr_space_t space, unw_word_t *list, void *context)
{
    (void)space, (void)list, (void)context;
    return -UNW_ENOINFO;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                       void *context)
{
    (void)space;
    return !write && host_core_read_mapped(((struct walk *)context)->core, address, sizeof *value, value)
               ? 0
               : -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *context)
{
    (void)space;
    if (write || number < 0 || number >= HOST_REGISTERS)
        return -UNW_EBADREG;
    *value = ((struct walk *)context)->thread->registers[number];
    return 0;
}

static void walk_thread(unw_addr_space_t space, struct host_core *core, const struct host_thread *thread)
{
    struct walk walk = {core, thread};
    unw_cursor_t cursor;
    unw_word_t pc;
    bool more = unw_init_remote(&cursor, space, &walk) == 0;
    for (int depth = 0; more && depth < MOST_HOST_FRAMES && unw_get_reg(&cursor, UNW_REG_IP, &pc) == 0;
         depth++) {
        bool interrupted = depth == 0 || unw_is_signal_frame(&cursor) > 0;
        HOST_ADD(
            &core->record, frames,
            {pc, host_core_image_at(core, pc - !interrupted), .flags = interrupted ? FRAME_INTERRUPTED : 0});
        more = unw_step(&cursor) > 0;
    }
}

static void walk_threads(struct host_core *core)
{
    unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                 .put_unwind_info = release_procedure,
                                 .get_dyn_info_list_addr = find_generated_code,
                                 .access_mem = read_memory,
                                 .access_reg = read_register};
    unw_addr_space_t space = unw_create_addr_space(&accessors, 0);
    for (size_t i = 0; space && i < core->threads.count; i++) {
        size_t first = core->record.frames.count;
        walk_thread(space, core, &core->threads.items[i]);
        HOST_ADD(&core->record, stacks, {(uint32_t)first, (uint32_t)(core->record.frames.count - first)});
        core->threads.items[i].stack = (stack_ref)core->record.stacks.count;
    }
    if (space)
        unw_destroy_addr_space(space);
}

void host_core_unwind(struct host_core *core, struct damage *notices)
{
    walk_threads(core);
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

#else

void host_core_unwind(struct host_core *core, struct damage *notices)
{
    (void)core;
    damage_note(notices, "host stacks can be unwound only by an x86-64 build of cudbg-core");
}

#endif
