// What a search for cores met that it could not read as one, and which of that is a loss.
//
// Contents decide where they can. The rest goes by its name: a core's, if it ends as cores do or differs only
// in numbers from that of a core that was read; or an archive's, which may hide any number of them.
#ifndef TRIAGE_LEFTOVERS_H
#define TRIAGE_LEFTOVERS_H

#include "triage/triage.h"

enum leftover_kind {
    LEFT_HOST_FILE,     // an ELF file for a processor, such as a host core
    LEFT_FILE,          // any other, even an empty one
    LEFT_DECOMPRESSED,  // the same, when something came out of it
    LEFT_HARD_LINK,     // in an archive
    LEFT_SYMBOLIC_LINK, // in an archive; or on a disk, if it leads nowhere
    LEFT_ARCHIVE,       // that could not be read to its end
    LEFT_SEALED,        // a file or folder that we may not read, or records in a form that we cannot
};

struct leftover {
    enum leftover_kind kind;
    const char *path, *entry; // the entry is NULL outside archives
    const char *target;       // the entry that a link in an archive names
    const char *problem;
};

// Zero is empty. It borrows all strings.
struct leftovers {
    ARRAY(struct leftover) others;
    ARRAY(struct core_record) cores; // all that began as one, before their names were read
};

typedef void record_taker(void *context, const struct core_record *record);

// Gives a record for each loss, and for each hard link to a core. New strings go into the arena.
failure *leftovers_judge(const struct leftovers *leftovers, struct arena *arena, record_taker *take,
                         void *context);

#endif
