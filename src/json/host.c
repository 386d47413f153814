#include "json/host.h"

#include "core/notes.h"

#include <time.h>

static json *known_number(int32_t number)
{
    return number < 0 ? NULL : json_integer(number);
}

static json *known_address(uint64_t address)
{
    return address ? json_address(address) : NULL;
}

static json *host_frame_record(const struct host_frame *frame)
{
    json *record = json_record();
    json_set(record, "language", json_text(frame->is_python ? "python" : "native"));
    json_set(record, "pc", frame->is_python ? NULL : json_address(frame->row->pc));
    json_set(record, "function", frame->names ? json_text(frame->names->qualified) : NULL);
    json_set(record, "demangled", frame->names ? json_text(frame->names->demangled) : NULL);
    json_set(record, "mangled", frame->names ? json_text(frame->names->mangled) : NULL);
    json_set(record, "file", json_text(frame->file));
    json_set(record, "line", frame->row->line ? json_count(frame->row->line) : NULL);
    json_set(record, "inlined", json_flag((frame->row->flags & FRAME_INLINED) != 0));
    json_set(record, "library", json_flag(frame->is_library));
    json_set(record, "module", json_text(frame->module));
    json_set(record, "module_offset", frame->module ? json_address(frame->offset) : NULL);
    return record;
}

static json *host_trace_record(struct host_trace trace)
{
    json *list = json_list();
    for (size_t i = 0; i < trace.count; i++)
        json_append(list, host_frame_record(&trace.frames[i]));
    return list;
}

static void set_trace(json *record, struct host_trace trace)
{
    json_set(record, "site", trace.user < trace.count ? host_frame_record(&trace.frames[trace.user]) : NULL);
    json_set(record, "frames", host_trace_record(trace));
}

static json *event_record(struct program *program, const struct host_record *host,
                          struct allocation_event event, string_ref kernel)
{
    if (!event.call)
        return NULL;
    struct host_trace trace = host_trace(program, host, event.stack, kernel);
    json *record = json_record();
    json_set(record, "call", json_count(event.call));
    json_set(record, "function", json_text(host_string(host, event.function)));
    json_set(record, "runtime_function", json_text(trace.runtime_call));
    set_trace(record, trace);
    return record;
}

json *allocation_record(struct program *program, const struct host_record *host,
                        const struct allocation_row *allocation)
{
    if (!allocation)
        return NULL;
    json *record = json_record();
    json_set(record, "address", json_address(allocation->address));
    json_set(record, "size", json_count(allocation->size));
    json_set(record, "kind", json_text(allocation->kind ? allocation_kind_name(allocation->kind) : "global"));
    json_set(record, "device", known_number(allocation->device));
    json_set(record, "host_address", known_address(allocation->host_address));
    json_set(record, "live", json_flag(allocation_is_live(host, allocation)));
    json_set(record, "free_queued", json_flag(free_is_queued(host, allocation)));
    json_set(record, "made", event_record(program, host, allocation->made, 0));
    json_set(record, "freed", event_record(program, host, allocation->freed, 0));
    return record;
}

static json *time_record(uint64_t nanoseconds)
{
    char whole[32], text[48];
    time_t seconds = (time_t)(nanoseconds / 1000000000);
    struct tm parts;
    strftime(whole, sizeof whole, "%FT%T", gmtime_r(&seconds, &parts));
    snprintf(text, sizeof text, "%s.%09" PRIu64 "Z", whole, nanoseconds % 1000000000);
    return json_text(text);
}

json *api_call_record(struct program *program, const struct host_record *host,
                      const struct api_call_row *call)
{
    json *record = event_record(program, host,
                                (struct allocation_event){MAX(call->number, 1), call->function, call->stack},
                                call->kernel);
    const char *kernel = host_string(host, call->kernel);
    const struct names *names = kernel ? program_names(program, kernel) : NULL;
    bool is_launch = call->kind == API_LAUNCH;
    json_set(record, "kind", json_text(api_call_kind_name(call->kind)));
    json_set(record, "time", time_record(call->time));
    json_set(record, "thread", json_count(call->thread));
    json_set(record, "device", known_number(call->device));
    json_set(record, "stream", known_address(call->stream));
    json_set(record, "captured", json_flag((call->flags & CALL_CAPTURED) != 0));
    json_set(record, "result", call->returned ? json_count(call->result) : NULL);
    json_set(record, "address", known_address(call->address));
    json_set(record, "source", known_address(call->source));
    json_set(record, "size", call->size ? json_count(call->size) : NULL);
    json_set(record, "kernel", names ? json_text(names->qualified) : NULL);
    json_set(record, "mangled", json_text(kernel));
    json_set(record, "grid_dim", is_launch ? json_xyz(call->grid_dim) : NULL);
    json_set(record, "block_dim", is_launch ? json_xyz(call->block_dim) : NULL);
    json_set(record, "shared_size", is_launch ? json_count(call->shared_size) : NULL);
    return record;
}

json *launch_record(struct program *program, const struct grid *grid)
{
    struct launch launch = grid ? launch_find(program, grid) : (struct launch){0};
    if (launch.match == LAUNCH_NOT_RECORDED)
        return NULL;
    json *record = json_record(), *candidates = json_list();
    for (size_t i = 0; i < launch.site_count; i++) {
        json *candidate = api_call_record(program, core_recording(program->core), launch.sites[i].first);
        json_set(candidate, "calls", json_count(launch.sites[i].calls));
        json_append(candidates, candidate);
    }
    json_set(record, "match", json_text(launch_match_name(launch.match)));
    json_set(record, "reason", json_text(launch.doubt));
    json_set(record, "candidates", candidates);
    return record;
}

static json *modules_record(const struct host_record *host)
{
    json *list = json_list();
    for (size_t i = 0; i < host->modules.count; i++) {
        const struct host_module_row *module = &host->modules.items[i];
        const char *build_id = host_build_id(host, module);
        json *record = json_record();
        json_set(record, "path", json_text(host_string(host, module->path)));
        json_set(record, "build_id", *build_id ? json_text(build_id) : NULL);
        json_set(record, "address", json_address(module->start));
        json_set(record, "size", json_count(module->end - module->start));
        json_append(list, record);
    }
    return list;
}

json *process_record(struct core *core)
{
    const struct host_record *host = core_host_record(core);
    if (!host)
        return NULL;
    const struct process_row *process = host->process.items;
    json *record = json_record(), *command = json_list();
    string_ref word = 0;
    for (uint32_t i = 0; i < process->word_count && (word = host_next_word(host, word)); i++)
        json_append(command, json_text(host_string(host, word)));
    json_set(record, "command", command);
    json_set(record, "pid", json_count(process->pid));
    json_set(record, "host", json_text(host_string(host, process->host)));
    json_set(record, "job", json_text(host->job));
    json_set(record, "rank", known_number(process->rank));
    json_set(record, "rank_variable", json_text(host_string(host, process->rank_variable)));
    json_set(record, "local_rank", known_number(process->local_rank));
    json_set(record, "world_size", known_number(process->world_size));
    json_set(record, "recorded", json_flag(process->is_recorded != 0));
    json_set(record, "modules", modules_record(host));
    return record;
}

void host_threads_json(struct document *document, const struct host_core *host)
{
    document_begin_list(document, "host_threads");
    for (size_t i = 0; host && i < host->threads.count; i++) {
        const struct host_thread *thread = &host->threads.items[i];
        json *record = json_record();
        json_set(record, "thread", json_count(thread->id));
        json_set(record, "signal", thread->signal ? json_integer(thread->signal) : NULL);
        set_trace(record, host_trace(document->program, &host->record, thread->stack, 0));
        document_add_item(document, record);
    }
}

json *pending_calls_record(struct program *program)
{
    const struct host_record *host = core_recording(program->core);
    json *list = json_list();
    for (size_t i = 0; host && i < host->calls.count; i++)
        if (!host->calls.items[i].returned)
            json_append(list, api_call_record(program, host, &host->calls.items[i]));
    return list;
}

void launcher_json(struct document *document, const struct grid *grid)
{
    document_add(document, "host_thread", grid->row.host_thread ? json_count(grid->row.host_thread) : NULL);
    document_add(document, "launch", launch_record(document->program, grid));
}

void history_json(struct document *document, const struct host_record *record)
{
    document_add(document, "calls_made", json_count(record->process.items->calls_made));
    document_begin_list(document, "calls");
    for (size_t i = 0; i < record->calls.count; i++)
        document_add_item(document, api_call_record(document->program, record, &record->calls.items[i]));
}
