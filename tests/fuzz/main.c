#include "fuzz.h"

#include "view/inspect.h"
#include "json/inspect.h"

#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct {
    const char *name;
    fuzz_target *run;
    const char *detail;
} targets[] = {
    {"container", fuzz_container},
    {"notes", fuzz_notes},
    {"packed", fuzz_packed},
    {"wrappings", fuzz_wrappings},
    {"symbols", fuzz_symbols},
    {"fatbin", fuzz_fatbin},
    {"file_ids", fuzz_file_ids},
    {"lines", fuzz_section, ".debug_line"},
    {"cfi", fuzz_section, ".debug_frame"},
    {"register_map", fuzz_section, ".nv_debug_info_reg_sass"},
    {"locations", fuzz_locations},
    {"location_lists", fuzz_section, ".debug_loc"},
    {"entries", fuzz_section, ".debug_info"},
    {"abbreviations", fuzz_section, ".debug_abbrev"},
    {"expressions", fuzz_expressions},
    {"sass", fuzz_sass},
    {"labels", fuzz_labels},
    {"launches", fuzz_launches},
    {"records", fuzz_records},
    {"editor", fuzz_editor},
};

bool subject_open(struct subject *subject, struct span bytes)
{
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "we");
    struct session *session = &subject->session;
    *subject = (struct subject){.output = {{nowhere}, &session->program, &session->sources, true, true},
                                .document = {nowhere, &session->program}};
    int descriptor = memfd_create("core", MFD_CLOEXEC);
    if (write(descriptor, bytes.bytes, bytes.size) != (ssize_t)bytes.size)
        abort();
    failure *error = store_open_descriptor(descriptor, &subject->session.store);
    close(descriptor);
    if (!error)
        error = session_read_store(session, NULL);
    failure_free(error);
    return !error;
}

void subject_close(struct subject *subject)
{
    session_close(&subject->session);
}

void subject_diagnose(struct subject *subject)
{
    struct diagnosis diagnosis = {0};
    failure *error = session_diagnose(&subject->session, &diagnosis);
    if (!error) {
        SHOW(subject, inspect, &diagnosis);
        inspect_markdown(&subject->output, &diagnosis);
        inspect_gnu(&subject->output, &diagnosis);
    }
    failure_free(error);
    diagnosis_free(&diagnosis);
}

struct span sample(const char *name)
{
    static struct map stores;
    struct store *store = map_get(&stores, name, strlen(name));
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("FUZZ_SAMPLES"), name);
    if (!store && (store_open(path, &store) || !map_put(&stores, name, strlen(name), store)))
        abort();
    return store_whole(store);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (same_text(getenv("FUZZ_TARGET"), targets[i].name)) {
            targets[i].run((struct span){bytes, size}, targets[i].detail);
            return 0;
        }
    abort();
}
