#include "eval/frames.h"

#include "eval/lost_stack.h"
#include "eval/notation.h"

const struct place *warp_error_place(struct program *program, const struct warp *warp, uint32_t exception)
{
    const struct sm_row *sm = &warp->block->sm->row;
    if (!warp->row.error_pc_valid && !(exception && sm->exception == exception && sm->error_pc_valid))
        return NULL;
    return program_place(program, grid_vantage(warp->block->grid),
                         warp->row.error_pc_valid ? warp->row.error_pc : sm->error_pc, false);
}

static void add_frames(struct frames *frames, const struct place *place)
{
    for (size_t i = 0; frames->items && i < place->site_count; i++)
        frames->items[frames->count++] = (struct frame){.place = place, .site = &place->sites[i]};
}

static struct frames with_room(struct arena *arena, size_t count)
{
    return (struct frames){ARENA_NEW(arena, struct frame, count), 0, arena};
}

struct frames frames_at_place(struct program *program, const struct place *place)
{
    struct frames frames = with_room(&program->arena, place->site_count);
    add_frames(&frames, place);
    return frames;
}

struct frames frames_at_pcs(struct program *program, struct arena *arena, struct vantage vantage,
                            const uint64_t *pcs, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += program_place(program, vantage, pcs[i], i > 0)->site_count;
    struct frames frames = with_room(arena, total);
    for (size_t i = 0; i < count; i++) {
        const struct place *place = program_place(program, vantage, pcs[i], i > 0);
        if (frames.count + place->site_count <= total)
            add_frames(&frames, place);
    }
    return frames;
}

// The driver's code is in no image, but a failed assert can have called only one thing.
static void name_assert_handler(struct frames frames)
{
    static const char name[] = "<assert handler>";
    static const struct names names = {.demangled = name, .qualified = name, .brief = name, .bare = name};
    static const struct site handler = {&names};
    size_t count = 0;
    while (count < frames.count && !frames.items[count].place->function)
        count++;
    for (size_t i = 0; count < frames.count && i < count; i++)
        frames.items[i].site = &handler;
}

struct frames frames_of_lane(struct program *program, struct arena *arena, const struct lane *lane)
{
    uint64_t *pcs = heap_alloc(lane_stack_room(lane), sizeof *pcs);
    size_t count = pcs ? lane_read_stack(program->core, lane, pcs) : 0;
    struct frames frames = frames_at_pcs(program, arena, grid_vantage(lane->warp->block->grid), pcs, count);
    free(pcs);
    if (lane->row.exception == EXCEPTION_ASSERT)
        name_assert_handler(frames);
    return frames;
}

static struct shown_variable show_variable(struct program *program, struct arena *arena,
                                           const struct frame *frame, const struct scope *scope,
                                           const struct variable *variable)
{
    struct shown_variable shown = {.name = variable->name, .is_argument = variable->is_argument};
    struct value value = value_of_variable(&frame->machine, frame->place, scope, variable);
    struct text type = {0}, content = {0}, location = {0};
    type_spell(variable->type, &type);
    shown.type = text_finish(&type, arena);
    shown.state = value_format(program, &frame->machine, frame->place, &value, 0, &content);
    if (content.length)
        shown.value = text_finish(&content, arena);
    shown.is_uncertain = shown.value && value.is_uncertain;
    shown.array = value_keep_array(&frame->machine, &value, arena);
    value_spell_place(&value, &location);
    if (location.length)
        shown.location = text_finish(&location, arena);
    text_free(&content);
    text_free(&location);
    return shown;
}

static void read_variables(struct program *program, struct arena *arena, struct frame *frame)
{
    struct scopes *scopes = frame->site->scope ? binary_scopes(frame->place->binary) : NULL;
    const struct variable *variables;
    size_t total = 0, arguments = 0;
    for (struct scope *scope = frame->site->scope; scope; scope = enclosing_scope(scope))
        for (size_t i = 0, count = scope_variables(scopes, scope, &variables); i < count; i++, total++)
            arguments += variables[i].is_argument;
    struct shown_variable *shown = total ? ARENA_NEW(arena, struct shown_variable, total) : NULL;
    if (!shown)
        return;
    struct map seen = {0};
    size_t next_argument = 0, next_local = arguments;
    for (struct scope *scope = frame->site->scope; scope; scope = enclosing_scope(scope))
        for (size_t i = 0, count = scope_variables(scopes, scope, &variables); i < count; i++) {
            struct shown_variable *one = &shown[variables[i].is_argument ? next_argument++ : next_local++];
            *one = show_variable(program, arena, frame, scope, &variables[i]);
            const struct scope *declarer = map_get(&seen, one->name, strlen(one->name));
            one->is_shadowed = declarer && declarer != scope;
            if (!declarer)
                map_put(&seen, one->name, strlen(one->name), scope);
        }
    map_free(&seen, NULL);
    frame->variables = shown;
    frame->variable_count = total;
}

// For a frame whose callee has no CFI. The driver's functions keep the registers that any function must,
// which the rules at the start of this one list.
static void recover_machine(struct program *program, const struct lane *lane, struct frames frames,
                            size_t number)
{
    struct frame *frame = &frames.items[number];
    ARRAY(const struct place *) callers = {0};
    size_t i = number;
    for (; i < frames.count && frames.items[i].place->function; i++)
        if (!frames.items[i].site->inlined)
            ARRAY_ADD(&callers, frames.items[i].place);
    if (i == frames.count && callers.count)
        frame->machine.stack_pointer = find_stack_pointer(program->core, lane, callers.items, callers.count);
    free(callers.items);
    struct cfi *cfi =
        frame->place->function && number <= lane->row.syscall_depth ? binary_cfi(frame->place->binary) : NULL;
    frame->machine.callee_rules = cfi ? cfi_rules(cfi, frame->place->function->address) : NULL;
    frame->machine.rules_are_presumed = true;
}

const struct machine *frames_unwind(struct program *program, const struct lane *lane, struct frames frames,
                                    size_t number)
{
    // Keeps the reads in a very deep stack from each walking all of it.
    enum { SETTLE_EVERY = 256, DEEPEST_HANDLER = 64 };
    frames.items[0].machine = (struct machine){program->core, lane};
    for (size_t i = 1; i <= number; i++) {
        struct frame *frame = &frames.items[i], *callee = frame - 1;
        struct word *storage = (struct word *)frame->machine.settled;
        frame->machine =
            callee->site->inlined ? callee->machine : machine_of_caller(&callee->machine, callee->place);
        if (!callee->site->inlined && !frame->machine.callee_rules && i < DEEPEST_HANDLER)
            recover_machine(program, lane, frames, i);
        if (i % SETTLE_EVERY == 0 &&
            (storage || (storage = ARENA_NEW(frames.arena, struct word, SLOT_COUNT))))
            machine_settle(&frame->machine, storage);
    }
    return &frames.items[number].machine;
}

void frames_read_variables(struct program *program, const struct lane *lane, struct frames frames,
                           size_t first, size_t last)
{
    size_t end = MIN(last + 1, frames.count);
    while (end > first && !frames.items[end - 1].site->scope)
        end--;
    if (end <= first)
        return;
    frames_unwind(program, lane, frames, end - 1);
    for (size_t i = first; i < end; i++)
        read_variables(program, frames.arena, &frames.items[i]);
}
