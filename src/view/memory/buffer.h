// A stretch of memory.
#ifndef VIEW_MEMORY_BUFFER_H
#define VIEW_MEMORY_BUFFER_H

#include "analysis/memory/buffer.h"
#include "view/output.h"

// `format` is 0, or one of gdb's letters.
void buffer_text(struct output *output, const struct buffer *buffer, char format);
void buffer_statistics_text(struct output *output, const struct buffer *buffer,
                            const struct statistics *statistics, uint64_t missing);
void exported_text(struct output *output, const struct buffer *buffer, const char *path);

// export.c. A file has no way to mark a gap, so one is an error.
failure *buffer_check_whole(const struct buffer *buffer);
failure *buffer_export(const struct buffer *buffer, bool as_npy, FILE *stream);

#endif
