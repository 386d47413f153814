#include "json/document.h"

#include "base/characters.h"

enum { SCHEMA_VERSION = 1, REPLACEMENT_CHARACTER = 0xfffd };

const char *json_spelling(json *value)
{
    heap_watch();
    const char *text =
        json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
    heap_end_watch();
    heap_note(!text);
    return text ? text : "";
}

json *json_parse(struct json_tokener *tokener, const char *text, int length)
{
    // When json-c's parser runs out, it drops members or crashes.
    enum { BYTES_PER_CHARACTER = 32 };
    return heap_has_room(BYTES_PER_CHARACTER * strlen(text)) ? json_tokener_parse_ex(tokener, text, length)
                                                             : NULL;
}

// json-c passes invalid UTF-8 through, and the controls from DEL up.
static void write_text(FILE *stream, const char *text)
{
    size_t length = strlen(text);
    size_t written = 0;
    for (size_t at = 0; at < length;) {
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
    fwrite(text + written, 1, length - written, stream);
}

void json_write(FILE *stream, json *value)
{
    write_text(stream, json_spelling(value));
}

static void end_member(struct document *document)
{
    if (!document->begun)
        fprintf(document->stream, "{\"schema_version\":%d", SCHEMA_VERSION);
    if (document->in_list)
        fputc(']', document->stream);
    document->begun = true;
    document->in_list = document->list_has_items = false;
}

void document_add(struct document *document, const char *name, json *value)
{
    const char *text = json_spelling(value);
    if (!heap_ran_out()) {
        end_member(document);
        fprintf(document->stream, ",\"%s\":", name);
        write_text(document->stream, text);
    }
    json_object_put(value);
}

void document_begin_list(struct document *document, const char *name)
{
    if (heap_ran_out())
        return;
    end_member(document);
    fprintf(document->stream, ",\"%s\":[", name);
    document->in_list = true;
}

void document_add_item(struct document *document, json *item)
{
    const char *text = json_spelling(item);
    if (!heap_ran_out()) {
        if (document->list_has_items)
            fputc(',', document->stream);
        document->list_has_items = true;
        write_text(document->stream, text);
    }
    json_object_put(item);
}

void document_end(struct document *document)
{
    end_member(document);
    if (heap_ran_out())
        fputs(",\"error\":{\"code\":\"no_memory\",\"message\":\"out of memory\"}", document->stream);
    fputs("}\n", document->stream);
}

static void drop_unless(bool is_added, json *value)
{
    heap_note(!is_added);
    if (!is_added)
        json_object_put(value);
}

void json_set(json *object, const char *name, json *value)
{
    unsigned how = JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT;
    drop_unless(object && json_object_object_add_ex(object, name, value, how) == 0, value);
}

void json_set_copy(json *object, const char *name, json *value)
{
    drop_unless(object && json_object_object_add(object, name, value) == 0, value);
}

void json_append(json *list, json *value)
{
    drop_unless(list && json_object_array_add(list, value) == 0, value);
}

void json_set_item(json *list, size_t index, json *value)
{
    drop_unless(list && json_object_array_put_idx(list, index, value) == 0, value);
}

json *json_text(const char *text)
{
    return text ? heap_checked(json_object_new_string(text)) : NULL;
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

json *json_take_text(struct text *text)
{
    json *string = json_text(text_string(text));
    text_free(text);
    return string;
}

void close_memory_stream(FILE *stream, char *const *bytes)
{
    heap_note(ferror(stream));
    heap_note(fclose(stream) != 0 || !*bytes);
}
