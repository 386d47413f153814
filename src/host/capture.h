// From the recorder's journal to a host record.
#ifndef HOST_CAPTURE_H
#define HOST_CAPTURE_H

#include "base/cursor.h"
#include "base/error.h"
#include "core/host_record.h"

// Fills an empty record. The process may still be running. Frames are left to host_symbolize.
failure *journal_read(const char *path, struct span maps, struct host_record *record);

#endif
