// Bounds on what an untrusted file can ask of us. docs/files.md lists them for users.
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

enum {
    LIMIT_SECTIONS = 1 << 25,
    LIMIT_ARCHIVE_ENTRIES = 1000000,
    LIMIT_WRAPPING_DEPTH = 8,
    LIMIT_CALL_DEPTH = 65535,
    LIMIT_INLINE_DEPTH = 1024,
    LIMIT_SCOPE_DEPTH = 1024,
    LIMIT_TYPE_DEPTH = 100,
    LIMIT_EXPRESSION_DEPTH = 256,
    LIMIT_MANGLED_NAME = 1 << 20,
    LIMIT_DEMANGLED_NAME = 16 << 20,
    LIMIT_VALUE_TEXT = 1 << 20,
    LIMIT_SOURCE_FILE = 64 << 20,
    LIMIT_RANKS = 1000000,
    LIMIT_WARNINGS = 50,
};

#define LIMIT_UNPACKED_SIZE (UINT64_C(2) << 40)

#endif
