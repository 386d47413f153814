// From a table of the Debugger API, with the devices suspended, to a core.
#ifndef COLLECTOR_COLLECTOR_H
#define COLLECTOR_COLLECTOR_H

#include "collector/plan.h"

struct collection;

// The plan must outlive the collection.
failure *collection_create(const struct collection_plan *plan, struct collection **out);
// Fails only when the core cannot be written: what cannot be read is noted in it.
failure *collection_run(struct collection *collection);
// For another thread, when a call has hung or crashed: finishes the core with what it has. collection_run
// then never returns.
failure *collection_abandon(struct collection *collection, const char *what_happened);
// Accepts NULL.
void collection_free(struct collection *collection);

#endif
