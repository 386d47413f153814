// The writer's life cycle, and the sections and tables that everything else is made of.
#include "writer/writer.h"

#include <search.h>

static const struct {
    const char *name;
    size_t row_size;
} layouts[SECTION_KIND_END] = {
    [SECTION_MANAGED] = {"global", 0},
    [SECTION_GLOBAL] = {"global", 0},
    [SECTION_LOCAL] = {"local", 0},
    [SECTION_SHARED] = {"shared", 0},
    [SECTION_REGISTERS] = {"regs", sizeof(uint32_t)},
    [SECTION_PLAIN_IMAGE] = {"elfimg", 0},
    [SECTION_RELOCATED_IMAGE] = {"relfimg", 0},
    [SECTION_CALL_STACK] = {"bt", sizeof(struct call_row)},
    [SECTION_DEVICES] = {"devtbl", sizeof(struct device_row)},
    [SECTION_CONTEXTS] = {"ctxtbl", sizeof(struct context_row)},
    [SECTION_SMS] = {"smtbl", sizeof(struct sm_row)},
    [SECTION_GRIDS] = {"gridtbl", sizeof(struct grid_row)},
    [SECTION_BLOCKS] = {"ctatbl", sizeof(struct block_row)},
    [SECTION_WARPS] = {"wptbl", sizeof(struct warp_row)},
    [SECTION_LANES] = {"lntbl", sizeof(struct lane_row)},
    [SECTION_MODULES] = {"modtbl", sizeof(struct module_row)},
    [SECTION_PREDICATES] = {"pred", sizeof(uint32_t)},
    [SECTION_PARAMETERS] = {"param", 0},
    [SECTION_UNIFORM_REGISTERS] = {"uregs", sizeof(uint32_t)},
    [SECTION_UNIFORM_PREDICATES] = {"upred", sizeof(uint32_t)},
    [SECTION_CONSTANT_BANKS] = {"cbankstbl", sizeof(struct bank_row)},
    [SECTION_METADATA] = {"meta", sizeof(struct metadata_row)},
    [SECTION_CONVERGENCE_BARRIERS] = {"cbu_bar", sizeof(uint32_t)},
};

static failure *open_writer(const char *path, bool appending, struct cudbgcore_writer **out)
{
    if (!path || !out)
        return REFUSE("a writer needs a path and a place for its handle");
    bool ran_out = false;
    HEAP_SCOPE(&ran_out);
    struct cudbgcore_writer *writer = heap_alloc(1, sizeof *writer);
    if (!writer)
        return fail_memory();
    writer->appending = appending;
    text_append(&writer->strings, "", 1);
    failure *error = appending ? stream_append(&writer->stream, path) : stream_create(&writer->stream, path);
    error = unless_out_of_memory(error);
    if (error)
        cudbgcore_writer_destroy(writer);
    else
        *out = writer;
    return error;
}

failure *cudbgcore_writer_create(const char *path, struct cudbgcore_writer **out)
{
    return open_writer(path, false, out);
}

failure *cudbgcore_writer_append(const char *path, struct cudbgcore_writer **out)
{
    return open_writer(path, true, out);
}

failure *writer_status(const struct cudbgcore_writer *writer)
{
    if (writer->finished)
        return REFUSE("the core is already finished");
    return writer->ran_out || heap_ran_out() ? fail_memory() : stream_status(&writer->stream);
}

failure *writer_ready(const struct cudbgcore_writer *writer)
{
    return writer->appending ? REFUSE("only notes can be appended to an existing core")
                             : writer_status(writer);
}

failure *writer_accept(const struct cudbgcore_writer *writer, const void *description, size_t known_size)
{
    size_t size = description ? *(const size_t *)description : 0;
    if (size < known_size)
        return REFUSE("a description's size field is %zu; set it to the sizeof its struct", size);
    for (size_t i = known_size; i < size; i++)
        if (((const char *)description)[i])
            return REFUSE("a description uses a field that this release of the library does not know");
    return writer_ready(writer);
}

uint64_t writer_string(struct cudbgcore_writer *writer, const char *string)
{
    if (!string)
        return 0;
    uint64_t offset = writer->strings.length;
    text_append(&writer->strings, string, strlen(string) + 1);
    return offset;
}

uint32_t writer_section(struct cudbgcore_writer *writer, enum section_kind kind,
                        const struct parent_row *parent, Elf64_Shdr *header, const void *bytes)
{
    char name[128];
    snprintf(name, sizeof name, ".cudbg.%s%s", layouts[kind].name, parent ? parent->suffix : "");
    header->sh_type = SECTION_TYPE_BASE + kind;
    header->sh_entsize = layouts[kind].row_size;
    header->sh_link = parent ? parent->section : 0;
    header->sh_info = parent ? parent->row : 0;
    return stream_add_section(&writer->stream, name, header, bytes);
}

struct open_table *writer_table(struct cudbgcore_writer *writer, enum section_kind kind,
                                const struct parent_row *parent)
{
    struct open_table *table = ARENA_NEW(&writer->arena, struct open_table, 1);
    struct open_table **slot = table ? ARRAY_PUSH(&writer->tables) : NULL;
    if (!slot)
        return NULL;
    table->section = writer_section(writer, kind, parent, &table->header, NULL);
    *slot = table;
    return table;
}

struct parent_row child_row(const struct parent_row *parent, uint32_t section, uint32_t row,
                            const char *label)
{
    struct parent_row child = {section, row, ""};
    snprintf(child.suffix, sizeof child.suffix, "%.60s.%.4s%" PRIu32, parent ? parent->suffix : "", label,
             row);
    return child;
}

struct parent_row table_add_row(struct open_table *table, const void *row, const struct parent_row *parent,
                                const char *label)
{
    uint32_t number = (uint32_t)(table->rows.length / table->header.sh_entsize);
    text_append(&table->rows, row, table->header.sh_entsize);
    return child_row(parent, table->section, number, label);
}

failure *cudbgcore_writer_add_note(struct cudbgcore_writer *writer, const char *owner, uint32_t type,
                                   const void *bytes, size_t size)
{
    HEAP_SCOPE(&writer->ran_out);
    enum { NOTE_ALIGN = 4, LONGEST_OWNER = 63 };
    if (!owner || !*owner || strlen(owner) > LONGEST_OWNER)
        return REFUSE("a note's owner must be 1 to %d bytes long", LONGEST_OWNER);
    if (size > UINT32_MAX - NOTE_ALIGN || (size && !bytes))
        return REFUSE("a note needs its bytes, fewer than 4 GiB of them");
    failure *error = writer_status(writer);
    if (error)
        return error;
    struct elf_stream *stream = &writer->stream;
    Elf64_Nhdr note = {(uint32_t)strlen(owner) + 1, (uint32_t)size, type};
    char padded_owner[LONGEST_OWNER + 1] = {0}, name[LONGEST_OWNER + sizeof ".note."];
    snprintf(padded_owner, sizeof padded_owner, "%s", owner);
    snprintf(name, sizeof name, ".note.%s", owner);
    stream_write(stream, NULL, roundup(stream->end, NOTE_ALIGN) - stream->end);
    Elf64_Shdr header = {.sh_type = SHT_NOTE, .sh_offset = stream->end, .sh_addralign = NOTE_ALIGN};
    stream_write(stream, &note, sizeof note);
    stream_write(stream, padded_owner, roundup((size_t)note.n_namesz, NOTE_ALIGN));
    stream_write(stream, bytes, size);
    stream_write(stream, NULL, roundup(size, NOTE_ALIGN) - size);
    header.sh_size = stream->end - header.sh_offset;
    stream_add_header(stream, name, &header);
    return writer_status(writer);
}

uint64_t writer_size(const struct cudbgcore_writer *writer)
{
    const struct elf_stream *stream = &writer->stream;
    uint64_t size = stream->end + stream->names_size + stream->section_count * sizeof(Elf64_Shdr) +
                    writer->strings.length;
    for (size_t i = 0; i < writer->tables.count; i++)
        size += writer->tables.items[i]->rows.length;
    return size;
}

static failure *write_tables(struct cudbgcore_writer *writer)
{
    if (!writer->device_table)
        return REFUSE("a core needs at least one device");
    for (size_t i = 0; i < writer->tables.count; i++) {
        struct open_table *table = writer->tables.items[i];

        table->header.sh_offset = writer->stream.end;
        table->header.sh_size = table->rows.length;
        stream_write(&writer->stream, table->rows.bytes, table->rows.length);
        stream_replace_header(&writer->stream, table->section, &table->header);
    }
    Elf64_Shdr strings = {.sh_type = SHT_STRTAB, .sh_size = writer->strings.length};
    stream_add_section(&writer->stream, ".strtab", &strings, writer->strings.bytes);
    return NULL;
}

failure *writer_seal(struct cudbgcore_writer *writer)
{
    failure *error = writer_status(writer);
    if (!error && !writer->appending)
        error = write_tables(writer);
    if (error)
        return error;
    writer->finished = true;
    return stream_seal(&writer->stream);
}

failure *cudbgcore_writer_finish(struct cudbgcore_writer *writer)
{
    HEAP_SCOPE(&writer->ran_out);
    failure *error = writer_seal(writer);
    return error ? error : stream_commit(&writer->stream);
}

void cudbgcore_writer_destroy(struct cudbgcore_writer *writer)
{
    if (!writer)
        return;
    stream_close(&writer->stream);
    for (size_t i = 0; i < writer->tables.count; i++)
        text_free(&writer->tables.items[i]->rows);
    free(writer->tables.items);
    free(writer->devices.items);
    map_free(&writer->contexts, NULL);
    map_free(&writer->modules, NULL);
    map_free(&writer->grids, NULL);
    map_free(&writer->blocks, NULL);
    tdestroy(writer->range_tree, free);
    text_free(&writer->strings);
    arena_free(&writer->arena);
    free(writer);
}
