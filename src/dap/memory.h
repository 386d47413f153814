// Bytes and instructions.
#ifndef DAP_MEMORY_H
#define DAP_MEMORY_H

#include "dap/adapter.h"

// "0x7f3a40000000" for global memory. Any other space is one thread's: "shared 0x400 of thread 3". `lane` may
// be NULL.
json *memory_reference(size_t thread, const struct lane *lane, struct address address);

request_handler answer_read_memory, answer_disassemble;

#endif
