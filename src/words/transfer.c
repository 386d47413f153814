#include "words/transfer.h"

static void add_address(struct text *text, const struct access *access)
{
    const struct judged_address *address = &access->lanes[access->focus].address;
    if (access->operand.space != SPACE_GENERIC)
        text_printf(text, "%s ", space_name(access->operand.space));
    if (access->confidence == CONFIDENCE_STALE)
        text_printf(text, "[%s], which is lost", access->expression);
    else
        text_printf(text, "0x%" PRIx64, address->value);
    if (address->is_remote)
        text_printf(text, " in the block of rank %" PRIu32, address->rank);
}

static void add_tensor(struct text *text, const struct transfer *transfer)
{
    for (unsigned i = 0; transfer->has_coordinates && i < transfer->rank; i++)
        text_printf(text, "%s%" PRId32 "%s", i ? ", " : "[", transfer->coordinates[i],
                    i + 1 == transfer->rank ? "] of " : "");
    text_add(text, "the tensor whose map is ");
    if (transfer->map_argument) {
        text_add(text, transfer->map_argument);
    } else {
        text_add(text, "at ");
        add_address(text, transfer->parts[0]);
    }
}

void add_transfer(struct text *text, const struct transfer *transfer)
{
    size_t start = text->length;
    if (transfer->size)
        text_add_counted(text, transfer->size, "byte");
    for (unsigned i = 0; i < transfer->count; i++) {
        const struct memory_operand *operand = &transfer->parts[i]->operand;
        bool is_tensor = operand->role == ROLE_TENSOR_MAP,
             is_source = is_tensor ? transfer->count == 1 || transfer->parts[1]->operand.kind == ACCESS_WRITE
                                   : operand->kind == ACCESS_READ;
        text_add(text, operand->role == ROLE_MBARRIER ? ", " : text->length > start ? " " : "");
        text_add(text, operand->role == ROLE_MBARRIER ? "with the mbarrier at "
                       : is_source                    ? "from "
                                                      : "to ");
        if (is_tensor)
            add_tensor(text, transfer);
        else
            add_address(text, transfer->parts[i]);
    }
}

static void add_list(struct text *text, const char *before, const uint64_t *numbers, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        text_printf(text, "%s%" PRIu64, i ? ", " : before, numbers[i]);
    text_add(text, "]");
}

void add_tensor_map(struct text *text, const struct tensor_map *map)
{
    text_add(text, map->element ? map->element : "elements");
    add_list(text, "[", map->shape, map->rank);
    text_printf(text, " at 0x%" PRIx64, map->address);
    if (map->is_plain) {
        add_list(text, ", strides [", map->strides, map->rank);
        add_list(text, ", box [", map->box, map->rank);
    }
    text_add(text, map->rank > 1 ? " (innermost first)" : "");
}
