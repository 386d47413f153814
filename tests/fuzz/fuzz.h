// One libFuzzer program for all targets; FUZZ_TARGET chooses. See docs/testing.md.
#ifndef FUZZ_H
#define FUZZ_H

#include "session/session.h"
#include "view/output.h"
#include "json/document.h"

// A core, opened from bytes as the command would.
struct subject {
    struct session session;
    struct output output;
    struct document document;
};

// Through both faces.
#define SHOW(subject, name, ...) \
    (name##_text(&(subject)->output, ##__VA_ARGS__), name##_json(&(subject)->document, ##__VA_ARGS__))

// False when it is refused. Close it either way.
bool subject_open(struct subject *subject, struct span bytes);
void subject_close(struct subject *subject);
// The report, as text and as JSON.
void subject_diagnose(struct subject *subject);
// The sample in FUZZ_SAMPLES with that name. It is never freed.
struct span sample(const char *name);

typedef void fuzz_target(struct span input, const char *detail);
fuzz_target fuzz_container, fuzz_notes, fuzz_packed, fuzz_symbols, fuzz_section, fuzz_locations, fuzz_sass,
    fuzz_expressions, fuzz_fatbin, fuzz_file_ids, fuzz_labels, fuzz_launches, fuzz_records, fuzz_editor,
    fuzz_wrappings;

#endif
