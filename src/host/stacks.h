// The journal's records of stacks, as the stacks and frames of our notes.
#ifndef HOST_STACKS_H
#define HOST_STACKS_H

#include "core/host_record.h"
#include "journal.h"

struct stack_reader {
    const struct journal *journal;
    struct host_record *record;
    uint32_t *kept; // JOURNAL_STACK_WORDS of them: what each stack and text has become
};

// 0 for a bad reference. The names of Python frames are added to the record's strings.
stack_ref keep_stack(struct stack_reader *reader, record_ref at);

#endif
