// What is left of a core whose tables are lost.
#ifndef CORE_SALVAGE_H
#define CORE_SALVAGE_H

#include "base/progress.h"
#include "core/core.h"

// Searches the file for code images, and makes them the modules of a core without devices.
failure *core_salvage(struct core *core, progress_report *progress);

#endif
