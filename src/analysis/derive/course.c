#include "analysis/derive/course.h"

#include "analysis/derive/window.h"
#include "sass/paths.h"

enum {
    MOST_CALLERS = 6,
    MOST_CALLEES = 3,
    SHORT_WAY = 2 * LONGEST_RUN_ON,
};

static uint32_t block_number(const struct graph *graph, uint32_t number)
{
    return (uint32_t)(graph_block(graph, number) - graph->blocks.items);
}

// From the start of its function up to an instruction.
static struct stretch stretch_up_to(struct slicer *slicer, const struct place *place, uint64_t pc)
{
    struct graph *graph = place->function ? binary_graph(place->binary, place->function) : NULL;
    uint32_t number = graph ? graph_number(graph, pc) : NOWHERE;
    if (number == NOWHERE || graph->has_unknown_jumps)
        return (struct stretch){0};
    const struct basic_block *entry = graph_block(graph, number);
    while (!entry->is_entry && entry->first != graph_number(graph, place->function->address))
        entry--;
    struct scene *scene =
        scene_open(slicer, place, graph, &(struct flow_plan){entry->first, true, {NOWHERE, NOWHERE}});
    struct position end = scene ? scene_position(scene, number) : (struct position){NOWHERE};
    return (struct stretch){end.node == NOWHERE ? NULL : scene, end};
}

static uint64_t entry_of(const struct scene *scene)
{
    return scene->flow.graph->code.address + (uint64_t)scene->flow.nodes->first * INSTRUCTION_SIZE;
}

// A kernel's symbol may cover the functions that it calls.
static bool is_kernel(const struct scene *scene)
{
    return scene->place->function->is_kernel && entry_of(scene) == scene->place->function->address;
}

static bool is_call(const struct stretch *stretch)
{
    return graph_family(stretch->scene->flow.graph, stretch->end.number) == FAMILY_CALL;
}

// A caller stands on its call.
static struct stretch stretch_of_frame(const struct course *course, struct slicer *slicer, unsigned frame)
{
    const struct place *place = course->stack.places[frame];
    struct stretch stretch = stretch_up_to(slicer, place, place->pc - (frame ? INSTRUCTION_SIZE : 0));
    return stretch.scene && (!frame || is_call(&stretch)) ? stretch : (struct stretch){0};
}

static void follow(struct scene *scene, struct stretch earlier)
{
    scene->earlier = earlier.scene;
    scene->since = earlier.end;
}

// From `first` to `stop`, after the last run of the instruction that `from` ends at.
static struct stretch stretch_on(struct stretch from, uint32_t first, uint32_t stop,
                                 enum assumption assumption)
{
    struct graph *graph = from.scene->flow.graph;
    uint32_t loop = graph_block(graph, stop)->loop;
    bool ends_at_stop =
        assumption == ASSUME_DIRECT && (loop == NOWHERE || scene_loop_is_around(from.scene, stop));
    struct flow_plan plan = {
        first,
        false,
        {block_number(graph, from.end.number), ends_at_stop ? block_number(graph, stop) : NOWHERE}};
    struct stretch on = {scene_open(from.scene->slicer, from.scene->place, graph, &plan)};
    if (!on.scene || (on.end = scene_position(on.scene, stop)).node == NOWHERE)
        return (struct stretch){0};
    if (assumption == ASSUME_DIRECT &&
        (!(plan.admits = flow_short_ways(&on.scene->flow, on.end.node, LONGEST_RUN_ON)) ||
         !(on.scene = scene_open(from.scene->slicer, from.scene->place, graph, &plan)) ||
         (on.end = scene_position(on.scene, stop)).node == NOWHERE))
        return (struct stretch){0};
    on.scene->is_after = true;
    on.scene->loop = loop;
    on.scene->frame = from.scene;
    follow(on.scene, from);
    return on;
}

static bool may_call(const struct graph *graph, uint32_t number, const struct scene *callee, bool surely)
{
    struct instruction call;
    uint64_t target;
    if (graph_family(graph, number) != FAMILY_CALL)
        return false;
    graph_decode(graph, number, &call);
    return call_target(&call, graph->code.sm, &target) ? target == entry_of(callee) : !surely;
}

// The instruction may then have run in an inner call, which has returned, and the registers are the outer
// one's.
static bool may_recurse_between(const struct stretch *from, uint32_t stop)
{
    struct graph *graph = from->scene->flow.graph;
    if (from->end.number == stop)
        return false;
    struct paths paths =
        paths_between(graph, &(struct route){from->end.number, stop, .limit = MOST_SEARCHED});
    for (size_t i = 0; i < paths.count; i++)
        if (may_call(graph, paths.instructions[i], from->scene, true))
            return true;
    return false;
}

// The lane may stand in a function that this one called. That may lie under the same symbol.
static bool open_within(struct course *course, enum assumption assumption)
{
    const struct scene *before = course->before.scene;
    for (course->frame = 0; course->frame < course->stack.count; course->frame++) {
        const struct place *place = course->stack.places[course->frame];
        uint32_t stop = graph_number(before->flow.graph, place->pc - (course->frame ? INSTRUCTION_SIZE : 0));
        if (place->function != before->place->function || stop == NOWHERE ||
            (course->frame && !is_call(&(struct stretch){course->before.scene, {0, stop}})))
            continue;
        if (!is_kernel(before) && may_recurse_between(&course->before, stop))
            return false;
        course->last = course->after =
            stretch_on(course->before, course->before.end.number, stop, assumption);
        // Where it does lead on from the function's start, the function has been called anew.
        if (course->after.scene || flow_node_at(&before->flow, stop) != NOWHERE)
            return course->after.scene;
    }
    return false;
}

// NOWHERE unless there is just one.
static uint32_t sole_return(const struct flow *flow)
{
    uint32_t found = NOWHERE;
    for (uint32_t node = 1; node < flow->count; node++) {
        if (graph_family(flow->graph, flow->nodes[node].end - 1) != FAMILY_RETURN)
            continue;
        if (found != NOWHERE)
            return NOWHERE;
        found = flow->nodes[node].end - 1;
    }
    return found;
}

// The nearest call that lies on every way to the stretch's end. Its node is NOWHERE if there is none nearby.
static struct position latest_call(struct stretch stretch, const struct scene *callee)
{
    const struct flow *flow = &stretch.scene->flow;
    struct position at = stretch.end;
    for (unsigned steps = 0; steps < LONGEST_RUN_ON && at.node; steps++) {
        if (at.number == flow->nodes[at.node].first) {
            at.node = flow->nodes[at.node].dominator;
            at.number = flow->nodes[at.node].end;
        } else if (may_call(flow->graph, --at.number, callee, true)) {
            return at;
        }
    }
    return (struct position){NOWHERE};
}

// The call at the stretch's root does not count.
static bool may_call_again(struct stretch stretch, const struct scene *callee)
{
    const struct flow *flow = &stretch.scene->flow;
    for (uint32_t node = 0; node < flow->count; node++) {
        uint32_t end = node == stretch.end.node ? stretch.end.number : flow->nodes[node].end;
        for (uint32_t number = flow->nodes[node].first + !node; number < end; number++)
            if (may_call(flow->graph, number, callee, false))
                return true;
    }
    return false;
}

// The function has returned, and the lane stands in its caller or in a later call.
static bool open_beyond_return(struct course *course, struct slicer *slicer, enum assumption assumption)
{
    struct scene *before = course->before.scene;
    uint32_t exit = sole_return(&before->flow);
    for (course->frame = 0; exit != NOWHERE && course->frame < MIN(course->stack.count, 2U);
         course->frame++) {
        struct stretch caller = stretch_of_frame(course, slicer, course->frame);
        uint32_t stop = caller.end.number;
        if (!caller.scene || (caller.end = latest_call(caller, before)).node == NOWHERE)
            continue;
        struct stretch after = stretch_on(course->before, course->before.end.number, exit, assumption),
                       last = stretch_on(caller, caller.end.number, stop, assumption);
        if (!after.scene || !last.scene || may_call_again(last, before))
            return false;
        follow(before, caller);
        follow(last.scene, after);
        last.scene->is_after_return = true;
        course->after = after;
        course->last = last;
        return true;
    }
    return false;
}

static void open_callers(struct course *course, struct slicer *slicer)
{
    struct scene *scene =
        course->before.scene->earlier ? course->before.scene->earlier : course->before.scene;
    for (unsigned i = course->frame + 1;
         course->after.scene && i < course->stack.count && i <= course->frame + MOST_CALLERS; i++) {
        struct stretch caller = stretch_of_frame(course, slicer, i);
        if (!caller.scene)
            break;
        follow(scene, caller);
        scene = caller.scene;
    }
    uint64_t given = stack_word(scene->flow.graph->code.sm);
    slicer->stack_root =
        is_kernel(scene) ? term_intern(&slicer->terms, &(struct term){TERM_BANK, 32, .detail = given})
                         : slice_value(scene, (struct position){0, scene->flow.nodes->first}, STACK_POINTER);
    slicer->stack_root->is_from_stack = true;
}

// A callee has written only some of the registers that it may, and the core may lack those that it saved.
static void enter_callees(struct course *course, struct slicer *slicer)
{
    struct stretch last = course->last;
    if (course->frame > MOST_CALLEES)
        return;
    for (unsigned frame = course->frame; frame-- > 0;) {
        struct stretch inner = stretch_of_frame(course, slicer, frame);
        if (!inner.scene || !may_call(last.scene->flow.graph, last.end.number, inner.scene, false))
            return;
        inner.scene->is_after = true;
        follow(inner.scene, last);
        last = inner;
    }
    course->last = last;
    course->frame = 0;
}

static uint32_t distance_to_return(const struct flow *flow)
{
    uint32_t nearest = SHORT_WAY;
    for (uint32_t i = 0; i < flow->count; i++) {
        const struct flow_node *node = &flow->nodes[i];
        if (node->distance < nearest && graph_family(flow->graph, node->end - 1) == FAMILY_RETURN)
            nearest = MIN(nearest, node->distance + node->end - node->first);
    }
    return nearest;
}

// In a loop, or soon after a call that may have the same target.
static bool may_call_twice(const struct scene *caller, uint32_t number)
{
    const struct graph *graph = caller->flow.graph;
    struct instruction call, earlier;
    graph_decode(graph, number, &call);
    for (uint32_t i = number - MIN(number, SHORT_WAY); i < number; i++) {
        if (graph_family(graph, i) != FAMILY_CALL)
            continue;
        graph_decode(graph, i, &earlier);
        if (call.has_target ? earlier.target == call.target : earlier.bits[0] == call.bits[0])
            return true;
    }
    return graph_block(graph, number)->loop != NOWHERE;
}

static bool calls_itself_before(const struct stretch *stretch)
{
    uint32_t end = stretch->end.number;
    for (uint32_t i = end - MIN(end, SHORT_WAY); !is_kernel(stretch->scene) && i < end; i++)
        if (i >= stretch->scene->flow.nodes->first &&
            may_call(stretch->scene->flow.graph, i, stretch->scene, true))
            return true;
    return false;
}

static bool may_be_later_call(const struct course *course)
{
    const struct scene *scene = course->before.scene;
    if (course->after.scene != course->last.scene)
        return true;
    if (!course->after.scene)
        return false;
    if (calls_itself_before(&course->before))
        return true;
    for (const struct scene *caller = scene->earlier; caller; caller = caller->earlier)
        if (entry_of(caller) == entry_of(scene))
            return true;
    struct position there = scene_position(scene, course->after.end.number);
    if (!scene->earlier || there.node == NOWHERE)
        return false;
    const struct flow_node *node = &scene->flow.nodes[there.node];
    if (distance_to_return(&course->after.scene->flow) + node->distance + there.number - node->first >=
        SHORT_WAY)
        return false;
    for (; scene->earlier; scene = scene->earlier)
        if (may_call_twice(scene->earlier, scene->since.number))
            return true;
    return false;
}

bool course_open(struct course *course, struct slicer *slicer, const struct place *at,
                 enum assumption assumption)
{
    course->before = stretch_up_to(slicer, at, at->pc);
    struct scene *before = course->before.scene;
    if (!before)
        return false;
    before->loop = graph_block(before->flow.graph, course->before.end.number)->loop;
    if (!open_within(course, assumption) && assumption == ASSUME_DIRECT)
        open_beyond_return(course, slicer, assumption);
    course->frame = course->after.scene ? course->frame : 0;
    open_callers(course, slicer);
    if (assumption == ASSUME_DIRECT)
        enter_callees(course, slicer);
    slicer->stop_frame = course->last.scene ? course->last.scene->frame : NULL;
    course->may_be_later_call = may_be_later_call(course);
    return true;
}

static bool gathers_lanes(const struct graph *graph, uint32_t number)
{
    enum family family = graph_family(graph, number);
    return family == FAMILY_WARP_SYNC || family == FAMILY_BLOCK_BARRIER;
}

// Two ways that lanes choose for themselves have met, and nothing has made one group wait for the other.
static bool may_be_split(struct stretch stretch)
{
    const struct flow *flow = &stretch.scene->flow;
    struct position at = stretch.end;
    for (unsigned steps = 0; steps < SHORT_WAY && at.node; steps++) {
        const struct flow_node *node = &flow->nodes[at.node];
        if (at.number > node->first) {
            if (gathers_lanes(flow->graph, --at.number))
                return false;
            continue;
        }
        if (node->source_count > 1 && node->sources[1] < at.node &&
            slice_edge(stretch.scene, node->dominator, node->dominator + 1)->is_per_lane)
            return true;
        at = (struct position){node->dominator, flow->nodes[node->dominator].end};
    }
    return false;
}

bool course_may_have_rejoined(const struct course *course)
{
    uint32_t from = course->before.end.number, stop = course->after.end.number;
    if (!course->after.scene || from == stop || !may_be_split(course->before))
        return false;
    struct graph *graph = course->before.scene->flow.graph;
    struct paths paths = paths_between(graph, &(struct route){from, stop, .limit = MOST_SEARCHED});
    for (size_t i = 0; i < paths.count; i++)
        if (gathers_lanes(graph, paths.instructions[i]))
            return true;
    return false;
}
