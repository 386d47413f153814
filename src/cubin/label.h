// What a kernel's name says that it does, and how it is configured. docs/report.md has the rules.
#ifndef CUBIN_LABEL_H
#define CUBIN_LABEL_H

#include "base/text.h"
#include "cubin/names.h"

struct label {
    const char *text;      // elementwise_kernel[MulFunctor<float>]
    const char *qualified; // the same, with the kernel's namespaces
    // For people: the label, or the name itself where that is short and hides nothing.
    const char *title;
    // What the title leaves out: "float; shape 128x128x64; values 4, true". NULL when there is nothing.
    const char *configuration;
};

// `names` may be NULL, which gives "??".
struct label label_of(struct arena *arena, const struct names *names);

// stable_words.c. Adds the text without what changes from one build or size to the next: tile shapes and
// tags. Doing so twice changes nothing more.
void add_stable_words(struct text *text, const char *words);

// configuration.c
struct term;
const char *configuration_of(struct arena *arena, const struct term *arguments);
// float; complex<float>
void add_number_type(struct text *text, const struct term *type);

#endif
