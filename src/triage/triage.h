// Many cores, each boiled down to a record: their buckets, and which of them to look at first.
#ifndef TRIAGE_TRIAGE_H
#define TRIAGE_TRIAGE_H

#include "analysis/hang/evidence.h"
#include "analysis/hang/launch_tally.h"
#include "analysis/hang/standing.h"

enum rank_source { RANK_UNKNOWN, RANK_FROM_NOTES, RANK_FROM_NAME };

// Strings are NULL when unknown. format/triage.md specifies its stored form.
struct core_record {
    const char *path, *entry, *host;
    const char *node; // the machine that read it
    struct optional rank, world_size, pid;
    enum rank_source rank_source;
    const char *problem; // why it gives no verdict; NULL when it does
    bool is_unsearched;  // the problem is with an archive, folder or file that may hold no core

    enum verdict verdict;
    uint64_t signature_version;
    struct signature signature;
    const struct signature *other_signatures; // of its other faults
    size_t other_count;
    const char *summary, *place, *kernel, *time, *job;
    const char *gpu_name, *gpu_pci;
    uint64_t visible_gpus;
    const char *warning; // the first, if it is damaged
    bool has_lines, has_exited_warps, has_null_address, is_shrunk;
    struct standing standing; // when it has no fault
    struct launch_tally launches;
    uint64_t record_version;
};

typedef ARRAY(const struct core_record *) record_list;
typedef ARRAY(const char *) name_list;

struct other_fault {
    struct signature signature;
    uint64_t signature_version;
    bool is_known;
};

struct bucket {
    record_list members;
    const struct core_record *example;
    const char *first_time, *last_time;
    name_list hosts, gpus;                  // sorted, without repeats
    ARRAY(struct other_fault) other_faults; // of its members; one for each loose signature
    bool is_known;                          // and so is each of those
};

// The ranks of a job that poll in one collective.
struct camp {
    const struct exchange *exchange;
    record_list members;
};

// Cores that were dumped together. Only they can be waiting for each other.
struct job_cores {
    record_list members; // in the order of their ranks
    const char *name, *first_time, *last_time, *conclusion;
    ARRAY(struct camp) camps; // largest first
};

enum suspicion { SUSPECT_FAULTED, SUSPECT_ODD_ONE, SUSPECT_SAME_GPU, SUSPECT_CUT, SUSPECT_MISSING };

// Reasons hold no text from a core. Suspects that share one are adjacent, and have the same pointer.
struct suspect {
    const struct core_record *record; // of a missing core: only its rank, if that is known
    enum suspicion kind;
    const char *reason;
    size_t job;
    const struct evidence *evidence;
    size_t evidence_count;
};

// Zero it, then set what is asked and add the records.
struct triage {
    struct optional expected;
    struct map known; // signatures, without their spaces
    bool has_known;
    struct json_tokener *tokener; // for all records, since making one takes long
    struct map spellings;         // of stored signatures, as they are today
    struct map collectives;       // by name and type
    ARRAY(struct core_record) records;
    struct arena arena; // for their strings too

    ARRAY(struct bucket) buckets; // largest first
    ARRAY(struct job_cores) jobs; // latest first
    record_list unreadable;
    ARRAY(struct suspect) suspects;
    name_list new_signatures;          // the loose ones that the known list lacks
    const char *headline, *conclusion; // the conclusion may be NULL
    size_t cores, faulted, damaged, repeated, unsearched;
    unsigned rank_sources; // a bit for each that was used
};

// Its result does not depend on the order of the records.
failure *triage_conclude(struct triage *triage);
void triage_free(struct triage *triage);
// "rank 5", "ranks 0-4, 6"; nothing when none has a rank.
void add_ranks(struct text *text, const struct core_record *const *records, size_t count);

// known.c
void triage_add_known(struct triage *triage, const char *signature);
bool triage_knows(const struct triage *triage, const char *signature);
// repeats.c. Leaves one record of each core, in the order of their ranks. False when memory runs out.
bool triage_drop_repeats(struct triage *triage);
// jobs.c. There is always at least one. False when memory runs out.
bool triage_find_jobs(struct triage *triage);
// suspects.c
void triage_find_suspects(struct triage *triage);
void triage_accuse(struct triage *triage, struct suspect suspect);
// bad_gpu.c. True when it has accused one.
bool triage_find_bad_gpu(struct triage *triage);
// file_names.c. Fills in the rank and the host, where the notes gave none.
void record_read_name(struct core_record *record, struct arena *arena);

static inline bool record_has_fault(const struct core_record *record)
{
    return !record->problem && record->verdict <= VERDICT_TRAP;
}

// Asserts, traps and null pointers are the program's own doing, wherever they happen.
static inline bool may_be_hardware(const struct core_record *record)
{
    return !record->problem && record->verdict == VERDICT_FAULT && !record->has_null_address;
}

// NULL comes first, and numbers within the texts count by their value.
static inline int compare_texts(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : COMPARE(a != NULL, b != NULL);
}

// Widens a span of ISO 8601 times, any of which may be NULL.
static inline void include_time(const char **first, const char **last, const char *time)
{
    if (time && (!*first || strcmp(time, *first) < 0))
        *first = time;
    if (time && (!*last || strcmp(time, *last) > 0))
        *last = time;
}

#endif
