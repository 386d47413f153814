// The crash report as a compiler's diagnostics, for editors and CI annotations.
#include "analysis/code/library.h"
#include "analysis/host/launches.h"
#include "view/inspect.h"
#include "words/frame.h"
#include "words/origin.h"

#include <ctype.h>
#include <unistd.h>

enum { MOST_CALLERS = 12 };

// A CI service annotates a file only by its path within the checkout.
static const char *from_here(const char *path)
{
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    return length > 1 && starts_with(path, here) && path[length] == '/' ? path + length + 1 : path;
}

// Frees the message. Without a path, the line is about the core as a whole.
static void put_line(struct output *output, const char *path, uint32_t line, uint32_t column,
                     const char *severity, struct text *message)
{
    path = path && line ? from_here(path) : NULL;
    // A CI service takes a line that begins with "::" for a command.
    if (path)
        put(&output->screen, "%s%s:%" PRIu32 ":%" PRIu32,
            *path == '/' || isalnum((unsigned char)*path) ? "" : "./", path, line, MAX(column, 1));
    else
        put(&output->screen, "cudbg-core");
    put(&output->screen, ": %s: %s", severity, text_string(message));
    screen_break(&output->screen);
    text_free(message);
}

// `site` may be NULL. Nothing is put for an empty message.
static void put_at(struct output *output, const struct site *site, const char *severity, struct text *message)
{
    const char *found = site && site->file ? sources_path(output->sources, site->file) : NULL;
    if (message->length)
        put_line(output,
                 found                ? found
                 : site && site->file ? site->file->path
                                      : NULL,
                 site ? site->line : 0, site ? site->column : 0, severity, message);
}

// Where within a library it happened, and then the user's own callers.
static void put_other_frames(struct output *output, struct frames frames, size_t own)
{
    size_t callers = 0;
    struct text text = {0};
    for (size_t i = 0; i < frames.count; i++) {
        const struct frame *frame = &frames.items[i];
        bool is_wanted = i != own && frame->site->line &&
                         (output->is_full || (i < own ? i == 0 : !frame_is_library(frame)));
        if (!is_wanted || (i > own && callers++ >= MOST_CALLERS && !output->is_full))
            continue;
        text_printf(&text, i < own ? "inside %s" : "called from %s", brief_name(frame->site->names));
        put_at(output, frame->site, "note", &text);
    }
    if (callers > MOST_CALLERS && !output->is_full) {
        text_printf(&text, "and %s; --full shows all", counted(callers - MOST_CALLERS, "more caller").text);
        put_at(output, NULL, "note", &text);
    }
}

static void put_launches(struct output *output, const struct grid *grid)
{
    struct launch launch = launch_find(output->program, grid);
    for (size_t i = 0; i < launch.site_count; i++) {
        struct host_trace trace = launch.sites[i].trace;
        const struct host_frame *frame = trace.user < trace.count ? &trace.frames[trace.user] : NULL;
        if (!frame || !frame->file || !frame->row->line)
            continue;
        struct text text = {0};
        text_printf(&text, "%slaunched from here",
                    launch.site_count > 1 ? "perhaps "
                    : launch.doubt        ? "probably "
                                          : "");
        put_line(output, frame->file, frame->row->line, 0, "note", &text);
    }
}

struct annotation {
    struct output *output;
    const struct site *site;
};

static void put_note(void *context, struct text *line)
{
    const struct annotation *at = context;
    put_at(at->output, at->site, "note", line);
}

// What the bad address or the failed comparison was made of, and where the suspect came from.
static void put_derivation(struct output *output, const struct site *site, const struct fault *fault)
{
    const struct origin *origin = fault->access ? fault->access->origin : NULL;
    struct annotation at = {output, site};
    struct text text = {0};
    if (fault->assertion.comparison) {
        add_requirement(&text, fault->assertion.comparison);
        put_note(&at, &text);
        requirement_notes(fault->assertion.comparison, put_note, &at);
    }
    if (!origin)
        return;
    text_add(&text, "address = ");
    add_formula(&text, origin->formula);
    put_note(&at, &text);
    origin_notes(origin, put_note, &at);
    const struct input *suspect = origin->suspect;
    if (suspect && suspect->kind == INPUT_LOADED && suspect->place && suspect->place->sites->line) {
        text_printf(&text, "%s was loaded here", suspect->name);
        put_at(output, suspect->place->sites, "note", &text);
    }
}

static void put_error(struct output *output, const struct fault *fault)
{
    const struct frame *frame = fault_frame(fault);
    const struct site *site = frame ? frame->site : NULL;
    struct text text = {0};
    add_fault_headline(&text, fault);
    if (frame && !site->line) {
        text_add(&text, ", at ");
        add_place(&text, frame);
    }
    if (fault->focus.warp)
        text_printf(&text, " (%s)", thread_phrase(lane_thread(&fault->focus)).text);
    // The text of an assertion names its own line, even in code that has none.
    if ((!site || !site->line) && fault->assertion.file && fault->assertion.line)
        put_line(output, fault->assertion.file, fault->assertion.line, 0, "error", &text);
    else
        put_at(output, site, "error", &text);
    if (fault->kind == VERDICT_FAULT && !fault->error && site) {
        text_add(&text, "the core has no error PC, so this is only where the thread stopped");
        put_at(output, site, "note", &text);
    }
    add_fault_cause(&text, output->program, fault);
    put_at(output, site, "note", &text);
    put_derivation(output, site, fault);
    put_other_frames(output, fault->where.frames, fault->where.own);
    if (fault->focus.warp)
        put_launches(output, fault->focus.warp->block->grid);
}

static void put_group(struct output *output, const struct group *group)
{
    struct text text = {0};
    text_printf(&text, "%s ", counted(group->threads, "thread").text);
    add_group_place(&text, group);
    put_at(output, group_frame(group)->site, group_waits(group) ? "warning" : "note", &text);
    if (group->wait)
        add_wait(&text, group, group->wait);
    put_at(output, group_frame(group)->site, "note", &text);
}

void inspect_gnu(struct output *output, const struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->faults.list.count; i++)
        put_error(output, diagnosis->faults.list.items[i]);
    if (diagnosis->faults.list.count)
        return;
    struct text headline = {0};
    add_headline(&headline, diagnosis);
    put_at(output, NULL, diagnosis->verdict == VERDICT_UNKNOWN ? "error" : "note", &headline);
    for (size_t i = 0; i < diagnosis->groups.count; i++)
        put_group(output, diagnosis->groups.items[i]);
}
