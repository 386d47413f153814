#include "triage/record.h"

#include "core/notes.h"
#include "triage/json_members.h"
#include "triage/record_hang.h"
#include "words/fault.h"
#include "words/frame.h"
#include "words/hang.h"
#include "words/headline.h"
#include "json/records.h"

enum { RECORD_VERSION = 2, MOST_GROUPS = 3, LONGEST_TEXT = 1000 };

static const char *const rank_sources[] = {NULL, "notes", "file_name"};

static struct optional known(int32_t number)
{
    return (struct optional){number >= 0, (uint64_t)MAX(number, 0)};
}

static const char *finish_clipped(struct text *text, struct arena *arena)
{
    if (text->length > LONGEST_TEXT) {
        text_truncate(text, LONGEST_TEXT);
        text_add(text, "...");
    }
    return text->length ? text_finish(text, arena) : NULL;
}

static void describe_fault(struct core_record *record, const struct fault *fault, struct text *place)
{
    const struct frame *frame = fault_frame(fault);
    if (frame)
        add_place(place, frame);
    record->kernel = fault->kernel ? fault->kernel->qualified : NULL;
    record->has_lines = frame && frame->site->line;
    const struct access *access = fault->access;
    record->has_null_address =
        access && access->lane_count && access->lanes[access->focus].address.flaws & FLAW_NULL;
}

static void describe_hang(struct core_record *record, const struct diagnosis *diagnosis, struct text *place)
{
    for (size_t i = 0; i < MIN(diagnosis->groups.count, (size_t)MOST_GROUPS); i++) {
        text_add(place, i ? "; " : "");
        add_group_place(place, diagnosis->groups.items[i]);
    }
    for (size_t i = 0; i < diagnosis->absences.count; i++)
        record->has_exited_warps |= diagnosis->absences.items[i].exited.count != 0;
    text_add(place, record->has_exited_warps ? "; some warps have exited" : "");
    const struct group *own_group = NULL;
    struct text own_place = {0};
    record->standing = standing_of(diagnosis, &own_group);
    if (own_group)
        add_group_place(&own_place, own_group);
    record->standing.own_place = finish_clipped(&own_place, &diagnosis->program->arena);
    record->launches = launch_tally_of(diagnosis->program);
    if (diagnosis->groups.count == 0)
        return;
    const struct group *group = diagnosis->groups.items[0];
    const struct names *kernel = place_names(grid_kernel(diagnosis->program, group->grid));
    record->kernel = kernel ? kernel->qualified : "??";
    record->has_lines = group->frames.count && group->frames.items->site->line;
}

// The faults are in the order of their signatures.
static void list_other_signatures(struct core_record *record, const struct faults *faults,
                                  struct arena *arena)
{
    struct signature *others = ARENA_NEW(arena, struct signature, faults->list.count);
    for (size_t i = 1; others && i < faults->list.count; i++)
        if (!same_text(faults->list.items[i]->signature.exact, faults->list.items[i - 1]->signature.exact))
            others[record->other_count++] = faults->list.items[i]->signature;
    record->other_signatures = others;
}

void record_fill(struct core_record *record, const struct diagnosis *diagnosis, struct arena *arena)
{
    struct core *core = diagnosis->program->core;
    const struct host_record *notes = core_host_record(core);
    struct text summary = {0}, place = {0}, time = {0};
    add_headline(&summary, diagnosis);
    const struct device *device = diagnosis->device;
    if (diagnosis->faults.list.count)
        describe_fault(record, diagnosis->faults.list.items[0], &place);
    else
        describe_hang(record, diagnosis, &place);
    list_other_signatures(record, &diagnosis->faults, arena);
    text_add(&time, dump_time(core, true).text);
    record->verdict = diagnosis->verdict;
    record->signature = diagnosis->signature;
    record->signature_version = SIGNATURE_VERSION;
    record->summary = finish_clipped(&summary, arena);
    record->place = finish_clipped(&place, arena);
    record->time = finish_clipped(&time, arena);
    record->is_shrunk = core->coverage.origin == ORIGIN_SHRUNK;
    record->visible_gpus = core->devices.count;
    record->warning = core->damage->count ? core->damage->messages[0] : NULL;
    if (diagnosis->verdict == VERDICT_UNKNOWN)
        record->problem = record->warning ? record->warning : record->summary;
    if (device) {
        record->gpu_name = device->name;
        record->gpu_pci =
            arena_printf(arena, "%02" PRIx32 ":%02" PRIx32, device->row.pci_bus, device->row.pci_device);
    }
    if (notes) {
        const struct process_row *process = notes->process.items;
        record->host = host_string(notes, process->host);
        record->job = notes->job;
        record->rank = known(process->rank);
        record->rank_source = record->rank.present ? RANK_FROM_NOTES : RANK_UNKNOWN;
        record->world_size = known(process->world_size);
        record->pid = (struct optional){true, process->pid};
    }
}

json *member_record(const struct core_record *record)
{
    json *member = json_record();
    json_set(member, "host", json_text(record->host));
    json_set(member, "path", json_text(record->path));
    json_set(member, "archive_entry", json_text(record->entry));
    json_set(member, "rank", json_optional(record->rank));
    return member;
}

static const struct {
    const char *name;
    size_t offset;
} texts[] =
    {
        {"node", offsetof(struct core_record, node)},
        {"problem", offsetof(struct core_record, problem)},
        {"summary", offsetof(struct core_record, summary)},
        {"place", offsetof(struct core_record, place)},
        {"kernel", offsetof(struct core_record, kernel)},
        {"time", offsetof(struct core_record, time)},
        {"gpu_name", offsetof(struct core_record, gpu_name)},
        {"gpu_pci", offsetof(struct core_record, gpu_pci)},
        {"warning", offsetof(struct core_record, warning)},
        {"job", offsetof(struct core_record, job)},
},
  flags[] = {
      {"unsearched", offsetof(struct core_record, is_unsearched)},
      {"shrunk", offsetof(struct core_record, is_shrunk)},
      {"has_lines", offsetof(struct core_record, has_lines)},
      {"has_exited_warps", offsetof(struct core_record, has_exited_warps)},
      {"has_null_address", offsetof(struct core_record, has_null_address)},
};

void record_write(const struct core_record *record, FILE *stream)
{
    if (heap_ran_out())
        return;
    struct document document = {stream};
    document_add(&document, "record_version", json_count(RECORD_VERSION));
    document_add(&document, "member", member_record(record));
    document_add(&document, "verdict",
                 json_text(verdict_name(record->problem ? VERDICT_UNKNOWN : record->verdict)));
    document_add(&document, "signature", signature_record(record->signature, record->signature_version));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        document_add(&document, texts[i].name,
                     json_text(*(const char *const *)((const char *)record + texts[i].offset)));
    document_add(&document, "rank_source", json_text(rank_sources[record->rank_source]));
    document_add(&document, "world_size", json_optional(record->world_size));
    document_add(&document, "pid", json_optional(record->pid));
    document_add(&document, "visible_gpus", json_count(record->visible_gpus));
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        document_add(&document, flags[i].name,
                     json_flag(*(const bool *)((const char *)record + flags[i].offset)));
    bool is_hang = !record->problem && record->verdict == VERDICT_NO_FAULT;
    document_add(&document, "standing", is_hang ? standing_record(&record->standing) : NULL);
    document_add(&document, "launches", launches_record(&record->launches));
    document_begin_list(&document, "other_faults");
    for (size_t i = 0; i < record->other_count; i++) {
        json *other = json_record();
        json_set(other, "signature",
                 signature_record(record->other_signatures[i], record->signature_version));
        document_add_item(&document, other);
    }
    document_end(&document);
}

// Most records of a job have the same few.
static const char *take_normal(json *signature, const char *name, struct triage *triage)
{
    const char *stored = json_text_at(signature, name);
    const char **normal = stored ? map_get(&triage->spellings, stored, strlen(stored)) : NULL;
    if (stored && !normal &&
        (normal = map_put_new(&triage->spellings, stored, strlen(stored), sizeof *normal))) {
        struct text text = {0};
        add_normal_signature(&text, stored);
        *normal = text_finish(&text, &triage->arena);
    }
    return normal ? *normal : NULL;
}

static struct signature take_signature(json *object, struct triage *triage)
{
    json *signature = json_object_object_get(object, "signature");
    return (struct signature){take_normal(signature, "exact", triage),
                              take_normal(signature, "loose", triage)};
}

// False when one is malformed. A record from before signature version 2 lists none.
static bool take_other_signatures(json *object, struct triage *triage, struct core_record *record)
{
    json *list = json_object_object_get(object, "other_faults");
    if (!json_object_is_type(list, json_type_array))
        return list == NULL;
    size_t count = json_object_array_length(list);
    struct signature *others = count ? ARENA_NEW(&triage->arena, struct signature, count) : NULL;
    for (size_t i = 0; others && i < count; i++) {
        others[i] = take_signature(json_object_array_get_idx(list, i), triage);
        if (!others[i].loose || !others[i].exact)
            return false;
    }
    record->other_signatures = others;
    record->other_count = others ? count : 0;
    return record->other_count == count;
}

static failure *read_record(json *object, struct triage *triage, struct core_record *record)
{
    struct arena *arena = &triage->arena;
    json *member = json_object_object_get(object, "member"),
         *signature = json_object_object_get(object, "signature");
    struct optional version = take_number(object, "record_version");
    if (!version.value)
        return fail(CUDBGCORE_INVALID, "it is not a record of triage --jsonl");
    if (version.value > RECORD_VERSION)
        return fail(CUDBGCORE_INVALID, "its record version is %" PRIu64 ", which needs a later release",
                    version.value);
    *record = (struct core_record){.path = take_text(member, "path", arena),
                                   .entry = take_text(member, "archive_entry", arena),
                                   .host = take_text(member, "host", arena),
                                   .rank = take_number(member, "rank"),
                                   .world_size = take_number(object, "world_size"),
                                   .pid = take_number(object, "pid"),
                                   .signature_version = take_number(signature, "version").value,
                                   .signature = take_signature(object, triage),
                                   .record_version = version.value,
                                   .visible_gpus = take_number(object, "visible_gpus").value};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *(bool *)((char *)record + flags[i].offset) = take_flag(object, flags[i].name);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *(const char **)((char *)record + texts[i].offset) = take_text(object, texts[i].name, arena);
    while (record->verdict < VERDICT_UNKNOWN &&
           !same_text(json_text_at(object, "verdict"), verdict_name(record->verdict)))
        record->verdict++;
    record->rank_source = !record->rank.present                                     ? RANK_UNKNOWN
                          : same_text(json_text_at(object, "rank_source"), "notes") ? RANK_FROM_NOTES
                                                                                    : RANK_FROM_NAME;
    bool has_verdict = record->verdict != VERDICT_UNKNOWN && record->signature.loose &&
                       record->signature.exact && record->summary &&
                       take_other_signatures(object, triage, record);
    record->is_unsearched &= record->problem != NULL;
    if (!record->path || !(record->problem || has_verdict))
        return fail(CUDBGCORE_DAMAGED, "the record lacks its path, verdict or signature");
    return record_take_hang(object, arena, record)
               ? NULL
               : fail(CUDBGCORE_DAMAGED, "the record's standing or launches are malformed");
}

failure *record_parse(const char *line, struct triage *triage, struct core_record *record)
{
    struct json_tokener *tokener = triage->tokener = triage->tokener ? triage->tokener : json_tokener_new();
    if (!tokener)
        return fail_memory();
    json_tokener_reset(tokener);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json *object = json_parse(tokener, line, -1);
    failure *error = object ? read_record(object, triage, record)
                            : fail(CUDBGCORE_DAMAGED, "it is not one whole JSON object (%s)",
                                   json_tokener_error_desc(json_tokener_get_error(tokener)));
    json_object_put(object);
    return error;
}
