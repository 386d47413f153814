// The parameters of recorded launches.
#ifndef CORE_HOST_PARAMETERS_H
#define CORE_HOST_PARAMETERS_H

#include "core/core.h"

// False unless the launch has all of those bytes.
bool call_read_parameters(const struct host_record *record, const struct api_call_row *call, uint64_t offset,
                          uint64_t size, uint8_t *bytes);
// They are the program's data, so those that no report on this core can need are not passed on.
void host_drop_needless_parameters(const struct core *core, struct host_record *record);

#endif
