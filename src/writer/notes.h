// Our own notes, added through the writer.
#ifndef WRITER_NOTES_H
#define WRITER_NOTES_H

#include "core/core.h"

failure *writer_add_host_record(struct cudbgcore_writer *writer, const struct host_record *record);
failure *writer_add_coverage(struct cudbgcore_writer *writer, const struct coverage *coverage);

#endif
