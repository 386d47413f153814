#include "triage/leftovers.h"

#include "triage/file_names.h"

#include <ctype.h>

struct judge {
    const struct leftovers *leftovers;
    struct arena *arena;
    record_taker *take;
    void *context;
    // Each of the next three also has the folders and archives around what it lists.
    struct map cores, harmless; // by whole name: the first core there; what a link may safely lead to
    struct map places;          // by shape
    struct map shapes;          // of the cores alone
    struct text key;
};

// "job.tar/node7/gpu.123.gz"
static void set_name(struct text *key, const char *path, const char *entry)
{
    text_truncate(key, 0);
    text_printf(key, "%s%s%s", path, entry ? "/" : "", entry ? entry : "");
}

// "job.tar/node#/gpu.#"
static void set_shape(struct text *key, const char *path, const char *entry)
{
    set_name(key, path, entry);
    size_t length = 0;
    for (size_t i = 0, end = name_length_unwrapped(text_string(key)); i < end; i++)
        if (!isdigit((unsigned char)key->bytes[i]))
            key->bytes[length++] = key->bytes[i];
        else if (!length || key->bytes[length - 1] != '#')
            key->bytes[length++] = '#';
    text_truncate(key, length);
}

static const void *look_up(const struct map *map, const struct text *key)
{
    return map_get(map, text_string(key), key->length);
}

static void enter(struct map *map, const struct text *key, bool with_folders, const void *value)
{
    const char *name = text_string(key), *end = name + key->length;
    while (end && !map_get(map, name, (size_t)(end - name)) &&
           map_put(map, name, (size_t)(end - name), (void *)value))
        end = with_folders ? memrchr(name, '/', (size_t)(end - name)) : NULL;
}

static void learn(struct judge *judge)
{
    struct text *key = &judge->key;
    for (size_t i = 0; i < judge->leftovers->cores.count; i++) {
        const struct core_record *core = &judge->leftovers->cores.items[i];
        set_name(key, core->path, core->entry);
        enter(&judge->cores, key, true, core);
        set_shape(key, core->path, core->entry);
        enter(&judge->shapes, key, false, core);
        enter(&judge->places, key, true, core);
    }
    for (size_t i = 0; i < judge->leftovers->others.count; i++) {
        const struct leftover *other = &judge->leftovers->others.items[i];
        if (!other->entry)
            continue;
        set_name(key, other->path, other->entry);
        if (other->kind != LEFT_HOST_FILE && !heap_ran_out())
            text_truncate(key, (size_t)(strrchr(key->bytes, '/') - key->bytes));
        enter(&judge->harmless, key, true, other);
    }
}

// As on a disk, a hard link is a core of its own. Its target may also be an archive of several.
static void repeat_cores(const struct judge *judge, const struct leftover *link,
                         const struct core_record *core)
{
    const struct core_record *end = judge->leftovers->cores.items + judge->leftovers->cores.count;
    size_t length = strlen(link->target);
    for (; core < end; core++) {
        if (!same_text(core->path, link->path))
            continue;
        if (!core->entry || !starts_with(core->entry, link->target) || !strchr("/", core->entry[length]))
            return;
        struct core_record copy = *core;
        copy.entry = arena_printf(judge->arena, "%s%s", link->entry, core->entry + length);
        judge->take(judge->context, &copy);
    }
}

// False if the link leads to nothing that accounts for it.
static bool follow(struct judge *judge, const struct leftover *link)
{
    set_name(&judge->key, link->path, link->target);
    const struct core_record *core = look_up(&judge->cores, &judge->key);
    if (core && link->kind == LEFT_HARD_LINK)
        repeat_cores(judge, link, core);
    return core || look_up(&judge->harmless, &judge->key);
}

// The judge's key is its shape.
static bool may_hide_cores(const struct judge *judge, const struct leftover *other, enum name_kind name)
{
    bool is_like_place = look_up(&judge->places, &judge->key);
    switch (other->kind) {
    case LEFT_SEALED:
        return true;
    case LEFT_ARCHIVE: // a model or a package may be an archive too, and has a suffix of its own
        return is_like_place || name != NAMED_OTHERWISE;
    case LEFT_SYMBOLIC_LINK:
        return is_like_place || name == NAMED_LIKE_ARCHIVE || name == NAMED_LIKE_PACKED;
    default:
        return name == NAMED_LIKE_ARCHIVE || (name == NAMED_LIKE_PACKED && other->kind != LEFT_DECOMPRESSED);
    }
}

static void weigh(struct judge *judge, const struct leftover *other)
{
    if (other->kind == LEFT_HOST_FILE || (other->target && follow(judge, other)))
        return;
    enum name_kind name = name_kind_of(other->entry ? other->entry : other->path);
    set_name(&judge->key, other->path, other->entry);
    bool holds_cores = look_up(&judge->cores, &judge->key);
    set_shape(&judge->key, other->path, other->entry);
    bool is_core = !holds_cores && (name == NAMED_LIKE_CORE || look_up(&judge->shapes, &judge->key));
    if (is_core || holds_cores || may_hide_cores(judge, other, name))
        judge->take(judge->context,
                    &(struct core_record){other->path, other->entry, .problem = other->problem,
                                          .is_unsearched = !is_core});
}

failure *leftovers_judge(const struct leftovers *leftovers, struct arena *arena, record_taker *take,
                         void *context)
{
    struct judge judge = {leftovers, arena, take, context};
    if (leftovers->others.count)
        learn(&judge);
    for (size_t i = 0; i < leftovers->others.count; i++)
        weigh(&judge, &leftovers->others.items[i]);
    struct map *maps[] = {&judge.cores, &judge.harmless, &judge.places, &judge.shapes};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i], NULL);
    text_free(&judge.key);
    return unless_out_of_memory(NULL);
}
