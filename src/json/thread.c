#include "json/thread.h"

#include "json/records.h"

static void add_thread(struct document *document, const struct lane *lane)
{
    const struct place *error = warp_error_place(document->program, lane->warp, lane->row.exception);
    document_add(document, "thread", thread_record(lane_thread(lane)));
    document_add(document, "exception", exception_record(lane->row.exception));
    document_add(document, "error_pc", error ? json_address(error->pc) : NULL);
}

void backtrace_json(struct document *document, const struct lane *lane, struct frames frames)
{
    add_thread(document, lane);
    document_begin_list(document, "frames");
    for (size_t i = 0; i < frames.count; i++)
        document_add_item(document, frame_record(&frames.items[i]));
}

void frame_json(struct document *document, const struct lane *lane, struct frames frames, size_t number)
{
    add_thread(document, lane);
    document_add(document, "frame_number", json_count(number));
    document_add(document, "frame", frame_record(&frames.items[number]));
}

void locals_json(struct document *document, const struct lane *lane, struct frames frames, size_t number)
{
    frame_json(document, lane, frames, number);
    document_begin_list(document, "variables");
    for (size_t i = 0; i < frames.items[number].variable_count; i++)
        document_add_item(document, variable_record(&frames.items[number].variables[i]));
}

void registers_json(struct document *document, const struct register_listing *listing)
{
    document_begin_list(document, "registers");
    for (size_t i = 0; i < listing->registers.count; i++) {
        const struct named_register *one = &listing->registers.items[i];
        json *record = json_record();
        json_set(record, "name", json_text(one->name.text));
        json_set(record, "state", availability_record(one->word.state));
        json_set(record, "value", one->word.state == KNOWN ? json_address(one->word.value) : NULL);
        document_add_item(document, record);
    }
}
