#include "triage/stored.h"

#include "base/text_file.h"
#include "triage/record.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum records_sign records_sign_in(struct span start)
{
    struct text letters = {0};
    for (size_t i = 0; i < start.size; i++)
        text_append(&letters, (const char *)start.bytes + i, start.bytes[i] != 0);
    const char *text = text_string(&letters);
    bool has_records = strstr(text, "\"record_version\""),
         is_plain =
             letters.length == start.size && text[strspn(text, "\xef\xbb\xbf\r\n\t 0123456789:")] == '{';
    enum records_sign sign = has_records && is_plain                            ? RECORDS_AS_WRITTEN
                             : has_records && strstr(text, "\"archive_entry\"") ? RECORDS_OTHERWISE
                                                                                : NO_RECORDS;
    text_free(&letters);
    return sign;
}

static bool begins_with_a_record(const char *path)
{
    uint8_t start[256];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = descriptor >= 0 ? read(descriptor, start, sizeof start) : 0;
    if (descriptor >= 0)
        close(descriptor);
    return size > 0 && records_sign_in((struct span){start, (size_t)size}) == RECORDS_AS_WRITTEN;
}

// A line may begin with the "3: " of srun --label.
static failure *read_records(struct triage *triage, const char *path, const struct record_source *source)
{
    struct text_file file;
    failure *error = text_file_open(&file, path);
    for (const char *line; !error && (line = text_file_line(&file));) {
        size_t digits = strspn(line, "0123456789");
        struct core_record record;
        failure *problem =
            *line ? record_parse(line + (line[digits] == ':' ? digits + 1 : 0), triage, &record) : NULL;
        if (problem)
            damage_note(source->damage, "%s: line %zu: %s", file.name, file.number, problem->message);
        else if (*line)
            ARRAY_ADD(&triage->records, record);
        if (!problem && *line && source->echo)
            record_write(&record, source->echo);
        failure_free(problem);
    }
    return text_file_close(&file, error);
}

failure *triage_read_records(struct triage *triage, struct search_result *found,
                             const struct record_source *source)
{
    struct stat output = {0};
    fstat(STDOUT_FILENO, &output);
    failure *error = NULL;
    size_t kept = 0;
    for (size_t i = 0; !error && i < found->files.count; i++) {
        struct found_file file = found->files.items[i];
        struct stat status;
        bool is_regular = stat(file.path, &status) == 0 && S_ISREG(status.st_mode);
        if (is_regular && status.st_dev == output.st_dev && status.st_ino == output.st_ino)
            continue;
        if ((source->takes_any && (file.is_named || same_text(strrchr(file.path, '.'), ".jsonl"))) ||
            (is_regular && begins_with_a_record(file.path)))
            error = read_records(triage, file.path, source);
        else
            found->files.items[kept++] = file;
    }
    found->files.count = kept;
    return error;
}

static void add_signatures(struct triage *triage, json *object)
{
    static const char *const lists[] = {"buckets", "faults", "other_faults"};
    triage_add_known(triage, json_text_at(json_object_object_get(object, "signature"), "loose"));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json *list = json_object_object_get(object, lists[i]);
        for (size_t j = 0; json_object_is_type(list, json_type_array) && j < json_object_array_length(list);
             j++)
            add_signatures(triage, json_object_array_get_idx(list, j));
    }
}

// JSON may be spread over lines, as jq writes it.
failure *triage_read_known(struct triage *triage, const char *path)
{
    struct text_file file;
    struct json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return fail_memory();
    failure *error = text_file_open(&file, path);
    bool in_json = false;
    for (const char *line; !error && (line = text_file_line(&file));) {
        if (!in_json && *line != '{') {
            if (*line && *line != '#' && !strchr(line, '|') && !same_text(line, "idle"))
                error = fail(CUDBGCORE_INVALID, "%s: line %zu is neither a signature nor our JSON", path,
                             file.number);
            char *signature = with_plain_spaces(&triage->arena, line),
                 *comment = signature ? strstr(signature, " # ") : NULL;
            if (comment)
                *comment = 0;
            triage_add_known(triage, signature);
            continue;
        }
        json *object = json_parse(tokener, line, (int)strnlen(line, INT32_MAX));
        in_json = json_tokener_get_error(tokener) == json_tokener_continue;
        if (!object && !in_json)
            error = fail(CUDBGCORE_INVALID, "%s: line %zu: %s", path, file.number,
                         json_tokener_error_desc(json_tokener_get_error(tokener)));
        add_signatures(triage, object);
        json_object_put(object);
    }
    json_tokener_free(tokener);
    triage->has_known = true;
    return text_file_close(&file,
                           error || !in_json ? error : fail(CUDBGCORE_INVALID, "%s: its JSON is cut", path));
}
