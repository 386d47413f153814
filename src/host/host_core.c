#include "host/host_core.h"

enum { PRSTATUS_SIGNAL = 12, PRSTATUS_ID = 32, PRSTATUS_REGISTERS = 112, PRPSINFO_ID = 24 };
enum { MOST_IMAGE_HEADERS = 64, LONGEST_IMAGE_NOTES = 1024 };

static const struct host_segment *segment_at(const struct host_segment *segments, size_t count,
                                             uint64_t address)
{
    size_t rank = array_rank(segments, count, sizeof *segments, 0, address);
    return rank && address - segments[rank - 1].address < segments[rank - 1].size ? &segments[rank - 1]
                                                                                  : NULL;
}

bool host_core_read(void *host_core, uint64_t address, uint64_t size, void *buffer)
{
    struct host_core *core = host_core;
    for (uint64_t done = 0, part; done < size; done += part) {
        const struct host_segment *segment =
            segment_at(core->dumped.items, core->dumped.count, address + done);
        if (!segment)
            return false;
        uint64_t inside = address + done - segment->address;
        part = MIN(size - done, segment->size - inside);
        if (!store_read(core->store, segment->offset + inside, part, (char *)buffer + done))
            return false;
    }
    return true;
}

bool host_core_read_mapped(struct host_core *core, uint64_t address, uint64_t size, void *buffer)
{
    if (host_core_read(core, address, size, buffer))
        return true;
    const struct host_segment *segment = segment_at(core->mapped.items, core->mapped.count, address);
    struct span file = segment ? core->images.items[segment->image].file.bytes : (struct span){0};
    uint64_t offset = segment ? segment->offset + (address - segment->address) : 0;
    return file.bytes && range_fits(offset, size, file.size) && memcpy(buffer, file.bytes + offset, size);
}

uint64_t host_core_dumped_end(const struct host_core *core, uint64_t address)
{
    const struct host_segment *segment = segment_at(core->dumped.items, core->dumped.count, address);
    return segment ? segment->address + segment->size : 0;
}

module_ref host_core_image_at(const struct host_core *core, uint64_t address)
{
    const struct host_segment *segment = segment_at(core->mapped.items, core->mapped.count, address);
    return segment ? (module_ref)segment->image + 1 : 0;
}

static bool add_thread(struct host_core *core, struct span status)
{
    if (status.size < PRSTATUS_REGISTERS)
        return true;
    struct host_thread *thread = ARRAY_PUSH(&core->threads);
    if (!thread)
        return false;
    thread->signal = (int)load_unsigned(status.bytes + PRSTATUS_SIGNAL, sizeof(uint16_t));
    thread->id = (uint32_t)load_unsigned(status.bytes + PRSTATUS_ID, sizeof(uint32_t));
    thread->registers = host_registers_from(
        core->processor, (struct span){status.bytes + PRSTATUS_REGISTERS, status.size - PRSTATUS_REGISTERS});
    return true;
}

// Linkers pack the segments of a small file so closely that several begin in its first page. In memory each
// lies one page further on, of the largest size that the processor may use.
static bool shares_first_page(const struct host_core *core, const char *path, uint64_t start)
{
    enum { LARGEST_PAGE = 64 << 10, LATER_SEGMENTS = 3 };
    const struct host_image *last = core->images.count ? &core->images.items[core->images.count - 1] : NULL;
    return last && same_text(last->path, path) &&
           start - last->start <= (uint64_t)LATER_SEGMENTS * LARGEST_PAGE;
}

// A file's mappings follow one another, from the one at offset 0.
static bool add_mapping(struct host_core *core, const char *path, uint64_t start, uint64_t end,
                        uint64_t offset)
{
    if (offset == 0 && !shares_first_page(core, path, start)) {
        if (!ARRAY_PUSH(&core->images))
            return false;
        core->images.items[core->images.count - 1] = (struct host_image){path, start};
    }
    struct host_image *image = core->images.count ? &core->images.items[core->images.count - 1] : NULL;
    if (!image || !same_text(image->path, path) || end <= start)
        return true;
    image->end = end;
    struct host_segment *segment = ARRAY_PUSH(&core->mapped);
    if (segment)
        *segment = (struct host_segment){start, end - start, offset, core->images.count - 1};
    return segment != NULL;
}

static bool add_files(struct host_core *core, struct span note)
{
    struct cursor names = cursor_at(note, 0);
    uint64_t count = cursor_u64(&names), page_size = cursor_u64(&names);
    struct cursor rows = cursor_at(cursor_take(&names, MIN(count, UINT32_MAX) * 3 * sizeof(uint64_t)), 0);
    while (cursor_left(&rows)) {
        uint64_t start = cursor_u64(&rows), end = cursor_u64(&rows), page = cursor_u64(&rows);
        if (!add_mapping(core, cursor_string(&names), start, end, page * page_size))
            return false;
    }
    return true;
}

// A thread that waits for the GPU is often asking the time, in code that has no file.
static bool add_vdso(struct host_core *core, struct span vector)
{
    for (struct cursor cursor = cursor_at(vector, 0); cursor_left(&cursor);) {
        uint64_t type = cursor_u64(&cursor), address = cursor_u64(&cursor);
        if (type == AT_SYSINFO_EHDR && host_core_dumped_end(core, address))
            return add_mapping(core, "[vdso]", address, host_core_dumped_end(core, address), 0);
    }
    return true;
}

static bool read_notes(struct host_core *core, const Elf64_Phdr *part)
{
    const uint8_t *bytes = store_pin(core->store, part->p_offset, part->p_filesz);
    struct cursor cursor = cursor_at((struct span){bytes, bytes ? part->p_filesz : 0}, 0);
    bool fits = true;
    for (struct elf_note note; fits && cursor_note(&cursor, 4, &note);) {
        if (!same_text(note.owner, "CORE"))
            continue;
        if (note.type == NT_PRPSINFO && note.body.size >= PRPSINFO_ID + sizeof core->pid)
            memcpy(&core->pid, note.body.bytes + PRPSINFO_ID, sizeof core->pid);
        fits = note.type == NT_PRSTATUS ? add_thread(core, note.body)
               : note.type == NT_FILE   ? add_files(core, note.body)
               : note.type == NT_AUXV   ? add_vdso(core, note.body)
                                        : true;
    }
    return fits;
}

static failure *check_header(struct store *store, Elf64_Ehdr *header)
{
    if (!store_read(store, 0, sizeof *header, header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_type != ET_CORE)
        return fail(CUDBGCORE_NOT_A_CORE, "not a core file");
    if (header->e_machine == EM_CUDA)
        return fail(CUDBGCORE_NOT_A_CORE,
                    "this is a GPU core; --host-core takes the process's ordinary core");
    if (!host_processor_find(header->e_machine) || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_phentsize != sizeof(Elf64_Phdr))
        return fail(CUDBGCORE_NOT_A_CORE, "only host cores of x86-64 and aarch64 processes can be read");
    return NULL;
}

static failure *read_segments(struct host_core *core, const Elf64_Ehdr *header, struct damage *damage)
{
    core->processor = host_processor_find(header->e_machine);
    Elf64_Shdr first = {.sh_info = header->e_phnum};
    if (header->e_phnum == PN_XNUM)
        store_read(core->store, header->e_shoff, sizeof first, &first);
    Elf64_Phdr part;
    for (uint64_t i = 0;
         i < first.sh_info && store_read(core->store, header->e_phoff + i * sizeof part, sizeof part, &part);
         i++) {
        if (part.p_filesz && !range_fits(part.p_offset, part.p_filesz, store_size(core->store)))
            damage_note(damage, "the host core is cut (see ulimit -c), so some of its memory is missing");
        if (part.p_type != PT_LOAD || !part.p_filesz)
            continue;
        if (!ARRAY_PUSH(&core->dumped))
            return fail_memory();
        core->dumped.items[core->dumped.count - 1] =
            (struct host_segment){part.p_vaddr, part.p_filesz, part.p_offset};
    }
    ARRAY_SORT(&core->dumped, compare_leading_u64);
    for (uint64_t i = 0;
         i < first.sh_info && store_read(core->store, header->e_phoff + i * sizeof part, sizeof part, &part);
         i++)
        if (part.p_type == PT_NOTE && !read_notes(core, &part))
            return fail_memory();
    ARRAY_SORT(&core->mapped, compare_leading_u64);
    return core->threads.count
               ? NULL
               : fail(CUDBGCORE_DAMAGED, "the host core lists no threads: it is cut or damaged");
}

// Reads the image's own headers, from the core where it has them. The build id is taken only from there.
static uint64_t examine_image(struct host_core *core, struct host_image *image, char build_id[BUILD_ID_TEXT])
{
    Elf64_Ehdr header;
    Elf64_Phdr parts[MOST_IMAGE_HEADERS] = {0};
    if (!host_core_read_mapped(core, image->start, sizeof header, &header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MOST_IMAGE_HEADERS ||
        !host_core_read_mapped(core, image->start + header.e_phoff, header.e_phnum * sizeof *parts, parts))
        return image->start;
    uint64_t bias = image->start;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (parts[i].p_type == PT_LOAD && parts[i].p_offset == 0)
            bias = image->start - parts[i].p_vaddr;
    for (size_t i = 0; i < header.e_phnum; i++) {
        uint8_t notes[LONGEST_IMAGE_NOTES];
        if (parts[i].p_type == PT_GNU_EH_FRAME)
            image->unwind_table = bias + parts[i].p_vaddr;
        if (parts[i].p_type == PT_NOTE && parts[i].p_filesz <= sizeof notes &&
            host_core_read(core, bias + parts[i].p_vaddr, parts[i].p_filesz, notes))
            build_id_in_notes((struct span){notes, parts[i].p_filesz}, parts[i].p_align, build_id);
    }
    return bias;
}

static void open_image(struct host_core *core, struct host_image *image, const struct host_record *known)
{
    char dumped_id[BUILD_ID_TEXT] = "";
    GElf_Ehdr header;
    if (host_file_open(image->path, &image->file) &&
        (!gelf_getehdr(image->file.elf, &header) || header.e_machine != core->processor->machine))
        host_file_close(&image->file);
    uint64_t bias = examine_image(core, image, dumped_id);
    const char *build_id = dumped_id[0] ? dumped_id : NULL;
    for (size_t i = 0; known && !build_id && i < known->modules.count; i++)
        if (known->modules.items[i].start == image->start)
            build_id = host_string(known, known->modules.items[i].build_id);
    build_id = build_id ? build_id : image->file.build_id;
    HOST_ADD(&core->record, modules,
             {image->start, image->end, bias, host_add_string(&core->record, image->path),
              host_add_string(&core->record, build_id)});
    if (!same_text(build_id, image->file.build_id))
        host_file_close(&image->file);
}

static bool is_host_core(struct span start)
{
    struct cursor header = cursor_at(start, offsetof(Elf64_Ehdr, e_type));
    return cursor_u16(&header) == ET_CORE && host_processor_find(cursor_u16(&header));
}

failure *host_core_open(const char *path, struct unwrapping how, const struct host_record *known,
                        struct damage *damage, struct host_core *core)
{
    Elf64_Ehdr header;
    how.is_wanted = is_host_core;
    how.chosen = NULL;
    failure *error = unwrap_store(path, &how, &core->store);
    if (!error)
        error = check_header(core->store, &header);
    if (!error)
        error = read_segments(core, &header, damage);
    for (size_t i = 0; !error && i < core->images.count; i++)
        open_image(core, &core->images.items[i], known);
    return unless_out_of_memory(error);
}

void host_core_close(struct host_core *core)
{
    for (size_t i = 0; i < core->images.count; i++)
        host_file_close(&core->images.items[i].file);
    free(core->images.items);
    free(core->threads.items);
    free(core->dumped.items);
    free(core->mapped.items);
    host_record_free(&core->record);
    store_close(core->store);
}
