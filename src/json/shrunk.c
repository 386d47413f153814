#include "json/shrunk.h"

void shrunk_json(struct document *document, const char *path, uint64_t size,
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
