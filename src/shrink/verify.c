#include "shrink/verify.h"

static failure *differs(const char *what, const char *after, const char *before)
{
    return fail(CUDBGCORE_INVALID, "its %s would be '%s' instead of '%s'", what, after ? after : "none",
                before ? before : "none");
}

static const char *fault_signature_at(const struct diagnosis *diagnosis, size_t number)
{
    return number < diagnosis->faults.list.count ? diagnosis->faults.list.items[number]->signature.exact
                                                 : NULL;
}

static failure *compare_reports(const struct diagnosis *before, const struct diagnosis *after)
{
    const struct damage *old = before->program->damage, *new = after->program->damage;
    if (!old->count != !new->count)
        return differs("first warning", new->count ? new->messages[0] : NULL,
                       old->count ? old->messages[0] : NULL);
    // Copying reads more than the report did, and may have found the damage.
    if (before->verdict == VERDICT_NO_FAULT && after->verdict == VERDICT_UNKNOWN && old->count)
        return NULL;
    if (after->verdict != before->verdict)
        return differs("verdict", verdict_name(after->verdict), verdict_name(before->verdict));
    if (!same_text(after->signature.exact, before->signature.exact))
        return differs("signature", after->signature.exact, before->signature.exact);
    for (size_t i = 0; i < MAX(before->faults.list.count, after->faults.list.count); i++)
        if (!same_text(fault_signature_at(after, i), fault_signature_at(before, i)))
            return differs("next fault", fault_signature_at(after, i), fault_signature_at(before, i));
    return NULL;
}

failure *verify_shrunk(int descriptor, const struct diagnosis *original)
{
    struct damage damage = {0};
    struct store *store = NULL;
    struct core *core = NULL;
    struct program program = {0};
    struct diagnosis diagnosis = {0};
    failure *error = store_open_descriptor(descriptor, &store);
    if (!error)
        error = core_open(store, &damage, NULL, &core);
    if (!error)
        error = program_from_core(&program, core);
    if (!error)
        error = diagnose(&program, &diagnosis);
    if (!error)
        error = compare_reports(original, &diagnosis);
    diagnosis_free(&diagnosis);
    program_free(&program);
    core_close(core);
    store_close(store);
    return error;
}
