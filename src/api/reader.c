// Walking a core's threads, frames and variables.
#include "analysis/threads/selection.h"
#include "api/handle.h"
#include "core/exception.h"

_Static_assert((int)CUDBGCORE_KNOWN == KNOWN && (int)CUDBGCORE_UNREADABLE == UNREADABLE, "the same order");
_Static_assert((int)CUDBGCORE_GENERIC == SPACE_GENERIC && (int)CUDBGCORE_PARAMETER == SPACE_PARAMETER,
               "the same order");

size_t cudbgcore_thread_count(struct cudbgcore *core)
{
    PUBLIC_CALL(&core->ran_out);
    return handle_count_threads(core);
}

bool cudbgcore_has_all_threads(struct cudbgcore *core)
{
    PUBLIC_CALL(&core->ran_out);
    cudbgcore_thread_count(core); // listing them is what finds the lanes that are lost
    return !heap_ran_out() && core_has_all_threads(core->session.core);
}

failure *cudbgcore_focus(struct cudbgcore *core, size_t *thread)
{
    PUBLIC_CALL(&core->ran_out);
    struct lane lane;
    failure *error = selection_pick(&core->session.program, &(struct selection){0}, &lane);
    for (*thread = 0; !error && *thread < cudbgcore_thread_count(core); ++*thread)
        if (core->threads.items[*thread].warp == lane.warp &&
            core->threads.items[*thread].lane == lane.row.id)
            return handle_result(core, NULL);
    return handle_result(core, error ? error : fail_memory());
}

failure *cudbgcore_get_thread(struct cudbgcore *core, size_t thread, struct cudbgcore_thread *out)
{
    PUBLIC_CALL(&core->ran_out);
    failure *error = handle_enter(core, thread, 0);
    if (error)
        return error;
    const struct lane *lane = &core->lane;
    const struct block *block = lane->warp->block;
    const struct place *raised = warp_error_place(&core->session.program, lane->warp, lane->row.exception);
    struct cudbgcore_thread filled = {
        .grid = block->row.grid,
        .pc = lane->row.pc,
        .error_pc = raised ? raised->pc : 0,
        .frame_count = core->frames.count,
        .exception_name = lane->row.exception ? exception_info(lane->row.exception)->name : NULL,
        .device = block->sm->device->row.id,
        .sm = block->sm->row.id,
        .warp = lane->warp->row.id,
        .lane = lane->row.id,
        .block = {XYZ(block->row.index)},
        .thread = {XYZ(lane->row.thread)},
        .exception = lane->row.exception,
        .active = lane_is_active(lane)};
    return handle_give(core, out, &filled, sizeof filled);
}

failure *cudbgcore_get_frame(struct cudbgcore *core, size_t thread, size_t frame, struct cudbgcore_frame *out)
{
    PUBLIC_CALL(&core->ran_out);
    failure *error = handle_enter(core, thread, frame);
    if (error)
        return error;
    const struct place *place = core->frames.items[frame].place;
    const struct site *site = core->frames.items[frame].site;
    const struct variable *variables;
    struct cudbgcore_frame filled = {.pc = place->pc,
                                     .module = place->binary ? place->binary->module->handle : 0,
                                     .function = site->names ? site->names->qualified : NULL,
                                     .mangled = site->names ? site->names->mangled : NULL,
                                     .file = site->file ? site->file->path : NULL,
                                     .line = site->line,
                                     .column = site->column,
                                     .inlined = site->inlined};
    for (struct scope *scope = site->scope; scope; scope = enclosing_scope(scope))
        filled.variable_count += scope_variables(binary_scopes(place->binary), scope, &variables);
    return handle_give(core, out, &filled, sizeof filled);
}

failure *cudbgcore_get_variable(struct cudbgcore *core, size_t thread, size_t frame, size_t variable,
                                struct cudbgcore_value *out)
{
    PUBLIC_CALL(&core->ran_out);
    failure *error = handle_enter(core, thread, frame);
    if (error)
        return error;
    const struct frame *holder = &core->frames.items[frame];
    if (!holder->variables)
        frames_read_variables(&core->session.program, &core->lane, core->frames, frame, frame);
    if (!holder->variables || variable >= holder->variable_count)
        return handle_result(core, fail(CUDBGCORE_NOT_FOUND, "no variable %zu: the frame has %zu", variable,
                                        holder->variable_count));
    const struct shown_variable *shown = &holder->variables[variable];
    struct cudbgcore_value filled = {0,
                                     shown->name,
                                     shown->type,
                                     shown->state == KNOWN ? shown->value : NULL,
                                     (enum cudbgcore_state)shown->state,
                                     shown->is_argument,
                                     shown->is_uncertain};
    return handle_give(core, out, &filled, sizeof filled);
}

failure *cudbgcore_evaluate(struct cudbgcore *core, size_t thread, size_t frame, const char *expression,
                            struct cudbgcore_value *out)
{
    PUBLIC_CALL(&core->ran_out);
    struct expression compiled;
    struct value value;
    failure *error = handle_enter(core, thread, frame);
    if (!error)
        error = expression_compile(
            expression,
            &(struct viewpoint){&core->session.program, core->lane.warp->block->grid, core->frames, frame},
            &compiled);
    if (error || (error = expression_evaluate(&compiled, &core->lane, &value)))
        return handle_result(core, error);
    struct text type = {0}, text = {0};
    type_spell(value.type, &type);
    enum availability state = expression_format(&compiled, &core->lane, &value, 0, &text);
    const char *content = text_finish(&text, &core->scratch);
    struct cudbgcore_value filled = {0,
                                     NULL,
                                     text_finish(&type, &core->scratch),
                                     state == KNOWN ? content : NULL,
                                     (enum cudbgcore_state)state,
                                     false,
                                     value.is_uncertain};
    return handle_give(core, out, &filled, sizeof filled);
}

failure *cudbgcore_read(struct cudbgcore *core, size_t thread, enum cudbgcore_space space, uint64_t address,
                        void *buffer, size_t size)
{
    PUBLIC_CALL(&core->ran_out);
    if ((unsigned)space > CUDBGCORE_PARAMETER)
        return fail(CUDBGCORE_INVALID, "no address space %d", (int)space);
    failure *error = space == CUDBGCORE_GLOBAL ? NULL : handle_enter(core, thread, 0);
    if (error)
        return error;
    enum availability state = memory_read(core->session.core, space == CUDBGCORE_GLOBAL ? NULL : &core->lane,
                                          (struct address){(enum space)space, address}, size, buffer);
    if (state != KNOWN)
        error = fail(state == NOT_DUMPED ? CUDBGCORE_NOT_FOUND : CUDBGCORE_DAMAGED,
                     "%zu bytes at %s 0x%" PRIx64 " are not all %s", size, space_name((enum space)space),
                     address, state == NOT_DUMPED ? "dumped" : "readable");
    return handle_result(core, error);
}
