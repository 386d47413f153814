// A shuffle, a vote or a __syncwarp that is run by a lane which its mask leaves out.
#include "analysis/fault/fault.h"
#include "core/exception.h"

enum { FURTHEST_MASK = 8 }; // in instructions

static bool is_collective(const struct instruction *instruction)
{
    enum sass_operation operation = instruction->operation;
    return operation == OPERATION_SHUFFLE || operation == OPERATION_VOTE || operation == OPERATION_MATCH ||
           operation == OPERATION_REDUCE;
}

// Those instructions have no mask of their own. A WARPSYNC just before them has it.
static bool find_sync(const struct place *error, struct instruction *sync)
{
    struct graph *graph = error->function ? binary_graph(error->binary, error->function) : NULL;
    uint32_t last = graph ? graph_number(graph, error->pc) : NOWHERE;
    if (last == NOWHERE)
        return false;
    graph_decode(graph, last, sync);
    if (!is_collective(sync))
        return sync->operation == OPERATION_WARP_SYNC;
    for (uint32_t at = last; at-- > graph_block(graph, last)->first && last - at <= FURTHEST_MASK;) {
        graph_decode(graph, at, sync);
        if (sync->operation == OPERATION_WARP_SYNC)
            return true;
    }
    return false;
}

static bool read_mask(struct program *program, const struct lane *lane, const struct place *sync,
                      const struct operand *operand, uint32_t *mask)
{
    *mask = (uint32_t)operand->value;
    if (operand->kind == OPERAND_CONSTANT)
        return memory_read(program->core, lane,
                           (struct address){SPACE_CONSTANT, (uint64_t)operand->bank << 32 | operand->value},
                           sizeof *mask, mask) == KNOWN;
    return operand->kind == OPERAND_IMMEDIATE || register_at_fault(program, lane, sync, operand->slot, mask);
}

static bool surely_ran(struct program *program, const struct lane *lane, const struct place *sync,
                       struct condition guard)
{
    uint32_t holds = 1;
    return (condition_is_constant(guard) || register_at_fault(program, lane, sync, guard.slot, &holds)) &&
           (holds != 0) != guard.negated;
}

void find_lane_mask(struct program *program, struct fault *fault)
{
    struct instruction sync;
    if (!fault->error || !fault->focus.warp || !exception_is(fault->code, EXCEPTION_ILLEGAL_INSTRUCTION) ||
        !find_sync(fault->error, &sync))
        return;
    const struct place *place = program_place_in(program, fault->error->binary, sync.address);
    struct finding finding = {FINDING_LANE_MASK};
    struct lane lanes[WARP_LANES];
    for (unsigned i = 0, count = warp_read_lanes(program->core, fault->focus.warp, lanes); i < count; i++) {
        const struct lane *lane = &lanes[i];
        uint32_t mask;
        if (lane->row.pc != fault->focus.row.pc || !(lane_is_active(lane) || lane->row.exception) ||
            !surely_ran(program, lane, place, sync.guard) ||
            !read_mask(program, lane, place, sync.sources, &mask) || mask >> lane->row.id & 1)
            continue;
        if (!finding.lane_mask.lanes) {
            finding.lane_mask.mask = mask;
            fault->focus = *lane;
        }
        finding.lane_mask.lanes |= UINT32_C(1) << lane->row.id;
    }
    if (finding.lane_mask.lanes)
        findings_add(&fault->findings, finding);
}
