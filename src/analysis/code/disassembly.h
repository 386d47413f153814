// A run of instructions to show.
#ifndef ANALYSIS_CODE_DISASSEMBLY_H
#define ANALYSIS_CODE_DISASSEMBLY_H

#include "eval/program.h"

struct disassembly {
    struct binary *binary;
    const struct symbol *function;
    uint64_t first; // the first instruction's address
    size_t count;
    const char **texts;         // nvdisasm's, by instruction; NULL when it was not used
    const char *instead;        // why it was not
    uint64_t error_pc, stop_pc; // 0 for none
};

// The place of an instruction of the run. Returns whether we decode it.
static inline bool disassembly_read(struct program *program, const struct disassembly *disassembly,
                                    size_t number, const struct place **place,
                                    struct instruction *instruction)
{
    struct code code = function_code(disassembly->binary->image, disassembly->function);
    *place = program_place_in(program, disassembly->binary, disassembly->first + number * INSTRUCTION_SIZE);
    return instruction_at(&code, (*place)->pc, instruction);
}

#endif
