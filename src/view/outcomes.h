// The files that a command wrote, and other short answers.
#ifndef VIEW_OUTCOMES_H
#define VIEW_OUTCOMES_H

#include "analysis/code/extraction.h"
#include "view/output.h"

void extracted_text(struct output *output, const extractions *list);
void packed_text(struct output *output, const char *path, uint64_t size, uint64_t plain_size);
void unpacked_text(struct output *output, const char *path, uint64_t size);
// `left_out` are sentences.
void page_written_text(struct output *output, const char *path, size_t size, const char *const *left_out,
                       size_t count);
void echo_text(struct output *output, const char *text);

#endif
