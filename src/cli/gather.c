#include "cli/gather.h"

#include "base/processors.h"
#include "cli/text_file.h"
#include "launch/survey.h"
#include "view/triage.h"

enum { USUAL_PATIENCE = 60 };

static void add_signatures(struct triage *triage, json *object)
{
    json *buckets = json_object_object_get(object, "buckets");
    triage_add_known(triage, json_text_at(json_object_object_get(object, "signature"), "loose"));
    for (size_t i = 0; json_object_is_type(buckets, json_type_array) && i < json_object_array_length(buckets);
         i++)
        add_signatures(triage, json_object_array_get_idx(buckets, i));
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
        json *object = json_tokener_parse_ex(tokener, line, (int)strnlen(line, INT32_MAX));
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
            damage_note(&request->damage, "%s: line %zu: %s", file.name, file.number, problem->message);
        else if (*line)
            ARRAY_ADD(&triage->records, record);
        if (!problem && *line && request->options.jsonl)
            record_write(&record, stdout);
        failure_free(problem);
    }
    return text_file_close(&file, error);
}

static failure *merge(struct request *request, struct gathering *gathering)
{
    failure *error = NULL;
    for (size_t i = 0; !error && i < gathering->found.files.count; i++) {
        const struct found_file *file = &gathering->found.files.items[i];
        if (file->is_named || same_text(strrchr(file->path, '.'), ".jsonl"))
            error = merge_file(request, &gathering->triage, file->path);
    }
    return error || gathering->triage.records.count || !request->damage.count
               ? error
               : fail(CUDBGCORE_INVALID, "no record could be read; --merge takes what triage --jsonl writes");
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
    struct survey survey = {&gathering->found,
                            triage,
                            options->jobs.present ? options->jobs.value : processor_count(),
                            options->timeout > 0 ? options->timeout : USUAL_PATIENCE,
                            options->max_unpacked,
                            options->host,
                            options->jsonl ? stdout : NULL};
    if (error || (error = options->merge ? merge(request, gathering) : survey_run(&survey)))
        return error;
    if (triage->records.count == 0 && !options->merge && !gathering->found.has_folder)
        return fail(CUDBGCORE_NOT_A_CORE,
                    "no GPU core among those files; inspect says what one is, and records need --merge");
    if (!(error = triage_conclude(triage)) && triage->repeated)
        damage_note(&request->program.notices, "left out %s",
                    counted(triage->repeated, "repeated record").text);
    if (triage->damaged)
        damage_note(&request->damage, "%zu of %s cut or damaged", triage->damaged,
                    counted(triage->records.count, "core").text);
    return error;
}

void gathering_free(struct gathering *gathering)
{
    triage_free(&gathering->triage);
    search_free(&gathering->found);
}
