#include "analysis/host/host_trace.h"

#include "analysis/code/library.h"
#include "analysis/host/python_frames.h"

#include <ctype.h>

static struct host_frame read_python_frame(struct program *program, const struct host_record *record,
                                           const struct frame_row *row)
{
    const char *name = host_string(record, row->function);
    struct names *names = name ? ARENA_NEW(&program->arena, struct names, 1) : NULL;
    if (names)
        *names = (struct names){name, name, name, name, name};
    return (struct host_frame){row, names, host_string(record, row->file), .is_python = true};
}

static struct host_frame read_frame(struct program *program, const struct host_record *record,
                                    const struct frame_row *row)
{
    if (row->flags & FRAME_PYTHON)
        return read_python_frame(program, record, row);
    const struct host_module_row *module = host_module(record, row->module);
    const char *function = host_string(record, row->function);
    struct host_frame frame = {row, function ? program_names(program, function) : NULL,
                               host_string(record, row->file)};
    if (module) {
        frame.module = host_string(record, module->path);
        frame.build_id = host_string(record, module->build_id);
        frame.offset = row->pc - module->bias;
    }
    frame.is_library =
        host_code_is_library(frame.module, frame.file, frame.names) || is_pythons_native_code(&frame);
    return frame;
}

// nvcc gives each kernel a host function of the same name. When inlined, it may have only its plain one.
static bool is_stub(const struct host_frame *frame, const struct names *kernel)
{
    if (!frame->names || !kernel)
        return false;
    const char *scope = strrchr(kernel->qualified, ':'), *plain = scope ? scope + 1 : kernel->qualified;
    const char *name = frame->names->mangled;
    return same_text(name, kernel->mangled) || (frame->row->flags & FRAME_INLINED &&
                                                starts_with(name, plain) && strchr("<", name[strlen(plain)]));
}

static bool is_runtime_call(const struct host_frame *frame)
{
    const char *name = frame->names ? frame->names->qualified : "";
    return frame->is_library && starts_with(name, "cuda") && isupper((unsigned char)name[strlen("cuda")]);
}

static void find_user(struct host_trace *trace, struct host_frame *frames)
{
    // A static cudart may have lost its inner names, but what lies inside its entry point is still its own.
    size_t inside = 0;
    for (size_t i = 0; i < trace->count && !frames[i].is_python &&
                       (frames[i].is_library || (!frames[i].names && !frames[i].file));
         i++)
        if (is_runtime_call(&frames[i])) {
            // An inlined template from the headers is named with its arguments.
            if (!strchr(frames[i].names->qualified, '<'))
                trace->runtime_call = frames[i].names->qualified;
            inside = i;
        }
    for (size_t i = 0; i < inside; i++)
        frames[i].is_library = true;
    while (trace->user < trace->count && frames[trace->user].is_library)
        trace->user++;
    for (size_t i = trace->count; i-- > 0;)
        if (frames[i].is_python)
            trace->python = &frames[i];
}

struct host_trace host_trace(struct program *program, const struct host_record *record, stack_ref stack,
                             string_ref kernel)
{
    uint64_t key[] = {(uintptr_t)record, stack, kernel};
    struct host_trace *trace = map_get(&program->host_traces, key, sizeof key);
    if (trace)
        return *trace;
    for (size_t i = 0; i < MIN(record->notices.count, (size_t)LIMIT_WARNINGS); i++)
        if (host_string(record, record->notices.items[i]))
            damage_note(&program->notices, "%s", host_string(record, record->notices.items[i]));
    struct host_stack rows = host_stack(record, stack);
    struct host_frame *frames = ARENA_NEW(&program->arena, struct host_frame, rows.count);
    if (!frames || !(trace = map_put_new(&program->host_traces, key, sizeof key, sizeof *trace)))
        return (struct host_trace){0};
    const struct names *launched =
        host_string(record, kernel) ? program_names(program, host_string(record, kernel)) : NULL;
    for (size_t i = 0; i < rows.count; i++) {
        frames[i] = read_frame(program, record, &rows.frames[i]);
        frames[i].is_library |= is_stub(&frames[i], launched);
    }
    size_t count = rows.count;
    struct host_frame *merged =
        count && frames[count - 1].is_python ? ARENA_NEW(&program->arena, struct host_frame, count) : NULL;
    if (merged) {
        count = merge_python_frames(frames, count, merged);
        frames = merged;
    }
    *trace = (struct host_trace){frames, count};
    find_user(trace, frames);
    return *trace;
}

const char *host_trace_call(struct host_trace trace, const struct host_record *record, string_ref function)
{
    const char *name = trace.runtime_call ? trace.runtime_call : host_string(record, function);
    return name ? name : "??";
}

void add_host_position(struct text *text, const struct host_frame *frame)
{
    if (frame->file && frame->row->line)
        text_printf(text, "%s:%" PRIu32, basename(frame->file), frame->row->line);
    else if (frame->names)
        text_add(text, frame->names->brief);
    else if (frame->module)
        text_printf(text, "%s+0x%" PRIx64, basename(frame->module), frame->offset);
    else if (frame->is_python)
        text_add(text, "??");
    else
        text_printf(text, "0x%" PRIx64, frame->row->pc);
}

void add_host_site(struct text *text, struct host_trace trace)
{
    if (trace.user == trace.count)
        return;
    const struct host_frame *frame = &trace.frames[trace.user];
    text_add(text, frame->names && !(frame->file && frame->row->line) ? " in " : " at ");
    add_host_position(text, frame);
}
