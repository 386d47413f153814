#include "view/shrunk.h"

static void add_json(struct document *document, const char *path, uint64_t size,
                     const struct shrink_summary *summary)
{
    json *kept = json_record();
    document_add(document, "path", json_text(path));
    document_add(document, "size", json_count(size));
    document_add(document, "original_threads", json_count(summary->original_threads));
    json_set(kept, "threads", json_count(summary->threads));
    json_set(kept, "blocks", json_count(summary->blocks));
    json_set(kept, "images", json_count(summary->images));
    json_set(kept, "image_bytes", json_count(summary->image_bytes));
    json_set(kept, "functions_left_out", json_count(summary->functions_left_out));
    json_set(kept, "debug", json_text(debug_level_name(summary->debug)));
    json_set(kept, "parameter_bytes", json_count(summary->parameter_bytes));
    json_set(kept, "global_bytes", json_count(summary->global_bytes));
    json_set(kept, "shared_bytes", json_count(summary->shared_bytes));
    json_set(kept, "local_bytes", json_count(summary->local_bytes));
    json_set(kept, "host_notes", json_flag(summary->has_host_notes));
    document_add(document, "kept", kept);
}

void show_shrunk(struct output *output, const char *path, uint64_t size, const struct shrink_summary *summary)
{
    static const char *const debug[] = {"", ", and source paths",
                                        ", source paths, and the names of variables and types"};
    struct screen *screen = &output->screen;
    if (output->is_json) {
        add_json(&output->document, path, size, summary);
        return;
    }
    put(screen, "%s: %s, with %s of %s", path, size_phrase(size).text, count_phrase(summary->threads).text,
        counted(summary->original_threads, "thread").text);
    screen_break(screen);
    put(screen, "Before you pass it on, mind that it still holds:");
    screen_break(screen);
    put(screen, "  the registers of those threads%s",
        summary->parameter_bytes ? ", and their kernels' arguments" : "");
    screen_break(screen);
    put(screen, "  %s (%s): machine code, function names, strings%s", counted(summary->images, "image").text,
        size_phrase(summary->image_bytes).text, debug[summary->debug]);
    if (summary->functions_left_out) {
        screen_break(screen);
        put(screen, "    but not the code of %s that those threads are not in",
            counted(summary->functions_left_out, "function").text);
    }
    screen_break(screen);
    if (summary->global_bytes || summary->shared_bytes || summary->local_bytes) {
        put(screen,
            "  the program's data: %s of global, %s of shared and %s of local memory (see --no-memory)",
            size_phrase(summary->global_bytes).text, size_phrase(summary->shared_bytes).text,
            size_phrase(summary->local_bytes).text);
        screen_break(screen);
    }
    if (summary->has_host_notes) {
        put(screen,
            "  the command without its values, host name, host stacks and paths, and the latest calls "
            "(see --no-notes)");
        screen_break(screen);
    }
}
