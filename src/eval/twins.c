#include "eval/twins.h"

#include "compilers/compilers.h"

// The offset of the first instruction that differs, or the size, which both must have. Either image may have
// lost its relocations: to the linker, or to the driver.
static size_t first_difference(struct function a, struct function b)
{
    struct span ours = a.symbol->section->data, theirs = b.symbol->section->data;
    relocations in_ours = image_relocations(a.binary->image, a.symbol->section),
                in_theirs = image_relocations(b.binary->image, b.symbol->section);
    size_t at = 0;
    for (; at < ours.size; at += INSTRUCTION_SIZE) {
        size_t fixed = instruction_fixed_size(&in_ours, at), also = instruction_fixed_size(&in_theirs, at);
        if (memcmp(ours.bytes + at, theirs.bytes + at, MIN(ours.size - at, MIN(fixed, also))) != 0)
            break;
    }
    free(in_ours.items);
    free(in_theirs.items);
    return MIN(at, ours.size);
}

static bool same_extent(const struct symbol *a, const struct symbol *b)
{
    return a->section->data.size && a->section->data.size == b->section->data.size && a->offset == b->offset;
}

bool same_code(struct function a, struct function b)
{
    return same_extent(a.symbol, b.symbol) && first_difference(a, b) == a.symbol->section->data.size;
}

static const struct line_row *row_at(struct function function, uint64_t offset)
{
    struct line_table *lines = binary_lines(function.binary);
    return lines ? line_table_find(lines, function.symbol->address + offset) : NULL;
}

bool has_lines(struct function function)
{
    return row_at(function, 0) != NULL;
}

static const char *file_name(const struct line_row *row)
{
    return row->file ? basename(row->file->path) : NULL;
}

bool same_lines(struct function a, struct function b)
{
    for (uint64_t at = 0; at < MIN(a.symbol->size, a.symbol->section->data.size); at += INSTRUCTION_SIZE) {
        const struct line_row *ours = row_at(a, at), *theirs = row_at(b, at);
        for (size_t depth = 0; (ours || theirs) && depth < LIMIT_INLINE_DEPTH; depth++) {
            if (!ours || !theirs || ours->line != theirs->line ||
                !same_text(file_name(ours), file_name(theirs)))
                return false;
            ours = ours->call_site;
            theirs = theirs->call_site;
        }
    }
    return true;
}

// How near two names of one key are.
enum kinship { OTHER_FILE, SAME_FILE, SAME_NAME };

static enum kinship kinship_of(const char *a, const char *b)
{
    struct text ours = {0}, theirs = {0};
    add_symbol_identity(&ours, a, true);
    add_symbol_identity(&theirs, b, true);
    bool is_same_file = same_text(text_string(&ours), text_string(&theirs));
    text_free(&ours);
    text_free(&theirs);
    return same_text(a, b) ? SAME_NAME : is_same_file ? SAME_FILE : OTHER_FILE;
}

struct search {
    struct catalog *symbols;
    struct function wanted;
    uint64_t key;
    struct function found;
    const char *found_in;
    bool has_namesake, is_ambiguous;
    // The refusal that is the most use to hear.
    enum nearness { NO_NEARNESS, OTHER_SIZE, OTHER_BYTES, NO_LINES, OTHER_LINES } nearness;
    const char *refused, *reason;
};

static void refuse(struct search *search, const struct catalog_function *entry, enum nearness nearness,
                   const char *reason)
{
    if (nearness <= search->nearness || !reason)
        return;
    search->nearness = nearness;
    search->refused = entry->cubin->label;
    search->reason = reason;
}

// Zero when it is refused. What the list of functions can tell is decided without loading the cubin.
static struct function try_candidate(struct search *search, const struct catalog_function *entry)
{
    struct arena *arena = &search->symbols->arena;
    size_t size = search->wanted.symbol->section->data.size;
    if (!size || !entry->code_size) {
        refuse(search, entry, OTHER_SIZE, "its code was left out by shrink, so it cannot be compared");
        return (struct function){0};
    }
    if (entry->code_size != size) {
        refuse(search, entry, OTHER_SIZE,
               arena_printf(arena, "its code is different: %" PRIu64 " bytes, against %zu in the core",
                            entry->code_size, size));
        return (struct function){0};
    }
    struct function twin =
        entry->cubin->has_lines ? catalog_load(search->symbols, entry) : (struct function){0};
    if (!entry->cubin->has_lines || (twin.symbol && !has_lines(twin)))
        refuse(search, entry, NO_LINES,
               arena_printf(arena, "it has no line table; build it with %s",
                            compiler_of(entry->name, NULL)->switches.lines));
    else if (twin.symbol && same_code(search->wanted, twin))
        return twin;
    else if (twin.symbol)
        refuse(search, entry, OTHER_BYTES,
               arena_printf(arena, "its code is different, first at offset 0x%zx",
                            same_extent(search->wanted.symbol, twin.symbol)
                                ? first_difference(search->wanted, twin)
                                : 0));
    return (struct function){0};
}

static void try_kin(struct search *search, enum kinship kinship)
{
    const struct catalog *symbols = search->symbols;
    for (size_t i = 0; i < symbols->functions.count && !search->is_ambiguous; i++) {
        const struct catalog_function *entry = &symbols->functions.items[i];
        if (entry->key != search->key || entry->cubin->stored.sm != search->wanted.binary->image->sm ||
            kinship_of(entry->name, search->wanted.symbol->name) != kinship)
            continue;
        search->has_namesake = true;
        struct function twin = try_candidate(search, entry);
        if (twin.symbol && !search->found.symbol) {
            search->found = twin;
            search->found_in = entry->cubin->label;
        } else if (twin.symbol && !has_lines(search->wanted) && !same_lines(search->found, twin)) {
            search->is_ambiguous = true;
            refuse(search, entry, OTHER_LINES,
                   arena_printf(&search->symbols->arena,
                                "%s has the same code at other lines; give only the right one",
                                search->found_in));
        }
    }
}

static struct twin search_twin(struct catalog *symbols, struct function wanted)
{
    struct search search = {symbols, wanted, catalog_key(wanted.symbol->name)};
    catalog_list(symbols, wanted.binary->image->sm);
    try_kin(&search, SAME_NAME);
    if (!search.found.symbol)
        try_kin(&search, SAME_FILE);
    // The file may have been renamed. If it is there, its namesakes in other files are other functions.
    if (!search.has_namesake)
        try_kin(&search, OTHER_FILE);
    if (search.found.symbol && !search.is_ambiguous)
        return (struct twin){search.found};
    return (struct twin){
        .refusal = search.reason ? arena_printf(&symbols->arena, "%s: refused for %s: %s", search.refused,
                                                written_names(&symbols->arena, wanted.symbol->name).brief,
                                                search.reason)
                                 : NULL};
}

struct twin find_twin(struct catalog *symbols, struct function wanted)
{
    uintptr_t key = (uintptr_t)wanted.symbol;
    struct twin *twin = map_get(&symbols->twins, &key, sizeof key);
    if (!twin && (twin = map_put_new(&symbols->twins, &key, sizeof key, sizeof *twin)))
        *twin = search_twin(symbols, wanted);
    return twin ? *twin : (struct twin){0};
}
