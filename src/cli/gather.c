#include "cli/gather.h"

#include "base/processors.h"
#include "cli/text_file.h"
#include "launch/read_many.h"
#include "triage/record.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_PATIENCE = 60 };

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
static failure *read_known(struct triage *triage, const char *path)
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

// A bad line costs only itself. One may begin with the "3: " of srun --label.
static failure *merge_file(struct request *request, struct triage *triage, const char *path)
{
    struct text_file file;
    failure *error = text_file_open(&file, path);
    for (const char *line; !error && (line = text_file_line(&file));) {
        size_t digits = strspn(line, "0123456789");
        struct core_record record;
        failure *problem =
            *line ? record_parse(line + (line[digits] == ':' ? digits + 1 : 0), &triage->arena, &record)
                  : NULL;
        if (problem)
            damage_note(&request->session.damage, "%s: line %zu: %s", file.name, file.number,
                        problem->message);
        else if (*line)
            ARRAY_ADD(&triage->records, record);
        if (!problem && *line && request->options.jsonl)
            record_write(&record, stdout);
        failure_free(problem);
    }
    return text_file_close(&file, error);
}

static bool begins_with_a_record(const char *path)
{
    char start[256] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_read = descriptor >= 0 && read(descriptor, start, sizeof start - 1) > 0;
    if (descriptor >= 0)
        close(descriptor);
    return is_read && start[strspn(start, "\xef\xbb\xbf\r\n\t 0123456789:")] == '{' &&
           strstr(start, "\"record_version\"");
}

// Takes the files of records out of those found. What is left may hold cores, which count all the same.
static failure *merge(struct request *request, struct gathering *gathering)
{
    struct stat output = {0};
    fstat(STDOUT_FILENO, &output);
    failure *error = NULL;
    size_t kept = 0;
    for (size_t i = 0; !error && i < gathering->found.files.count; i++) {
        struct found_file file = gathering->found.files.items[i];
        struct stat status;
        bool is_regular = stat(file.path, &status) == 0 && S_ISREG(status.st_mode);
        if (is_regular && status.st_dev == output.st_dev && status.st_ino == output.st_ino)
            continue;
        if ((request->options.merge && (file.is_named || same_text(strrchr(file.path, '.'), ".jsonl"))) ||
            (is_regular && begins_with_a_record(file.path)))
            error = merge_file(request, &gathering->triage, file.path);
        else
            gathering->found.files.items[kept++] = file;
    }
    gathering->found.files.count = kept;
    return error;
}

// Finding nothing is an answer only for a folder in which nothing was expected.
static failure *check_found(const struct request *request, const struct gathering *gathering, size_t files)
{
    if (gathering->triage.records.count)
        return NULL;
    if (request->options.merge)
        return request->session.damage.count || (files && gathering->found.files.count == files)
                   ? fail(CUDBGCORE_INVALID,
                          "no record could be read; --merge takes what triage --jsonl writes")
                   : NULL;
    return gathering->found.has_folder
               ? NULL
               : fail(CUDBGCORE_NOT_A_CORE, "no GPU core among those files; inspect says what one is, and "
                                            "piped records need --merge");
}

failure *gather_check(const struct options *options)
{
    if ((options->jobs.present && options->jobs.value == 0) || options->expect.value > LIMIT_RANKS)
        return fail(CUDBGCORE_INVALID, "-j must be at least 1, and --expect at most %d", LIMIT_RANKS);
    return NULL;
}

failure *gather(struct request *request, struct gathering *gathering)
{
    const struct options *options = &request->options;
    struct triage *triage = &gathering->triage;
    triage->expected = options->expect;
    failure *error = options->known ? read_known(triage, options->known) : NULL;
    for (size_t i = 0; !error && i < options->operand_count; i++)
        error = search_path(options->operands[i], &gathering->found);
    size_t files = gathering->found.files.count;
    if (!error && gathering->takes_records)
        error = merge(request, gathering);
    struct file_batch batch = {&gathering->found,
                               triage,
                               options->jobs.present ? options->jobs.value : processor_count(),
                               options->timeout > 0 ? options->timeout : USUAL_PATIENCE,
                               options->max_unpacked,
                               options->host,
                               options->jsonl ? stdout : NULL,
                               gathering->takes_records};
    if (error || (error = read_many(&batch)) || (error = check_found(request, gathering, files)))
        return error;
    if (!(error = triage_conclude(triage)) && triage->repeated)
        damage_note(&request->session.program.notices, "left out %s",
                    counted(triage->repeated, "repeated record").text);
    if (triage->damaged > triage->unsearched)
        damage_note(&request->session.damage, "%zu of %s cut or damaged",
                    triage->damaged - triage->unsearched, counted(triage->cores, "core").text);
    if (triage->unsearched)
        damage_note(&request->session.damage, "%s could not be searched for cores",
                    counted(triage->unsearched, "place").text);
    return error;
}

void gathering_free(struct gathering *gathering)
{
    triage_free(&gathering->triage);
    search_free(&gathering->found);
}
