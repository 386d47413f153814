#include "analysis/signature.h"

#include "analysis/fault/fault.h"
#include "base/phrase.h"
#include "core/exception.h"
#include "cubin/label.h"

#include <ctype.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LONGEST_PART = 200 };

static void add_part(struct text *text, const char *separator, const char *words)
{
    struct text stable = {0};
    add_stable_names(&stable, words);
    const char *part = text_string(&stable);
    text_add(text, text->length ? separator : "");
    for (size_t i = 0; i < MIN(stable.length, (size_t)LONGEST_PART); i++)
        text_append(text, part[i] >= ' ' && part[i] <= '~' ? &part[i] : "?", 1);
    if (stable.length > LONGEST_PART)
        text_printf(text, "...%08" PRIx32, (uint32_t)XXH3_64bits(part, stable.length));
    text_free(&stable);
}

static uint64_t hash_code(const struct place *place)
{
    if (!place->function)
        return 0;
    const struct symbol *function = place->function;
    struct cursor code = cursor_at(function->section->data, function->offset);
    relocations patched = image_relocations(place->binary->image, function->section);
    uint64_t hash = 0;
    while (cursor_left(&code) && code.at - function->offset < function->size) {
        size_t fixed = instruction_fixed_size(&patched, code.at);
        struct span bytes = cursor_take(&code, MIN(cursor_left(&code), (size_t)INSTRUCTION_SIZE));
        hash = XXH3_64bits_withSeed(bytes.bytes, MIN(bytes.size, fixed), hash);
    }
    free(patched.items);
    return hash;
}

// "illegal-address"
static struct phrase exception_word(uint32_t code)
{
    struct phrase word = {""};
    const char *name = exception_info(code)->name;
    name += starts_with(name, "Warp ") ? strlen("Warp ") : 0;
    if (exception_info(code) == exception_info(0))
        snprintf(word.text, sizeof word.text, "exception-%" PRIu32, code);
    else
        for (size_t i = 0; name[i]; i++)
            word.text[i] = (char)(name[i] == ' ' ? '-' : tolower((unsigned char)name[i]));
    return word;
}

static uint32_t usual_code(uint32_t code)
{
    return exception_info(code)->usual_code ? exception_info(code)->usual_code : code;
}

// The code that a signature begins with, by its name or by its number; 0 for none.
static uint32_t code_named(const char *word, size_t length)
{
    char *end = NULL;
    unsigned long number =
        starts_with(word, "exception-") ? strtoul(word + strlen("exception-"), &end, 10) : 0;
    if (end)
        return end == word + length && number < EXCEPTION_LIMIT ? (uint32_t)number : 0;
    for (uint32_t code = 1; code < EXCEPTION_LIMIT; code++) {
        struct phrase name = exception_word(code);
        if (strlen(name.text) == length && starts_with(word, name.text))
            return code;
    }
    return 0;
}

void add_normal_signature(struct text *text, const char *signature)
{
    size_t length = strcspn(signature, " |");
    uint32_t code = memchr(signature, '-', length) ? code_named(signature, length) : 0;
    if (code)
        text_add(text, exception_word(usual_code(code)).text);
    add_stable_names(text, signature + (code ? length : 0));
}

static const char *access_word(const struct fault *fault)
{
    if (!fault->is_decoded || !fault->instruction.name)
        return "unknown";
    const struct memory_operand *access = fault->instruction.accesses;
    return fault->instruction.access_count == 1 && access->role == ROLE_DATA
               ? access_kind_name(access->kind)
               : family_name(fault->instruction.family);
}

struct signature fault_signature(struct program *program, const struct fault *fault)
{
    const struct place *place = fault->site ? fault->site : fault->error;
    struct text loose = {0}, exact = {0};
    if (fault->kind == VERDICT_FAULT)
        text_add(&loose, exception_word(usual_code(fault->true_code)).text);
    else
        text_add(&loose, verdict_name(fault->kind));
    add_part(&loose, " | ",
             fault->kernel || !place ? fault->label.qualified
                                     : label_of(&program->arena, place_names(place)).qualified);
    if (fault->kind == VERDICT_FAULT && exception_info(fault->true_code)->about_address)
        add_part(&loose, " | ", access_word(fault));
    if (fault->assertion.text)
        add_part(&loose, " | ", fault->assertion.text);
    text_add(&exact, text_string(&loose));
    if (place && place->function) {
        add_part(&exact, " | ", place_names(place) ? place_names(place)->qualified : "??");
        text_printf(&exact, "+0x%" PRIx64, place->pc - place->function->address);
    } else {
        place = fault->focus.warp ? grid_kernel(program, fault->focus.warp->block->grid) : NULL;
    }
    text_printf(&exact, " | %012" PRIx64, place ? hash_code(place) >> 16 : 0);
    return (struct signature){text_finish(&exact, &program->arena), text_finish(&loose, &program->arena)};
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

typedef ARRAY(const char *) word_set;

// Sorted, without repeats. Frees the set.
static void add_set(struct text *text, word_set *set)
{
    struct text joined = {0};
    ARRAY_SORT(set, compare_words);
    for (size_t i = 0; i < set->count; i++)
        if (i == 0 || !same_text(set->items[i - 1], set->items[i]))
            text_printf(&joined, "%s%s", i ? ", " : "", set->items[i]);
    add_part(text, " | ", text_string(&joined));
    text_free(&joined);
    free(set->items);
}

// A group's places are told apart as the group itself is, so that a sample of it gives the same.
static uint64_t hash_group(struct program *program, const struct group *group, struct map *known)
{
    const struct frame *frame = group->frames.items;
    while (group_waits(group) && frame + 1 < group->frames.items + group->frames.count &&
           !frame->place->function)
        frame++;
    bool is_placed = group_waits(group) && frame && frame->place->function;
    const struct place *place = is_placed ? frame->place : grid_kernel(program, group->grid);
    uintptr_t key = (uintptr_t)place->function;
    uint64_t *code = map_get(known, &key, sizeof key);
    if (!code && (code = map_put_new(known, &key, sizeof key, sizeof *code)))
        *code = hash_code(place);
    uint64_t position = is_placed ? site_position(place, frame->site) : 0;
    return XXH3_64bits_withSeed(&position, sizeof position, code ? *code : 0);
}

// Where running threads happen to be is chance, so only those that wait count, if there are any.
struct signature hang_signature(struct program *program, const groups *list)
{
    if (list->count == 0)
        return (struct signature){"idle", "idle"};
    bool any_waits = false;
    for (size_t i = 0; i < list->count; i++)
        any_waits |= group_waits(list->items[i]);
    word_set kernels = {0}, activities = {0};
    ARRAY(uint64_t) places = {0};
    struct map hashes = {0};
    for (size_t i = 0; i < list->count; i++) {
        const struct group *group = list->items[i];
        if (group_waits(group) != any_waits)
            continue;
        ARRAY_ADD(&kernels, group->label.qualified);
        ARRAY_ADD(&activities, activity_name(any_waits ? group->activity : ACTIVITY_RUNNING));
        ARRAY_ADD(&places, hash_group(program, group, &hashes));
    }
    ARRAY_SORT(&places, compare_leading_u64);
    uint64_t hash = 0;
    for (size_t i = 0; i < places.count; i++)
        if (i == 0 || places.items[i] != places.items[i - 1])
            hash = XXH3_64bits_withSeed(&places.items[i], sizeof hash, hash);
    free(places.items);
    map_free(&hashes, NULL);
    struct text loose = {0}, exact = {0};
    text_add(&loose, "hang");
    add_set(&loose, &kernels);
    add_set(&loose, &activities);
    text_printf(&exact, "%s | %012" PRIx64, text_string(&loose), hash >> 16);
    return (struct signature){text_finish(&exact, &program->arena), text_finish(&loose, &program->arena)};
}
