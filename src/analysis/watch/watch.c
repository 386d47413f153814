#include "analysis/watch/watch.h"

#include "core/parallel.h"
#include "eval/scalars.h"

#include <sys/mman.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { WARPS_PER_THREAD = 512, HUGE_PAGE = 2 << 20 };

struct watching {
    struct watch *watch;
    struct probe *probe;
    char format;
    bool is_helping, has_given_up; // a helper cannot compare cut values with those of earlier stretches
    struct text key;               // the state as one byte, and then the text
    // Neighbours often agree, and then the same bits need no formatting.
    const struct expression *latest_expression;
    unsigned __int128 latest_bits;
    struct outcome *latest_outcome;

    // For values whose text is cut.
    struct map by_place;
    struct text listing, model_listing;
    const struct outcome *model; // whose first thread the second listing is of
    bool model_is_listed;
};

// Threads that agree on all this see the same bytes.
struct shared_place {
    const struct expression *expression;
    const struct block *block; // NULL outside shared memory
    uint64_t space, offset, size;
};

// Of the key, whose text ends at its first zero.
static struct outcome *intern_outcome(struct watching *watching, int state)
{
    struct watch *watch = watching->watch;
    struct text *key = &watching->key;
    if (heap_ran_out())
        return NULL;
    key->bytes[0] = (char)('0' + state);
    struct outcome *outcome = map_get(&watch->by_text, key->bytes, key->length);
    if (outcome ||
        !(outcome = map_put_new(&watch->by_text, key->bytes, key->length, sizeof *outcome + key->length)))
        return outcome;
    *outcome =
        (struct outcome){key->length > 1 ? memcpy(outcome + 1, key->bytes + 1, key->length) : NULL, state};
    ARRAY_ADD(&watch->outcomes, outcome);
    return outcome;
}

static bool list_model(struct watching *watching, const struct outcome *model)
{
    struct lane lane;
    if (watching->model == model)
        return watching->model_is_listed;
    watching->model = model;
    watching->model_is_listed = false;
    text_truncate(&watching->model_listing, 0);
    if (!thread_read_lane(watching->probe->program->core, watching->watch->samples.items[model->first].id,
                          &lane))
        return false;
    struct reading reading = probe_read(watching->probe, &lane);
    return watching->model_is_listed =
               reading.state == KNOWN && expression_list(reading.expression, &lane, &reading.value,
                                                         watching->format, &watching->model_listing);
}

// Compares all of a value with that of the first thread whose cut text is the same. One that differs is told
// by the first part that does.
static struct outcome *tell_apart(struct watching *watching, const struct lane *lane,
                                  const struct reading *reading, struct outcome *model)
{
    struct text *key = &watching->key, *listing = &watching->listing;
    text_truncate(listing, 0);
    if ((watching->model == model && !watching->model_is_listed) ||
        !expression_list(reading->expression, lane, &reading->value, watching->format, listing) ||
        !list_model(watching, model)) {
        text_truncate(key, 1);
        text_add(key, "too large to compare; watch a part of it");
        return intern_outcome(watching, EVALUATION_FAILED);
    }
    const char *own = text_string(listing), *other = text_string(&watching->model_listing), *line = own;
    for (; *own && *own == *other; own++, other++)
        line = *own == '\n' ? own + 1 : line;
    if (*own == *other)
        return model;
    XXH128_hash_t hash = XXH3_128bits(listing->bytes, listing->length);
    if (*line)
        text_printf(key, " with %.*s", (int)strcspn(line, "\n"), line);
    else
        text_add(key, " with fewer elements");
    text_append(key, "", 1);
    text_append(key, (const char *)&hash, sizeof hash);
    return intern_outcome(watching, KNOWN);
}

static struct outcome *find_whole(struct watching *watching, const struct lane *lane,
                                  const struct reading *reading, struct outcome *model)
{
    struct address address = resolve_generic(lane, reading->value.address);
    struct shared_place place = {reading->expression,
                                 address.space == SPACE_SHARED ? lane->warp->block : NULL, address.space,
                                 address.offset, reading->value.type->size};
    bool is_shared = reading->value.kind == VALUE_IN_MEMORY && address.space != SPACE_LOCAL;
    struct outcome *outcome = is_shared ? map_get(&watching->by_place, &place, sizeof place) : NULL;
    if (outcome)
        return outcome;
    outcome = model->threads ? tell_apart(watching, lane, reading, model) : model;
    return outcome && is_shared && !map_put(&watching->by_place, &place, sizeof place, outcome) ? NULL
                                                                                                : outcome;
}

static struct outcome *find_outcome(struct watching *watching, const struct lane *lane,
                                    const struct reading *reading)
{
    struct text *key = &watching->key;
    int state = reading->state;
    text_truncate(key, 0);
    text_add(key, "?");
    if (state == KNOWN)
        state = expression_format(reading->expression, lane, &reading->value, watching->format, key);
    if (state != KNOWN)
        text_truncate(key, 1);
    text_add(key, state == EVALUATION_FAILED ? reading->problem : "");
    struct outcome *outcome = intern_outcome(watching, state);
    bool may_be_cut = outcome && state == KNOWN && strstr(key->bytes, "...");
    watching->has_given_up = may_be_cut && watching->is_helping;
    return may_be_cut && !watching->is_helping ? find_whole(watching, lane, reading, outcome) : outcome;
}

static void file_sample(struct watch *watch, struct sample *sample)
{
    struct outcome *outcome = sample->outcome;
    size_t index = (size_t)(sample - watch->samples.items);
    if (sample->is_number)
        statistics_add(&watch->statistics, sample->number, index);
    if (outcome->threads++)
        watch->samples.items[outcome->last].next = index;
    else
        outcome->first = index;
    sample->begins_range =
        index == 0 || sample[-1].outcome != outcome || !thread_follows(&sample[-1].id, &sample->id);
    outcome->last = index;
    outcome->ranges += sample->begins_range;
    outcome->uncertain += sample->is_uncertain;
    watch->uncertain += sample->is_uncertain;
    watch->known += outcome->state == KNOWN;
}

static bool take_sample(void *context, const struct lane *lane)
{
    struct watching *watching = context;
    struct watch *watch = watching->watch;
    if (watching->has_given_up)
        return true;
    struct reading reading = probe_read(watching->probe, lane);
    unsigned __int128 bits = 0;
    const struct type *type = probe_number(watching->probe, lane, &reading, &bits);
    // A string, though, may be each thread's own.
    bool bits_decide =
        type && !(type->kind == TYPE_POINTER && type_resolve(type->target)->kind == TYPE_CHARACTER);
    if (!bits_decide || reading.expression != watching->latest_expression || bits != watching->latest_bits)
        watching->latest_outcome = find_outcome(watching, lane, &reading);
    watching->latest_expression = bits_decide ? reading.expression : NULL;
    watching->latest_bits = bits;
    struct sample *sample = watching->latest_outcome ? ARRAY_PUSH(&watch->samples) : NULL;
    if (!sample)
        return false;
    *sample = (struct sample){type ? number_value(type, bits) : NAN, lane_thread(lane),
                              watching->latest_outcome, .is_number = type != NULL};
    if (sample->outcome->state == KNOWN) {
        sample->is_uncertain = reading.value.is_uncertain;
        watch->type = watch->type ? watch->type : reading.value.type;
    }
    file_sample(watch, sample);
    return true;
}

static int compare_outcomes(const void *left, const void *right)
{
    const struct outcome *a = *(struct outcome *const *)left, *b = *(struct outcome *const *)right;
    return a->threads != b->threads ? COMPARE(b->threads, a->threads) : COMPARE(a->first, b->first);
}

static void watching_free(struct watching *watching)
{
    text_free(&watching->key);
    text_free(&watching->listing);
    text_free(&watching->model_listing);
    map_free(&watching->by_place, NULL);
}

// The blocks are split into stretches. The first goes into the watch itself, and a helper tries each of the
// others.
struct stretch {
    struct selection selection;
    struct watch watch;
    uint64_t undecided;
    bool is_taken;
};

struct sharing {
    struct watching *main;
    struct stretch stretches[MOST_PARTS];
};

// Growing the samples page by page would take a fifth of the time.
static void make_room(struct watch *watch, const struct core *core, size_t parts)
{
    size_t lanes = 0;
    for (size_t i = 0; i < core->warps.count; i++) {
        const struct warp *warp = &core->warps.items[i];
        lanes += warp->lane_stride ? MIN(warp->lane_table.size / warp->lane_stride, WARP_LANES) : 0;
    }
    size_t count = howmany(lanes, parts), size = count * sizeof *watch->samples.items;
    if (size < HUGE_PAGE ||
        !(watch->samples.items = heap_checked(aligned_alloc(HUGE_PAGE, roundup(size, HUGE_PAGE)))))
        return;
    watch->samples.capacity = count;
    madvise(watch->samples.items, size, MADV_HUGEPAGE);
}

static bool take_stretch(struct watching *watching, const struct selection *selection)
{
    failure *error = selection_visit_lanes(watching->probe->program->core, selection, take_sample, watching);
    failure_free(error);
    return !error && !watching->has_given_up;
}

// A program is read as it is used, so each helper has one of its own.
static void help(struct core *core, const struct watching *main, struct stretch *stretch)
{
    struct program program = {0};
    struct selection selection = stretch->selection;
    struct probe probe = {&program, main->probe->text},
                 condition = {&program, selection.condition ? selection.condition->text : NULL};
    struct watch watch = {0};
    struct watching watching = {&watch, &probe, main->format, .is_helping = true};
    selection.condition = selection.condition ? &condition : NULL;
    make_room(&watch, core, selection.parts);
    failure *error = program_from_core(&program, core);
    stretch->is_taken = !error && take_stretch(&watching, &selection);
    stretch->watch = watch;
    stretch->undecided = condition.undecided;
    failure_free(error);
    watching_free(&watching);
    probe_free(&condition);
    probe_free(&probe);
    program_free(&program);
}

static void take_part(struct core *core, size_t part, void *context)
{
    struct sharing *sharing = context;
    struct stretch *stretch = &sharing->stretches[part];
    if (part)
        help(core, sharing->main, stretch);
    else
        take_stretch(sharing->main, &stretch->selection);
}

// A helper's types have gone with its program.
static const struct type *type_in(struct probe *probe, struct thread_id thread)
{
    struct lane lane;
    return thread_read_lane(probe->program->core, thread, &lane) ? probe_read(probe, &lane).value.type : NULL;
}

static void adopt_samples(struct watching *watching, const struct watch *other)
{
    struct watch *watch = watching->watch;
    size_t offset = watch->samples.count;
    for (size_t i = 0; i < other->samples.count; i++) {
        const struct sample *given = &other->samples.items[i];
        struct sample *sample = ARRAY_PUSH(&watch->samples);
        if (!sample)
            return;
        *sample = *given;
        sample->next = 0;
        if (given->outcome->first < i) {
            sample->outcome = watch->samples.items[offset + given->outcome->first].outcome;
        } else {
            text_truncate(&watching->key, 0);
            text_add(&watching->key, "?");
            text_add(&watching->key, given->outcome->text ? given->outcome->text : "");
            if (!(sample->outcome = intern_outcome(watching, given->outcome->state)))
                return;
        }
        if (!watch->type && sample->outcome->state == KNOWN)
            watch->type = type_in(watching->probe, sample->id);
        file_sample(watch, sample);
    }
}

static void take_all(struct watching *watching, const struct selection *selection)
{
    const struct program *program = watching->probe->program;
    struct core *core = program->core;
    // A host core and separate symbols cannot be shared between threads.
    size_t parts = core->host_memory.read || program->symbols || selection_is_narrowed(selection)
                       ? 1
                       : parallel_parts(core->warps.count, WARPS_PER_THREAD);
    struct sharing sharing = {watching};
    for (size_t i = 0; i < parts; i++) {
        sharing.stretches[i].selection = *selection;
        sharing.stretches[i].selection.part = i;
        sharing.stretches[i].selection.parts = parts;
    }
    if (!selection_is_narrowed(selection))
        make_room(watching->watch, core, 1);
    core_in_parallel(core, parts, take_part, &sharing);
    for (struct stretch *stretch = sharing.stretches + 1; stretch < sharing.stretches + parts; stretch++) {
        if (!heap_ran_out() && stretch->is_taken)
            adopt_samples(watching, &stretch->watch);
        else if (!heap_ran_out())
            take_stretch(watching, &stretch->selection);
        if (stretch->is_taken && selection->condition)
            selection->condition->undecided += stretch->undecided;
        watch_free(&stretch->watch);
    }
}

failure *watch_take(struct probe *probe, const struct selection *selection, char format, struct watch *watch)
{
    watch->expression = probe->text;
    struct watching watching = {watch, probe, format};
    failure *error = probe_check(probe, false);
    if (!error)
        take_all(&watching, selection);
    watching_free(&watching);
    error = unless_out_of_memory(error);
    if (error)
        return error;
    ARRAY_SORT(&watch->outcomes, compare_outcomes);
    pattern_find(watch);
    return NULL;
}

void watch_free(struct watch *watch)
{
    free(watch->samples.items);
    free(watch->outcomes.items);
    free(watch->pattern.breakers.items);
    map_free(&watch->by_text, NULL);
}

const struct sample *range_end(const struct watch *watch, const struct sample *first)
{
    while (first->next && !watch->samples.items[first->next].begins_range)
        first++;
    return first;
}
