#include "eval/given_arrays.h"

enum { MOST_MEMBERS_SEARCHED = 1 << 14 };

void add_part_name(struct text *text, const struct written_argument *argument, size_t number, uint32_t offset,
                   uint32_t size)
{
    if (argument->name)
        text_add(text, argument->name);
    else
        text_printf(text, "arg%zu", number);
    const struct type *type = argument->declared ? type_resolve(argument->declared) : NULL;
    for (unsigned depth = 0; type && (offset || type->size > size) && depth < LIMIT_TYPE_DEPTH; depth++) {
        const struct member *member = type_member_at(type, offset);
        if (type->kind == TYPE_ARRAY && type->target->size) {
            text_printf(text, "[%" PRIu64 "]", offset / type->target->size);
            offset = (uint32_t)(offset % type->target->size);
        } else if (!member) {
            break;
        } else {
            offset -= (uint32_t)member->offset;
            if (!member_is_merged(member))
                text_printf(text, ".%s", member->name);
        }
        type = type_resolve(member ? member->type : type->target);
    }
    if (offset)
        text_printf(text, "+%" PRIu32, offset);
}

// No field may be used as a float, nor a size in place of the pointer. A stride that is added to the pointer
// looks like one itself.
static bool use_agrees(struct launch_outline *launch, uint32_t start, const struct array_layout *layout)
{
    const struct field *data = launch->use_of(launch, start + layout->data_at);
    for (uint32_t at = layout->count_at ? layout->count_at : layout->shape_at; at < layout->size;
         at += layout->width) {
        const struct field *use = at == layout->data_at ? NULL : launch->use_of(launch, start + at);
        if (use && (use->kind == FIELD_FLOAT ||
                    (use->kind == FIELD_POINTER && (!data || data->kind != FIELD_POINTER))))
            return false;
    }
    return !data || data->kind != FIELD_FLOAT;
}

struct search {
    struct launch_outline *launch;
    size_t number;
    given_arrays *found;
    size_t steps_left;
};

static void consider(const struct search *search, struct descriptor descriptor)
{
    struct launch_outline *launch = search->launch;
    const struct written_argument *argument = &launch->arguments.items[search->number];
    struct given_array given = {.argument = search->number, .offset = descriptor.offset};
    struct array_layout *layout = &descriptor.layout;
    if (descriptor.offset < argument->offset ||
        !range_fits(descriptor.offset - argument->offset, layout->size, argument->size) ||
        !array_read(layout, launch->bytes.bytes + descriptor.offset, &given.array) ||
        (!argument->declared && !use_agrees(launch, descriptor.offset, layout)))
        return;
    // Without a type, the smallest stride is only the most that an element can be: this may be a slice.
    const struct field *data = layout->element_size || layout->element_size_at
                                   ? NULL
                                   : launch->use_of(launch, descriptor.offset + layout->data_at);
    if (data && data->element_size > given.array.element_size && array_count(&given.array) > 1)
        return;
    if (data && data->reach && given.array.element_size % data->reach == 0)
        given.array.element_size = data->reach;
    layout->element_size = given.array.element_size;
    struct text name = {0};
    add_part_name(&name, argument, search->number, descriptor.offset - argument->offset, layout->size);
    given.name = text_finish(&name, launch->arena);
    if ((given.array.layout = arena_copy(launch->arena, layout, 1, sizeof *layout)))
        ARRAY_ADD(search->found, given);
}

static void search_type(struct search *search, const struct type *type, uint64_t offset, unsigned depth)
{
    struct descriptor descriptor = {(uint32_t)offset};
    const struct member *members = NULL;
    type = type_resolve(type);
    if (depth == LIMIT_TYPE_DEPTH || offset >= search->launch->bytes.size)
        return;
    if (array_layout_of(type, &descriptor.layout)) {
        consider(search, descriptor);
        return;
    }
    uint64_t count = type->kind == TYPE_STRUCT ? type_members(type, &members)
                     : type->kind == TYPE_ARRAY && type_resolve(type->target)->kind == TYPE_STRUCT
                         ? type->count
                         : 0;
    for (uint64_t i = 0; i < count && search->steps_left; i++) {
        search->steps_left--;
        search_type(search, members ? members[i].type : type->target,
                    offset + (members ? members[i].offset : i * type->target->size), depth + 1);
    }
}

void find_given_arrays(struct launch_outline *launch, size_t number, given_arrays *found)
{
    const struct written_argument *argument = &launch->arguments.items[number];
    struct search search = {launch, number, found, MOST_MEMBERS_SEARCHED};
    if (argument->declared)
        search_type(&search, argument->declared, argument->offset, 0);
    for (size_t i = 0; !argument->declared && i < launch->descriptors.count; i++)
        consider(&search, launch->descriptors.items[i]);
}

static struct type numbers_type(unsigned count, unsigned width)
{
    return (struct type){TYPE_ARRAY, .size = (uint64_t)count * width, .count = count,
                         .target = type_plain(width == sizeof(int32_t) ? "int" : "long")};
}

const struct type *descriptor_type(struct arena *arena, const struct array *array)
{
    const struct array_layout *layout = array->layout;
    struct parts {
        struct type whole, pointer, shape, strides;
        struct member members[3];
    } *parts = ARENA_NEW(arena, struct parts, 1);
    if (!parts)
        return NULL;
    struct text name = {0};
    add_array_type(&name, array);
    parts->pointer = (struct type){TYPE_POINTER, .size = sizeof array->data,
                                   .target = layout->element ? layout->element : type_plain("void")};
    parts->shape = numbers_type(array->rank, layout->width);
    parts->strides = numbers_type(array->rank, stride_width(layout));
    parts->members[0] = (struct member){"data", &parts->pointer, layout->data_at};
    parts->members[1] = (struct member){"shape", &parts->shape, layout->shape_at};
    parts->members[2] = (struct member){"strides", &parts->strides, layout->strides_at};
    parts->whole = (struct type){TYPE_STRUCT,
                                 .name = text_finish(&name, arena),
                                 .size = layout->size,
                                 .layout = layout,
                                 .members = parts->members,
                                 .member_count = !array->rank                       ? 1
                                                 : layout->strides < STRIDE_OF_ROWS ? 3
                                                                                    : 2};
    return &parts->whole;
}
