// Instructions with their source lines.
#ifndef VIEW_CODE_DISASSEMBLY_H
#define VIEW_CODE_DISASSEMBLY_H

#include "view/output.h"

struct disassembly {
    struct binary *binary;
    const struct symbol *function;
    uint64_t first; // the first instruction's address
    size_t count;
    const char **texts;         // nvdisasm's, by instruction; NULL when it was not used
    const char *instead;        // why it was not
    uint64_t error_pc, stop_pc; // 0 for none
};

void show_disassembly(struct output *output, const struct disassembly *disassembly);

#endif
