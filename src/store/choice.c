// The one entry that a command means.
#include "store/unwrap.h"

#include "base/text.h"

enum { MOST_NAMES_SHOWN = 12 };

struct choice {
    const struct unwrapping *how;
    entry_visitor *visit;
    void *context;
    size_t count, matches;
    struct text names;
    failure *problem; // the first among what was passed over
};

static bool is_meant(const struct choice *choice, const char *name, bool *is_exact)
{
    const char *chosen = choice->how->chosen;
    chosen = chosen && starts_with(chosen, "./") ? chosen + 2 : chosen;
    if (!chosen || !name)
        return true;
    const char *tail = strlen(name) > strlen(chosen) ? name + strlen(name) - strlen(chosen) : name;
    *is_exact = same_text(name, chosen);
    return same_text(tail, chosen) && (tail == name || tail[-1] == '/');
}

// A broken log beside a core takes nothing from it, but a broken archive around it may.
static void pass_over(void *context, const struct entry *entry)
{
    struct choice *choice = context;
    if (entry->holds_wanted)
        damage_absorb(choice->how->damage, entry_failure(entry));
    else if (!choice->problem && is_meant(choice, entry->name, &(bool){false}))
        choice->problem = entry_failure(entry);
}

static failure *choose(void *context, struct entry *entry, bool *is_done)
{
    struct choice *choice = context;
    const char *name = entry->name;
    if (entry_problem(entry) && !choice->how->is_wanted(entry->start))
        return entry_failure(entry);
    if (choice->how->chosen && !name)
        return fail(CUDBGCORE_INVALID, "it is no archive, so --entry does not apply");
    if (name && choice->count++ <= MOST_NAMES_SHOWN)
        text_printf(&choice->names, "%s%.200s", choice->count > 1 ? ", " : "",
                    choice->count > MOST_NAMES_SHOWN ? "..." : name);
    bool is_exact = false;
    if (!is_meant(choice, name, &is_exact))
        return NULL;
    *is_done = is_exact && choice->matches == 0;
    return choice->matches++ ? NULL : choice->visit(choice->context, entry, is_done);
}

failure *unwrap_one(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context)
{
    struct choice choice = {how, visit, context};
    struct unwrapping telling = *how;
    telling.pass_over = pass_over;
    failure *error = unwrap_each(path, &telling, choose, &choice);
    if (!error && choice.matches > 1)
        error = fail(CUDBGCORE_INVALID,
                     "it holds %zu cores; choose one with --entry, or give them all to triage: %s",
                     choice.count, text_string(&choice.names));
    else if (!error && !choice.matches && choice.problem)
        error = fail_within(failure_copy(choice.problem), "no core was found in what can be unpacked");
    else if (!error && !choice.matches && choice.count)
        error = fail(CUDBGCORE_NOT_FOUND, "it has no entry %s; its cores are: %s", how->chosen,
                     text_string(&choice.names));
    else if (!error && !choice.matches)
        error = fail(CUDBGCORE_NOT_A_CORE, "it is an archive that holds no such core");
    failure_free(choice.problem);
    text_free(&choice.names);
    return error;
}

static failure *keep_store(void *out, struct entry *entry, bool *is_done)
{
    (void)is_done;
    return entry_store(entry, out);
}

failure *unwrap_store(const char *path, const struct unwrapping *how, struct store **out)
{
    struct store *store = NULL;
    failure *error = unwrap_one(path, how, keep_store, (void *)&store);
    if (error)
        store_close(store);
    else
        *out = store;
    return error;
}
