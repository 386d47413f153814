#include "analysis/watch/probe.h"

#include "eval/scalars.h"

struct compiled {
    struct expression expression;
    const failure *error;
    size_t key_size;
    uint64_t key[]; // the grid, then the PCs
};

// Equal errors are kept once.
static const failure *keep_error(struct probe *probe, failure *error)
{
    enum { MOST_COMPARED = 16 };
    for (size_t i = 0; error && i < MIN(probe->errors.count, (size_t)MOST_COMPARED); i++)
        if (same_text(probe->errors.items[i]->message, error->message)) {
            failure_free(error);
            return probe->errors.items[i];
        }
    if (error)
        ARRAY_ADD(&probe->errors, error);
    return error;
}

static const struct compiled *compile_for(struct probe *probe, const struct lane *lane)
{
    struct program *program = probe->program;
    const struct grid *grid = lane->warp->block->grid;
    while (probe->key.count < 1 + lane_stack_room(lane))
        if (!ARRAY_PUSH(&probe->key))
            return NULL;
    uint64_t *key = probe->key.items;
    key[0] = (uintptr_t)grid;
    size_t depth = lane_read_stack(program->core, lane, key + 1), size = (1 + depth) * sizeof *key;
    if (probe->latest && probe->latest->key_size == size && memcmp(probe->latest->key, key, size) == 0)
        return probe->latest;
    struct compiled *compiled = map_get(&probe->by_stack, key, size);
    if (compiled || !(compiled = map_put_new(&probe->by_stack, key, size, sizeof *compiled + size)))
        return probe->latest = compiled;
    compiled->key_size = size;
    memcpy(compiled->key, key, size);
    struct viewpoint viewpoint = {program, grid,
                                  frames_at_pcs(program, &probe->arena, grid_vantage(grid), key + 1, depth),
                                  .looks_outward = true};
    compiled->error = keep_error(probe, expression_compile(probe->text, &viewpoint, &compiled->expression));
    return compiled;
}

failure *probe_check(struct probe *probe, bool is_condition)
{
    struct core *core = probe->program->core;
    const failure *best = NULL;
    struct lane lanes[WARP_LANES];
    for (size_t i = 0; i < core->warps.count; i++)
        for (unsigned j = 0, count = warp_read_lanes(core, &core->warps.items[i], lanes); j < count; j++) {
            const struct compiled *compiled = compile_for(probe, &lanes[j]);
            if (!compiled)
                return fail_memory();
            if (!compiled->error)
                return !is_condition || type_is_scalar(type_resolve(compiled->expression.type))
                           ? NULL
                           : fail(CUDBGCORE_INVALID, "the condition '%s' is neither a number nor a pointer",
                                  probe->text);
            // The one that got furthest says the most.
            if (!best || compiled->error->place > best->place)
                best = compiled->error;
        }
    return best ? failure_copy(best) : fail(CUDBGCORE_NOT_FOUND, "this core has no live thread");
}

struct reading probe_read(struct probe *probe, const struct lane *lane)
{
    const struct compiled *compiled = (void *)compile_for(probe, lane);
    if (!compiled)
        return (struct reading){.state = UNREADABLE};
    if (compiled->error)
        return (struct reading){.state = compiled->error->code == CUDBGCORE_NOT_FOUND ? OUT_OF_SCOPE
                                                                                      : EVALUATION_FAILED,
                                .problem = compiled->error->message};
    struct reading reading = {&compiled->expression};
    const failure *error = keep_error(probe, expression_evaluate(reading.expression, lane, &reading.value));
    reading.state = error ? EVALUATION_FAILED : (int)reading.value.state;
    reading.problem = error ? error->message : NULL;
    return reading;
}

const char *reading_state_name(int state)
{
    static const char *const names[] = {"known",      "optimized_out", "not_dumped",
                                        "unreadable", "out_of_scope",  "error"};
    return names[state];
}

const struct type *probe_number(const struct probe *probe, const struct lane *lane,
                                const struct reading *reading, unsigned __int128 *bits)
{
    const struct type *type = reading->state == KNOWN ? type_resolve(reading->value.type) : NULL;
    struct machine machine = {probe->program->core, lane};
    return type && type_is_scalar(type) && value_number(&machine, &reading->value, bits) == KNOWN ? type
                                                                                                  : NULL;
}

bool probe_holds(struct probe *probe, const struct lane *lane)
{
    struct reading reading = probe_read(probe, lane);
    unsigned __int128 bits = 0;
    const struct type *type = probe_number(probe, lane, &reading, &bits);
    probe->undecided += !type;
    return type && number_value(type, bits) != 0;
}

void probe_free(struct probe *probe)
{
    for (size_t i = 0; i < probe->errors.count; i++)
        failure_free(probe->errors.items[i]);
    free(probe->errors.items);
    free(probe->key.items);
    map_free(&probe->by_stack, NULL);
    arena_free(&probe->arena);
}
