// NVIDIA's disassembler, when it is on PATH.
#ifndef LAUNCH_NVDISASM_H
#define LAUNCH_NVDISASM_H

#include "base/error.h"
#include "base/text.h"
#include "sass/instruction.h"

// Fills `texts` with one string for each instruction of the code, in the arena. Branch targets count from
// the code's address.
failure *nvdisasm_run(const struct code *code, struct arena *arena, const char **texts);

#endif
