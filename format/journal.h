// The file that the recorder keeps for one process, and that `run` turns into notes. See notes.md.
#ifndef FORMAT_JOURNAL_H
#define FORMAT_JOURNAL_H

#include "our_notes.h"

#include <stddef.h>

// Names the folder for journals. Without it the recorder records nothing.
#define JOURNAL_FOLDER_VARIABLE "CUDBG_CORE_JOURNALS"
// Followed by the host's name, a hyphen and the pid.
#define JOURNAL_PREFIX "journal-"
#define JOURNAL_MAGIC UINT64_C(0x346c6e726a676463) // "cdgjrnl4"

enum {
    JOURNAL_CALLS = 4096,
    JOURNAL_MARKS = 1 << 14,
    JOURNAL_PARAMETER_BYTES = 4 << 20,
    JOURNAL_FORGOTTEN = 256,
    JOURNAL_ALLOCATIONS = 1 << 16,
    JOURNAL_FREED = 1 << 13, // of the allocations
    JOURNAL_MODULES = 2048,
    JOURNAL_NATIVE_WORDS = 1 << 19,
    JOURNAL_PYTHON_WORDS = 1 << 19,
    JOURNAL_STACK_WORDS = JOURNAL_NATIVE_WORDS + JOURNAL_PYTHON_WORDS,
    JOURNAL_PIECE_FRAMES = 15,
    JOURNAL_STRING_BYTES = 2 << 20,
    JOURNAL_MAPS_BYTES = 1 << 20,
};

// An index into stack_words, where a record is one word of header and then its own words. Here a stack_ref is
// one too, of a RECORD_NATIVE or a RECORD_BOTH.
typedef uint32_t record_ref;

enum record_kind {
    RECORD_NATIVE = 1, // PCs, innermost first
    RECORD_TEXT,       // a terminated string
    RECORD_SITE,       // each of the rest is the struct of its name
    RECORD_PIECE,
    RECORD_BOTH,
};

struct journal_record {
    uint32_t kind;
    uint16_t word_count;
    uint16_t module_count; // of the modules known by then; the last that holds a PC is its own
};

// A line of Python.
struct journal_site {
    record_ref function, file;
    uint32_t line, padding;
};

// Part of a Python stack, innermost first. Its record ends with the last word that is in use.
struct journal_piece {
    record_ref outer;
    uint32_t sites[JOURNAL_PIECE_FRAMES];
};
// Set in a site of a piece, for FRAME_ENTRY.
#define JOURNAL_ENTRY_SITE UINT32_C(0x80000000)

struct journal_both {
    record_ref native, python; // the latter is the innermost piece
};

// The latest launch of one kernel, wait or stream-ordered free on one stream that has left the ring of calls.
// Mark 0 stands for those that found no room.
struct journal_mark {
    uint64_t key; // a hash of the last five
    uint64_t number;
    uint64_t count; // of the calls that it stands for
    uint64_t context, stream;
    uint32_t thread, kind;
    string_ref kernel;
};

// A row counts once its number, or made.call, is not 0. That field is cleared first and set last, so a
// process that is killed at any moment leaves no torn row.
struct journal {
    uint64_t magic;
    uint32_t fault; // the first result by which the driver reported a fault of the GPU, or 0
    struct process_row process;
    uint32_t allocation_count, module_count, stack_word_count, string_size, maps_size, forgotten_count;
    uint32_t lacks_unwinder, lacks_python_room;
    string_ref unknown_python; // what the interpreter is, if its frames cannot be read
    uint64_t parameter_end; // of all blocks so far. One begins at its offset, modulo the size of their ring
    _Alignas(64) struct api_call_row calls[JOURNAL_CALLS]; // by number, round and round
    struct journal_mark marks[JOURNAL_MARKS];
    uint8_t parameters[JOURNAL_PARAMETER_BYTES + PARAMETER_BLOCK_BYTES];
    struct allocation_row allocations[JOURNAL_ALLOCATIONS];
    struct forgotten_row forgotten[JOURNAL_FORGOTTEN];
    struct host_module_row modules[JOURNAL_MODULES];
    uint64_t stack_words[JOURNAL_STACK_WORDS];
    char strings[JOURNAL_STRING_BYTES];
    char maps[JOURNAL_MAPS_BYTES]; // /proc/self/maps, when abort was called
};

#endif
