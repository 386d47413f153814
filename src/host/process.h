// What the files of /proc say of a process.
#ifndef HOST_PROCESS_H
#define HOST_PROCESS_H

#include "base/cursor.h"
#include "core/host_record.h"

// Each is a file of /proc/PID, terminated; or empty.
struct process_files {
    struct span command, environment, maps;
};

// Fills an empty record.
void process_describe(uint32_t pid, const char *host, struct process_files files, struct host_record *record);
void process_add_mappings(struct host_record *record, struct span maps);
// The value of a variable in /proc/PID/environ, or NULL.
const char *environment_value(struct span environment, const char *name);

#endif
