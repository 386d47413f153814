// The variables that arm the driver and the recorder.
#ifndef LAUNCH_SETTINGS_H
#define LAUNCH_SETTINGS_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"

#include <sys/types.h>

// Each is followed by the host's name, a hyphen and the pid.
#define CORE_PREFIX "cuda-"
#define PIPE_PREFIX "corepipe-"
// An empty file, while a collector reads that process.
#define MARK_PREFIX "dumping-"
// A core that a collector is still writing.
#define DRAFT_PREFIX "draft-"

// The name under which a collector runs.
#define COLLECTOR_NAME "cudbg-collector"

#define FLAGS_VARIABLE "CUDA_COREDUMP_GENERATION_FLAGS"
#define TRIGGER_VARIABLE "CUDA_ENABLE_USER_TRIGGERED_COREDUMP"
#define WAITS_VARIABLE "CUDA_DEVICE_WAITS_ON_EXCEPTION"

// What the driver is to keep, beside registers, call stacks and code.
enum core_weight {
    CORE_LIGHT,
    CORE_MEDIUM, // all but global memory
    CORE_FULL,
};

struct settings {
    struct setting {
        const char *name, *value; // a NULL value unsets it
    } items[16];
    size_t count;
    struct arena arena;
};

// With its parents.
bool make_folder(const char *name, mode_t mode);
// For an output folder that we make. Root's job may become another user, who must get through it.
mode_t job_folder_mode(void);
// Creates the folder if need be, and gives its real path, to be freed.
failure *prepare_folder(const char *name, mode_t mode, char **path);
// The same for cores that nobody will look after: a private folder inside that one, unless it is private
// itself.
failure *prepare_private_folder(const char *name, char **path);
// Zero the settings first, and free their arena whatever the result.
failure *settings_arm_driver(struct settings *settings, const char *folder, enum core_weight weight);
// Disarms the driver, whose own dump would compete with ours.
void settings_arm_collector(struct settings *settings, const char *socket_name);
void settings_name_job(struct settings *settings);
// A failure leaves the settings usable.
failure *settings_add_recorder(struct settings *settings, const char *folder);
bool settings_apply(const struct settings *settings);

// Whether we are one rank of several, inside a launcher.
bool is_one_of_several(void);
// Of the value of one of the driver's switches.
bool is_switched_on(const char *value);
// Whether a process with that environment, as /proc has it, goes on after its dump.
bool skips_abort(struct span environment);
// The same, for what we start.
bool settings_skip_abort(void);

#endif
