// An expression across threads, as JSON.
#ifndef JSON_WATCH_H
#define JSON_WATCH_H

#include "analysis/watch/watch.h"
#include "json/document.h"

void watch_json(struct document *document, const struct watch *watch);

#endif
