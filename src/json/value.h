// One value, and one type, as JSON.
#ifndef JSON_VALUE_H
#define JSON_VALUE_H

#include "expr/expression.h"
#include "json/document.h"

void value_json(struct document *document, const struct expression *expression, const struct lane *lane,
                const struct value *value, char format);
// With `expands`, a struct or an enum is given with its members.
void type_json(struct document *document, const struct type *type, bool expands);

#endif
