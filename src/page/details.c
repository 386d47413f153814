// The registers, variables and watches of single threads, for as many as the budget allows: the blocks that
// the report shows, one thread of each group, the other faulting blocks, and a block of each group.
#include "analysis/threads/selection.h"
#include "eval/notation.h"
#include "page/parts.h"
#include "words/frame.h"

// They take what the rest of the page has left, and never less than their own share.
enum { FULL_PERCENT = 92, OWN_PERCENT = 20 };
enum { DETAILED_FRAMES = 48, LONGEST_VALUE = 600, SMALL_CORE = 4096 };

struct detailing {
    struct core_page *page;
    struct probe *probes;
    uint32_t *lanes_done; // by warp
    uint64_t threads;
    json *names;
    size_t start, names_size; // in bytes
};

static json *value_record(const char *value, enum availability state, bool is_uncertain)
{
    struct text text = {0};
    add_value(&text, value, state);
    if (text.length > LONGEST_VALUE) {
        text_truncate(&text, LONGEST_VALUE);
        text_add(&text, "...");
    }
    text_add(&text, is_uncertain ? " (uncertain)" : "");
    json *record = json_text(text_string(&text));
    text_free(&text);
    return record;
}

static void name_variables(struct detailing *detailing, const struct frame *frame)
{
    if (!frame->variable_count)
        return;
    char number[sizeof "18446744073709551615"];
    snprintf(number, sizeof number, "%zu", page_frame_number(detailing->page, frame));
    if (json_object_object_get(detailing->names, number))
        return;
    json *list = json_list();
    for (size_t i = 0; i < frame->variable_count; i++) {
        json *record = json_record();
        json_set(record, "name", json_text(frame->variables[i].name));
        json_set(record, "type", json_text(frame->variables[i].type));
        json_set(record, "kind", json_text(frame->variables[i].is_argument ? "argument" : "local"));
        json_set(record, "shadowed", json_flag(frame->variables[i].is_shadowed));
        json_append(list, record);
    }
    detailing->names_size += strlen(json_spelling(list));
    json_set_copy(detailing->names, number, list);
}

// Without making all the frames of a deep stack.
static struct frames inner_frames(struct program *program, struct arena *arena, const struct lane *lane)
{
    uint64_t *pcs = ARENA_NEW(arena, uint64_t, lane_stack_room(lane));
    size_t depth = pcs ? lane_read_stack(program->core, lane, pcs) : 0;
    struct frames frames = frames_at_pcs(program, arena, grid_vantage(lane->warp->block->grid), pcs,
                                         MIN(depth, (size_t)DETAILED_FRAMES + 1));
    frames.count = MIN(frames.count, (size_t)DETAILED_FRAMES);
    return frames;
}

static json *variables_record(struct detailing *detailing, const struct lane *lane)
{
    struct program *program = detailing->page->program;
    struct arena arena = {0};
    struct frames frames = inner_frames(program, &arena, lane);
    frames_read_variables(program, lane, frames, 0, frames.count);
    json *list = json_list();
    for (size_t i = 0; i < frames.count; i++) {
        const struct frame *frame = &frames.items[i];
        json *values = json_list();
        name_variables(detailing, frame);
        for (size_t j = 0; j < frame->variable_count; j++)
            json_append(values, value_record(frame->variables[j].value, frame->variables[j].state,
                                             frame->variables[j].is_uncertain));
        json_append(list, values);
    }
    arena_free(&arena);
    return list;
}

// In hexadecimal, between spaces.
static json *bank_record(struct core *core, const struct lane *lane, enum bank_kind kind)
{
    struct register_bank bank;
    struct text text = {0};
    lane_read_bank(core, lane, kind, &bank);
    bool is_predicates = kind == BANK_PREDICATES || kind == BANK_UNIFORM_PREDICATES;
    for (unsigned i = 0; i < MIN(bank.count, is_predicates ? TRUE_PREDICATE : ZERO_REGISTER); i++)
        text_printf(&text, "%s%" PRIx32, i ? " " : "", bank.words[i]);
    json *record = json_text(text_string(&text));
    text_free(&text);
    return record;
}

static json *watch_record(struct probe *probe, const struct lane *lane)
{
    struct reading reading = probe_read(probe, lane);
    if (reading.state >= OUT_OF_SCOPE)
        return json_text(reading.state == OUT_OF_SCOPE ? "<not in scope>" : "<error>");
    struct text text = {0};
    enum availability state = expression_format(reading.expression, lane, &reading.value, 0, &text);
    json *record =
        value_record(state == KNOWN ? text_string(&text) : NULL, state, reading.value.is_uncertain);
    text_free(&text);
    return record;
}

static bool has_room(const struct detailing *detailing)
{
    struct core_page *page = detailing->page;
    size_t size = html_size(page->html) + detailing->names_size, percent = page->plan->budget / 100;
    return size - page->start < percent * FULL_PERCENT || size - detailing->start < percent * OWN_PERCENT;
}

static void add_lanes(struct detailing *detailing, const struct warp *warp, uint32_t wanted)
{
    struct core_page *page = detailing->page;
    struct core *core = page->program->core;
    size_t number = (size_t)(warp - core->warps.items);
    struct lane lanes[WARP_LANES];
    wanted &= ~detailing->lanes_done[number];
    unsigned count = wanted && has_room(detailing) ? warp_read_lanes(core, warp, lanes) : 0;
    for (const struct lane *lane = lanes; lane < lanes + count; lane++) {
        if (!(wanted >> lane->row.id & 1))
            continue;
        json *record = json_record(), *watches = json_list();
        json_set(record, "warp", json_count(number));
        json_set(record, "lane", json_count(lane->row.id));
        json_set(record, "R", bank_record(core, lane, BANK_REGISTERS));
        json_set(record, "P", bank_record(core, lane, BANK_PREDICATES));
        if (!detailing->lanes_done[number]) {
            json_set(record, "UR", bank_record(core, lane, BANK_UNIFORM_REGISTERS));
            json_set(record, "UP", bank_record(core, lane, BANK_UNIFORM_PREDICATES));
        }
        json_set(record, "variables", variables_record(detailing, lane));
        for (size_t i = 0; i < page->plan->watch_count; i++)
            json_append(watches, watch_record(&detailing->probes[i], lane));
        json_set(record, "watches", watches);
        document_add_item(page->document, record);
        detailing->lanes_done[number] |= 1U << lane->row.id;
        detailing->threads++;
    }
}

static void add_block(struct detailing *detailing, const struct block *block)
{
    for (size_t i = 0; i < block->warp_count; i++)
        add_lanes(detailing, &detailing->page->program->core->warps.items[block->first_warp + i], UINT32_MAX);
}

static void choose_threads(struct detailing *detailing)
{
    const struct diagnosis *diagnosis = &detailing->page->diagnosis;
    const struct core *core = detailing->page->program->core;
    const struct cohort *cohorts = diagnosis->census.cohorts.items;
    for (int whole = 0; whole <= 1; whole++)
        for (size_t i = 0; i < diagnosis->faults.list.count; i++) {
            const struct lane *focus = &diagnosis->faults.list.items[i]->focus;
            if (focus->warp && whole)
                add_block(detailing, focus->warp->block);
            else if (focus->warp)
                add_lanes(detailing, focus->warp, 1U << focus->row.id);
        }
    for (size_t i = 0; i < diagnosis->groups.count; i++)
        add_lanes(detailing, diagnosis->groups.items[i]->first.warp,
                  1U << diagnosis->groups.items[i]->first.lane);
    for (size_t i = 0; i < diagnosis->census.cohorts.count; i++)
        if (diagnosis->faults.cohort_faulted[i])
            add_block(detailing, cohorts[i].first.warp->block);
    for (size_t i = 0; i < diagnosis->groups.count; i++)
        add_block(detailing, diagnosis->groups.items[i]->first.warp->block);
    for (size_t i = 0; diagnosis->census.threads <= SMALL_CORE && !detailing->page->plan->is_brief &&
                       i < core->blocks.count;
         i++)
        add_block(detailing, &core->blocks.items[i]);
}

static void write_details(struct detailing *detailing)
{
    struct core_page *page = detailing->page;
    struct document *document = page->document;
    detailing->start = html_size(page->html);
    html_begin_document(page->html, page->program);
    document_begin_list(document, "watches");
    for (size_t i = 0; i < page->plan->watch_count; i++)
        document_add_item(document, json_text(page->plan->watches[i]));
    detailing->names = json_record();
    document_begin_list(document, "threads");
    choose_threads(detailing);
    document_add(document, "variables", detailing->names);
    html_end_document(page->html, page->number, "details");
    if (detailing->threads < page->diagnosis.census.threads)
        page_leave_out(page,
                       "Registers, variables and watches are here for %s of %s: those of the faulting blocks "
                       "first, then a sample of each group.",
                       count_phrase(detailing->threads).text,
                       counted(page->diagnosis.census.threads, "thread").text);
}

failure *page_add_details(struct core_page *page)
{
    struct arena *arena = &page->program->arena;
    size_t count = page->plan->watch_count;
    struct detailing detailing = {page, ARENA_NEW(arena, struct probe, count),
                                  ARENA_NEW(arena, uint32_t, page->program->core->warps.count)};
    if (!detailing.probes || !detailing.lanes_done)
        return fail_memory();
    for (size_t i = 0; i < count; i++)
        detailing.probes[i] = (struct probe){page->program, page->plan->watches[i]};
    write_details(&detailing);
    for (size_t i = 0; i < count; i++)
        probe_free(&detailing.probes[i]);
    return NULL;
}
