// The host's side: stacks, the process, launches, threads, allocations and calls, as JSON.
#ifndef JSON_HOST_H
#define JSON_HOST_H

#include "analysis/host/launches.h"
#include "analysis/memory/address_map.h"
#include "host/host_core.h"
#include "json/document.h"

// `host` is the process's ordinary core, or NULL.
void host_threads_json(struct document *document, const struct host_core *host);
// The host thread that launched a grid, and the call.
void launcher_json(struct document *document, const struct grid *grid);
void address_map_json(struct document *document, struct address_map map);
void translations_json(struct document *document, struct address_map map,
                       const struct translation *translations, size_t count);
void history_json(struct document *document, const struct host_record *record);

// Each is null when the core does not know it.
json *launch_record(struct program *program, const struct grid *grid);
json *process_record(struct core *core);
json *pending_calls_record(struct program *program);
json *allocation_record(struct program *program, const struct host_record *host,
                        const struct allocation_row *allocation);
json *api_call_record(struct program *program, const struct host_record *host,
                      const struct api_call_row *call);

#endif
