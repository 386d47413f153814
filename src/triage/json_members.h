// The members of a stored object. One that is missing, or has another type, is unknown.
#ifndef TRIAGE_JSON_MEMBERS_H
#define TRIAGE_JSON_MEMBERS_H

#include "json/optional.h"

static inline const char *take_text(json *object, const char *name, struct arena *arena)
{
    const char *text = json_text_at(object, name);
    return text ? arena_string(arena, text, strlen(text)) : NULL;
}

static inline struct optional take_number(json *object, const char *name)
{
    json *value = json_object_object_get(object, name);
    bool is_count = json_object_is_type(value, json_type_int) && json_object_get_int64(value) >= 0;
    return (struct optional){is_count, is_count ? json_object_get_uint64(value) : 0};
}

static inline bool take_flag(json *object, const char *name)
{
    return json_object_get_boolean(json_object_object_get(object, name));
}

// Gives its length.
static inline size_t take_list(json *object, const char *name, json **list)
{
    *list = json_object_object_get(object, name);
    return json_object_is_type(*list, json_type_array) ? json_object_array_length(*list) : 0;
}

static inline struct optional take_decimal(json *object, const char *name)
{
    const char *text = json_text_at(object, name);
    bool is_number = text && *text && !text[strspn(text, "0123456789")];
    return (struct optional){is_number, is_number ? strtoull(text, NULL, 10) : 0};
}

#endif
