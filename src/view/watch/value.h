// One value, and one type.
#ifndef VIEW_WATCH_VALUE_H
#define VIEW_WATCH_VALUE_H

#include "expr/expression.h"
#include "view/output.h"

void value_text(struct output *output, const struct expression *expression, const struct lane *lane,
                const struct value *value, char format);
// With `expands`, a struct or an enum is given with its members.
void type_text(struct output *output, const struct type *type, bool expands);

#endif
