#include "core/host_record.h"

#include "base/text.h"
#include "command_line.h"

void host_record_free(struct host_record *record)
{
#define FREE_TABLE(kind, member, type) free(record->member.items);
    HOST_TABLES(FREE_TABLE)
    map_free(&record->waits, NULL);
    *record = (struct host_record){0};
}

const char *host_string(const struct host_record *record, string_ref string)
{
    struct span strings = {(const uint8_t *)record->strings.items, record->strings.count};
    return string ? span_string(strings, string) : NULL;
}

struct host_stack host_stack(const struct host_record *record, stack_ref stack)
{
    const struct stack_row *row =
        stack && stack <= record->stacks.count ? &record->stacks.items[stack - 1] : NULL;
    if (!row || !row->frame_count || !range_fits(row->first_frame, row->frame_count, record->frames.count))
        return (struct host_stack){0};
    return (struct host_stack){record->frames.items + row->first_frame, row->frame_count};
}

const struct host_module_row *host_module(const struct host_record *record, module_ref module)
{
    return module && module <= record->modules.count ? &record->modules.items[module - 1] : NULL;
}

const char *host_build_id(const struct host_record *record, const struct host_module_row *module)
{
    const char *build_id = host_string(record, module->build_id);
    return build_id ? build_id : "";
}

string_ref host_next_word(const struct host_record *record, string_ref word)
{
    const char *text = host_string(record, word);
    word = text ? word + (string_ref)strlen(text) + 1 : record->process.items->command;
    return host_string(record, word) ? word : 0;
}

string_ref host_add_bytes(struct host_record *record, const char *bytes, size_t size)
{
    if (!bytes)
        return 0;
    if (record->strings.count == 0)
        HOST_ADD(record, strings, {0});
    size_t start = record->strings.count;
    for (size_t i = 0; i < size; i++)
        HOST_ADD(record, strings, {bytes[i]});
    HOST_ADD(record, strings, {0});
    return (string_ref)start;
}

string_ref host_add_string(struct host_record *record, const char *string)
{
    return host_add_bytes(record, string, string ? strlen(string) : 0);
}

void host_add_notice(struct host_record *record, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    HOST_ADD(record, notices, {host_add_string(record, text_string(&text))});
    text_free(&text);
}

void host_set_command(struct host_record *record, struct process_row *process, struct span words)
{
    struct command_line command;
    clean_command((const char *)words.bytes, words.size, &command);
    process->command = host_add_bytes(record, command.words, command.size);
    process->word_count = command.count;
}

const char *allocation_kind_name(uint32_t kind)
{
    static const char *const names[] = {"unknown",    "device", "managed", "pinned",
                                        "registered", "pooled", "mapped",  "imported"};
    return names[kind < COUNT_OF(names) ? kind : 0];
}

const char *api_call_kind_name(uint32_t kind)
{
    static const char *const names[] = {"other",  "allocate",     "free", "copy", "fill", "load", "unload",
                                        "launch", "launch_graph", "wait", "wait", "wait", "reset"};
    return names[kind < COUNT_OF(names) ? kind : 0];
}

const char *mapping_kind_name(uint32_t kind)
{
    static const char *const names[] = {"unknown", "anonymous", "heap", "stack", "file"};
    return names[kind < COUNT_OF(names) ? kind : 0];
}
