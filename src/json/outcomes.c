#include "json/outcomes.h"

void extracted_json(struct document *document, const extractions *list)
{
    document_begin_list(document, "files");
    for (size_t i = 0; i < list->count; i++) {
        const struct extraction *one = &list->items[i];
        json *record = json_record();
        json_set(record, "module", json_count(one->module));
        json_set(record, "relocated", json_flag(!one->is_plain));
        json_set(record, "path", json_text(one->path));
        json_set(record, "size", json_count(one->bytes->size));
        document_add_item(document, record);
    }
}

void packed_json(struct document *document, const char *path, uint64_t size, uint64_t plain_size)
{
    document_add(document, "path", json_text(path));
    document_add(document, "size", json_count(size));
    document_add(document, "plain_size", json_count(plain_size));
}

void unpacked_json(struct document *document, const char *path, uint64_t size)
{
    packed_json(document, path, size, size);
}

void page_written_json(struct document *document, const char *path, size_t size, const char *const *left_out,
                       size_t count)
{
    document_add(document, "path", json_text(path));
    document_add(document, "size", json_count(size));
    document_begin_list(document, "left_out");
    for (size_t i = 0; i < count; i++)
        document_add_item(document, json_text(left_out[i]));
}

void echo_json(struct document *document, const char *text)
{
    document_add(document, "text", json_text(text));
}
