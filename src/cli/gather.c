#include "cli/gather.h"

#include "base/processors.h"
#include "launch/read_many.h"
#include "triage/stored.h"

enum { USUAL_PATIENCE = 60 };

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
    failure *error = options->known ? triage_read_known(triage, options->known) : NULL;
    for (size_t i = 0; !error && i < options->operand_count; i++)
        error = search_path(options->operands[i], &gathering->found);
    size_t files = gathering->found.files.count;
    if (!error && gathering->takes_records)
        error = triage_read_records(triage, &gathering->found,
                                    &(struct record_source){options->merge, &request->session.damage,
                                                            options->jsonl ? stdout : NULL});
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
