// JSON output. The document's own members go out one by one, and so do the items of a long list.
#ifndef JSON_DOCUMENT_H
#define JSON_DOCUMENT_H

#include "base/heap.h"
#include "base/text.h"

#include <json-c/json.h>
#include <signal.h>
#include <stdio.h>

// NULL is null.
typedef struct json_object json;

struct program;

struct document {
    FILE *stream;
    struct program *program;                   // that it is about, if any
    const volatile sig_atomic_t *is_abandoned; // once it is set, a long list ends early; may be NULL
    bool begun, in_list, list_has_items;
};

// These consume their values. The first one begins the document. Once memory has run out, nothing is
// added, and the document ends with the error no_memory.
void document_add(struct document *document, const char *name, json *value);
void document_begin_list(struct document *document, const char *name);
void document_add_item(struct document *document, json *item);
void document_end(struct document *document);
// For a stream from open_memstream, which fills in `*bytes`.
void close_memory_stream(FILE *stream, char *const *bytes);

// `name` is a literal.
void json_set(json *object, const char *name, json *value);
void json_set_copy(json *object, const char *name, json *value);
void json_append(json *list, json *value);
void json_set_item(json *list, size_t index, json *value);
// Borrowed from the value.
const char *json_spelling(json *value);
// As valid UTF-8 on one line.
void json_write(FILE *stream, json *value);
json *json_parse(struct json_tokener *tokener, const char *text, int length);
// Frees the text.
json *json_take_text(struct text *text);
json *json_text(const char *text);
// The string that a member holds, or NULL.
const char *json_text_at(json *object, const char *name);
json *json_address(uint64_t address);
// Two digits for each byte.
json *json_hex(const uint8_t *bytes, size_t size);
json *json_xyz(const uint32_t index[3]);

#define JSON_NEW(kind, ...) ((json *)heap_checked(json_object_new_##kind(__VA_ARGS__)))
#define json_record() JSON_NEW(object, )
#define json_list() JSON_NEW(array, )
#define json_flag(flag) JSON_NEW(boolean, flag)
#define json_count(count) JSON_NEW(uint64, count)
#define json_integer(number) JSON_NEW(int64, number)
#define json_real(number) JSON_NEW(double, number)
#define json_text_part(text, length) JSON_NEW(string_len, text, length)

#endif
