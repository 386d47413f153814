// The address map, and addresses looked up in it.
#include "json/host.h"

static void add_source(struct document *document, struct address_map map)
{
    document_add(document, "source", json_text(map.is_recorded ? "notes" : "dumped"));
    document_add(document, "lost",
                 json_count(map.is_recorded ? map.record->process.items->allocations_lost : 0));
}

void address_map_json(struct document *document, struct address_map map)
{
    add_source(document, map);
    document_begin_list(document, "ranges");
    for (size_t i = 0; i < map.record->allocations.count; i++)
        document_add_item(
            document, allocation_record(document->program, map.record, &map.record->allocations.items[i]));
}

static json *translation_record(struct program *program, const struct host_record *host,
                                const struct translation *one)
{
    const struct allocation_row *row = one->allocation;
    json *record = json_record();
    json_set(record, "query", json_address(one->query));
    json_set(record, "device_address", row ? json_address(row->address + one->offset) : NULL);
    json_set(record, "host_address",
             row && row->host_address ? json_address(row->host_address + one->offset)
             : one->mapping           ? json_address(one->query)
                                      : NULL);
    json_set(record, "offset", row ? json_count(one->offset) : NULL);
    json_set(record, "range", allocation_record(program, host, row));
    json_set(record, "host_mapping", one->mapping ? json_text(mapping_kind_name(one->mapping->kind)) : NULL);
    json_set(record, "bytes", one->byte_count ? json_hex(one->bytes, one->byte_count) : NULL);
    return record;
}

void translations_json(struct document *document, struct address_map map,
                       const struct translation *translations, size_t count)
{
    add_source(document, map);
    document_begin_list(document, "results");
    for (size_t i = 0; i < count; i++)
        document_add_item(document, translation_record(document->program, map.record, &translations[i]));
}
