// The recorded calls.
#include "view/code/frame_text.h"
#include "view/host/host.h"
#include "view/table.h"

enum { LATEST_CALLS = 40 };

static void add_details(struct text *text, struct program *program, const struct host_record *record,
                        const struct api_call_row *call)
{
    const char *kernel = host_string(record, call->kernel);
    if (call->kind == API_LAUNCH)
        text_printf(text, " %s <<<" XYZ_FORMAT ", " XYZ_FORMAT ">>>",
                    brief_name(kernel ? program_names(program, kernel) : NULL), XYZ(call->grid_dim),
                    XYZ(call->block_dim));
    if (call->size)
        text_printf(text, " %s", size_phrase(call->size).text);
    if (call->source)
        text_printf(text, " from 0x%" PRIx64, call->source);
    if (call->address)
        text_printf(text, " %s0x%" PRIx64, call->source ? "to " : call->size ? "at " : "", call->address);
    if (call->stream)
        text_printf(text, " on stream 0x%" PRIx64, call->stream);
    if (call->flags & CALL_CAPTURED)
        text_add(text, " (captured into a graph)");
    if (!call->returned)
        text_add(text, " (not returned)");
    else if (call->result)
        text_printf(text, " (error %" PRIu32 ")", call->result);
}

static void add_row(struct table *table, struct program *program, const struct host_record *record,
                    const struct api_call_row *call, struct host_trace trace)
{
    struct text text = {0};
    table_cell(table, "%" PRIu64, call->number);
    table_cell(table, "%.6f",
               (double)(int64_t)(call->time - record->calls.items[record->calls.count - 1].time) / 1e9);
    table_cell(table, "%" PRIu32, call->thread);
    if (trace.user < trace.count)
        add_host_position(&text, &trace.frames[trace.user]);
    table_cell(table, "%s", text.length ? text_string(&text) : "-");
    text_truncate(&text, 0);
    text_add(&text, host_trace_call(trace, record, call->function));
    // The runtime also calls the driver for its own ends.
    if (trace.runtime_call && host_string(record, call->function))
        text_printf(&text, " > %s", host_string(record, call->function));
    add_details(&text, program, record, call);
    table_cell(table, "%s", text_string(&text));
    text_free(&text);
}

void history_text(struct output *output, const struct host_record *record)
{
    static const char *const headings[] = {">Call", ">Seconds", ">Thread", "From", "Function", NULL};
    uint64_t made = record->process.items->calls_made;
    size_t count = record->calls.count, shown = output->shows_all ? count : MIN(count, LATEST_CALLS);
    if (shown < made) {
        put(&output->screen, "The latest %s of %s.", count_phrase(shown).text, counted(made, "call").text);
        if (shown < count)
            put(&output->screen, " --all shows the %s that were kept.", count_phrase(count).text);
        screen_break(&output->screen);
    }
    struct table table;
    table_begin(&table, &output->screen, headings);
    for (size_t i = count - shown; i < count; i++) {
        const struct api_call_row *call = &record->calls.items[i];
        struct host_trace trace = host_trace(output->program, record, call->stack, call->kernel);
        add_row(&table, output->program, record, call, trace);
        if (output->is_full) {
            table_flush(&table);
            put_host_trace(&output->screen, trace, 6);
        }
    }
    table_end(&table);
}
