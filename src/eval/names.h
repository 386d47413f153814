// The names of symbols, each worked out once.
#ifndef EVAL_NAMES_H
#define EVAL_NAMES_H

#include "base/map.h"
#include "compilers/compilers.h"

// Zero is empty.
struct name_table {
    struct map by_symbol, by_names;
    struct arena arena;
};

// NULL when memory runs out. The symbol must outlive the table.
const struct names *names_for(struct name_table *table, const char *symbol);
// Of a function in an image of that compiler's.
const struct names *callee_names_for(struct name_table *table, const struct compiler_entry *compiler,
                                     const char *symbol);
void name_table_free(struct name_table *table);

#endif
