#include "json/array.h"

json *numbers_record(const int64_t *numbers, size_t count)
{
    json *list = json_list();
    for (size_t i = 0; i < count; i++)
        json_append(list, json_integer(numbers[i]));
    return list;
}

json *array_record(const struct array *array)
{
    if (!array)
        return NULL;
    json *record = json_record();
    json_set(record, "element", json_text(element_name(array->layout->element)));
    json_set(record, "element_size", json_count(array->element_size));
    json_set(record, "data", json_address(array->data));
    json_set(record, "shape", numbers_record(array->shape, array->rank));
    json_set(record, "strides", numbers_record(array->strides, array->rank));
    return record;
}

static json *index_record(const struct bad_index *bad, unsigned dimension)
{
    struct text text = {0};
    if (!bad->is_known[dimension])
        return NULL;
    text_printf(&text, "%" PRId64, bad->indices[dimension]);
    return json_take_text(&text);
}

void set_bad_index(json *record, const struct bad_index *bad)
{
    json *indices = json_list();
    for (unsigned i = 0; i < bad->given->array.rank; i++)
        json_append(indices, index_record(bad, i));
    json_set(record, "argument", json_count(bad->given->argument));
    json_set(record, "dimension", json_count(bad->dimension));
    json_set(record, "index", index_record(bad, bad->dimension));
    json_set(record, "extent", json_integer(bad->given->array.shape[bad->dimension]));
    json_set(record, "array", json_text(bad->given->name));
    json_set(record, "inferred", json_flag(bad->is_inferred));
    json_set(record, "indices", indices);
}
