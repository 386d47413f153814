// The variables that arm the driver and the recorder.
#ifndef LAUNCH_SETTINGS_H
#define LAUNCH_SETTINGS_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"

// Each is followed by the host's name, a hyphen and the pid.
#define CORE_PREFIX "cuda-"
#define PIPE_PREFIX "corepipe-"
// A core that a collector is still writing.
#define DRAFT_PREFIX "draft-"

struct settings {
    struct setting {
        const char *name, *value; // a NULL value unsets it
    } items[16];
    size_t count;
    struct arena arena;
};

// Creates the folder if need be, and gives its real path, to be freed.
failure *prepare_folder(const char *name, char **path);
// Zero the settings first, and free their arena whatever the result.
failure *settings_arm_driver(struct settings *settings, const char *folder, bool full);
// Disarms the driver, whose own dump would compete with ours.
void settings_arm_collector(struct settings *settings, const char *socket_name);
failure *settings_add_recorder(struct settings *settings, const char *folder);
void settings_apply(const struct settings *settings);

// Whether a process with that environment, as /proc has it, goes on after its dump.
bool skips_abort(struct span environment);
// The same, for what we start.
bool settings_skip_abort(void);

#endif
