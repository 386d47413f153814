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
