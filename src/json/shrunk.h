// What `shrink` wrote, as JSON.
#ifndef JSON_SHRUNK_H
#define JSON_SHRUNK_H

#include "shrink/shrink.h"
#include "json/document.h"

void shrunk_json(struct document *document, const char *path, uint64_t size,
                 const struct shrink_summary *summary);

#endif
