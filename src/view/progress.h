// One line on stderr that shows where long work stands. Only on a terminal, and only once the work proves
// long.
#ifndef VIEW_PROGRESS_H
#define VIEW_PROGRESS_H

#include "base/progress.h"

progress_report show_progress, show_counted_progress; // of bytes; of things
// Before anything else is printed.
void clear_progress(void);

#endif
