// Opening a core, and walking its threads, frames and variables.
#include "analysis/threads/selection.h"
#include "api/handle.h"
#include "core/exception.h"
#include "store/unwrap.h"

_Static_assert((int)CUDBGCORE_KNOWN == KNOWN && (int)CUDBGCORE_UNREADABLE == UNREADABLE, "the same order");
_Static_assert((int)CUDBGCORE_GENERIC == SPACE_GENERIC && (int)CUDBGCORE_PARAMETER == SPACE_PARAMETER,
               "the same order");

failure *cudbgcore_open(const char *path, struct cudbgcore **out)
{
    bool ran_out = false;
    HEAP_SCOPE(&ran_out);
    struct cudbgcore *handle = heap_alloc(1, sizeof *handle);
    *out = NULL;
    if (!handle)
        return fail_memory();
    failure *error =
        unwrap_store(path, &(struct unwrapping){is_gpu_core, .damage = &handle->damage}, &handle->store);
    if (!error)
        error = core_open(handle->store, &handle->damage, NULL, &handle->core);
    if (!error)
        error = program_from_core(&handle->program, handle->core);
    if (handle->store)
        error = handle_result(handle, error);
    error = unless_out_of_memory(error);
    if (error)
        cudbgcore_close(handle);
    else
        *out = handle;
    return fail_within(error, path);
}

void cudbgcore_close(struct cudbgcore *core)
{
    if (!core)
        return;
    arena_free(&core->scratch);
    free(core->threads.items);
    program_free(&core->program);
    core_close(core->core);
    store_close(core->store);
    free(core);
}

const char *cudbgcore_warning(const struct cudbgcore *core, size_t number)
{
    // The functions that cannot fail have no other way to tell.
    if (core->ran_out)
        return number == 0 ? "out of memory" : NULL;
    return number < core->damage.count ? core->damage.messages[number] : NULL;
}

failure *handle_result(const struct cudbgcore *handle, failure *error)
{
    failure *loss = store_loss(handle->store);
    if (loss)
        failure_free(error);
    return unless_out_of_memory(loss ? loss : error);
}

// Copies as much of `filled` as the caller's struct has room for. Both begin with their size.
static failure *give(const struct cudbgcore *handle, void *out, const void *filled, size_t size)
{
    size_t room = *(const size_t *)out;
    if (room <= sizeof room)
        return fail(CUDBGCORE_INVALID, "set the struct's size before the call");
    memset((char *)out + sizeof room, 0, room - sizeof room);
    memcpy((char *)out + sizeof room, (const char *)filled + sizeof room, MIN(room, size) - sizeof room);
    return handle_result(handle, NULL);
}

static bool list_thread(void *context, const struct lane *lane)
{
    struct thread_id *id = ARRAY_PUSH(&((struct cudbgcore *)context)->threads);
    if (id)
        *id = lane_thread(lane);
    return id != NULL;
}

size_t cudbgcore_thread_count(struct cudbgcore *core)
{
    HEAP_SCOPE(&core->ran_out);
    if (!core->threads_listed)
        damage_absorb(&core->damage,
                      selection_visit_lanes(core->core, &(struct selection){0}, list_thread, core));
    core->threads_listed = true;
    return heap_ran_out() ? 0 : core->threads.count;
}

bool cudbgcore_has_all_threads(struct cudbgcore *core)
{
    HEAP_SCOPE(&core->ran_out);
    cudbgcore_thread_count(core); // listing them is what finds the lanes that are lost
    return !heap_ran_out() && core_has_all_threads(core->core);
}

failure *cudbgcore_focus(struct cudbgcore *core, size_t *thread)
{
    HEAP_SCOPE(&core->ran_out);
    struct lane lane;
    failure *error = selection_pick(&core->program, &(struct selection){0}, &lane);
    for (*thread = 0; !error && *thread < cudbgcore_thread_count(core); ++*thread)
        if (core->threads.items[*thread].warp == lane.warp &&
            core->threads.items[*thread].lane == lane.row.id)
            return handle_result(core, NULL);
    return handle_result(core, error ? error : fail_memory());
}

static failure *enter(struct cudbgcore *handle, size_t thread, size_t frame)
{
    if (thread >= cudbgcore_thread_count(handle))
        return fail(CUDBGCORE_NOT_FOUND, "no thread %zu: the core has %zu", thread, handle->threads.count);
    if (thread != handle->number || handle->frames.count == 0) {
        arena_free(&handle->scratch);
        handle->frames = (struct frames){0};
        handle->number = thread;
        if (!thread_read_lane(handle->core, handle->threads.items[thread], &handle->lane))
            return fail(CUDBGCORE_DAMAGED, "thread %zu cannot be read", thread);
        handle->frames = frames_of_lane(&handle->program, &handle->scratch, &handle->lane);
    }
    return frame < handle->frames.count
               ? NULL
               : fail(CUDBGCORE_NOT_FOUND, "no frame %zu: the thread has %zu", frame, handle->frames.count);
}

failure *handle_enter(struct cudbgcore *handle, size_t thread, size_t frame)
{
    return handle_result(handle, heap_ran_out() ? NULL : enter(handle, thread, frame));
}

failure *cudbgcore_get_thread(struct cudbgcore *core, size_t thread, struct cudbgcore_thread *out)
{
    HEAP_SCOPE(&core->ran_out);
    failure *error = handle_enter(core, thread, 0);
    if (error)
        return error;
    const struct lane *lane = &core->lane;
    const struct block *block = lane->warp->block;
    const struct place *raised = warp_error_place(&core->program, lane->warp, lane->row.exception);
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
    return give(core, out, &filled, sizeof filled);
}

failure *cudbgcore_get_frame(struct cudbgcore *core, size_t thread, size_t frame, struct cudbgcore_frame *out)
{
    HEAP_SCOPE(&core->ran_out);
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
    return give(core, out, &filled, sizeof filled);
}

failure *cudbgcore_get_variable(struct cudbgcore *core, size_t thread, size_t frame, size_t variable,
                                struct cudbgcore_value *out)
{
    HEAP_SCOPE(&core->ran_out);
    failure *error = handle_enter(core, thread, frame);
    if (error)
        return error;
    const struct frame *holder = &core->frames.items[frame];
    if (!holder->variables)
        frames_read_variables(&core->program, &core->lane, core->frames, frame, frame);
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
    return give(core, out, &filled, sizeof filled);
}

failure *cudbgcore_evaluate(struct cudbgcore *core, size_t thread, size_t frame, const char *expression,
                            struct cudbgcore_value *out)
{
    HEAP_SCOPE(&core->ran_out);
    struct expression compiled;
    struct value value;
    failure *error = handle_enter(core, thread, frame);
    if (!error)
        error = expression_compile(
            expression,
            &(struct viewpoint){&core->program, core->lane.warp->block->grid, core->frames, frame},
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
    return give(core, out, &filled, sizeof filled);
}

failure *cudbgcore_read(struct cudbgcore *core, size_t thread, enum cudbgcore_space space, uint64_t address,
                        void *buffer, size_t size)
{
    HEAP_SCOPE(&core->ran_out);
    if ((unsigned)space > CUDBGCORE_PARAMETER)
        return fail(CUDBGCORE_INVALID, "no address space %d", (int)space);
    failure *error = space == CUDBGCORE_GLOBAL ? NULL : handle_enter(core, thread, 0);
    if (error)
        return error;
    enum availability state = memory_read(core->core, space == CUDBGCORE_GLOBAL ? NULL : &core->lane,
                                          (struct address){(enum space)space, address}, size, buffer);
    if (state != KNOWN)
        error = fail(state == NOT_DUMPED ? CUDBGCORE_NOT_FOUND : CUDBGCORE_DAMAGED,
                     "%zu bytes at %s 0x%" PRIx64 " are not all %s", size, space_name((enum space)space),
                     address, state == NOT_DUMPED ? "dumped" : "readable");
    return handle_result(core, error);
}
