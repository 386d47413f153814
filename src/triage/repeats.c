// One core can be met several times: by every node of a shared file system, by two paths, in records of two
// releases, or beside its packed or shrunk copy. format/triage.md has the rules.
#include "triage/file_names.h"
#include "triage/triage.h"

// Sorting brings the records of one core together, so each is compared with only so many before it.
enum { MOST_COMPARED = 16 };

struct sighting {
    struct core_record record;
    const char *place;    // the path and the entry, without "./" and "../"
    const char *stem;     // the last name, without suffixes such as .core.gz
    const char *wrapping; // the suffixes that say how it is wrapped
    bool is_rooted;       // the path begins outside the current folder
    bool is_dropped;
};

// Adds the suffixes of a wrapping at the end of `name`, and gives the length of the stem.
static size_t take_suffixes(const char *name, struct text *wrapping)
{
    text_add(wrapping, name + name_length_unwrapped(name));
    return name_length_of_stem(name);
}

static void add_steps(struct text *place, const char *path)
{
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length > strlen("..") || strspn(path, ".") < length) {
            text_add(place, "/");
            text_append(place, path, length);
        }
    }
}

static struct sighting sighting_of(const struct core_record *record, struct arena *arena)
{
    struct text place = {0}, wrapping = {0}, stem = {0};
    const char *name = basename(record->entry ? record->entry : record->path);
    add_steps(&place, record->path);
    if (record->entry) {
        add_steps(&place, record->entry);
        take_suffixes(record->path, &wrapping);
        text_add(&wrapping, "/");
    }
    text_append(&stem, name, take_suffixes(name, &wrapping));
    return (struct sighting){*record, text_finish(&place, arena), text_finish(&stem, arena),
                             text_finish(&wrapping, arena),
                             *record->path == '/' || strstr(record->path, "../")};
}

static int compare_ranks(const struct core_record *a, const struct core_record *b)
{
    return a->rank.present != b->rank.present ? COMPARE(b->rank.present, a->rank.present)
                                              : COMPARE(a->rank.value, b->rank.value);
}

static int compare_records(const void *one, const void *other)
{
    const struct core_record *a = one, *b = other;
    const char *left[] = {a->host, a->path, a->entry, a->time, a->signature.exact, a->problem, a->node};
    const char *right[] = {b->host, b->path, b->entry, b->time, b->signature.exact, b->problem, b->node};
    int order = compare_ranks(a, b);
    for (size_t i = 0; !order && i < COUNT_OF(left); i++)
        order = compare_texts(left[i], right[i]);
    order = order ? order : COMPARE(a->signature_version, b->signature_version);
    return order ? order : COMPARE(a->pid.value, b->pid.value);
}

// Our notes name the process and the second of its dump, whatever the file is called.
static bool names_its_process(const struct core_record *record)
{
    return record->pid.present && record->host && record->time;
}

// 0 when they may be of one core.
static int compare_origins(const struct sighting *one, const struct sighting *other)
{
    const struct core_record *a = &one->record, *b = &other->record;
    const char *left[] = {a->host, a->time, a->host ? NULL : a->node,
                          names_its_process(a) ? NULL : one->stem};
    const char *right[] = {b->host, b->time, b->host ? NULL : b->node,
                           names_its_process(b) ? NULL : other->stem};
    int order = compare_ranks(a, b);
    for (size_t i = 0; !order && i < COUNT_OF(left); i++)
        order = compare_texts(left[i], right[i]);
    return order ? order : COMPARE(a->pid.value, b->pid.value);
}

// From their ends, so that a relative path is next to its absolute form. `*is_tail`: one ends with the other.
static int compare_places(const char *a, const char *b, bool *is_tail)
{
    size_t left = strlen(a), right = strlen(b);
    while (left && right && a[left - 1] == b[right - 1])
        left--, right--;
    *is_tail = !left || !right;
    return *is_tail ? COMPARE(left, right) : COMPARE(a[left - 1], b[right - 1]);
}

static int compare_sightings(const void *one, const void *other)
{
    const struct sighting *a = one, *b = other;
    bool is_tail;
    int order = compare_origins(a, b);
    order = order ? order : compare_places(a->place, b->place, &is_tail);
    return order ? order : compare_records(&a->record, &b->record);
}

static bool are_one_core(const struct sighting *one, const struct sighting *other)
{
    const struct core_record *a = &one->record, *b = &other->record;
    bool is_tail;
    int order = compare_places(one->place, other->place, &is_tail);
    const struct sighting *shorter = order < 0 ? one : other, *longer = order < 0 ? other : one;
    bool is_one_file = order == 0 || (is_tail && longer->is_rooted && *shorter->record.path != '/');
    if (a->problem || b->problem)
        return is_one_file;
    return same_text(a->gpu_pci, b->gpu_pci) &&
           (a->signature_version != b->signature_version ||
            same_text(a->signature.exact, b->signature.exact)) &&
           (is_one_file || names_its_process(a) || !same_text(one->wrapping, other->wrapping) ||
            a->is_shrunk != b->is_shrunk);
}

// Dropping a record must not hide a fault, nor the doubt that there is one.
static int compare_worth(const struct sighting *one, const struct sighting *other)
{
    const struct core_record *a = &one->record, *b = &other->record;
    uint64_t left[] = {record_has_fault(a), a->problem != NULL, a->signature_version, !a->is_shrunk,
                       a->record_version,   a->warning != NULL, !*one->wrapping};
    uint64_t right[] = {record_has_fault(b), b->problem != NULL, b->signature_version, !b->is_shrunk,
                        b->record_version,   b->warning != NULL, !*other->wrapping};
    int order = 0;
    for (size_t i = 0; !order && i < COUNT_OF(left); i++)
        order = COMPARE(left[i], right[i]);
    return order;
}

static void drop_by_origin(struct sighting *all, size_t count)
{
    array_sort(all, count, sizeof *all, compare_sightings);
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > i - MIN(i, MOST_COMPARED) && compare_origins(&all[--j], &all[i]) == 0;)
            if (!all[j].is_dropped && are_one_core(&all[j], &all[i])) {
                // The longer path stays the one to compare, or one short path would stand for many files.
                if (compare_worth(&all[i], &all[j]) < 0)
                    all[i] = (struct sighting){all[j].record, all[i].place, all[j].stem, all[j].wrapping,
                                               all[i].is_rooted};
                all[j].is_dropped = true;
                break;
            }
}

static bool may_be_renamed_copy(const struct sighting *sighting)
{
    const struct core_record *record = &sighting->record;
    return !record->rank.present && !record->host && !record->warning &&
           (record->is_shrunk || (*sighting->wrapping && !record->entry));
}

// `pack rank2.core -o crash.lz4` loses the rank or the host that the name gave.
static bool drop_renamed_copies(struct sighting *all, size_t count)
{
    struct map originals = {0};
    struct text key = {0};
    bool ok = true;
    for (int copies = 0; copies <= 1; copies++)
        for (struct sighting *one = all; ok && one < all + count; one++) {
            const struct core_record *record = &one->record;
            bool is_original = record->rank.present || record->host;
            if (!record->time || record->problem || !(copies ? may_be_renamed_copy(one) : is_original))
                continue;
            text_truncate(&key, 0);
            text_printf(&key, "%s %s %s", record->time, record->gpu_pci ? record->gpu_pci : "",
                        record->signature.exact);
            bool is_met = map_get(&originals, text_string(&key), key.length);
            one->is_dropped |= copies && is_met;
            ok = !heap_ran_out() && (copies || is_met || map_put(&originals, key.bytes, key.length, one));
        }
    text_free(&key);
    map_free(&originals, NULL);
    return ok;
}

bool triage_drop_repeats(struct triage *triage)
{
    struct arena arena = {0};
    size_t count = triage->records.count, kept = 0;
    struct sighting *all = ARENA_NEW(&arena, struct sighting, count + 1);
    for (size_t i = 0; all && i < count; i++)
        all[i] = sighting_of(&triage->records.items[i], &arena);
    bool ok = all && !heap_ran_out();
    if (ok) {
        drop_by_origin(all, count);
        ok = drop_renamed_copies(all, count);
        for (size_t i = 0; i < count; i++)
            if (!all[i].is_dropped)
                triage->records.items[kept++] = all[i].record;
        triage->repeated = count - kept;
        triage->records.count = kept;
    }
    ARRAY_SORT(&triage->records, compare_records);
    arena_free(&arena);
    return ok;
}
