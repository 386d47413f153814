#include "view/screen.h"

#include "base/characters.h"
#include "view/progress.h"

#include <unistd.h>

volatile sig_atomic_t screens_are_muted;

struct screen screen_on(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    return (struct screen){
        stream, isatty(fileno(stream)) && !(no_colour && *no_colour) && !same_text(getenv("TERM"), "dumb"),
        0};
}

// What would follow a failed allocation may be wrong. Standard error still has to tell of it.
static bool is_muted(const struct screen *screen)
{
    return screens_are_muted || (heap_ran_out() && screen->stream != stderr);
}

static void put_byte(struct screen *screen, char byte)
{
    if (screen->stream)
        putc_unlocked(byte, screen->stream);
}

// Returns how many bytes it took.
static size_t put_character(struct screen *screen, const char *bytes, size_t length)
{
    uint32_t character;
    size_t size = decode_character(bytes, length, &character);
    if (size == 0 || character_is_unsafe(character)) {
        if (screen->stream)
            fprintf(screen->stream, "\\%03o", (uint8_t)*bytes);
        screen->column += strlen("\\000");
        return 1;
    }
    for (size_t i = 0; i < MIN(size, length); i++)
        put_byte(screen, bytes[i]);
    screen->column++;
    return size;
}

void put_clipped(struct screen *screen, const char *bytes, size_t length, size_t width)
{
    static const char mark[] = "...";
    size_t start = screen->column, at = is_muted(screen) ? length : 0;
    while (at < length && (screen->column - start + strlen(mark) < width || length - at <= strlen(mark)))
        at += put_character(screen, bytes + at, length - at);
    if (at < length)
        put_clipped(screen, mark, strlen(mark), SIZE_MAX);
}

static void put_formatted(struct screen *screen, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
static void put_formatted(struct screen *screen, const char *format, va_list arguments)
{
    // A short text needs no memory, so that the lack of it can be told.
    char small[256];
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < sizeof small) {
        put_clipped(screen, small, length, SIZE_MAX);
        return;
    }
    struct text text = {0};
    text_vprintf(&text, format, arguments);
    put_clipped(screen, text_string(&text), text.length, SIZE_MAX);
    text_free(&text);
}

void put(struct screen *screen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(screen, format, arguments);
    va_end(arguments);
}

void screen_style(struct screen *screen, enum style style)
{
    static const char *const codes[] = {"0", "1;31", "1", "33", "32", "2"};
    // The end of a style is sent even after Ctrl-C, or the prompt would keep it.
    if (screen->colour && (style == STYLE_PLAIN || !is_muted(screen)))
        fprintf(screen->stream, "\033[%sm", codes[style]);
}

void put_styled(struct screen *screen, enum style style, const char *format, ...)
{
    bool styled = !is_muted(screen) && style != STYLE_PLAIN;
    if (styled)
        screen_style(screen, style);
    va_list arguments;
    va_start(arguments, format);
    put_formatted(screen, format, arguments);
    va_end(arguments);
    if (styled)
        screen_style(screen, STYLE_PLAIN);
}

void put_ending(struct screen *screen, const char *text, size_t width)
{
    static const char mark[] = "...";
    size_t length = strlen(text), start = length > width ? MIN(length - width + strlen(mark), length) : 0;
    // Not in the middle of a character.
    while (start && (text[start] & 0xc0) == 0x80)
        start++;
    put(screen, "%s%s", start ? mark : "", text + start);
}

static bool has_to_break(const struct screen *screen, size_t indent, size_t length)
{
    return !screen->is_tagged && screen->column > indent && screen->column + length > SCREEN_WIDTH;
}

static void continue_below(struct screen *screen, size_t indent)
{
    screen_break(screen);
    screen_pad(screen, indent);
}

void put_unbroken(struct screen *screen, size_t indent, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    if (has_to_break(screen, indent, strlen(" ") + text.length))
        continue_below(screen, indent);
    else
        put(screen, " ");
    put(screen, "%s", text_string(&text));
    text_free(&text);
}

void put_wrapped(struct screen *screen, size_t indent, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    for (const char *word = text_string(&text); *word && !is_muted(screen);) {
        size_t spaces = strspn(word, " "), length = spaces + strcspn(word + spaces, " ");
        if (spaces && has_to_break(screen, indent, length) && indent + length - spaces <= SCREEN_WIDTH) {
            continue_below(screen, indent);
            word += spaces;
            length -= spaces;
        }
        for (const char *end = word + length; word < end;
             word += put_character(screen, word, (size_t)(end - word)))
            if (has_to_break(screen, indent, 1))
                continue_below(screen, indent);
    }
    text_free(&text);
}

void screen_pad(struct screen *screen, size_t column)
{
    for (; screen->column < column && !is_muted(screen); screen->column++)
        put_byte(screen, ' ');
}

void screen_break(struct screen *screen)
{
    if (!is_muted(screen))
        put_byte(screen, '\n');
    screen->lines++;
    screen->column = 0;
}

void screen_label(struct screen *screen, const char *label)
{
    if (*label)
        put_styled(screen, STYLE_STRONG, "%s", label);
    screen_pad(screen, LABEL_WIDTH);
    if (screen->is_tagged && !is_muted(screen))
        putc_unlocked('\t', screen->stream);
}

void complain(const char *format, ...)
{
    struct screen screen = screen_on(stderr);
    clear_progress();
    fflush(stdout);
    put(&screen, COMPLAINT);
    va_list arguments;
    va_start(arguments, format);
    put_formatted(&screen, format, arguments);
    va_end(arguments);
    screen_break(&screen);
}

size_t shown_of(size_t count, size_t most, bool full)
{
    return full || count <= most + 1 ? count : most;
}
