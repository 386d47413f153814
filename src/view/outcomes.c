#include "view/outcomes.h"

void extracted_text(struct output *output, const extractions *list)
{
    for (size_t i = 0; i < list->count; i++) {
        put(&output->screen, "%s", list->items[i].path);
        screen_break(&output->screen);
    }
}

void packed_text(struct output *output, const char *path, uint64_t size, uint64_t plain_size)
{
    put(&output->screen, "%s: %s, %.1f%% of %s", path, size_phrase(size).text,
        100.0 * (double)size / (double)plain_size, size_phrase(plain_size).text);
    screen_break(&output->screen);
}

void unpacked_text(struct output *output, const char *path, uint64_t size)
{
    put(&output->screen, "%s: %s", path, size_phrase(size).text);
    screen_break(&output->screen);
}

void page_written_text(struct output *output, const char *path, size_t size, const char *const *left_out,
                       size_t count)
{
    put(&output->screen, "%s: %s. It may hold source lines, the program's data and its command line.", path,
        size_phrase(size).text);
    screen_break(&output->screen);
    for (size_t i = 0; i < count; i++) {
        put_wrapped(&output->screen, 2, "%s", left_out[i] ? left_out[i] : "");
        screen_break(&output->screen);
    }
}

void echo_text(struct output *output, const char *text)
{
    for (const char *end; (end = strstr(text, "\\n")); text = end + 2) {
        put_clipped(&output->screen, text, (size_t)(end - text), SIZE_MAX);
        screen_break(&output->screen);
    }
    put(&output->screen, "%s", text);
    if (output->screen.column)
        screen_break(&output->screen);
}
