// Questions to all the compilers' entries. Nothing outside this folder tests for a compiler.
#ifndef COMPILERS_COMPILERS_H
#define COMPILERS_COMPILERS_H

#include "compilers/entry.h"

// Never NULL: a kernel that no entry recognises is CUDA C++. `file` is that of its first line, or NULL.
const struct compiler_entry *compiler_of(const char *symbol, const char *file);

// As names_of, with the names that the user wrote.
struct names written_names(struct arena *arena, const char *symbol);
// Adds any text that holds names as signatures have them. Doing so twice changes nothing more.
void add_stable_names(struct text *text, const char *words);
// Adds what the symbols of all builds of a function share, with or without the name of its source file.
void add_symbol_identity(struct text *text, const char *symbol, bool keeps_file_names);

// Whether a header, or a function by its qualified name, belongs to a compiler or its libraries.
bool file_is_compilers(const char *path);
bool function_is_compilers(const char *qualified);
// Whether a compiler wrote that file of the host's code.
bool file_is_generated(const char *path);

// False unless the type is some compiler's array.
bool array_layout_of(const struct type *type, struct array_layout *layout);
// Gives the entry that took the launch as its own, or else the one that was given.
const struct compiler_entry *regroup_launch(const struct compiler_entry *compiler,
                                            struct launch_outline *launch);

#endif
