#include "dap/adapter.h"

#include "analysis/code/library.h"
#include "words/frame.h"

#include <ctype.h>

void adapter_add_event(struct adapter *adapter, const char *name, json *body)
{
    json *event = json_record();
    json_set(event, "type", json_text("event"));
    json_set(event, "event", json_text(name));
    if (body)
        json_set(event, "body", body);
    json_append(adapter->pending_events, event);
}

void adapter_add_output(struct adapter *adapter, const char *category, const char *text)
{
    json *body = json_record();
    json_set(body, "category", json_text(category));
    json_set(body, "output", json_text(text));
    adapter_add_event(adapter, "output", body);
}

failure *adapter_thread(struct adapter *adapter, int64_t id, const struct known_thread **thread)
{
    if (id < 1 || (uint64_t)id > adapter->threads.count)
        return fail(CUDBGCORE_NOT_FOUND, "there is no thread %" PRId64, id);
    adapter->latest_thread = (size_t)id - 1;
    *thread = &adapter->threads.items[id - 1];
    return NULL;
}

struct viewpoint adapter_viewpoint(struct adapter *adapter, size_t thread, size_t frame,
                                   const struct lane **lane)
{
    const struct lane *own = &adapter->threads.items[thread].lane;
    *lane = own->warp ? own : NULL;
    struct viewpoint viewpoint = viewpoint_of(adapter->program, &adapter->scratch, *lane);
    viewpoint.frame = frame < viewpoint.frames.count ? frame : 0;
    return viewpoint;
}

static json *uri_record(const char *path)
{
    struct text uri = {0};
    text_add(&uri, "file://");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    return json_take_text(&uri);
}

// A core chooses its paths, so the editor is given only those of files that we would quote.
static json *source_record(struct adapter *adapter, const struct frame *frame)
{
    struct sources *sources = &adapter->host->session->sources;
    const char *path = sources_path(sources, frame->site->file);
    const char *remark = path ? source_mark(sources_line(sources, frame->site).match)
                              : "not found as it was compiled; see sourceDirs";
    json *record = json_record();
    json_set(record, "name", shown_text(basename(frame->site->file->path)));
    if (path)
        json_set(record, "path", adapter->wants_uris ? uri_record(path) : json_text(path));
    if (remark)
        json_set(record, "origin", json_text(remark));
    if (!path || frame_is_library(frame))
        json_set(record, "presentationHint", json_text("deemphasize"));
    return record;
}

void adapter_set_site(struct adapter *adapter, json *record, const char *source_name,
                      const struct frame *frame)
{
    const struct site *site = frame->site;
    bool is_known = site->file && site->line;
    if (is_known)
        json_set(record, source_name, source_record(adapter, frame));
    json_set(record, "line", json_integer(is_known ? (int64_t)site->line - 1 + adapter->first_line : 0));
    json_set(record, "column",
             json_integer(is_known ? (int64_t)MAX(site->column, 1) - 1 + adapter->first_column : 0));
}
