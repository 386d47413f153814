#include "fuzz.h"

#include "triage/json.h"
#include "triage/record.h"
#include "view/triage/triage.h"

// The input is a demangled name, and a stored signature.
void fuzz_labels(struct span input, const char *detail)
{
    (void)detail;
    struct arena arena = {0};
    const char *name = arena_string(&arena, (const char *)input.bytes, input.size);
    label_of(&arena, &(struct names){name, name, name, name, name});
    struct text normal = {0};
    add_normal_signature(&normal, name);
    text_free(&normal);
    arena_free(&arena);
}

void fuzz_records(struct span input, const char *detail)
{
    (void)detail;
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "we");
    struct triage triage = {.has_known = true, .expected = {input.size % 2, 3}};
    char *rest = arena_string(&triage.arena, (const char *)input.bytes, input.size);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        struct core_record record;
        failure *error = record_parse(line, &triage, &record);
        if (error)
            triage_add_known(&triage, line);
        else
            ARRAY_ADD(&triage.records, record);
        failure_free(error);
    }
    failure *error = triage_conclude(&triage);
    if (!error) {
        triage_text(&(struct screen){nowhere}, &triage, false, false);
        triage_json(&(struct document){nowhere}, &triage);
    }
    failure_free(error);
    triage_free(&triage);
}
