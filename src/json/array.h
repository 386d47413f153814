#ifndef JSON_ARRAY_H
#define JSON_ARRAY_H

#include "compilers/array.h"
#include "json/document.h"

json *numbers_record(const int64_t *numbers, size_t count);
// Accepts NULL.
json *array_record(const struct array *array);

#endif
