// Names, files and lines for host stacks, from the files on this machine.
#ifndef HOST_SYMBOLIZE_H
#define HOST_SYMBOLIZE_H

#include "core/host_record.h"

// Fills in frames that have only a PC and a module, and adds the inlined ones. A file is used only if its
// build id is the module's.
void host_symbolize(struct host_record *record);

#endif
