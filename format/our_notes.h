// What we add to a core. notes.md is the specification.
#ifndef FORMAT_OUR_NOTES_H
#define FORMAT_OUR_NOTES_H

#include <stdbool.h>
#include <stdint.h>

#define NOTE_OWNER "cudbg-core"
enum note_type { NOTE_HOST = 1, NOTE_COVERAGE };

enum { HOST_NOTE_VERSION = 2 };

struct host_note_header {
    uint32_t version, table_count;
};

// Each is followed at once by its rows.
struct table_header {
    uint32_t kind, row_size, row_count;
};

enum table_kind {
    TABLE_STRINGS = 1,
    TABLE_PROCESS,
    TABLE_ALLOCATIONS,
    TABLE_API_CALLS,
    TABLE_STACKS,
    TABLE_FRAMES,
    TABLE_HOST_MODULES,
    TABLE_MAPPINGS,
    TABLE_PARAMETERS,
    TABLE_EARLIER_CALLS,
    TABLE_FORGOTTEN,
    TABLE_NOTICES,
    TABLE_LAUNCH_COUNTS,
    TABLE_KIND_END
};

// An offset into the strings; 0 for none.
typedef uint32_t string_ref;
// A row of the stacks or of the host modules, counted from 1; 0 for none.
typedef uint32_t stack_ref, module_ref;
// A device, or a rank.
enum { NUMBER_UNKNOWN = -1 };

struct process_row {
    uint64_t calls_made, allocations_lost, stacks_lost;
    uint32_t pid;
    uint32_t is_recorded; // 0 when no recorder saw its calls
    string_ref host;
    string_ref command; // the first of word_count strings in a row
    uint32_t word_count;
    string_ref rank_variable;
    int32_t rank, local_rank, world_size;
    string_ref job; // 0 in version 1
};

enum allocation_kind {
    ALLOCATION_DEVICE = 1,
    ALLOCATION_MANAGED,
    ALLOCATION_PINNED,
    ALLOCATION_REGISTERED,
    ALLOCATION_POOLED,
    ALLOCATION_MAPPED,
    ALLOCATION_IMPORTED,
};

// The call that made or freed an allocation.
struct allocation_event {
    uint64_t call; // its number; 0 when there was none
    string_ref function;
    stack_ref stack;
};

struct allocation_row {
    uint64_t address, size;
    uint64_t host_address; // 0 when the host cannot reach it
    struct allocation_event made, freed;
    uint32_t kind;
    int32_t device;
};

enum api_call_kind {
    API_OTHER,
    API_ALLOCATE,
    API_FREE,
    API_COPY,
    API_FILL,
    API_LOAD,
    API_UNLOAD,
    API_LAUNCH,
    API_LAUNCH_GRAPH,
    API_WAIT_CONTEXT,
    API_WAIT_STREAM,
    API_WAIT_EVENT,
    API_RESET,
};

// Once it succeeds, what was queued before it on its stream, or in its context, is done.
static inline bool call_is_wait(uint32_t kind)
{
    return kind == API_WAIT_CONTEXT || kind == API_WAIT_STREAM || kind == API_RESET;
}

// The handles up to the last stand for a default stream.
enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };
enum { LEADING_PARAMETER_BYTES = 64, PARAMETER_BLOCK_BYTES = 32764 };
enum { CALL_CAPTURED = 1 }; // it went into a graph, and did not run

struct api_call_row {
    uint64_t number;   // from 1, in the order in which calls began
    uint64_t returned; // the number of the latest call to have begun when this one returned; else 0
    uint64_t time;     // nanoseconds since 1970
    uint64_t context, stream;
    uint64_t address, source, size;
    uint32_t kind, thread, result;
    int32_t device;
    string_ref function, kernel;
    stack_ref stack;
    uint32_t grid_dim[3], block_dim[3], shared_size;
    uint64_t parameter_mask; // bit n: byte n of the parameters is known
    uint8_t parameters[LEADING_PARAMETER_BYTES];
    // Version 1 ends here.
    uint64_t block; // longer parameters, whole: where they begin in their table
    uint32_t block_size, flags;
};

// It covers allocations for which there was no room, and perhaps more.
struct forgotten_row {
    uint64_t start, end;
};

// Launches that have left the table of calls.
struct launch_count_row {
    uint64_t count;
    string_ref kernel;
    uint32_t padding;
};

struct stack_row {
    uint32_t first_frame, frame_count;
};

// The recorder keeps the innermost, not counting inlined ones.
enum { MOST_NATIVE_FRAMES = 64, MOST_PYTHON_FRAMES = 256 };

enum {
    FRAME_INLINED = 1,
    FRAME_INTERRUPTED = 2,
    FRAME_PYTHON = 4, // without a PC or a module, and after all native frames of its stack
    FRAME_ENTRY = 8,  // a Python frame that native code called
};

struct frame_row {
    uint64_t pc; // a return address, unless FRAME_INTERRUPTED
    module_ref module;
    string_ref function, file;
    uint32_t line, flags, padding;
};

struct host_module_row {
    uint64_t start, end;
    uint64_t bias; // added to the addresses in its file
    string_ref path, build_id;
};

enum mapping_kind { MAPPING_ANONYMOUS = 1, MAPPING_HEAP, MAPPING_STACK, MAPPING_FILE };

struct mapping_row {
    uint64_t address, size;
    uint32_t kind, padding;
};

enum { COVERAGE_NOTE_VERSION = 1 };

enum coverage_origin { ORIGIN_DRIVER, ORIGIN_COLLECTED, ORIGIN_SHRUNK };

enum {
    COVERS_SOME_MEMORY = 1,    // an address outside the dumped ranges may be a good one
    COVERS_SOME_BLOCKS = 2,    // whole clusters were left out
    COVERS_SOME_WARPS = 4,     // single warps were
    COVERAGE_LOST_THREADS = 8, // a fault may be among them
};

// The gaps follow, each a uint64_t count and two terminated strings; and then the ranges.
struct coverage_header {
    uint32_t version, origin, flags, gap_count;
    uint64_t original_threads; // 0 when unknown
    uint64_t range_count;
};

struct coverage_range {
    uint64_t address, size, is_managed;
};

_Static_assert(sizeof(struct process_row) == 64 && sizeof(struct allocation_row) == 64, "layout");
_Static_assert(sizeof(struct api_call_row) == 208 && sizeof(struct frame_row) == 32, "layout");
_Static_assert(sizeof(struct host_module_row) == 32 && sizeof(struct mapping_row) == 24, "layout");

#endif
