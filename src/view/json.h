// JSON output. The document's own members go out one by one, and so do the items of a long list.
#ifndef VIEW_JSON_H
#define VIEW_JSON_H

#include "base/util.h"

#include <json-c/json.h>
#include <stdio.h>

// NULL is null.
typedef struct json_object json;

struct document {
    FILE *stream;
    bool begun, in_list, list_has_items;
};

// These consume their values. The first one begins the document.
void document_add(struct document *document, const char *name, json *value);
void document_begin_list(struct document *document, const char *name);
void document_add_item(struct document *document, json *item);
void document_end(struct document *document);

// `name` is a literal.
void json_set(json *object, const char *name, json *value);
json *json_text(const char *text);
// The string that a member holds, or NULL.
const char *json_text_at(json *object, const char *name);
json *json_address(uint64_t address);
// Two digits for each byte.
json *json_hex(const uint8_t *bytes, size_t size);
json *json_xyz(const uint32_t index[3]);

#define json_record json_object_new_object
#define json_list json_object_new_array
#define json_append json_object_array_add
#define json_flag json_object_new_boolean
#define json_count json_object_new_uint64

#endif
