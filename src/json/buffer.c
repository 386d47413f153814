#include "json/buffer.h"

#include "words/memory.h"
#include "json/array.h"
#include "json/records.h"

struct showing {
    struct document *document;
    char format;
    struct text text;
};

static bool add_stretch(void *context, const struct buffer *buffer, const struct stretch *stretch)
{
    struct showing *showing = context;
    json *record = json_record(), *values = stretch->bytes && buffer->type ? json_list() : NULL;
    for (uint64_t i = 0; values && i < stretch->count; i++) {
        text_truncate(&showing->text, 0);
        add_element(&showing->text, buffer, element_bits(buffer, stretch->bytes, i), showing->format);
        json_append(values, json_text(text_string(&showing->text)));
    }
    json_set(record, "address", json_address(element_address(buffer, stretch->first)));
    json_set(record, "count", json_count(stretch->count));
    json_set(record, "state", availability_record(stretch->state));
    json_set(record, "bytes",
             stretch->bytes ? json_hex(stretch->bytes, stretch->count * element_size(buffer)) : NULL);
    json_set(record, "values", values);
    document_add_item(showing->document, record);
    return !showing->document->is_abandoned || !*showing->document->is_abandoned;
}

static void begin(struct document *document, const struct buffer *buffer)
{
    document_add(document, "space", json_text(space_name(buffer->address.space)));
    document_add(document, "address", json_address(buffer->address.offset));
    document_add(document, "type", type_record(buffer->type));
    document_add(document, "count", json_count(buffer->count));
    const struct array *array = buffer_shape(buffer);
    document_add(document, "shape", array ? numbers_record(array->shape, array->rank) : NULL);
}

void buffer_json(struct document *document, const struct buffer *buffer, char format)
{
    struct showing showing = {document, format};
    begin(document, buffer);
    document_begin_list(document, "stretches");
    buffer_visit(buffer, add_stretch, &showing);
    text_free(&showing.text);
}

void exported_json(struct document *document, const struct buffer *buffer, const char *path)
{
    document_add(document, "path", json_text(path));
    begin(document, buffer);
}

static json *extreme_record(const struct buffer *buffer, uint64_t index)
{
    struct text text = {0};
    add_element_at(&text, buffer, index);
    json *record = json_record();
    json_set(record, "value", json_take_text(&text));
    json_set(record, "index", json_count(index));
    return record;
}

void buffer_statistics_json(struct document *document, const struct buffer *buffer,
                            const struct statistics *statistics, uint64_t missing)
{
    begin(document, buffer);
    document_add(document, "minimum",
                 statistics->finite ? extreme_record(buffer, statistics->minimum.at) : NULL);
    document_add(document, "maximum",
                 statistics->finite ? extreme_record(buffer, statistics->maximum.at) : NULL);
    document_add(document, "mean", statistics->finite ? json_real(statistics_mean(statistics)) : NULL);
    document_add(document, "zeros", json_count(statistics->zeros));
    document_add(document, "nan", json_count(statistics->nans));
    document_add(document, "infinite", json_count(statistics->infinities));
    document_add(document, "missing", json_count(missing));
}
