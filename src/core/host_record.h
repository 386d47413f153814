// What is known of the host process: its allocations, its latest calls, and the stacks that made them.
#ifndef CORE_HOST_RECORD_H
#define CORE_HOST_RECORD_H

#include "base/array.h"
#include "base/cursor.h"
#include "base/map.h"
#include "our_notes.h"

// X(kind, member, row type)
#define HOST_TABLES(X)                                       \
    X(TABLE_STRINGS, strings, char)                          \
    X(TABLE_PROCESS, process, struct process_row)            \
    X(TABLE_ALLOCATIONS, allocations, struct allocation_row) \
    X(TABLE_API_CALLS, calls, struct api_call_row)           \
    X(TABLE_STACKS, stacks, struct stack_row)                \
    X(TABLE_FRAMES, frames, struct frame_row)                \
    X(TABLE_HOST_MODULES, modules, struct host_module_row)   \
    X(TABLE_MAPPINGS, mappings, struct mapping_row)          \
    X(TABLE_PARAMETERS, parameters, uint8_t)                 \
    X(TABLE_EARLIER_CALLS, earlier, struct api_call_row)     \
    X(TABLE_FORGOTTEN, forgotten, struct forgotten_row)      \
    X(TABLE_NOTICES, notices, string_ref)                    \
    X(TABLE_LAUNCH_COUNTS, launch_counts, struct launch_count_row)

// Zero is an empty record. Allocations are in the order of their addresses, and calls of their numbers.
struct host_record {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define DECLARE_TABLE(kind, member, type) ARRAY(type) member;
    HOST_TABLES(DECLARE_TABLE)
    const char *job;  // in a record that was read from a core: what its job's ranks share, or NULL
    struct map waits; // these two are host_calls.c's
    uint64_t last_earlier_free;
};

struct host_stack {
    const struct frame_row *frames; // innermost first
    size_t count;
};

void host_record_free(struct host_record *record);

// References are checked here, where they are followed: a bad one gives NULL, or an empty stack.
const char *host_string(const struct host_record *record, string_ref string);
struct host_stack host_stack(const struct host_record *record, stack_ref stack);
const struct host_module_row *host_module(const struct host_record *record, module_ref module);
// Empty when it has none.
const char *host_build_id(const struct host_record *record, const struct host_module_row *module);
// The word of the command after `word`, which is 0 to begin with.
string_ref host_next_word(const struct host_record *record, string_ref word);

// Adds a terminator. NULL gives 0.
string_ref host_add_bytes(struct host_record *record, const char *bytes, size_t size);
string_ref host_add_string(struct host_record *record, const char *string);
// Says why something is missing from the stacks.
void host_add_notice(struct host_record *record, const char *format, ...) PRINTF_LIKE(2, 3);
// Keeps no value of those terminated words, which may lie among the record's own strings.
void host_set_command(struct host_record *record, struct process_row *process, struct span words);
// Appends a row, given as an initializer.
#define HOST_ADD(record, member, ...) \
    ARRAY_ADD(&(record)->member, ((__typeof__(*(record)->member.items))__VA_ARGS__))

enum allocation_side { DEVICE_SIDE, HOST_SIDE };
// The latest allocation, live or else freed as asked, that holds the address; or NULL. One whose free is only
// queued is live.
const struct allocation_row *allocation_holding(const struct host_record *record, enum allocation_side side,
                                                uint64_t address, bool freed);
// Whether an allocation that was not kept may hold it.
bool address_is_forgotten(const struct host_record *record, uint64_t address);
const struct mapping_row *mapping_holding(const struct host_record *record, uint64_t address);

const char *allocation_kind_name(uint32_t kind);
const char *api_call_kind_name(uint32_t kind);
const char *mapping_kind_name(uint32_t kind);

#endif
