#include "dap/threads.h"

#include "analysis/code/library.h"
#include "analysis/code/same_place.h"
#include "core/exception.h"
#include "view/inspect.h"
#include "words/frame.h"
#include "words/hang.h"

enum { MOST_AT_FAULT = 256, MOST_GROUPS = 1000 };

static size_t place_in_list(const struct adapter *adapter, const struct lane *lane)
{
    size_t i = 0;
    while (i < adapter->threads.count && (adapter->threads.items[i].lane.warp != lane->warp ||
                                          adapter->threads.items[i].lane.row.id != lane->row.id))
        i++;
    return i;
}

static const struct place *blamed_place(struct program *program, const struct lane *lane,
                                        const struct fault *fault)
{
    if (fault && fault->where.is_stop && lane->row.pc == fault->focus.row.pc)
        return NULL;
    if (fault && fault->kind != VERDICT_FAULT)
        return fault->kind == VERDICT_TRAP ? fault->site : NULL;
    return !lane->warp           ? fault ? fault->error : NULL
           : lane->row.exception ? warp_error_place(program, lane->warp, lane->row.exception)
                                 : NULL;
}

// `group` and `fault` may be NULL.
static void add_thread(struct adapter *adapter, const struct lane *lane, const struct fault *fault,
                       const struct group *group)
{
    const struct core *core = adapter->program->core;
    struct text name = {0};
    if (lane->warp && core->grids.count > 1)
        text_printf(&name, "device %" PRIu32 " grid %" PRIu64 " ", lane->warp->block->sm->device->row.id,
                    lane->warp->block->row.grid);
    text_add(&name, lane->warp ? thread_phrase(lane_thread(lane)).text
                    : fault    ? "a warp that has exited"
                               : "no thread");
    if (group) {
        text_printf(&name, ": %s ", counted(group->threads, "thread").text);
        add_group_place(&name, group);
    } else if (fault && fault->kind != VERDICT_FAULT) {
        text_printf(&name, ": %s", verdict_name(fault->kind));
    } else if (fault || lane->row.exception) {
        text_printf(&name, ": %s", exception_info(fault ? fault->code : lane->row.exception)->name);
    }
    ARRAY_ADD(&adapter->threads, ((struct known_thread){*lane, text_finish(&name, &adapter->kept), fault,
                                                        group && group->frames.count
                                                            ? group->frames.items->place
                                                            : blamed_place(adapter->program, lane, fault)}));
}

// For a lane that is at fault.
static const struct fault *fault_shared_by(struct adapter *adapter, const struct lane *lane)
{
    const struct faults *faults = &adapter->diagnosis.faults;
    for (size_t i = 0; i < faults->list.count; i++) {
        const struct fault *fault = faults->list.items[i];
        bool is_alike =
            fault->focus.warp && fault->focus.row.exception == lane->row.exception &&
            (fault->kind == VERDICT_FAULT
                 ? fault->error == warp_error_place(adapter->program, lane->warp, lane->row.exception)
                 : fault->kind == VERDICT_TRAP && fault->focus.row.pc == lane->row.pc);
        if (is_alike || faults->list.count == 1)
            return fault;
    }
    return NULL;
}

static void add_cohort(struct adapter *adapter, const struct cohort *cohort)
{
    struct lane lanes[WARP_LANES];
    unsigned count = warp_read_lanes(adapter->program->core, cohort->first.warp, lanes);
    for (const struct lane *lane = lanes; lane < lanes + count && adapter->threads.count < MOST_AT_FAULT;
         lane++)
        if (cohort->lanes >> lane->row.id & 1 && place_in_list(adapter, lane) == adapter->threads.count)
            add_thread(adapter, lane, fault_shared_by(adapter, lane), NULL);
}

uint64_t threads_choose(struct adapter *adapter)
{
    const struct diagnosis *diagnosis = &adapter->diagnosis;
    uint64_t at_fault = 0;
    for (size_t i = 0; i < diagnosis->faults.list.count; i++) {
        const struct fault *fault = diagnosis->faults.list.items[i];
        at_fault += MAX(fault->threads, 1);
        if (i < MOST_AT_FAULT)
            add_thread(adapter, &fault->focus, fault, NULL);
    }
    for (size_t i = 0; i < diagnosis->census.cohorts.count && adapter->threads.count < MOST_AT_FAULT; i++)
        if (diagnosis->faults.cohort_faulted[i])
            add_cohort(adapter, &diagnosis->census.cohorts.items[i]);
    for (size_t i = 0; i < MIN(diagnosis->groups.count, (size_t)MOST_GROUPS); i++) {
        struct lane lane;
        if (thread_read_lane(adapter->program->core, diagnosis->groups.items[i]->first, &lane))
            add_thread(adapter, &lane, NULL, diagnosis->groups.items[i]);
    }
    size_t listed = adapter->threads.count;
    if (adapter->threads.count == 0)
        add_thread(adapter, &(struct lane){0}, NULL, NULL);
    return at_fault + diagnosis->groups.count - MIN(listed, at_fault + diagnosis->groups.count);
}

static bool is_at_fault(const struct known_thread *thread)
{
    return thread->fault || thread->lane.row.exception;
}

// The verdict, for the thread that the report is about.
static json *summary_of(struct adapter *adapter, const struct known_thread *thread)
{
    struct text text = {0};
    if (thread == adapter->threads.items)
        add_headline(&text, &adapter->diagnosis);
    else if (thread->fault)
        add_fault_headline(&text, thread->fault);
    else
        text_add(&text, thread->name);
    return take_shown_text(&text);
}

void threads_stop_at(struct adapter *adapter, size_t thread)
{
    json *body = json_record();
    json_set(body, "reason", json_text(is_at_fault(&adapter->threads.items[thread]) ? "exception" : "pause"));
    json_set(body, "description", summary_of(adapter, &adapter->threads.items[thread]));
    json_set(body, "text", summary_of(adapter, &adapter->threads.items[thread]));
    json_set(body, "threadId", json_count(thread + 1));
    json_set(body, "allThreadsStopped", json_flag(true));
    adapter_add_event(adapter, "stopped", body);
    adapter->latest_thread = thread;
}

failure *threads_show(struct adapter *adapter, const struct lane *lane)
{
    size_t thread = place_in_list(adapter, lane);
    if (thread == MOST_THREADS)
        return fail(CUDBGCORE_INVALID, "no more than %d threads can be listed", MOST_THREADS);
    if (thread == adapter->threads.count) {
        add_thread(adapter, lane, lane->row.exception ? fault_shared_by(adapter, lane) : NULL, NULL);
        json *body = json_record();
        json_set(body, "reason", json_text("started"));
        json_set(body, "threadId", json_count(thread + 1));
        adapter_add_event(adapter, "thread", body);
    }
    if (thread == adapter->threads.count)
        return fail_memory();
    threads_stop_at(adapter, thread);
    return NULL;
}

failure *answer_threads(struct adapter *adapter, json *arguments, json *body)
{
    (void)arguments;
    json *list = json_list();
    for (size_t i = 0; i < adapter->threads.count; i++) {
        json *record = json_record();
        json_set(record, "id", json_count(i + 1));
        json_set(record, "name", shown_text(adapter->threads.items[i].name));
        json_append(list, record);
    }
    json_set(body, "threads", list);
    return NULL;
}

// A thread that ran on has the inline chain of the earlier place first, then a label, and then its own
// frames.
struct shown_stack {
    struct frames earlier, live;
    size_t first_live, count;
};

static struct shown_stack stack_of(struct adapter *adapter, const struct known_thread *thread)
{
    struct shown_stack stack = {0};
    if (thread->lane.warp)
        stack.live = frames_of_lane(adapter->program, &adapter->scratch, &thread->lane);
    if (thread->blamed &&
        (!stack.live.count || !places_have_same_lines(thread->blamed, stack.live.items->place)))
        stack.earlier = frames_at_place(adapter->program, thread->blamed);
    stack.first_live = stack.earlier.count + (stack.earlier.count && stack.live.count);
    stack.count = MIN(stack.first_live + stack.live.count, (size_t)MOST_FRAMES_OF_THREAD);
    return stack;
}

failure *threads_find_frame(struct adapter *adapter, int64_t id, size_t *thread, size_t *frame, bool *is_live)
{
    const struct known_thread *known = NULL;
    failure *error = adapter_thread(adapter, id / MOST_FRAMES_OF_THREAD, &known);
    struct shown_stack stack = known ? stack_of(adapter, known) : (struct shown_stack){0};
    size_t number = (size_t)(id % MOST_FRAMES_OF_THREAD);
    failure_free(error);
    if (number >= stack.count)
        return fail(CUDBGCORE_NOT_FOUND, "there is no frame %" PRId64, id);
    *thread = adapter->latest_thread;
    *is_live = number >= stack.first_live;
    *frame = *is_live ? number - stack.first_live : 0;
    return NULL;
}

static void set_frame(struct adapter *adapter, json *record, const struct frame *frame)
{
    struct text name = {0};
    if (frame->site->line)
        text_add(&name, brief_name(frame->site->names));
    else
        add_place(&name, frame);
    text_add(&name, frame->site->inlined ? " (inlined)" : "");
    json_set(record, "name", take_shown_text(&name));
    adapter_set_site(adapter, record, "source", frame);
    json_set(record, "instructionPointerReference", json_address(frame->place->pc));
    if (frame_is_library(frame))
        json_set(record, "presentationHint", json_text("subtle"));
}

static void set_label(json *record)
{
    json_set(record, "name", json_text("The thread then ran on, and stopped here:"));
    json_set(record, "line", json_count(0));
    json_set(record, "column", json_count(0));
    json_set(record, "presentationHint", json_text("label"));
}

failure *answer_stack_trace(struct adapter *adapter, json *arguments, json *body)
{
    const struct known_thread *thread = NULL;
    int64_t id = number_at(arguments, "threadId", 0), levels = number_at(arguments, "levels", 0);
    failure *error = adapter_thread(adapter, id, &thread);
    if (error || !thread)
        return error;
    struct shown_stack stack = stack_of(adapter, thread);
    size_t first = (size_t)MAX(number_at(arguments, "startFrame", 0), 0);
    json *list = json_list();
    for (size_t i = first; i < stack.count && (levels <= 0 || i - first < (uint64_t)levels); i++) {
        json *record = json_record();
        json_set(record, "id", json_integer(id * MOST_FRAMES_OF_THREAD + (int64_t)i));
        if (i < stack.earlier.count) {
            set_frame(adapter, record, &stack.earlier.items[i]);
        } else if (i < stack.first_live) {
            set_label(record);
        } else if (i - stack.first_live < stack.live.count) {
            set_frame(adapter, record, &stack.live.items[i - stack.first_live]);
        }
        json_append(list, record);
    }
    json_set(body, "stackFrames", list);
    json_set(body, "totalFrames", json_count(stack.count));
    return NULL;
}

failure *answer_exception_info(struct adapter *adapter, json *arguments, json *body)
{
    const struct known_thread *thread = NULL;
    failure *error = adapter_thread(adapter, number_at(arguments, "threadId", 0), &thread);
    if (error || !thread)
        return error;
    if (!is_at_fault(thread))
        return fail(CUDBGCORE_NOT_FOUND, "this thread is not at fault");
    const struct fault *fault = thread->fault;
    json_set(body, "exceptionId",
             json_text(fault && fault->kind != VERDICT_FAULT
                           ? verdict_name(fault->kind)
                           : exception_info(fault ? fault->code : thread->lane.row.exception)->name));
    json_set(body, "description", summary_of(adapter, thread));
    json_set(body, "breakMode", json_text("unhandled"));
    // The report is about one thread, and another's numbers would differ.
    if (thread == adapter->threads.items) {
        char *report = inspect_as_string(&adapter->diagnosis, &adapter->host->session->sources);
        json *details = json_record();
        json_set(details, "stackTrace", json_text(report));
        json_set(body, "details", details);
        free(report);
    }
    return NULL;
}
