// Files as they arrive: compressed, in archives, one inside another, or through a pipe. They are told by
// their content, never by their name.
#ifndef STORE_UNWRAP_H
#define STORE_UNWRAP_H

#include "store/entry.h"
#include "store/unwrapping.h"

// Visits the file itself, whatever it is, unless it is an archive; and then its wanted entries. "-" is
// standard input.
failure *unwrap_each(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context);

// choice.c. Visits the one that is meant, and fails if there is none. That there are several may be found
// only afterwards.
failure *unwrap_one(const char *path, const struct unwrapping *how, entry_visitor *visit, void *context);
failure *unwrap_store(const char *path, const struct unwrapping *how, struct store **out);

#endif
