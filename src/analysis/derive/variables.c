#include "analysis/derive/variables.h"

#include "eval/frames.h"
#include "eval/value.h"

enum { SOON = 12, MOST_VARIABLES = 64 };

static const struct variable *variable_at(struct program *program, const struct lane *lane,
                                          struct scene *scene, struct position position,
                                          const struct term *word)
{
    const struct place *place =
        program_place_in(program, scene->place->binary,
                         scene->flow.graph->code.address + (uint64_t)position.number * INSTRUCTION_SIZE);
    struct machine machine = {program->core, lane};
    unsigned tried = 0;
    // An inlined function's parameter says less than what its caller called the value.
    for (size_t level = place->site_count; level-- > 0;)
        for (struct scope *scope = place->sites[level].scope; scope; scope = enclosing_scope(scope)) {
            const struct variable *variables;
            size_t count = scope_variables(binary_scopes(place->binary), scope, &variables);
            for (size_t i = 0; i < count && tried++ < MOST_VARIABLES; i++) {
                struct value value = value_of_variable(&machine, place, scope, &variables[i]);
                unsigned slot =
                    value.kind == VALUE_IN_REGISTERS ? storage_slot(value.storage[0]) : SLOT_COUNT;
                if (slot < SLOTS_PREDICATES && variables[i].name && !value.is_uncertain &&
                    slice_value(scene, position, slot) == word)
                    return &variables[i];
            }
        }
    return NULL;
}

const struct variable *variable_holding(struct program *program, const struct lane *lane, struct scene *scene,
                                        struct position position, const struct term *word)
{
    if (!binary_scopes(scene->place->binary) || word == &scene->slicer->terms.nothing)
        return NULL;
    const struct variable *variable = NULL;
    struct scene *home = word->birth.scene;
    struct position start = home ? scene_position(home, word->birth.number) : (struct position){NOWHERE};
    for (uint32_t i = 0; start.node != NOWHERE && !variable && i < SOON &&
                         start.number + i < home->flow.nodes[start.node].end;
         i++)
        variable = variable_at(program, lane, home, (struct position){start.node, start.number + i}, word);
    return variable ? variable : variable_at(program, lane, scene, position, word);
}
