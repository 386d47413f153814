// The inline chain at an address of one binary.
#ifndef EVAL_SITES_H
#define EVAL_SITES_H

#include "eval/program.h"

// Innermost first. Returns how many, which is at least one; `sites` has room for LIMIT_INLINE_DEPTH.
size_t find_sites(struct program *program, struct binary *binary, const struct symbol *function,
                  uint64_t address, struct site *sites);

#endif
