// From what the recorder and /proc know of a process to a host record.
#ifndef HOST_CAPTURE_H
#define HOST_CAPTURE_H

#include "base/cursor.h"
#include "base/error.h"
#include "core/host_record.h"

// Each is a file of /proc/PID, terminated; or empty.
struct process_files {
    struct span command, environment, maps;
};

// These fill an empty record. The process may still be running. Frames are left to host_symbolize.
failure *journal_read(const char *path, struct span maps, struct host_record *record);
void process_describe(uint32_t pid, const char *host, struct process_files files, struct host_record *record);

// The value of a variable in /proc/PID/environ, or NULL.
const char *environment_value(struct span environment, const char *name);

#endif
