// The address map, the recorded calls, and the buffers that were asked for.
#include "analysis/host/launches.h"
#include "analysis/memory/buffer.h"
#include "analysis/threads/selection.h"
#include "base/phrase.h"
#include "eval/scalars.h"
#include "page/parts.h"
#include "json/array.h"
#include "json/host.h"
#include "json/records.h"

enum { RANGES_SHARE = 8, CALLS_SHARE = 16, MOST_ROWS = 300, BUFFERS_SHARE = 45, MOST_CHANNELS = 4 };
enum { MOST_LAUNCHES = 16 };

// Outwards from the bad address.
static void add_ranges(struct core_page *page, struct address_map map)
{
    const struct host_record *record = map.record;
    const struct access *access =
        page->diagnosis.faults.list.count ? page->diagnosis.faults.list.items[0]->access : NULL;
    size_t count = record->allocations.count, shown = 0;
    size_t above = access
                       ? ARRAY_RANK(&record->allocations, address, access->lanes[access->focus].address.value)
                       : 0,
           below = above;
    document_add(page->document, "source", json_text(map.is_recorded ? "notes" : "dumped"));
    document_begin_list(page->document, "ranges");
    for (; shown < MIN(count, (size_t)MOST_ROWS) && (shown < 2 || page_has_room(page, RANGES_SHARE));
         shown++) {
        size_t next = below && (above == count || shown % 2 == 0) ? --below : above++;
        document_add_item(page->document,
                          allocation_record(page->program, record, &record->allocations.items[next]));
    }
    if (shown < count)
        page_leave_out(page, "The address map has %zu of %s; cudbg-core maps lists all.", shown,
                       counted(count, "range").text);
}

// How a recorded call fits a grid that is on the GPU.
struct launched {
    enum launch_match match;
    bool has_faulted;
};

static void note_launch(struct core_page *page, struct map *by_call, const struct grid *grid,
                        bool has_faulted)
{
    struct launch launch = launch_find(page->program, grid);
    for (size_t i = 0; i < MIN(launch.site_count, (size_t)MOST_LAUNCHES); i++) {
        uint64_t number = launch.sites[i].first->number;
        struct launched *launched = map_get(by_call, &number, sizeof number)
                                        ? NULL
                                        : map_put_new(by_call, &number, sizeof number, sizeof *launched);
        if (launched)
            *launched = (struct launched){launch.match, has_faulted};
    }
}

static void note_launches(struct core_page *page, struct map *by_call)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    for (size_t i = 0; i < MIN(diagnosis->faults.list.count, (size_t)MOST_LAUNCHES); i++)
        if (diagnosis->faults.list.items[i]->focus.warp)
            note_launch(page, by_call, diagnosis->faults.list.items[i]->focus.warp->block->grid, true);
    for (size_t i = 0; i < MIN(diagnosis->groups.count, (size_t)MOST_LAUNCHES); i++)
        note_launch(page, by_call, diagnosis->groups.items[i]->grid, false);
}

// The latest, and however old they are, those that the report speaks of.
static void add_calls(struct core_page *page, const struct host_record *host)
{
    size_t count = host->calls.count, shown = 0, skipped = 0;
    struct map by_call = {0};
    note_launches(page, &by_call);
    document_begin_list(page->document, "calls");
    for (size_t i = count; i-- > 0;) {
        const struct api_call_row *call = &host->calls.items[i];
        const struct launched *launched = map_get(&by_call, &(uint64_t){call->number}, sizeof(uint64_t));
        if (!launched && ((call->returned && shown >= MOST_ROWS) || !page_has_room(page, CALLS_SHARE))) {
            skipped++;
            continue;
        }
        json *record = api_call_record(page->program, host, call);
        json_set(record, "match", launched ? json_text(launch_match_name(launched->match)) : NULL);
        json_set(record, "faulted", json_flag(launched && launched->has_faulted));
        json_set(record, "later_left_out", json_count(skipped));
        document_add_item(page->document, record);
        shown++;
        skipped = 0;
    }
    document_add(page->document, "earlier_left_out", json_count(skipped));
    map_free(&by_call, NULL);
    if (shown < count)
        page_leave_out(page, "Calls has %zu of %s; cudbg-core history --all lists all.", shown,
                       counted(count, "recorded call").text);
}

void page_add_host(struct core_page *page)
{
    struct address_map map = address_map_of(page->program);
    html_begin_document(page->html, page->program);
    add_ranges(page, map);
    add_calls(page, map.record);
    host_threads_json(page->document, page->diagnosis.host_core);
    html_end_document(page->html, page->number, "host");
}

static bool add_stretch(void *list, const struct buffer *buffer, const struct stretch *stretch)
{
    if (!stretch->bytes)
        return true;
    json *record = json_record();
    json_set(record, "first", json_count(stretch->first));
    json_set(record, "bytes", json_hex(stretch->bytes, stretch->count * element_size(buffer)));
    json_append(list, record);
    return true;
}

static json *buffer_record(const struct buffer *buffer, const struct buffer_request *request)
{
    static const char *const specials[] = {"ieee", "nan", "none"};
    const struct float_format *format = buffer->type ? float_format_of(buffer->type) : NULL;
    json *record = json_record(), *stretches = json_list();
    json_set(record, "name", json_text(request->expression));
    json_set(record, "space", json_text(space_name(buffer->address.space)));
    json_set(record, "address", json_address(buffer->address.offset));
    json_set(record, "type", type_record(buffer->type));
    json_set(record, "count", json_count(buffer->count));
    json_set(record, "size", json_count(element_size(buffer)));
    json_set(record, "signed", json_flag(buffer->type && type_is_signed(buffer->type)));
    json_set(record, "exponent_bits", json_count(format ? format->exponent_bits : 0));
    json_set(record, "mantissa_bits", json_count(format ? format->mantissa_bits : 0));
    json_set(record, "specials", format ? json_text(specials[format->specials]) : NULL);
    // An array's own shape is rows by columns, perhaps by channels. Any outer dimensions are stacked.
    const struct array *array = request->shape[0] ? NULL : buffer_shape(buffer);
    unsigned rank = array ? array->rank : 0;
    uint64_t channels = rank > 2 && array->shape[rank - 1] <= MOST_CHANNELS ? (uint64_t)array->shape[--rank]
                                                                            : MAX(request->shape[2], 1);
    json_set(record, "width",
             json_count(rank > 1            ? (uint64_t)array->shape[rank - 1]
                        : request->shape[1] ? request->shape[0]
                                            : 0));
    json_set(record, "channels", json_count(channels));
    json_set(record, "shape", array ? numbers_record(array->shape, array->rank) : NULL);
    buffer_visit(buffer, add_stretch, stretches);
    json_set(record, "stretches", stretches);
    return record;
}

static failure *add_buffer(struct core_page *page, const struct viewpoint *viewpoint, const struct lane *lane,
                           const struct buffer_request *request, uint64_t *room)
{
    uint64_t count = request->shape[0] * MAX(request->shape[1], 1) * MAX(request->shape[2], 1);
    struct buffer buffer;
    failure *error =
        buffer_locate(request->expression, viewpoint, lane,
                      (struct buffer_choices){request->type, .count = {count != 0, count}}, &buffer);
    if (error)
        return error;
    uint64_t size = buffer.count * element_size(&buffer);
    if (size > *room)
        return fail(CUDBGCORE_INVALID,
                    "%s takes %s, and the page has room for %s more; mem -o FILE.npy exports any size",
                    request->expression, size_phrase(size).text, size_phrase(*room).text);
    *room -= size;
    document_add_item(page->document, buffer_record(&buffer, request));
    return NULL;
}

static json *refusal_record(const struct buffer_request *request, const failure *error)
{
    json *record = json_record();
    json_set(record, "name", json_text(request->expression));
    json_set(record, "problem", json_text(error->message));
    return record;
}

failure *page_add_buffers(struct core_page *page)
{
    struct program *program = page->program;
    struct lane lane = {0};
    failure *error = page->plan->buffer_count && page->diagnosis.census.threads
                         ? selection_pick(program, &(struct selection){0}, &lane)
                         : NULL;
    struct viewpoint viewpoint = viewpoint_of(program, &program->arena, lane.warp ? &lane : NULL);
    viewpoint.looks_outward = true;
    uint64_t room = page->plan->budget / 100 * BUFFERS_SHARE / 2;
    html_begin_document(page->html, page->program);
    document_begin_list(page->document, "buffers");
    for (size_t i = 0; !error && i < page->plan->buffer_count; i++) {
        const struct buffer_request *request = &page->plan->buffers[i];
        error = add_buffer(page, &viewpoint, lane.warp ? &lane : NULL, request, &room);
        if (error)
            document_add_item(page->document, refusal_record(request, error));
        error = page_forgive(page, "--buffer", request->expression, error);
    }
    html_end_document(page->html, page->number, "buffers");
    return error;
}
