#include "view/host/host.h"
#include "core/notes.h"
#include "view/code/frame_text.h"

enum { CALLERS_SHOWN = 2, MOST_SITES = 3, MOST_HOST_THREADS = 3 };

void put_host_trace(struct screen *screen, struct host_trace trace, size_t indent)
{
    for (size_t i = 0; i < trace.count; i++) {
        const struct host_frame *frame = &trace.frames[i];
        screen_pad(screen, indent);
        put(screen, "#%-2zu ", i);
        put_styled(screen, STYLE_FUNCTION, "%s", brief_name(frame->names));
        if (frame->file && frame->row->line)
            put_styled(screen, STYLE_FILE, "   %s:%" PRIu32, basename(frame->file), frame->row->line);
        else if (frame->is_python)
            put_styled(screen, STYLE_FILE, "   %s", frame->file ? basename(frame->file) : "??");
        else if (frame->module)
            put_styled(screen, STYLE_FAINT, "   %s+0x%" PRIx64, basename(frame->module), frame->offset);
        else
            put_styled(screen, STYLE_FAINT, "   0x%" PRIx64, frame->row->pc);
        put(screen, "%s", frame->row->flags & FRAME_INLINED ? " (inlined)" : "");
        if (i && i == trace.user)
            put_styled(screen, STYLE_STRONG, "   <- your code");
        screen_break(screen);
    }
}

// "train.cc:120 in step, called from main.cc:10"
static void add_chain(struct text *text, struct host_trace trace)
{
    if (trace.user == trace.count)
        text_add(text, trace.count ? "library code" : "a stack that was not recorded");
    if (trace.user == trace.count && trace.python) {
        text_add(text, ", at ");
        add_host_position(text, trace.python);
    }
    for (size_t i = trace.user, shown = 0; i < trace.count && shown <= CALLERS_SHOWN; i++) {
        const struct host_frame *frame = &trace.frames[i];
        if (frame->is_library)
            continue;
        text_add(text, shown == 0 ? "" : shown == 1 ? ", called from " : " < ");
        add_host_position(text, frame);
        if (shown++ == 0 && frame->names && frame->file && frame->row->line)
            text_printf(text, " in %s", frame->names->brief);
    }
}

static void put_chain(struct screen *screen, const char *before, struct host_trace trace)
{
    struct text text = {0};
    add_chain(&text, trace);
    put_wrapped(screen, LABEL_WIDTH, "%s%s", before, text_string(&text));
    text_free(&text);
}

void put_launch(struct output *output, const struct grid *grid, bool full)
{
    struct screen *screen = &output->screen;
    struct launch launch = launch_find(output->program, grid);
    if (launch.match == LAUNCH_NOT_RECORDED)
        return;
    screen_label(screen, "Host");
    if (launch.match == LAUNCH_NOT_FOUND) {
        put(screen,
            grid->row.parent ? "launched by another grid" : "its launch is not among the recorded calls");
        screen_break(screen);
    } else if (launch.match == LAUNCH_AMBIGUOUS) {
        put(screen, "the launch is ambiguous: %zu call stacks fit%s", launch.site_count,
            !full && launch.site_count > MOST_SITES ? "; --full shows all" : "");
        screen_break(screen);
    }
    for (size_t i = 0; i < launch.site_count && (full || i < MOST_SITES); i++) {
        const struct launch_site *site = &launch.sites[i];
        bool is_one = launch.site_count == 1;
        if (!is_one)
            screen_label(screen, "");
        put(screen, "%s%s%s", launch.doubt ? "probably " : "", is_one ? "launched " : "",
            site->first->kind == API_LAUNCH_GRAPH ? "in a graph " : "");
        put_chain(screen, "from ", site->trace);
        if (launch.doubt)
            put_wrapped(screen, LABEL_WIDTH, " (%s)", launch.doubt);
        screen_break(screen);
        if (full)
            put_host_trace(screen, site->trace, LABEL_WIDTH + 2);
    }
}

void put_launch_briefly(struct output *output, const struct grid *grid, size_t indent)
{
    struct launch launch = launch_find(output->program, grid);
    if (!launch.site_count)
        return;
    struct host_trace trace = launch.sites[0].trace;
    if (trace.user == trace.count && !trace.python)
        return;
    struct text chain = {0};
    add_chain(&chain, trace);
    screen_pad(&output->screen, indent);
    put(&output->screen, "%slaunched %sfrom %s",
        launch.site_count > 1 ? "perhaps "
        : launch.doubt        ? "probably "
                              : "",
        launch.sites[0].first->kind == API_LAUNCH_GRAPH ? "in a graph " : "", text_string(&chain));
    if (launch.site_count > 1)
        put(&output->screen, " (%zu call stacks fit)", launch.site_count);
    screen_break(&output->screen);
    text_free(&chain);
}

void put_process(struct output *output)
{
    const struct host_record *record = core_host_record(output->program->core);
    if (!record)
        return;
    struct screen *screen = &output->screen;
    const struct process_row *process = record->process.items;
    struct text text = {0};
    if (process->rank != NUMBER_UNKNOWN)
        text_printf(&text, "rank %" PRId32 ", ", process->rank);
    text_printf(&text, "pid %" PRIu32, process->pid);
    if (host_string(record, process->host))
        text_printf(&text, " on %s", host_string(record, process->host));
    string_ref word = 0;
    for (uint32_t i = 0; i < process->word_count && (word = host_next_word(record, word)); i++)
        text_printf(&text, "%s %s", i ? "" : ":", host_string(record, word));
    screen_label(screen, "Process");
    put_clipped(screen, text_string(&text), text.length, SCREEN_WIDTH - LABEL_WIDTH);
    screen_break(screen);
    text_free(&text);
}

static void put_host_thread(struct screen *screen, size_t number, uint32_t id, const char *inside,
                            struct host_trace trace, bool full)
{
    screen_label(screen, number ? "" : "CPU");
    put(screen, "thread %" PRIu32 " is", id);
    if (inside)
        put(screen, " in %s,", inside);
    put_chain(screen, inside ? " from " : " at ", trace);
    screen_break(screen);
    if (full)
        put_host_trace(screen, trace, LABEL_WIDTH + 2);
}

// The outermost library function that the user's code is waiting for.
static const char *innermost_call(struct host_trace trace)
{
    for (size_t i = trace.user; !trace.runtime_call && i-- > 0;)
        if (trace.frames[i].names && !(trace.frames[i].row->flags & FRAME_INLINED) &&
            (trace.user < trace.count || i <= 1))
            return trace.frames[i].names->brief;
    return trace.runtime_call;
}

static size_t put_core_threads(struct output *output, const struct host_core *host, size_t most, bool full)
{
    size_t count = 0;
    // Threads with code of the user's come first.
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < host->threads.count; i++) {
            struct host_trace trace =
                host_trace(output->program, &host->record, host->threads.items[i].stack, 0);
            if ((trace.user == trace.count) == pass && count++ < most)
                put_host_thread(&output->screen, count - 1, host->threads.items[i].id, innermost_call(trace),
                                trace, full);
        }
    return count;
}

static size_t put_pending_calls(struct output *output, size_t most, bool full)
{
    const struct host_record *record = core_recording(output->program->core);
    size_t count = 0;
    for (size_t i = 0; record && i < record->calls.count; i++) {
        const struct api_call_row *call = &record->calls.items[i];
        if (call->returned || count++ >= most)
            continue;
        struct host_trace trace = host_trace(output->program, record, call->stack, call->kernel);
        put_host_thread(&output->screen, count - 1, call->thread,
                        host_trace_call(trace, record, call->function), trace, full);
    }
    return count;
}

void put_host_threads(struct output *output, const struct host_core *host, bool full)
{
    size_t most = full ? SIZE_MAX : MOST_HOST_THREADS;
    size_t count = host ? put_core_threads(output, host, most, full) : put_pending_calls(output, most, full);
    if (count > most) {
        screen_label(&output->screen, "");
        put(&output->screen, "and %s; --full shows all", counted(count - most, "more thread").text);
        screen_break(&output->screen);
    }
}

void host_threads_text(struct output *output, const struct host_core *host)
{
    screen_break(&output->screen);
    put_host_threads(output, host, true);
}

void launcher_text(struct output *output, const struct grid *grid)
{
    uint32_t thread = grid->row.host_thread ? grid->row.host_thread
                      : grid->context       ? grid->context->row.host_thread
                                            : 0;
    screen_label(&output->screen, "Launched");
    if (grid->row.host_thread)
        put(&output->screen, "by host thread %" PRIu32, thread);
    else if (thread)
        put(&output->screen, "in a context of host thread %" PRIu32, thread);
    else
        put(&output->screen, "by a host thread that the core does not name");
    screen_break(&output->screen);
    put_launch(output, grid, true);
}
