// Each --watch, and the variables of the threads that the report names, across all threads: what `watch` says
// about it, and its extremes in each block.
#include "eval/scalars.h"
#include "page/parts.h"
#include "view/watch/watch.h"

// Reading a variable in every thread takes time, so a full GPU gets only a few.
enum { MOST_SAMPLES = 1 << 21, MOST_VARIABLES = 48, FRAMES_SEARCHED = 8, GROUPS_SEARCHED = 8, SHARE = 65 };
enum { LONGEST_EXTREME = 60 };

struct watching {
    struct core_page *page;
    struct map names;
    size_t variables_left;
};

static json *extreme_record(const struct sample *sample)
{
    const char *text = sample ? sample->outcome->text : NULL;
    return text ? json_text_part(text, (int)strnlen(text, LONGEST_EXTREME)) : NULL;
}

// [block, lowest, highest, one that is NaN or infinite, whether a thread breaks the pattern]
static json *blocks_record(const struct core *core, const struct watch *watch)
{
    const struct sample *samples = watch->samples.items;
    json *list = json_list();
    for (size_t i = 0, breaker = 0; i < watch->samples.count;) {
        const struct block *block = samples[i].id.warp->block;
        const struct sample *low = NULL, *high = NULL, *special = NULL;
        for (; i < watch->samples.count && samples[i].id.warp->block == block; i++) {
            const struct sample *sample = &samples[i];
            if (sample->outcome->state != KNOWN)
                continue;
            if (!isfinite(sample->number)) {
                special = sample;
                continue;
            }
            low = !low || sample->number < low->number ? sample : low;
            high = !high || sample->number > high->number ? sample : high;
        }
        size_t earlier = breaker;
        while (breaker < watch->pattern.breakers.count && watch->pattern.breakers.items[breaker] < i)
            breaker++;
        json *record = json_list();
        json_append(record, json_count((uint64_t)(block - core->blocks.items)));
        json_append(record, extreme_record(low));
        json_append(record, extreme_record(high));
        json_append(record, extreme_record(special));
        json_append(record, json_count(watch->pattern.is_found && breaker > earlier));
        json_append(list, record);
    }
    return list;
}

static failure *add_watch(struct core_page *page, struct probe *probe)
{
    struct watch watch = {0};
    failure *error = watch_take(probe, &(struct selection){0}, 0, &watch);
    struct capture capture;
    if (page_begin_capture(page, &capture) && !error)
        watch_text(&capture.output, &watch);
    char *report = capture_end(&capture);
    json *record = json_record();
    json_set(record, "name", json_text(probe->text));
    json_set(record, "problem", error ? json_text(error->message) : NULL);
    json_set(record, "report", json_text(report));
    json_set(record, "blocks", error ? json_list() : blocks_record(page->program->core, &watch));
    document_add_item(page->document, record);
    free(report);
    watch_free(&watch);
    return error;
}

static bool is_new(struct watching *watching, const char *name)
{
    return !map_get(&watching->names, name, strlen(name)) &&
           map_put(&watching->names, name, strlen(name), watching);
}

static void add_variable(struct watching *watching, const struct lane *lane, const char *name)
{
    if (!name || !watching->variables_left || !page_has_room(watching->page, SHARE) ||
        !is_new(watching, name))
        return;
    struct probe probe = {watching->page->program, name};
    const struct expression *expression = probe_read(&probe, lane).expression;
    if (expression && type_is_scalar(type_resolve(expression->type))) {
        failure_free(add_watch(watching->page, &probe));
        watching->variables_left--;
    }
    probe_free(&probe);
}

static void add_variables_of(struct watching *watching, struct thread_id thread)
{
    struct program *program = watching->page->program;
    struct lane lane;
    if (!thread.warp || !watching->variables_left || !thread_read_lane(program->core, thread, &lane))
        return;
    struct arena arena = {0};
    struct frames frames = frames_of_lane(program, &arena, &lane);
    frames.count = MIN(frames.count, (size_t)FRAMES_SEARCHED);
    frames_read_variables(program, &lane, frames, 0, frames.count);
    for (size_t i = 0; i < frames.count; i++)
        for (size_t j = 0; j < frames.items[i].variable_count; j++)
            add_variable(watching, &lane, frames.items[i].variables[j].name);
    arena_free(&arena);
}

// The work for one variable, in threads. Each distinct stack has its frames made, and each thread reads its
// stack.
static uint64_t count_samples(const struct census *census)
{
    enum { FRAME_COST = 16, FREE_DEPTH = 16 };
    uint64_t samples = 1;
    for (size_t i = 0; i < census->stacks.count; i++) {
        const struct stack *stack = census->stacks.items[i];
        samples += FRAME_COST * stack->depth + stack->threads * (1 + stack->depth / FREE_DEPTH);
    }
    return samples;
}

failure *page_add_grid_watches(struct core_page *page)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    uint64_t affordable = page->plan->is_brief ? 0 : MOST_SAMPLES / count_samples(&diagnosis->census);
    struct watching watching = {page, .variables_left = MIN(affordable, (uint64_t)MOST_VARIABLES)};
    failure *error = NULL;
    document_begin_list(html_begin_document(page->html, page->program), "watches");
    for (size_t i = 0; !error && i < page->plan->watch_count; i++) {
        struct probe probe = {page->program, page->plan->watches[i]};
        if (is_new(&watching, probe.text))
            error = page_forgive(page, "--watch", probe.text, add_watch(page, &probe));
        probe_free(&probe);
    }
    for (size_t i = 0; !error && i < MIN(diagnosis->faults.list.count, (size_t)GROUPS_SEARCHED); i++)
        add_variables_of(&watching, lane_thread(&diagnosis->faults.list.items[i]->focus));
    for (size_t i = 0; !error && i < MIN(diagnosis->groups.count, (size_t)GROUPS_SEARCHED); i++)
        add_variables_of(&watching, diagnosis->groups.items[i]->first);
    html_end_document(page->html, page->number, "grid");
    map_free(&watching.names, NULL);
    return error;
}
