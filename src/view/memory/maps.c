// The address map, and addresses looked up in it.
#include "view/host/host.h"
#include "view/table.h"
#include "words/allocation.h"

static void add_event(struct text *text, struct program *program, const struct host_record *record,
                      struct allocation_event event)
{
    struct host_trace trace = host_trace(program, record, event.stack, 0);
    text_add(text, host_trace_call(trace, record, event.function));
    add_host_site(text, trace);
}

static void add_row(struct table *table, struct program *program, const struct host_record *record,
                    const struct allocation_row *row)
{
    struct text origin = {0};
    if (row->made.call)
        add_event(&origin, program, record, row->made);
    if (row->freed.call) {
        text_add(&origin, "; ");
        add_freeing(&origin, program, record, row, free_is_queued(record, row));
    }
    table_cell(table, "0x%" PRIx64, row->address);
    table_cell(table, "%s", size_phrase(row->size).text);
    table_cell(table, "%s", row->kind ? allocation_kind_name(row->kind) : "global");
    table_cell(table, row->device == NUMBER_UNKNOWN ? "-" : "%" PRId32, row->device);
    table_cell(table,
               !row->host_address                  ? "-"
               : row->host_address == row->address ? "same"
                                                   : "0x%" PRIx64,
               row->host_address);
    table_cell(table, "%s", free_is_queued(record, row) ? "queued" : row->freed.call ? "freed" : "live");
    table_cell(table, "%s", origin.length ? text_string(&origin) : "-");
    text_free(&origin);
}

static void put_stacks(struct output *output, const struct host_record *record,
                       const struct allocation_row *row)
{
    const struct allocation_event *events[] = {&row->made, &row->freed};
    for (size_t i = 0; i < COUNT_OF(events) && events[i]->call; i++) {
        put(&output->screen, "  %s by call %" PRIu64 ":",
            !i                            ? "made"
            : free_is_queued(record, row) ? "its free was queued"
                                          : "freed",
            events[i]->call);
        screen_break(&output->screen);
        put_host_trace(&output->screen, host_trace(output->program, record, events[i]->stack, 0), 4);
    }
}

static void put_source(struct output *output, struct address_map map)
{
    uint64_t lost = map.is_recorded ? map.record->process.items->allocations_lost : 0;
    if (lost)
        put(&output->screen, "%s did not fit in the record.", counted(lost, "allocation").text);
    else if (map.record->forgotten.count)
        put(&output->screen, "Allocations that were freed long ago may be missing.");
    else if (!map.is_recorded && map.record->allocations.count)
        put(&output->screen, "From the dumped ranges. A core from cudbg-core run says who made each.");
    else if (!map.is_recorded)
        put(&output->screen,
            "This core has no global memory and no address map. cudbg-core run records one.");
    if (output->screen.column)
        screen_break(&output->screen);
}

void address_map_text(struct output *output, struct address_map map)
{
    static const char *const headings[] = {"Address",      ">Size", "Kind",    ">Device",
                                           "Host address", "State", "Made by", NULL};
    struct table table;
    put_source(output, map);
    table_begin(&table, &output->screen, headings);
    for (size_t i = 0; i < map.record->allocations.count; i++) {
        const struct allocation_row *row = &map.record->allocations.items[i];
        add_row(&table, output->program, map.record, row);
        if (output->is_full) {
            table_flush(&table);
            put_stacks(output, map.record, row);
        }
    }
    table_end(&table);
}

static void put_allocated(struct output *output, const struct host_record *record,
                          const struct translation *one)
{
    struct screen *screen = &output->screen;
    const struct allocation_row *row = one->allocation;
    struct text text = {0};
    add_allocation(&text, output->program, record, row);
    if (row->freed.call) {
        text_add(&text, ", ");
        add_freeing(&text, output->program, record, row, free_is_queued(record, row));
    }
    put(screen, "%s into %s", size_phrase(one->offset).text, text_string(&text));
    text_free(&text);
    screen_break(screen);
    put(screen, "  device  0x%" PRIx64, row->address + one->offset);
    screen_break(screen);
    put(screen, row->host_address ? "  host    0x%" PRIx64 : "  host    none",
        row->host_address + one->offset);
    screen_break(screen);
    put(screen, "  bytes  %s", one->byte_count ? "" : " <not dumped>");
    for (size_t i = 0; i < one->byte_count; i++)
        put(screen, " %02x", one->bytes[i]);
}

void translations_text(struct output *output, struct address_map map, const struct translation *translations,
                       size_t count)
{
    put_source(output, map);

    for (const struct translation *one = translations; one < translations + count; one++) {
        put_styled(&output->screen, STYLE_STRONG, "0x%" PRIx64 ": ", one->query);
        if (one->allocation)
            put_allocated(output, map.record, one);
        else if (one->mapping)
            put(&output->screen, "host memory %s, with no device address", mapping_phrase(one->mapping));
        else
            put(&output->screen, "in no known range%s",
                address_is_forgotten(map.record, one->query)
                    ? ", but perhaps in an allocation that was not kept"
                    : "");
        screen_break(&output->screen);
        if (output->is_full && one->allocation)
            put_stacks(output, map.record, one->allocation);
    }
}
