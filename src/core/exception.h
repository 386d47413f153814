// What each of the driver's exception codes means.
#ifndef CORE_EXCEPTION_H
#define CORE_EXCEPTION_H

#include <stdbool.h>
#include <stdint.h>

struct exception_info {
    const char *name;
    const char *meaning; // one plain sentence
    const char *causes;
    bool about_address;  // the instruction at the error PC is expected to access memory
    uint32_t usual_code; // what other drivers or GPUs call the same mistake; 0 for none
};

// Codes that the analysis asks for, besides those of format/gpu_core.h.
enum { EXCEPTION_ILLEGAL_INSTRUCTION = 4, EXCEPTION_ILLEGAL_ADDRESS = 14, EXCEPTION_STACK_OVERFLOW = 35 };

// Never NULL: unknown codes share an entry that says so.
const struct exception_info *exception_info(uint32_t code);
// Whether the code is `usual`, or another name for it.
static inline bool exception_is(uint32_t code, uint32_t usual)
{
    return code == usual || exception_info(code)->usual_code == usual;
}

// One past the highest code that is known.
enum { EXCEPTION_LIMIT = 37 };

#endif
