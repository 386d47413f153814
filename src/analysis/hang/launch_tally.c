#include "analysis/hang/launch_tally.h"

#include "analysis/hang/collective.h"
#include "analysis/host/host_trace.h"
#include "core/notes.h"
#include "cubin/label.h"

struct counting {
    struct program *program;
    const struct host_record *record;
    struct map labels; // by string_ref; NULL for a kernel that is no collective
    struct launch_kind *kinds;
    size_t kind_count;
};

static const char *collective_label(struct counting *counting, string_ref kernel)
{
    const char **label = map_get(&counting->labels, &kernel, sizeof kernel);
    const char *mangled = host_string(counting->record, kernel);
    if (!label && (label = map_put_new(&counting->labels, &kernel, sizeof kernel, sizeof *label)) &&
        mangled) {
        const struct names *names = program_names(counting->program, mangled);
        if (names && launches_collective(names->qualified))
            *label = label_of(&counting->program->arena, names).qualified;
    }
    return label ? *label : NULL;
}

static const char *site_of(const struct counting *counting, const struct api_call_row *call)
{
    struct host_trace trace = host_trace(counting->program, counting->record, call->stack, call->kernel);
    if (trace.user == trace.count)
        return NULL;
    struct text site = {0};
    add_host_position(&site, &trace.frames[trace.user]);
    return text_finish(&site, &counting->program->arena);
}

// 0 when there is no letter left.
static char letter_of(struct counting *counting, struct launch_kind kind)
{
    size_t index = 0;
    while (index < counting->kind_count && !(same_text(counting->kinds[index].name, kind.name) &&
                                             same_text(counting->kinds[index].site, kind.site)))
        index++;
    if (index == MOST_LAUNCH_KINDS)
        return 0;
    counting->kinds[index] = kind;
    counting->kind_count = MAX(counting->kind_count, index + 1);
    return (char)('a' + index);
}

static bool is_counted_whole(const struct host_record *record)
{
    return record->launch_counts.count || record->process.items->calls_made == record->calls.count;
}

struct launch_tally launch_tally_of(struct program *program)
{
    const struct host_record *record = core_recording(program->core);
    if (!record || !is_counted_whole(record))
        return (struct launch_tally){0};
    struct counting counting = {program, record,
                                .kinds = ARENA_NEW(&program->arena, struct launch_kind, MOST_LAUNCH_KINDS)};
    char *letters = ARENA_NEW(&program->arena, char, MOST_LATEST_LAUNCHES + 1);
    if (!counting.kinds || !letters)
        return (struct launch_tally){0};
    uint64_t count = 0;
    size_t kept = 0;
    bool has_graphs = false;
    for (size_t i = record->calls.count; i--;) {
        const struct api_call_row *call = &record->calls.items[i];
        const char *name = call->kind == API_LAUNCH && !(call->flags & CALL_CAPTURED)
                               ? collective_label(&counting, call->kernel)
                               : NULL;
        has_graphs |= call->kind == API_LAUNCH_GRAPH;
        if (name && count++ == kept && kept < MOST_LATEST_LAUNCHES)
            kept += (letters[MOST_LATEST_LAUNCHES - 1 - kept] =
                         letter_of(&counting, (struct launch_kind){name, site_of(&counting, call)})) != 0;
    }
    for (size_t i = 0; i < record->launch_counts.count; i++)
        if (collective_label(&counting, record->launch_counts.items[i].kernel))
            count += record->launch_counts.items[i].count;
    map_free(&counting.labels, NULL);
    return (struct launch_tally){
        {true, count}, counting.kinds, counting.kind_count, letters + MOST_LATEST_LAUNCHES - kept,
        kept,          has_graphs};
}
