#include "core/sections.h"

enum { HEADERS_PER_VIEW = 2048, HEADERS_AHEAD = 64, HEADERS_PER_THREAD = 8192 };

const char *section_kind_name(enum section_kind kind)
{
    static const char *const names[SECTION_KIND_END] = {
        [SECTION_MANAGED] = "managed memory",
        [SECTION_GLOBAL] = "global memory",
        [SECTION_LOCAL] = "local memory",
        [SECTION_SHARED] = "shared memory",
        [SECTION_REGISTERS] = "register",
        [SECTION_PLAIN_IMAGE] = "unrelocated image",
        [SECTION_RELOCATED_IMAGE] = "relocated image",
        [SECTION_CALL_STACK] = "call stack",
        [SECTION_DEVICES] = "device table",
        [SECTION_CONTEXTS] = "context table",
        [SECTION_SMS] = "SM table",
        [SECTION_GRIDS] = "grid table",
        [SECTION_BLOCKS] = "block table",
        [SECTION_WARPS] = "warp table",
        [SECTION_LANES] = "lane table",
        [SECTION_MODULES] = "module table",
        [SECTION_PREDICATES] = "predicate",
        [SECTION_PARAMETERS] = "parameter",
        [SECTION_UNIFORM_REGISTERS] = "uniform register",
        [SECTION_UNIFORM_PREDICATES] = "uniform predicate",
        [SECTION_CONSTANT_BANKS] = "constant bank table",
        [SECTION_METADATA] = "metadata",
        [SECTION_CONVERGENCE_BARRIERS] = "convergence barrier",
    };
    return names[kind];
}

static void note_past_end(struct core *core, enum section_kind kind)
{
    damage_note(core->damage, "some %s sections reach past the end of the file: the core is cut or damaged",
                section_kind_name(kind));
}

struct extent section_extent(struct core *core, const struct section *section)
{
    if (!section)
        return (struct extent){0};
    if (section->size == 0)
        return (struct extent){.presence = PRESENT};
    if (range_fits(section->offset, section->size, store_size(core->store)))
        return (struct extent){section->offset, section->size, PRESENT};
    note_past_end(core, section->kind);
    return (struct extent){.presence = DAMAGED};
}

// What one stretch of the table holds.
struct scan {
    struct core *core;
    uint64_t file_size, listed_bytes;
    uint64_t end, lost_bytes; // of the sections that are not all in the file
    size_t counts[SECTION_KIND_END], unknown_count;
    ARRAY(struct section) sections;
    ARRAY(struct extent) notes;
    struct lane_filing filing;
};

struct scanning {
    struct scan scans[MOST_PARTS];
    size_t count;
};

static void file_call_stack(struct lane_sections *lane, const Elf64_Shdr *header)
{
    uint64_t stride = header->sh_entsize;
    if (stride < sizeof(struct call_row) || stride > UINT16_MAX)
        return;
    // Dividing by a constant is several times cheaper, and this runs for every lane.
    uint64_t rows = stride == sizeof(struct call_row) ? header->sh_size / sizeof(struct call_row)
                                                      : header->sh_size / stride;
    lane->calls_offset = header->sh_offset;
    lane->call_stride = (uint16_t)stride;
    lane->call_count = (uint16_t)MIN(rows, LIMIT_CALL_DEPTH);
}

// Sections that are read one and all must not share their bytes, or the work would outgrow the file.
static bool is_apart(struct scan *scan, const char *what, const Elf64_Shdr *header)
{
    scan->listed_bytes += header->sh_size <= scan->file_size ? header->sh_size : 0;
    if (scan->listed_bytes > scan->file_size)
        damage_note(scan->core->damage, "some %s sections overlap others, and were skipped", what);
    return scan->listed_bytes <= scan->file_size;
}

static bool file_lane_section(struct scan *scan, uint32_t number, enum section_kind kind,
                              const Elf64_Shdr *header)
{
    if (header->sh_info >= WARP_LANES) {
        damage_note(scan->core->damage, "some %s sections belong to no lane", section_kind_name(kind));
        return true;
    }
    struct lane_filing *filing = &scan->filing;
    if ((!filing->lanes || header->sh_link != filing->table) && !lane_filing_turn_to(filing, header->sh_link))
        return false;
    bool in_file = header->sh_size == 0 || range_fits(header->sh_offset, header->sh_size, scan->file_size);
    if (!in_file)
        note_past_end(scan->core, kind);
    struct lane_sections *lane = &filing->lanes[header->sh_info];
    if (kind == SECTION_REGISTERS)
        lane->registers = number;
    else if (kind == SECTION_PREDICATES)
        lane->predicates = number;
    else if (kind == SECTION_LOCAL)
        lane->local = number;
    else if (in_file && is_apart(scan, "call stack", header))
        file_call_stack(lane, header);
    return true;
}

// False when memory runs out.
static bool file_section(struct scan *scan, uint32_t number, const Elf64_Shdr *header)
{
    uint32_t kind = header->sh_type - SECTION_TYPE_BASE;
    if (header->sh_type == SHT_STRTAB) {
        kind = 0;
    } else if (header->sh_type == SHT_NOTE) {
        if (!is_apart(scan, "note", header))
            return true;
        struct extent *note = ARRAY_PUSH(&scan->notes);
        if (note)
            *note = (struct extent){header->sh_offset, header->sh_size, PRESENT};
        return note != NULL;
    } else if (kind == 0 || kind >= SECTION_KIND_END) {
        scan->unknown_count += header->sh_type != SHT_NULL;
        if (memcmp(header, &(Elf64_Shdr){0}, sizeof *header) == 0) {
            damage_note(
                scan->core->damage,
                "part of the section table is all zeros: the file has holes, or its writer was stopped");
            scan->core->threads_lost = true;
        }
        return true;
    }
    scan->counts[kind] += header->sh_size != 0;
    if (header->sh_size && !range_fits(header->sh_offset, header->sh_size, scan->file_size)) {
        // After a cut, the lost sections follow each other; a damaged header points anywhere.
        scan->lost_bytes += MIN(header->sh_size, LIMIT_UNPACKED_SIZE);
        scan->end = MAX(scan->end, header->sh_offset + header->sh_size);
    }
    if (kind == SECTION_REGISTERS || kind == SECTION_PREDICATES || kind == SECTION_LOCAL ||
        kind == SECTION_CALL_STACK)
        return file_lane_section(scan, number, kind, header);
    struct section *section = ARRAY_PUSH(&scan->sections);
    if (section)
        *section = (struct section){
            .kind = kind,
            .link = header->sh_link,
            .info = header->sh_info,
            .index = number,
            .offset = header->sh_offset,
            .size = header->sh_size,
            .address = header->sh_addr,
            .stride = (uint32_t)MIN(header->sh_entsize, UINT32_MAX),
        };
    return section != NULL;
}

static uint64_t parent_key(const struct section *section)
{
    return (uint64_t)section->link << 32 | section->info;
}

static int compare_siblings(const void *left, const void *right)
{
    const struct section *a = left, *b = right;
    return parent_key(a) != parent_key(b) ? COMPARE(parent_key(a), parent_key(b))
                                          : COMPARE(a->index, b->index);
}

// Deals the sections out by kind. Each kind is then in order already, unless the file is unusual.
static void sort_sections(const struct scanning *scanning, struct section_index *index)
{
    const struct scan *scans_end = scanning->scans + scanning->count;
    size_t count = 0, next[SECTION_KIND_END];
    for (const struct scan *scan = scanning->scans; scan < scans_end; scan++)
        count += scan->sections.count;
    struct section *sorted = index->sections.items = heap_alloc(count + 1, sizeof *sorted);
    if (!sorted)
        return;
    index->sections.count = index->sections.capacity = count;
    for (const struct scan *scan = scanning->scans; scan < scans_end; scan++)
        for (size_t i = 0; i < scan->sections.count; i++)
            index->kind_start[scan->sections.items[i].kind + 1]++;
    for (size_t kind = 0; kind < SECTION_KIND_END; kind++) {
        index->kind_start[kind + 1] += index->kind_start[kind];
        index->expected[kind] = next[kind] = index->kind_start[kind];
    }
    for (const struct scan *scan = scanning->scans; scan < scans_end; scan++)
        for (size_t i = 0; i < scan->sections.count; i++)
            sorted[next[scan->sections.items[i].kind]++] = scan->sections.items[i];
    for (size_t kind = 0; kind < SECTION_KIND_END; kind++) {
        size_t first = index->kind_start[kind], end = index->kind_start[kind + 1], at = first + 1;
        while (at < end && compare_siblings(&sorted[at - 1], &sorted[at]) < 0)
            at++;
        if (at < end)
            qsort(sorted + first, end - first, sizeof *sorted, compare_siblings);
    }
}

// The tables' strings are in the section named .strtab; that is the only name that matters.
static void find_strings(struct core *core, struct section_index *index)
{
    static const char wanted[] = ".strtab";
    Elf64_Shdr names, header;
    if (!container_section(core->store, &core->container, core->container.names_index, &names))
        return;
    for (size_t i = 0; i < index->kind_start[1]; i++) {
        char name[sizeof wanted];
        if (container_section(core->store, &core->container, index->sections.items[i].index, &header) &&
            range_fits(header.sh_name, sizeof name, names.sh_size) &&
            store_read(core->store, names.sh_offset + header.sh_name, sizeof name, name) &&
            memcmp(name, wanted, sizeof name) == 0 &&
            range_fits(header.sh_offset, header.sh_size, store_size(core->store))) {
            index->strings = (struct extent){header.sh_offset, header.sh_size, PRESENT};
            return;
        }
    }
}

static bool scan_headers(struct scan *scan, uint64_t first, uint64_t count)
{
    struct core *core = scan->core;
    uint64_t stride = core->container.header.e_shentsize;
    const uint8_t *bytes =
        store_view(core->store, core->container.header.e_shoff + first * stride, count * stride);
    core->threads_lost |= !bytes;
    for (uint64_t i = 0; bytes && i < count; i++) {
        Elf64_Shdr header;
        // The processor's own prefetching stops at each page's end.
        __builtin_prefetch(bytes + MIN(i + HEADERS_AHEAD, count - 1) * stride);
        memcpy(&header, bytes + i * stride, sizeof header);
        if (!file_section(scan, (uint32_t)(first + i), &header))
            return false;
    }
    return true;
}

// Stretches are whole views, so that what a damaged block costs does not depend on their number.
static void scan_stretch(struct core *core, size_t part, void *context)
{
    struct scanning *scanning = context;
    struct scan *scan = &scanning->scans[part];
    uint64_t total = core->container.section_count, views = howmany(total, HEADERS_PER_VIEW);
    uint64_t first = 1 + views * part / scanning->count * HEADERS_PER_VIEW,
             end = MIN(total, 1 + views * (part + 1) / scanning->count * HEADERS_PER_VIEW);
    scan->core = core;
    scan->file_size = store_size(core->store);
    if (!lane_filing_begin(&scan->filing, core->container.section_count))
        return;
    while (first < end && scan_headers(scan, first, MIN((uint64_t)HEADERS_PER_VIEW, end - first)))
        first += HEADERS_PER_VIEW;
}

static void scanning_clear(struct scanning *scanning)
{
    for (struct scan *scan = scanning->scans; scan < scanning->scans + scanning->count; scan++) {
        free(scan->sections.items);
        free(scan->notes.items);
        lane_filing_free(&scan->filing);
        *scan = (struct scan){0};
    }
}

static void scan_all(struct core *core, struct scanning *scanning)
{
    uint64_t listed_bytes = 0;
    size_t warnings = core->damage->count;
    scanning->count = parallel_parts(core->container.section_count, HEADERS_PER_THREAD);
    core_in_parallel(core, scanning->count, scan_stretch, scanning);
    for (size_t i = 0; i < scanning->count; i++)
        listed_bytes += scanning->scans[i].listed_bytes;
    if (scanning->count == 1 || listed_bytes <= store_size(core->store))
        return;
    // Which of the overlapping sections are skipped depends on all that came before them.
    scanning_clear(scanning);
    core->damage->count = warnings;
    scanning->count = 1;
    scan_stretch(core, 0, scanning);
}

static void gather(struct core *core, struct scanning *scanning, struct section_index *index)
{
    uint64_t file_size = store_size(core->store), end = 0, lost_bytes = 0;
    for (struct scan *scan = scanning->scans; scan < scanning->scans + scanning->count; scan++) {
        end = MAX(end, scan->end);
        lost_bytes += scan->lost_bytes;
        core->unknown_sections += scan->unknown_count;
        for (size_t kind = 0; kind < SECTION_KIND_END; kind++)
            core->section_counts[kind] += scan->counts[kind];
        for (size_t i = 0; i < scan->notes.count; i++)
            ARRAY_ADD(&core->notes, scan->notes.items[i]);
        lane_filing_finish(&scan->filing, &core->arena);
        index->lanes[index->stretches++] = scan->filing;
        scan->filing = (struct lane_filing){0};
    }
    if (end > file_size && (end - file_size) / 2 <= lost_bytes && end < LIMIT_UNPACKED_SIZE)
        damage_absorb(core->damage, container_check_end(core->store, end));
    sort_sections(scanning, index);
}

failure *sections_scan(struct core *core, struct section_index *index)
{
    struct scanning scanning = {0};
    scan_all(core, &scanning);
    gather(core, &scanning, index);
    scanning_clear(&scanning);
    if (heap_ran_out())
        return fail_memory();
    find_strings(core, index);
    return NULL;
}

const struct section *sections_claim(struct section_index *index, enum section_kind kind, uint32_t parent,
                                     uint64_t row)
{
    struct section *sections = index->sections.items;
    uint64_t key = (uint64_t)parent << 32 | (uint32_t)row;
    size_t at = index->expected[kind], end = index->kind_start[kind + 1];
    if (at == end || parent_key(&sections[at]) != key) {
        at = index->kind_start[kind];
        for (size_t high = end; at < high;) {
            size_t middle = at + (high - at) / 2;
            if (parent_key(&sections[middle]) < key)
                at = middle + 1;
            else
                high = middle;
        }
    }
    if (at == end || parent_key(&sections[at]) != key)
        return NULL;
    index->expected[kind] = at + 1;
    sections[at].claimed = true;
    return &sections[at];
}

void sections_report_orphans(struct core *core, const struct section_index *index)
{
    for (enum section_kind kind = SECTION_LOCAL; kind < SECTION_KIND_END; kind++) {
        size_t orphans = 0;
        for (size_t i = index->kind_start[kind]; i < index->kind_start[kind + 1]; i++)
            orphans += !index->sections.items[i].claimed && index->sections.items[i].size;
        if (!orphans)
            continue;
        damage_note(core->damage, "%s sections that repeat another or have no parent were skipped: %zu",
                    section_kind_name(kind), orphans);
        core->threads_lost |=
            kind == SECTION_SMS || kind == SECTION_BLOCKS || kind == SECTION_WARPS || kind == SECTION_LANES;
    }
}

void sections_free(struct section_index *index)
{
    free(index->sections.items);
    for (size_t i = 0; i < index->stretches; i++)
        lane_filing_free(&index->lanes[i]);
}
