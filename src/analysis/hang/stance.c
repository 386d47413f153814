#include "analysis/hang/stance.h"

#include "analysis/hang/retry_lines.h"

const char *activity_name(enum activity activity)
{
    static const char *const names[ACTIVITY_COUNT] = {
        "running",  "polling",      "block_barrier", "cluster_barrier", "grid_barrier",
        "mbarrier", "warp_barrier", "tensor_memory", "driver_call",     "diverged"};
    return names[activity];
}

static enum activity waiting_at(const struct instruction *instruction)
{
    switch (instruction->family) {
    case FAMILY_BLOCK_BARRIER:
        return ACTIVITY_BLOCK_BARRIER;
    case FAMILY_CLUSTER_BARRIER:
        return ACTIVITY_CLUSTER_BARRIER;
    case FAMILY_MBARRIER:
        return ACTIVITY_MBARRIER;
    default:
        return instruction->operation == OPERATION_ALLOCATE_COLUMNS ? ACTIVITY_TENSOR_MEMORY
                                                                    : ACTIVITY_POLLING;
    }
}

struct image_code {
    struct program *program;
    struct binary *binary;
};

static struct code code_in_image(void *context, uint64_t address)
{
    const struct image_code *image = context;
    return place_code(program_place_in(image->program, image->binary, address));
}

static const struct wait_loop *loop_at(struct stances *stances, struct binary *binary, struct graph *graph,
                                       uint64_t pc)
{
    uint32_t number = graph ? graph_number(graph, pc) : NOWHERE;
    if (number == NOWHERE)
        return NULL;
    uintptr_t key[] = {(uintptr_t)graph->code.bytes.bytes, graph_block(graph, number)->first};
    const struct wait_loop **known = map_get(&stances->by_block, key, sizeof key);
    struct wait_loop loop;
    struct callees callees = {code_in_image, &(struct image_code){stances->program, binary}};
    if (!known && (known = map_put_new(&stances->by_block, key, sizeof key, sizeof *known)) &&
        wait_loop_at(graph, &callees, pc, &loop))
        *known = arena_copy(&stances->program->arena, &loop, 1, sizeof loop);
    return known ? *known : NULL;
}

// The first test of an mbarrier stands in line, and holds the warp for a while. Its retries are elsewhere.
static const struct wait_loop *retries_of(struct stances *stances, struct binary *binary, struct graph *graph,
                                          const struct instruction *test)
{
    const struct basic_block *block = graph_block(graph, graph_number(graph, test->address));
    for (size_t i = 0; i < COUNT_OF(block->successors); i++) {
        if (block->successors[i] == NOWHERE)
            continue;
        const struct wait_loop *loop =
            loop_at(stances, binary, graph,
                    graph->code.address +
                        (uint64_t)graph->blocks.items[block->successors[i]].first * INSTRUCTION_SIZE);
        if (loop && loop->poll.family == FAMILY_MBARRIER && same_place(loop->poll.accesses, test->accesses))
            return loop;
    }
    return NULL;
}

static struct stance find_stance(struct stances *stances, const struct place *place)
{
    struct program *program = stances->program;
    struct stance stance = {.place = place, .shown = place};
    struct code code = place_code(place);
    struct graph *graph = place->function ? binary_graph(place->binary, place->function) : NULL;
    struct instruction instruction;
    const struct wait_loop *loop = stance.loop = loop_at(stances, place->binary, graph, place->pc);
    bool waits = loop;
    if (loop)
        instruction = loop->poll;
    // A warp that waits has its PC on the barrier, or already on the instruction after it.
    for (uint64_t back = 0; !waits && back <= INSTRUCTION_SIZE; back += INSTRUCTION_SIZE)
        waits = instruction_at(&code, place->pc - back, &instruction) && instruction.waits;
    if (!waits) {
        if (graph && program_is_crowded(program))
            binary_forget_graph(place->binary, place->function);
        if (instruction_at(&code, place->pc, &instruction) && instruction.operation == OPERATION_WARP_SYNC &&
            instruction.sources->kind == OPERAND_IMMEDIATE)
            stance.awaited_lanes = (uint32_t)instruction.sources->value;
        return stance;
    }
    stance.activity = waiting_at(&instruction);
    stance.shown = stance.place = program_place_in(program, place->binary, instruction.address);
    if (graph && !loop && stance.activity == ACTIVITY_MBARRIER)
        loop = retries_of(stances, place->binary, graph, &instruction);
    if (loop)
        stance.shown = retry_loop_place(program, place->binary, graph, loop);
    return stance;
}

static struct stance stance_at(struct stances *stances, const struct warp *warp, uint64_t pc)
{
    uint64_t key[] = {(uintptr_t)warp->block->grid, pc};
    struct stance *known = map_get(&stances->by_pc, key, sizeof key);
    if (known)
        return *known;
    struct stance stance =
        find_stance(stances, program_place(stances->program, grid_vantage(warp->block->grid), pc, false));
    if ((known = map_put_new(&stances->by_pc, key, sizeof key, sizeof *known)))
        *known = stance;
    return stance;
}

// Newer drivers say when a warp is held at a barrier, which is better evidence than its PC.
static enum activity reported_barrier(const struct warp *warp)
{
    static const enum activity by_scope[] = {ACTIVITY_RUNNING,         ACTIVITY_WARP_BARRIER,
                                             ACTIVITY_BLOCK_BARRIER,   ACTIVITY_BLOCK_BARRIER,
                                             ACTIVITY_CLUSTER_BARRIER, ACTIVITY_GRID_BARRIER};
    return warp->row.barrier_scope < COUNT_OF(by_scope) ? by_scope[warp->row.barrier_scope]
                                                        : ACTIVITY_RUNNING;
}

// The lanes at a WARPSYNC need others, and no lane of the warp is free to come.
static bool is_held_apart(struct stances *stances, const struct warp *warp, uint64_t pc)
{
    uint32_t awaited =
        warp->row.valid_lanes & ~warp->row.active_lanes ? stance_at(stances, warp, pc).awaited_lanes : 0;
    if (!awaited)
        return false;
    struct lane lanes[WARP_LANES];
    bool needs_others = false;
    for (unsigned i = warp_read_lanes(stances->program->core, warp, lanes); i-- > 0;) {
        struct stance other = stance_at(stances, warp, lanes[i].row.pc);
        if (!other.awaited_lanes && other.activity != ACTIVITY_BLOCK_BARRIER)
            return false;
        needs_others |= lanes[i].row.pc != pc && awaited >> lanes[i].row.id & 1;
    }
    return needs_others;
}

static bool calls_wrapper(struct program *program, const struct place *place)
{
    struct code code = place_code(place);
    struct instruction call;
    struct wrapper wrapper;
    struct callees callees = {code_in_image, &(struct image_code){program, place->binary}};
    return instruction_at(&code, place->pc, &call) && wrapper_read(&callees, &call, code.sm, &wrapper);
}

// A thread in a wrapper is in the wait that called it.
static bool find_waiting_caller(struct stances *stances, const struct warp *warp, const uint64_t *pcs,
                                size_t depth, struct stance *stance)
{
    for (unsigned i = 1; i < depth; i++) {
        uint64_t call = pcs[i] - INSTRUCTION_SIZE;
        if (!calls_wrapper(stances->program,
                           program_place(stances->program, grid_vantage(warp->block->grid), call, false)))
            break;
        struct stance caller = stance_at(stances, warp, call);
        if (caller.loop) {
            *stance = caller;
            stance->depth = i;
            return true;
        }
    }
    return false;
}

struct stance stance_of(struct stances *stances, const uint64_t *pcs, size_t depth,
                        struct circumstances circumstances)
{
    const struct warp *warp = circumstances.warp;
    uint64_t pc = pcs[0];
    if (circumstances.in_driver) {
        const struct place *place =
            program_place(stances->program, grid_vantage(warp->block->grid), pc, false);
        return (struct stance){ACTIVITY_DRIVER_CALL, place, place};
    }
    struct stance stance = stance_at(stances, warp, pc);
    if (stance.loop || stance.activity == ACTIVITY_MBARRIER ||
        find_waiting_caller(stances, warp, pcs, depth, &stance))
        return stance;
    if (circumstances.is_active && reported_barrier(warp) != ACTIVITY_RUNNING)
        stance.activity = reported_barrier(warp);
    else if (is_held_apart(stances, warp, pc))
        stance.activity = ACTIVITY_WARP_BARRIER;
    else if (!circumstances.is_active && stance.activity == ACTIVITY_RUNNING)
        stance.activity = ACTIVITY_DIVERGED;
    return stance;
}

unsigned stance_key(struct stances *stances, uint64_t pc, struct circumstances circumstances)
{
    return reported_barrier(circumstances.warp) << 3 |
           (unsigned)(!circumstances.in_driver && is_held_apart(stances, circumstances.warp, pc)) << 2 |
           (unsigned)circumstances.is_active << 1 | circumstances.in_driver;
}

enum activity lane_activity(struct stances *stances, const struct lane *lane)
{
    struct circumstances circumstances = {lane->warp, lane_is_active(lane),
                                          lane->row.syscall_depth ||
                                              lane->warp->row.syscall_lanes >> lane->row.id & 1};
    uint64_t *pcs = heap_checked(calloc(lane_stack_room(lane), sizeof *pcs));
    if (!pcs)
        return ACTIVITY_RUNNING;
    enum activity activity =
        stance_of(stances, pcs, lane_read_stack(stances->program->core, lane, pcs), circumstances).activity;
    free(pcs);
    return activity;
}

void stances_free(struct stances *stances)
{
    map_free(&stances->by_pc, NULL);
    map_free(&stances->by_block, NULL);
}
