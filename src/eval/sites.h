// The inline chain at an address of one binary.
#ifndef EVAL_SITES_H
#define EVAL_SITES_H

#include "eval/binary.h"
#include "eval/names.h"

// One level of a PC's inline chain.
struct site {
    const struct names *names;      // NULL when unknown
    const struct source_file *file; // NULL when unknown
    uint32_t line, column;          // 0 when unknown
    bool inlined;
    struct scope *scope; // the innermost at this level; NULL without variables
};

// Innermost first. Returns how many, which is at least one; `sites` has room for LIMIT_INLINE_DEPTH.
size_t find_sites(struct name_table *names, struct function function, uint64_t address, struct site *sites);

#endif
