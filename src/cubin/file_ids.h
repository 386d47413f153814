// nvcc makes internal names unique with an id of the source file: a hash of its path, its name, and a part
// that can hold the compiler's process id. So two builds of one source give such a function two names.
#ifndef CUBIN_FILE_IDS_H
#define CUBIN_FILE_IDS_H

#include "base/text.h"

// Appends the mangled name without those ids, or with only the file's name for each.
void add_without_file_ids(struct text *text, const char *symbol, bool keeps_file_names);

#endif
