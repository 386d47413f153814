// An expression across threads.
#ifndef VIEW_WATCH_WATCH_H
#define VIEW_WATCH_WATCH_H

#include "analysis/watch/watch.h"
#include "view/output.h"

void watch_text(struct output *output, const struct watch *watch);
// A row for each thread.
void watch_csv(struct screen *screen, const struct watch *watch);

#endif
