// Memory as raw bytes, or in version 1.0 of NumPy's format.
#include "eval/notation.h"
#include "eval/scalars.h"
#include "view/memory/buffer.h"
#include "view/progress.h"

struct export
{
    FILE *stream;
    const struct float_format *widened; // one that NumPy lacks, and that goes out as float
};

static bool stop_at_gap(void *gap, const struct buffer *buffer, const struct stretch *stretch)
{
    (void)buffer;
    if (!stretch->bytes)
        *(struct stretch *)gap = *stretch;
    return stretch->bytes != NULL;
}

failure *buffer_check_whole(const struct buffer *buffer)
{
    struct stretch gap = {0};
    buffer_visit(buffer, stop_at_gap, &gap);
    if (gap.count == 0)
        return NULL;
    if (gap.first == 0)
        return fail(CUDBGCORE_NOT_FOUND, "nothing to export: 0x%" PRIx64 " is %s", buffer->address.offset,
                    availability_words(gap.state));
    return fail(CUDBGCORE_NOT_FOUND,
                "0x%" PRIx64 " is %s, and a file cannot show a gap; --count %" PRIu64 " ends before it",
                element_address(buffer, gap.first), availability_words(gap.state), gap.first);
}

static bool write_stretch(void *context, const struct buffer *buffer, const struct stretch *stretch)
{
    const struct export *export = context;
    for (uint64_t i = 0; export->widened && stretch->bytes && i < stretch->count; i++) {
        float value = (float)float_value(export->widened, (uint64_t)element_bits(buffer, stretch->bytes, i));
        fwrite(&value, sizeof value, 1, export->stream);
    }
    if (!export->widened && stretch->bytes)
        fwrite(stretch->bytes, element_size(buffer), stretch->count, export->stream);
    show_progress("exporting", stretch->first * element_size(buffer), buffer->count * element_size(buffer));
    return !ferror(export->stream);
}

static void write_npy_header(struct export *export, const struct buffer *buffer)
{
    enum { PREAMBLE = 10, HEADER_STEP = 128 };
    const struct float_format *format = buffer->type ? float_format_of(buffer->type) : NULL;
    if (format && format->size < sizeof(float) && format != float_format_named("__half"))
        export->widened = format;
    const struct array *array = buffer_shape(buffer);
    bool is_complex = array && buffer->is_complex && format && format->size >= sizeof(float) &&
                      array->shape[array->rank - 1] == 2;
    struct text header = {0};
    text_printf(&header, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                is_complex                                                 ? 'c'
                : format                                                   ? 'f'
                : array && buffer->type && buffer->type->kind == TYPE_BOOL ? 'b'
                : buffer->type && type_is_signed(buffer->type)             ? 'i'
                                                                           : 'u',
                export->widened ? sizeof(float) : (size_t)element_size(buffer) << is_complex);
    for (unsigned i = 0; i < (array ? array->rank - is_complex : 1); i++)
        text_printf(&header, "%s%" PRIu64 ",", i ? " " : "",
                    array ? (uint64_t)array->shape[i] : buffer->count);
    text_add(&header, ")}");
    int size = (int)roundup(PREAMBLE + header.length + 1, HEADER_STEP) - PREAMBLE;
    fprintf(export->stream, "\x93NUMPY\1%c%c%c%-*s\n", 0, size & 0xff, size >> 8, size - 1,
            text_string(&header));
    text_free(&header);
}

failure *buffer_export(const struct buffer *buffer, bool as_npy, FILE *stream)
{
    struct export export = {stream};
    if (as_npy && element_size(buffer) > sizeof(uint64_t))
        return fail(CUDBGCORE_INVALID, "NumPy has no 128-bit integers; choose another --type");
    if (as_npy)
        write_npy_header(&export, buffer);
    buffer_visit(buffer, write_stretch, &export);
    clear_progress();
    return fflush(stream) != 0 || ferror(stream) ? fail_errno("cannot write the output") : NULL;
}
