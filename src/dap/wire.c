#include "dap/wire.h"

#include "view/capture.h"

#include <ctype.h>
#include <strings.h>

enum { LONGEST_HEADER_LINE = 256 };

// Keeps the end of a longer line, where the next header is after a body of the wrong length. False at the end
// of the input.
static bool read_line(FILE *input, char line[LONGEST_HEADER_LINE])
{
    size_t length = 0;
    int letter;
    while ((letter = getc(input)) != EOF && letter != '\n') {
        if (length == LONGEST_HEADER_LINE - 1) {
            length /= 2;
            memmove(line, line + LONGEST_HEADER_LINE - 1 - length, length);
        }
        if (letter != '\r')
            line[length++] = (char)(letter ? letter : '?');
    }
    line[length] = 0;
    return letter != EOF;
}

// `length` is absent at the end of the input.
static failure *read_header(FILE *input, struct optional *length)
{
    static const char name[] = "Content-Length:";
    char line[LONGEST_HEADER_LINE];
    *length = (struct optional){0};
    for (bool has_begun = false; read_line(input, line); has_begun |= *line != 0) {
        if (!*line && has_begun)
            return length->present ? NULL : fail(CUDBGCORE_INVALID, "a message has no valid Content-Length");
        const char *field = strcasestr(line, name);
        if (!field)
            continue;
        char *end;
        const char *digits = field + strlen(name) + strspn(field + strlen(name), " \t");
        length->value = strtoull(digits, &end, 10);
        length->present = isdigit((unsigned char)*digits) && !end[strspn(end, " \t")];
    }
    bool is_cut = length->present || *line;
    *length = (struct optional){0};
    return is_cut ? fail(CUDBGCORE_INVALID, "the input ends within a message") : NULL;
}

static failure *parse(const char *body, size_t length, json **message)
{
    struct json_tokener *tokener = heap_checked(json_tokener_new());
    if (!tokener)
        return fail_memory();
    json *value = json_parse(tokener, body, (int)length + 1);
    enum json_tokener_error problem = json_tokener_get_error(tokener);
    json_tokener_free(tokener);
    if (json_object_is_type(value, json_type_object)) {
        *message = value;
        return NULL;
    }
    json_object_put(value);
    return fail(CUDBGCORE_INVALID, "a message is not a JSON object: %s",
                problem == json_tokener_success ? "it is another value" : json_tokener_error_desc(problem));
}

failure *wire_read(FILE *input, json **message)
{
    struct optional length;
    *message = NULL;
    failure *error = read_header(input, &length);
    if (error || !length.present)
        return error;
    // Its body is passed over as the start of the next header, so a false length costs only this message.
    if (length.value > LONGEST_MESSAGE)
        return fail(CUDBGCORE_INVALID, "a message is longer than the limit of 1 MiB");
    char *body = heap_alloc(length.value + 1, 1);
    if (!body)
        return fail_memory();
    error = fread(body, 1, length.value, input) == length.value
                ? parse(body, length.value, message)
                : fail(CUDBGCORE_INVALID, "the input ends within a message");
    free(body);
    return error;
}

void wire_write(FILE *output, json *message)
{
    struct capture capture;
    if (capture_begin(&capture, NULL, NULL))
        json_write(capture.output.screen.stream, message);
    char *body = capture_end(&capture);
    if (!heap_ran_out())
        fprintf(output, "Content-Length: %zu\r\n\r\n%s", capture.length, body);
    fflush(output);
    free(body);
    json_object_put(message);
}

json *shown_text(const char *text)
{
    struct capture capture;
    if (capture_begin(&capture, NULL, NULL) && text)
        put_clipped(&capture.output.screen, text, strlen(text), SIZE_MAX);
    char *escaped = capture_end(&capture);
    json *string = json_text(escaped);
    free(escaped);
    return string;
}

json *take_shown_text(struct text *text)
{
    json *string = shown_text(text_string(text));
    text_free(text);
    return string;
}

int64_t number_at(json *object, const char *name, int64_t absent)
{
    json *value = json_object_object_get(object, name);
    return json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : absent;
}

bool flag_at(json *object, const char *name, bool absent)
{
    json *value = json_object_object_get(object, name);
    return json_object_is_type(value, json_type_boolean) ? json_object_get_boolean(value) : absent;
}
