#include "triage/pair.h"

#include "triage/triage.h"

static void pass_on(const struct damage *from, const char *path, struct damage *to)
{
    for (size_t i = 0; i < from->count; i++)
        damage_note(to, "%s: %s", path, from->messages[i]);
}

failure *pair_open(const char *const paths[2], const struct session_plan *plan, struct session *listener,
                   struct pair **out)
{
    struct pair *pair = *out = heap_alloc(1, sizeof *pair);
    if (!pair)
        return fail_memory();
    failure *error = NULL;
    for (int side = 0; side < 2; side++) {
        struct session *session = &pair->sessions[side];
        struct core_record named = {paths[side]};
        if ((error = session_open(session, paths[side], plan)) ||
            (error = session_diagnose(session, &pair->diagnoses[side])))
            break;
        record_read_name(&named, &session->program.arena);
        pair->comparison.cores[side] =
            (struct compared_core){paths[side], &pair->diagnoses[side], named.rank};
    }
    error = error ? error : compare_cores(&pair->comparison);
    for (int side = 0; !error && side < 2; side++) {
        error = store_check(pair->sessions[side].store);
        pass_on(&pair->sessions[side].damage, paths[side], &listener->damage);
        pass_on(&pair->sessions[side].program.notices, paths[side], &listener->program.notices);
    }
    return error;
}

void pair_close(struct pair *pair)
{
    if (!pair)
        return;
    comparison_free(&pair->comparison);
    for (int side = 0; side < 2; side++) {
        diagnosis_free(&pair->diagnoses[side]);
        session_close(&pair->sessions[side]);
    }
    free(pair);
}
