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
    struct page *page = &output->page;
    if (output->is_json) {
        add_json(&output->document, path, size, summary);
        return;
    }
    put(page, "%s: %s, with %s of %s", path, size_phrase(size).text, count_phrase(summary->threads).text,
        counted(summary->original_threads, "thread").text);
    page_break(page);
    put(page, "Before you pass it on, mind that it still holds:");
    page_break(page);
    put(page, "  the registers of those threads%s",
        summary->parameter_bytes ? ", and their kernels' arguments" : "");
    page_break(page);
    put(page, "  %s (%s): machine code, function names, strings%s", counted(summary->images, "image").text,
        size_phrase(summary->image_bytes).text, debug[summary->debug]);
    if (summary->functions_left_out) {
        page_break(page);
        put(page, "    but not the code of %s that those threads are not in",
            counted(summary->functions_left_out, "function").text);
    }
    page_break(page);
    if (summary->global_bytes || summary->shared_bytes || summary->local_bytes) {
        put(page, "  the program's data: %s of global, %s of shared and %s of local memory (see --no-memory)",
            size_phrase(summary->global_bytes).text, size_phrase(summary->shared_bytes).text,
            size_phrase(summary->local_bytes).text);
        page_break(page);
    }
    if (summary->has_host_notes) {
        put(page, "  the command without its values, host name, host stacks and paths, and the latest calls "
                  "(see --no-notes)");
        page_break(page);
    }
}
