#include "base/text_file.h"

#include <ctype.h>

const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

char *with_plain_spaces(struct arena *arena, const char *text)
{
    char *copy = arena_string(arena, text, strlen(text));
    for (char *space = copy; space && (space = strstr(space, "\xc2\xa0"));)
        space[0] = space[1] = ' ';
    return copy;
}

failure *text_file_open(struct text_file *file, const char *path)
{
    bool is_input = same_text(path, "-");
    *file = (struct text_file){is_input ? stdin : fopen(path, "re"), is_input ? "standard input" : path};
    return file->stream ? NULL : fail_errno("%s: cannot open it", path);
}

const char *text_file_line(struct text_file *file)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (!file->rest || !*file->rest || same_text(file->rest, "\n")) {
        ssize_t length = file->error ? -1 : getline(&file->buffer, &file->room, file->stream);
        if (length < 0 && !file->error && !feof(file->stream))
            file->error = fail_errno("%s: cannot read it", file->name);
        if (length >= 0 && strlen(file->buffer) != (size_t)length)
            file->error =
                fail(CUDBGCORE_INVALID,
                     "%s is not text in UTF-8; unpack it, or if it is UTF-16, save it again", file->name);
        if (length < 0 || file->error)
            return NULL;
        file->rest =
            file->buffer + (starts_with(file->buffer, byte_order_mark) ? strlen(byte_order_mark) : 0);
    }
    char *line = strsep(&file->rest, "\r");
    for (size_t length = strlen(line); length && isspace((unsigned char)line[length - 1]);)
        line[--length] = 0;
    file->number++;
    return skip_spaces(line);
}

failure *text_file_close(struct text_file *file, failure *error)
{
    if (file->stream && file->stream != stdin)
        fclose(file->stream);
    free(file->buffer);
    if (error)
        failure_free(file->error);
    return error ? error : file->error;
}
