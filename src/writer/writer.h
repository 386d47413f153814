// What the writer's files share. Tables that still grow are kept until the end; their sections get an
// index at once, so that children can link to them.
#ifndef WRITER_WRITER_H
#define WRITER_WRITER_H

#include "base/array.h"
#include "base/map.h"
#include "base/text.h"
#include "gpu_core.h"
#include "writer/elf_stream.h"

struct open_table {
    uint32_t section;
    Elf64_Shdr header;
    struct text rows;
};

// A row of a table, as its children's headers and names refer to it.
struct parent_row {
    uint32_t section, row;
    char suffix[80]; // ".dev0.sm3"
};

struct written_sm {
    struct parent_row self;
    struct open_table *blocks;
    uint64_t used_warps;
};

struct written_device {
    struct device_row row;
    struct parent_row self;
    struct open_table *contexts, *grids, *sm_table;
    struct written_sm *sms;
};

struct written_range {
    uint64_t address, size;
    enum section_kind kind;
};

struct cudbgcore_writer {
    struct elf_stream stream;
    bool appending, finished, has_metadata;
    bool ran_out; // of memory: for HEAP_SCOPE
    struct arena arena;
    struct text strings;
    ARRAY(struct open_table *) tables;
    struct open_table *device_table;
    ARRAY(struct written_device) devices;
    struct map contexts, modules, grids, blocks;

    void *range_tree; // of struct written_range, for tsearch
    size_t range_count;
    struct written_range *last_range;
    Elf64_Shdr last_range_header;
    uint32_t last_range_section;
};

#define REFUSE(...) fail(CUDBGCORE_INVALID, __VA_ARGS__)

// Checks that more may be added, to a core that is being created.
failure *writer_ready(const struct cudbgcore_writer *writer);
// The same, and checks the size field that a description begins with.
failure *writer_accept(const struct cudbgcore_writer *writer, const void *description, size_t known_size);
// The outcome of what was just written.
failure *writer_status(const struct cudbgcore_writer *writer);
// The offset in .strtab; 0 for NULL.
uint64_t writer_string(struct cudbgcore_writer *writer, const char *string);

// `header` has the size, and the address where there is one. NULL `parent` is the top of the hierarchy.
uint32_t writer_section(struct cudbgcore_writer *writer, enum section_kind kind,
                        const struct parent_row *parent, Elf64_Shdr *header, const void *bytes);
// NULL when memory runs out.
struct open_table *writer_table(struct cudbgcore_writer *writer, enum section_kind kind,
                                const struct parent_row *parent);
// Adds a row. Its children's names get `label` and the row's number after the parent's suffix.
struct parent_row table_add_row(struct open_table *table, const void *row, const struct parent_row *parent,
                                const char *label);
struct parent_row child_row(const struct parent_row *parent, uint32_t section, uint32_t row,
                            const char *label);
// For a context that was added before its windows were known.
void writer_set_windows(struct cudbgcore_writer *writer, const struct context_row *source);
// Completes the file, which can then be read through its descriptor. stream_commit gives it its name.
failure *writer_seal(struct cudbgcore_writer *writer);
// What a section takes beyond its bytes: its header and name.
enum { SECTION_COST = 112 };
// Of the file, if it were finished now.
uint64_t writer_size(const struct cudbgcore_writer *writer);
// NULL when there is none.
const struct grid_row *writer_find_grid(const struct cudbgcore_writer *writer, uint32_t device, uint64_t id);

#endif
