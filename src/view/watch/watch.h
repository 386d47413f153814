// An expression across threads.
#ifndef VIEW_WATCH_WATCH_H
#define VIEW_WATCH_WATCH_H

#include "analysis/watch/watch.h"
#include "view/output.h"

// The text has the commonest values, unless `all`; JSON always has each.
void show_watch(struct output *output, const char *expression, const struct watch *watch, bool all);
void show_watch_rows(struct screen *screen, const struct watch *watch);

#endif
