// A stretch of memory, as JSON.
#ifndef JSON_BUFFER_H
#define JSON_BUFFER_H

#include "analysis/memory/buffer.h"
#include "json/document.h"

// `format` is 0, or one of gdb's letters.
void buffer_json(struct document *document, const struct buffer *buffer, char format);
void buffer_statistics_json(struct document *document, const struct buffer *buffer,
                            const struct statistics *statistics, uint64_t missing);
void exported_json(struct document *document, const struct buffer *buffer, const char *path);

#endif
