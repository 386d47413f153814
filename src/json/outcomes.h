// The files that a command wrote, and other short answers, as JSON.
#ifndef JSON_OUTCOMES_H
#define JSON_OUTCOMES_H

#include "analysis/code/extraction.h"
#include "json/document.h"

void extracted_json(struct document *document, const extractions *list);
void packed_json(struct document *document, const char *path, uint64_t size, uint64_t plain_size);
void unpacked_json(struct document *document, const char *path, uint64_t size);
// `left_out` are sentences.
void page_written_json(struct document *document, const char *path, size_t size, const char *const *left_out,
                       size_t count);
void echo_json(struct document *document, const char *text);

#endif
