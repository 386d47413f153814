// What the recorder knows of CPython. Its own functions for frames need the GIL, so its structures are read
// instead: a thread's frames stand still while it is in our hook, and they keep their code alive.
#ifndef RECORDER_CPYTHON_H
#define RECORDER_CPYTHON_H

#include "recorder/recorder.h"

#include <string.h>

// Where members lie, alike on x86-64 and aarch64.
struct cpython_layout {
    int minor;
    struct {
        uint8_t frame; // or, if `has_activation`, what leads to it
        bool has_activation;
        uint8_t activation_frame;
    } thread;
    struct {
        uint8_t code, previous, instruction, owner, is_entry;
    } frame;
    struct {
        uint8_t first_line, file, name, lines, first_traceable;
        uint8_t size; // from 3.11, its instructions follow
    } code;
    struct {
        uint8_t ascii_size, compact_size;
    } string;
};

// In every version.
enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16, // of strings and of bytes, as is the next
    OBJECT_HASH = 24,
    TYPE_BASIC_SIZE = 32,
    TYPE_HASH = 120,
    BYTES_DATA = 32,
    STRING_STATE = 32,
};

#define MEMBER(type, object, offset) (*(type const *)((object) + (offset)))
typedef const uint8_t *py_pointer;
typedef int64_t hash_function(py_pointer object);

// Its functions need no GIL.
struct cpython {
    const struct cpython_layout *layout;
    int (*is_initialized)(void);
    py_pointer (*own_thread)(void);
    hash_function *hash_string, *hash_bytes;
    py_pointer code_type;
};

// cpython.c. NULL when the process has no interpreter, or one that we do not know.
const struct cpython *cpython_find(struct recording *recording);

// python_sites.c: the RECORD_SITE of an instruction, which is counted from 0. It is 0 when there is no room.
record_ref python_site(struct recording *recording, const struct cpython *python, py_pointer code,
                       int32_t instruction);

#endif
