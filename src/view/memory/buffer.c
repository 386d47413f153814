#include "view/memory/buffer.h"

#include "eval/notation.h"
#include "eval/scalars.h"
#include "words/memory.h"

enum { ROW_BYTES = 16 };

struct showing {
    struct output *output;
    char format;
    struct text text;
};

static void add_hex_row(struct text *text, const uint8_t *bytes, uint64_t count)
{
    for (uint64_t i = 0; i < ROW_BYTES; i++) {
        text_add(text, i == ROW_BYTES / 2 ? " " : "");
        text_printf(text, i < count ? " %02x" : "   ", i < count ? bytes[i] : 0);
    }
    text_add(text, "  ");
    for (uint64_t i = 0; i < count; i++)
        text_append(text, bytes[i] >= ' ' && bytes[i] <= '~' ? (const char *)&bytes[i] : ".", 1);
}

// Each row of an array begins a line.
static uint64_t rest_of_row(const struct buffer *buffer, uint64_t index)
{
    const struct array *array = &buffer->array;
    uint64_t length = buffer->is_array && array->rank ? (uint64_t)array->shape[array->rank - 1] : UINT64_MAX;
    return length - index % length;
}

static void put_line_start(struct screen *screen, const struct buffer *buffer, uint64_t index)
{
    struct text text = {0};
    size_t width = 0;
    if (buffer->is_array) {
        add_indices(&text, buffer->array.shape, buffer->array.rank);
        width = text.length + 1;
        text_truncate(&text, 0);
        add_element_position(&text, buffer, index);
    } else {
        text_printf(&text, "0x%" PRIx64, element_address(buffer, index));
    }
    put_styled(screen, STYLE_FAINT, "%s:", text_string(&text));
    screen_pad(screen, width);
    text_free(&text);
}

static bool put_stretch(void *context, const struct buffer *buffer, const struct stretch *stretch)
{
    struct showing *showing = context;
    struct screen *screen = &showing->output->screen;
    struct text *text = &showing->text;
    uint64_t size = element_size(buffer), per_row = !buffer->type ? ROW_BYTES
                                                    : size <= 2   ? 8
                                                    : size == 4   ? 4
                                                                  : 2;
    int width = size == 1 ? 6 : size == 2 ? 10 : size == 4 ? 15 : 24;
    for (uint64_t first = 0, count; first < (stretch->bytes ? stretch->count : 1); first += count) {
        count = MIN(MIN(per_row, stretch->count - first), rest_of_row(buffer, stretch->first + first));
        put_line_start(screen, buffer, stretch->first + first);
        text_truncate(text, 0);
        if (!stretch->bytes) {
            put_styled(screen, STYLE_FAINT, " <%s>: %s", availability_words(stretch->state),
                       counted(stretch->count, buffer->type ? "element" : "byte").text);
        } else if (!buffer->type) {
            add_hex_row(text, stretch->bytes + first, count);
            put(screen, "%s", text_string(text));
        }
        for (uint64_t i = 0; stretch->bytes && buffer->type && i < count; i++) {
            text_truncate(text, 0);
            add_element(text, buffer, element_bits(buffer, stretch->bytes, first + i), showing->format);
            put(screen, " %*s", width, text_string(text));
        }
        screen_break(screen);
    }
    return !screens_are_muted;
}

static void begin(struct output *output, const struct buffer *buffer)
{
    struct text type = {0};
    if (buffer->type)
        type_spell(buffer->type, &type);
    if (buffer_shape(buffer)) {
        text_add(&type, ", shaped ");
        add_indices(&type, buffer->array.shape, buffer->array.rank);
        text_add(&type, ",");
    }
    put_styled(&output->screen, STYLE_STRONG, "%s%s%s at %s 0x%" PRIx64,
               counted(buffer->count, buffer->type ? "element" : "byte").text, buffer->type ? " of " : "",
               text_string(&type), space_name(buffer->address.space), buffer->address.offset);
    screen_break(&output->screen);
    text_free(&type);
}

void buffer_text(struct output *output, const struct buffer *buffer, char format)
{
    struct showing showing = {output, format};
    begin(output, buffer);

    buffer_visit(buffer, put_stretch, &showing);
    text_free(&showing.text);
}

void exported_text(struct output *output, const struct buffer *buffer, const char *path)
{
    put(&output->screen, "%s: ", path);
    begin(output, buffer);
}

static void put_extreme(struct screen *screen, const struct buffer *buffer, const char *label, uint64_t index)
{
    struct text text = {0};
    add_element_at(&text, buffer, index);
    text_add(&text, " at ");
    add_element_position(&text, buffer, index);
    screen_label(screen, label);
    put(screen, "%s", text_string(&text));
    screen_break(screen);
    text_free(&text);
}

// `first` may be NULL.
static void put_count(struct screen *screen, const struct buffer *buffer, const char *label, uint64_t count,
                      const uint64_t *first)
{
    struct text text = {0};
    text_add_count(&text, count);
    if (count && first) {
        text_add(&text, "; first at ");
        add_element_position(&text, buffer, *first);
    }
    screen_label(screen, label);
    put(screen, "%s", text_string(&text));
    screen_break(screen);
    text_free(&text);
}

void buffer_statistics_text(struct output *output, const struct buffer *buffer,
                            const struct statistics *statistics, uint64_t missing)
{
    struct screen *screen = &output->screen;
    begin(output, buffer);
    if (statistics->finite) {
        put_extreme(screen, buffer, "Minimum", statistics->minimum.at);
        put_extreme(screen, buffer, "Maximum", statistics->maximum.at);
        screen_label(screen, "Mean");
        put(screen, "%.9g", statistics_mean(statistics));
        screen_break(screen);
    }
    put_count(screen, buffer, "Zeros", statistics->zeros, NULL);
    if (buffer->type && float_format_of(buffer->type)) {
        put_count(screen, buffer, "NaN", statistics->nans, &statistics->first_nan);
        put_count(screen, buffer, "Infinite", statistics->infinities, &statistics->first_infinity);
    }
    put_count(screen, buffer, "Not dumped", missing, NULL);
}
