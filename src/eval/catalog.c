#include "eval/catalog.h"

#include "base/output_file.h"
#include "base/phrase.h"
#include "compilers/compilers.h"
#include "core/container.h"
#include "store/search.h"

#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// A file to search, or a range of the unpacked store.
struct holder {
    const char *label, *path;
    uint64_t start, end;
};

static failure *add_cubins(struct catalog *catalog, struct store *store, const struct holder *holder)
{
    struct stored_code code = {0};
    damage_absorb(catalog->how.damage,
                  fail_within(find_stored_code(store, holder->start, holder->end, &code), holder->label));
    progress_tell(catalog->how.progress, "searching for cubins",
                  catalog->bytes_read += holder->end - holder->start, 0);
    catalog->has_ptx |= code.has_ptx;
    struct catalog_cubin *cubin = NULL;
    for (size_t i = 0; i < code.cubins.count && (cubin = ARRAY_PUSH(&catalog->cubins)); i++) {
        *cubin = (struct catalog_cubin){holder->label, holder->path, code.cubins.items[i]};
        if (code.cubins.count > 1)
            cubin->label = arena_printf(&catalog->arena, "%s (cubin %zu)", holder->label, i + 1);
    }
    free(code.cubins.items);
    if (heap_ran_out())
        return fail_memory();
    return catalog->cubins.count > LIMIT_ARCHIVE_ENTRIES
               ? fail(CUDBGCORE_INVALID, "it holds more than %d cubins", LIMIT_ARCHIVE_ENTRIES)
               : NULL;
}

static bool is_worth_searching(struct store *store)
{
    uint64_t size = MIN(store_size(store), 2 * sizeof(Elf64_Ehdr));
    const uint8_t *start = store_view(store, 0, size);
    return start && may_hold_cubins((struct span){start, size});
}

static failure *add_file(struct catalog *catalog, struct store *store, const char *path, const char *label)
{
    struct holder holder = {arena_string(&catalog->arena, label, strlen(label)),
                            arena_string(&catalog->arena, path, strlen(path)), 0, store_size(store)};
    return holder.label && holder.path ? add_cubins(catalog, store, &holder) : fail_memory();
}

// Archives in it stay shut: a folder can hold any amount of them.
static failure *add_folder(struct catalog *catalog, const char *folder)
{
    struct search_result found = {0};
    failure *error = search_path(folder, &found);
    for (size_t i = 0; !error && i < found.files.count; i++) {
        const char *path = found.files.items[i].path, *label = path + strlen(folder);
        label = *label ? label + (*label == '/') : path;
        struct store *store = NULL;
        struct stat status;
        if (stat(path, &status) == 0 && (status.st_size || S_ISDIR(status.st_mode)) &&
            !damage_absorb(catalog->how.damage, fail_within(store_open(path, &store), label)) &&
            is_worth_searching(store))
            error = add_file(catalog, store, path, label);
        store_close(store);
    }
    search_free(&found);
    if (error || catalog->cubins.count || catalog->has_ptx)
        return error;
    return fail(CUDBGCORE_NOT_FOUND,
                "it holds no cubin or fatbin (compressed files and archives in a folder are not opened)");
}

// All entries go into one temporary file, which costs one descriptor.
struct unpacking {
    struct catalog *catalog;
    FILE *file;
    ARRAY(struct holder) entries;
};

// NULL when there is nothing more to say than that it has no GPU code.
static failure *explain_other_file(const struct entry *entry)
{
    const char *what = describe_other_format(entry->start);
    return what ? fail(CUDBGCORE_INVALID, "it is %s", what) : entry_failure(entry);
}

static failure *unpack_entry(void *context, struct entry *entry, bool *is_done)
{
    (void)is_done;
    struct unpacking *unpacking = context;
    if (!may_hold_cubins(entry->start))
        return entry->name ? NULL : explain_other_file(entry);
    failure *error = unpacking->file ? NULL : temporary_file_open(&unpacking->file);
    if (error)
        return error;
    uint64_t start = (uint64_t)ftello(unpacking->file);
    const char *name = entry->name ? entry->name : unpacking->catalog->label;
    struct holder *holder = ARRAY_PUSH(&unpacking->entries);
    if (!holder || !(name = arena_string(&unpacking->catalog->arena, name, strlen(name))))
        return fail_memory();
    error = entry_copy(entry, unpacking->file, false, "a temporary file (TMPDIR chooses the folder)");
    *holder = (struct holder){name, NULL, start, start + entry->position};
    return error;
}

static failure *add_wrapped(struct catalog *catalog, const char *path)
{
    struct unpacking unpacking = {catalog};
    failure *error = unwrap_each(path, &catalog->how, unpack_entry, &unpacking);
    if (!error && unpacking.file)
        error = store_open_descriptor(fileno(unpacking.file), &catalog->unpacked);
    for (size_t i = 0; !error && i < unpacking.entries.count; i++)
        error = add_cubins(catalog, catalog->unpacked, &unpacking.entries.items[i]);
    if (unpacking.file)
        fclose(unpacking.file);
    free(unpacking.entries.items);
    return error;
}

static failure *add_path(struct catalog *catalog, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return add_folder(catalog, path);
    struct store *store = NULL;
    failure_free(store_open(path, &store));
    failure *error = store && is_worth_searching(store) ? add_file(catalog, store, path, catalog->label)
                                                        : add_wrapped(catalog, path);
    store_close(store);
    return error;
}

static failure *check_contents(const struct catalog *catalog)
{
    uint64_t unpacked = 0, limit = catalog->how.limit ? catalog->how.limit : LIMIT_UNPACKED_SIZE;
    for (const struct catalog_cubin *cubin = catalog->cubins.items;
         cubin && cubin < catalog->cubins.items + catalog->cubins.count; cubin++)
        unpacked += cubin->stored.packing == CUBIN_PLAIN ? 0 : cubin->stored.size;
    if (unpacked > limit)
        return fail(CUDBGCORE_INVALID, "its cubins unpack to more than %s; --max-unpacked raises that limit",
                    size_phrase(limit).text);
    if (catalog->cubins.count)
        return NULL;
    return catalog->has_ptx
               ? fail(CUDBGCORE_INVALID, "it holds PTX and no machine code; build it with -arch=sm_NN")
               : fail(CUDBGCORE_NOT_FOUND, "it holds no cubin or fatbin");
}

failure *catalog_open(const char *path, struct unwrapping how, struct catalog **out)
{
    struct catalog *catalog = heap_alloc(1, sizeof *catalog);
    if (!catalog)
        return fail_memory();
    catalog->how = how;
    catalog->how.is_wanted = may_hold_cubins;
    catalog->label = arena_printf(&catalog->arena, "%s", *basename(path) ? basename(path) : path);
    failure *error = catalog->label ? add_path(catalog, path) : fail_memory();
    if (error || (error = check_contents(catalog))) {
        catalog_close(catalog);
        return error;
    }
    // Bare cubins have to be read to learn their architecture.
    catalog_list(catalog, 0);
    *out = catalog;
    return NULL;
}

static void unload(struct catalog_cubin *cubin)
{
    binary_close(cubin->binary);
    free(cubin->bytes);
    cubin->binary = NULL;
    cubin->bytes = NULL;
}

void catalog_close(struct catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->cubins.count; i++)
        unload(&catalog->cubins.items[i]);
    free(catalog->cubins.items);
    free(catalog->functions.items);
    map_free(&catalog->twins, NULL);
    store_close(catalog->unpacked);
    arena_free(&catalog->arena);
    free(catalog);
}

unsigned catalog_next_sm(const struct catalog *catalog, unsigned sm)
{
    unsigned next = 0;
    for (size_t i = 0; i < catalog->cubins.count; i++) {
        unsigned own = catalog->cubins.items[i].stored.sm;
        next = own > sm && (!next || own < next) ? own : next;
    }
    return next;
}

const char *catalog_architectures(struct catalog *catalog)
{
    struct text list = {0};
    for (unsigned sm = 0; (sm = catalog_next_sm(catalog, sm));)
        text_printf(&list, "%ssm_%u", list.length ? ", " : "", sm);
    return text_finish(&list, &catalog->arena);
}

uint64_t catalog_key(const char *name)
{
    struct text plain = {0};
    add_symbol_identity(&plain, name, false);
    uint64_t key = XXH3_64bits(text_string(&plain), plain.length);
    text_free(&plain);
    return key;
}

static void load(struct catalog *catalog, struct catalog_cubin *cubin, bool place)
{
    struct store *own = NULL;
    failure *error = cubin->path ? store_open(cubin->path, &own) : NULL;
    if (!error)
        error = stored_cubin_read(own ? own : catalog->unpacked, &cubin->stored, &cubin->bytes);
    store_close(own);
    if (!damage_absorb(catalog->how.damage, fail_within(error, cubin->label)))
        damage_absorb(catalog->how.damage,
                      binary_open((struct span){cubin->bytes, cubin->stored.size}, cubin->label, place,
                                  catalog->how.damage, &cubin->binary));
}

static void list_functions(struct catalog *catalog, struct catalog_cubin *cubin)
{
    const struct image *image = cubin->binary->image;
    cubin->stored.sm = (uint8_t)image->sm;
    cubin->has_lines = image_debug_level(image) != DEBUG_NONE;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        if (symbol->type != STT_FUNC || !symbol->size || !symbol->section)
            continue;
        const char *name = arena_string(&catalog->arena, symbol->name, strlen(symbol->name));
        struct catalog_function *function = name ? ARRAY_PUSH(&catalog->functions) : NULL;
        if (function)
            *function = (struct catalog_function){name, catalog_key(name), symbol->section->data.size, cubin};
    }
}

void catalog_list(struct catalog *catalog, unsigned sm)
{
    for (size_t i = 0; i < catalog->cubins.count; i++) {
        struct catalog_cubin *cubin = &catalog->cubins.items[i];
        if (cubin->is_listed || cubin->stored.sm != sm)
            continue;
        progress_tell(catalog->how.progress, "reading cubins", catalog->bytes_read += cubin->stored.size, 0);
        cubin->is_listed = true;
        load(catalog, cubin, false);
        if (cubin->binary)
            list_functions(catalog, cubin);
        unload(cubin);
    }
}

struct function catalog_load(struct catalog *catalog, const struct catalog_function *function)
{
    struct catalog_cubin *cubin = function->cubin;
    if (!cubin->is_opened)
        load(catalog, cubin, true);
    cubin->is_opened = true;
    for (size_t i = 0; cubin->binary && i < cubin->binary->image->functions.count; i++) {
        const struct symbol *symbol = cubin->binary->image->functions.items[i].symbol;
        if (strcmp(symbol->name, function->name) == 0)
            return (struct function){cubin->binary, symbol};
    }
    return (struct function){0};
}
