#include "host/process.h"

#include "launchers.h"

// "55d0c3a00000-55d0c3a21000 rw-p 00000000 00:00 0    [heap]". Paths are not kept.
static void add_mapping(struct host_record *record, const char *line)
{
    char *rest;
    uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + (*rest == '-'), &rest, 16);
    const char *name = rest + strcspn(rest, "/[");
    // What cannot be read is address space that is merely reserved, as all device memory is.
    if (end <= start || !starts_with(rest, " r") || starts_with(name, "/dev/nvidia"))
        return;
    HOST_ADD(record, mappings,
             {start, end - start,
              starts_with(name, "[heap]")   ? MAPPING_HEAP
              : starts_with(name, "[stack") ? MAPPING_STACK
              : *name == '/'                ? MAPPING_FILE
                                            : MAPPING_ANONYMOUS});
}

void process_add_mappings(struct host_record *record, struct span maps)
{
    const uint8_t *end;
    for (size_t at = 0; at < maps.size && (end = memchr(maps.bytes + at, '\n', maps.size - at));
         at = (size_t)(end - maps.bytes) + 1) {
        char line[128] = "";
        memcpy(line, maps.bytes + at, MIN((size_t)(end - maps.bytes) - at, sizeof line - 1));
        add_mapping(record, line);
    }
}

const char *environment_value(struct span environment, const char *name)
{
    for (struct cursor cursor = cursor_at(environment, 0); cursor_left(&cursor);) {
        const char *entry = cursor_string(&cursor);
        if (starts_with(entry, name) && entry[strlen(name)] == '=')
            return entry + strlen(name) + 1;
    }
    return NULL;
}

static const char *read_variable(const void *environment, const char *name)
{
    return environment_value(*(const struct span *)environment, name);
}

void process_describe(uint32_t pid, const char *host, struct process_files files, struct host_record *record)
{
    struct rank rank = read_rank(read_variable, &files.environment);
    struct process_row process = {
        .pid = pid,
        .host = host_add_string(record, host),
        .rank_variable = host_add_string(record, rank.variable),
        .rank = rank.rank,
        .local_rank = rank.local_rank,
        .world_size = rank.world_size,
        .job = host_add_string(record, read_job(read_variable, &files.environment).text)};
    host_set_command(record, &process, files.command);
    HOST_ADD(record, process, process);
    process_add_mappings(record, files.maps);
}
