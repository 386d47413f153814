#include "view/memory/buffer.h"

#include "eval/notation.h"
#include "eval/scalars.h"
#include "json/records.h"

enum { ROW_BYTES = 16 };

struct showing {
    struct output *output;
    char format;
    struct text text;
};

static void add_element(struct text *text, const struct buffer *buffer, unsigned __int128 bits, char format)
{
    const struct type *type = buffer->type ? buffer->type : type_plain("unsigned char");
    if (!format)
        format = (char)(float_format_of(type)        ? 'f'
                        : type->kind == TYPE_POINTER ? 'x'
                        : type_is_signed(type)       ? 'd'
                                                     : 'u');
    add_formatted(text, type, bits, (char)(format == 'x' && type->kind != TYPE_POINTER ? 'z' : format));
}

static bool add_stretch(void *context, const struct buffer *buffer, const struct stretch *stretch)
{
    struct showing *showing = context;
    json *record = json_record(), *values = stretch->bytes && buffer->type ? json_list() : NULL;
    for (uint64_t i = 0; values && i < stretch->count; i++) {
        text_truncate(&showing->text, 0);
        add_element(&showing->text, buffer, element_bits(buffer, stretch->bytes, i), showing->format);
        json_append(values, json_text(text_string(&showing->text)));
    }
    json_set(record, "address", json_address(element_address(buffer, stretch->first)));
    json_set(record, "count", json_count(stretch->count));
    json_set(record, "state", availability_record(stretch->state));
    json_set(record, "bytes",
             stretch->bytes ? json_hex(stretch->bytes, stretch->count * element_size(buffer)) : NULL);
    json_set(record, "values", values);
    document_add_item(&showing->output->document, record);
    return !screens_are_muted;
}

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
    for (uint64_t first = 0; first < (stretch->bytes ? stretch->count : 1); first += per_row) {
        uint64_t count = MIN(per_row, stretch->count - first);
        put_styled(screen, STYLE_FAINT, "0x%" PRIx64 ":", element_address(buffer, stretch->first + first));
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
    if (output->is_json) {
        document_add(&output->document, "space", json_text(space_name(buffer->address.space)));
        document_add(&output->document, "address", json_address(buffer->address.offset));
        document_add(&output->document, "type", type_record(buffer->type));
        document_add(&output->document, "count", json_count(buffer->count));
        return;
    }
    struct text type = {0};
    if (buffer->type)
        type_spell(buffer->type, &type);
    put_styled(&output->screen, STYLE_STRONG, "%s%s%s at %s 0x%" PRIx64,
               counted(buffer->count, buffer->type ? "element" : "byte").text, buffer->type ? " of " : "",
               text_string(&type), space_name(buffer->address.space), buffer->address.offset);
    screen_break(&output->screen);
    text_free(&type);
}

void show_buffer(struct output *output, const struct buffer *buffer, char format)
{
    struct showing showing = {output, format};
    begin(output, buffer);
    if (output->is_json)
        document_begin_list(&output->document, "stretches");
    buffer_visit(buffer, output->is_json ? add_stretch : put_stretch, &showing);
    text_free(&showing.text);
}

void show_exported(struct output *output, const struct buffer *buffer, const char *path)
{
    if (output->is_json)
        document_add(&output->document, "path", json_text(path));
    else
        put(&output->screen, "%s: ", path);
    begin(output, buffer);
}

static void show_extreme(struct output *output, const struct buffer *buffer, const char *name,
                         const char *label, struct extreme extreme)
{
    uint8_t bytes[sizeof(__int128)] = {0};
    struct text text = {0};
    memory_read(buffer->core, buffer->lane,
                (struct address){buffer->address.space, element_address(buffer, extreme.at)},
                element_size(buffer), bytes);
    add_element(&text, buffer, element_bits(buffer, bytes, 0), 0);
    if (output->is_json) {
        json *record = json_record();
        json_set(record, "value", json_text(text_string(&text)));
        json_set(record, "index", json_count(extreme.at));
        document_add(&output->document, name, record);
    } else {
        screen_label(&output->screen, label);
        put(&output->screen, "%s at [%" PRIu64 "]", text_string(&text), extreme.at);
        screen_break(&output->screen);
    }
    text_free(&text);
}

// `first` may be NULL.
static void show_count(struct output *output, const char *name, const char *label, uint64_t count,
                       const uint64_t *first)
{
    if (output->is_json) {
        document_add(&output->document, name, json_count(count));
        return;
    }
    screen_label(&output->screen, label);
    put(&output->screen, "%s", count_phrase(count).text);
    if (count && first)
        put(&output->screen, "; first at [%" PRIu64 "]", *first);
    screen_break(&output->screen);
}

void show_buffer_statistics(struct output *output, const struct buffer *buffer)
{
    struct statistics statistics = {0};
    uint64_t missing = buffer_summarise(buffer, &statistics);
    begin(output, buffer);
    double mean = (double)(statistics.sum / MAX(statistics.finite, 1));
    if (statistics.finite) {
        show_extreme(output, buffer, "minimum", "Minimum", statistics.minimum);
        show_extreme(output, buffer, "maximum", "Maximum", statistics.maximum);
    } else if (output->is_json) {
        document_add(&output->document, "minimum", NULL);
        document_add(&output->document, "maximum", NULL);
    }
    if (output->is_json) {
        document_add(&output->document, "mean", statistics.finite ? json_real(mean) : NULL);
    } else if (statistics.finite) {
        screen_label(&output->screen, "Mean");
        put(&output->screen, "%.9g", mean);
        screen_break(&output->screen);
    }
    show_count(output, "zeros", "Zeros", statistics.zeros, NULL);
    if (output->is_json || (buffer->type && float_format_of(buffer->type))) {
        show_count(output, "nan", "NaN", statistics.nans, &statistics.first_nan);
        show_count(output, "infinite", "Infinite", statistics.infinities, &statistics.first_infinity);
    }
    show_count(output, "missing", "Not dumped", missing, NULL);
}
