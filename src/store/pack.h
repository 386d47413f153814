// Writing a packed core.
#ifndef STORE_PACK_H
#define STORE_PACK_H

#include "store/unwrap.h"

// Streams, on all processors. `target_name` is for messages, and `size` gets how much was written.
failure *pack_entry(struct entry *entry, FILE *target, const char *target_name, progress_report *progress,
                    uint64_t *size);
// Takes the last checksum and the index off again, for bytes that may be wrong: whoever reads them is then
// told of damage too.
failure *pack_withdraw_end(FILE *target, const char *target_name, uint64_t plain_size, uint64_t *size);

#endif
