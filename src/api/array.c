// Memory as the elements that the mem command reads.
#include "analysis/memory/buffer.h"
#include "api/handle.h"
#include "eval/notation.h"
#include "eval/scalars.h"

struct copy {
    uint8_t *bytes; // NULL to only look for a gap
    struct stretch gap;
};

static bool copy_stretch(void *context, const struct buffer *buffer, const struct stretch *stretch)
{
    struct copy *copy = context;
    uint64_t size = element_size(buffer);
    if (!stretch->bytes)
        copy->gap = *stretch;
    else if (copy->bytes)
        memcpy(copy->bytes + stretch->first * size, stretch->bytes, stretch->count * size);
    return stretch->bytes != NULL;
}

static enum cudbgcore_number kind_of(const struct type *type)
{
    const struct float_format *format = type ? float_format_of(type) : NULL;
    if (format)
        return format->size >= sizeof(float) || format == float_format_named("__half")
                   ? CUDBGCORE_IEEE_FLOAT
                   : CUDBGCORE_OTHER_FLOAT;
    return type && type->kind == TYPE_BOOL ? CUDBGCORE_BOOLEAN
           : type && type_is_signed(type)  ? CUDBGCORE_SIGNED
                                           : CUDBGCORE_UNSIGNED;
}

static struct cudbgcore_array describe(struct cudbgcore *core, const struct buffer *buffer)
{
    struct text name = {0};
    type_spell(buffer->type ? buffer->type : type_plain("unsigned char"), &name);
    struct cudbgcore_array described = {.address = buffer->address.offset,
                                        .shape = {buffer->count},
                                        .element_size = element_size(buffer),
                                        .type = text_finish(&name, &core->scratch),
                                        .rank = 1,
                                        .space = (enum cudbgcore_space)buffer->address.space,
                                        .kind = kind_of(buffer->type),
                                        .is_uncertain = buffer->is_uncertain};
    const struct array *array = buffer_shape(buffer);
    if (array) {
        _Static_assert(sizeof described.shape == sizeof array->shape, "the same highest rank");
        memcpy(described.shape, array->shape, array->rank * sizeof *array->shape);
        described.rank = array->rank;
    }
    if (array && buffer->is_complex && described.kind == CUDBGCORE_IEEE_FLOAT &&
        described.element_size >= sizeof(float) && array->shape[array->rank - 1] == 2) {
        described.shape[--described.rank] = 0;
        described.element_size *= 2;
        described.kind = CUDBGCORE_COMPLEX;
    }
    return described;
}

failure *cudbgcore_read_array(struct cudbgcore *core, size_t thread, size_t frame, const char *expression,
                              const char *type, uint64_t count, struct cudbgcore_array *out, void *bytes,
                              size_t room)
{
    PUBLIC_CALL(&core->ran_out);
    if (type && !element_type_named(type))
        return fail(CUDBGCORE_INVALID, "%s is no type of number, such as f32, bf16 or i64", type);
    failure *error = handle_enter(core, thread, frame);
    if (error)
        return error;
    struct viewpoint viewpoint = {&core->session.program, core->lane.warp->block->grid, core->frames, frame,
                                  .looks_outward = true};
    struct buffer buffer;
    error = buffer_locate(expression, &viewpoint, &core->lane,
                          (struct buffer_choices){.type = type, .count = {count != 0, count}}, &buffer);
    if (error)
        return handle_result(core, error);
    if (bytes && buffer.count > room / element_size(&buffer))
        return fail(CUDBGCORE_INVALID, "%" PRIu64 " elements do not fit in %zu bytes", buffer.count, room);
    struct copy copy = {bytes};
    buffer_visit(&buffer, copy_stretch, &copy);
    if (copy.gap.count)
        return handle_result(core,
                             fail(copy.gap.state == NOT_DUMPED ? CUDBGCORE_NOT_FOUND : CUDBGCORE_DAMAGED,
                                  "element %" PRIu64 " of %" PRIu64 ", at 0x%" PRIx64 ", is %s",
                                  copy.gap.first, buffer.count, element_address(&buffer, copy.gap.first),
                                  availability_words(copy.gap.state)));
    struct cudbgcore_array filled = describe(core, &buffer);
    return handle_give(core, out, &filled, sizeof filled);
}
