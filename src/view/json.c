#include "view/json.h"

#include "view/page.h"

enum { SCHEMA_VERSION = 1, REPLACEMENT_CHARACTER = 0xfffd };

// json-c passes invalid UTF-8 through, and the controls from DEL up.
static void write_value(FILE *stream, json *value)
{
    size_t length;
    const char *text = json_object_to_json_string_length(
        value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    size_t written = 0;
    for (size_t at = 0; text && at < length;) {
        if (text[at] >= ' ' && text[at] <= '~') {
            at++;
            continue;
        }
        uint32_t character;
        size_t size = decode_character(text + at, length - at, &character);
        if (size == 0 || character_is_unsafe(character)) {
            fwrite(text + written, 1, at - written, stream);
            fprintf(stream, "\\u%04" PRIx32, size ? character : REPLACEMENT_CHARACTER);
            written = at + MAX(size, 1);
        }
        at += MAX(size, 1);
    }
    if (text)
        fwrite(text + written, 1, length - written, stream);
    json_object_put(value);
}

static void end_member(struct document *document)
{
    if (!document->begun)
        fprintf(document->stream, "{\"schema_version\":%d", SCHEMA_VERSION);
    if (document->in_list)
        fputc(']', document->stream);
    *document = (struct document){.stream = document->stream, .begun = true};
}

void document_add(struct document *document, const char *name, json *value)
{
    end_member(document);
    fprintf(document->stream, ",\"%s\":", name);
    write_value(document->stream, value);
}

void document_begin_list(struct document *document, const char *name)
{
    end_member(document);
    fprintf(document->stream, ",\"%s\":[", name);
    document->in_list = true;
}

void document_add_item(struct document *document, json *item)
{
    if (document->list_has_items)
        fputc(',', document->stream);
    document->list_has_items = true;
    write_value(document->stream, item);
}

void document_end(struct document *document)
{
    end_member(document);
    fputs("}\n", document->stream);
}

void json_set(json *object, const char *name, json *value)
{
    json_object_object_add_ex(object, name, value,
                              JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT);
}

json *json_text(const char *text)
{
    return text ? json_object_new_string(text) : NULL;
}

const char *json_text_at(json *object, const char *name)
{
    json *value = json_object_object_get(object, name);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

json *json_address(uint64_t address)
{
    char text[sizeof "0x" + 16];
    snprintf(text, sizeof text, "0x%" PRIx64, address);
    return json_text(text);
}

json *json_hex(const uint8_t *bytes, size_t size)
{
    struct text digits = {0};
    for (size_t i = 0; i < size; i++)
        text_printf(&digits, "%02x", bytes[i]);
    json *string = json_text(text_string(&digits));
    text_free(&digits);
    return string;
}

json *json_xyz(const uint32_t index[3])
{
    json *list = json_list();
    for (int axis = 0; axis < 3; axis++)
        json_append(list, json_count(index[axis]));
    return list;
}
