#include "json/transfer.h"

#include "words/transfer.h"

static json *count_list(const uint64_t *numbers, unsigned count)
{
    json *list = json_list();
    for (unsigned i = 0; i < count; i++)
        json_append(list, json_count(numbers[i]));
    return list;
}

static json *map_record(const struct tensor_map *map)
{
    json *record = json_record();
    struct text text = {0};
    add_tensor_map(&text, map);
    json_set(record, "text", json_take_text(&text));
    json_set(record, "element", json_text(map->element));
    json_set(record, "element_size", map->element ? json_count(map->element_size) : NULL);
    json_set(record, "data", json_address(map->address));
    json_set(record, "shape", count_list(map->shape, map->rank));
    json_set(record, "strides", count_list(map->strides, map->is_plain ? map->rank : 0));
    json_set(record, "box", count_list(map->box, map->is_plain ? map->rank : 0));
    return record;
}

static json *part_record(const struct access *access)
{
    const struct judged_address *address = &access->lanes[access->focus].address;
    json *record = json_record();
    json_set(record, "role", json_text(access_role_name(access->operand.role)));
    json_set(record, "kind", json_text(access_kind_name(access->operand.kind)));
    json_set(record, "space", json_text(space_name(access->operand.space)));
    json_set(record, "address", access->confidence == CONFIDENCE_STALE ? NULL : json_address(address->value));
    json_set(record, "cluster_rank", address->is_remote ? json_count(address->rank) : NULL);
    json_set(record, "confidence", json_text(confidence_name(access->confidence)));
    return record;
}

json *transfer_record(const struct transfer *transfer)
{
    if (!transfer->is_copy)
        return NULL;
    json *record = json_record(), *parts = json_list(), *coordinates = json_list();
    struct text text = {0};
    add_transfer(&text, transfer);
    for (unsigned i = 0; i < transfer->count; i++)
        json_append(parts, part_record(transfer->parts[i]));
    for (unsigned i = 0; transfer->has_coordinates && i < transfer->rank; i++)
        json_append(coordinates, json_integer(transfer->coordinates[i]));
    json_set(record, "text", json_take_text(&text));
    json_set(record, "size", transfer->size ? json_count(transfer->size) : NULL);
    json_set(record, "operands", parts);
    json_set(record, "coordinates", coordinates);
    json_set(record, "map_argument", json_text(transfer->map_argument));
    json_set(record, "tensor", transfer->map ? map_record(transfer->map) : NULL);
    return record;
}
