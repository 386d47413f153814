// Our own notes, added through the writer.
#ifndef WRITER_NOTES_H
#define WRITER_NOTES_H

#include "base/error.h"
#include "core/host_record.h"

failure *writer_add_host_record(struct cudbgcore_writer *writer, const struct host_record *record);

#endif
