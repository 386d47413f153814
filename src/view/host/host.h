// The host's side: stacks, the process, launches and threads.
#ifndef VIEW_HOST_HOST_H
#define VIEW_HOST_HOST_H

#include "analysis/host/launches.h"
#include "analysis/memory/address_map.h"
#include "host/host_core.h"
#include "view/output.h"

// host_text.c. The report's lines are left out when the core does not know them.
void put_host_trace(struct screen *screen, struct host_trace trace, size_t indent);
void put_launch(struct output *output, const struct grid *grid, bool full);
void put_process(struct output *output);
// From the host core, or else the calls that had not returned.
void put_host_threads(struct output *output, bool full);
// All of them, with their stacks, as text or JSON.
void show_host_threads(struct output *output);
// The host thread that launched a grid, and the call.
void show_launcher(struct output *output, const struct grid *grid);

// host_json.c. Each is null when the core does not know it.
json *launch_record(struct program *program, const struct grid *grid);
json *process_record(struct core *core);
json *host_threads_record(struct output *output);
json *pending_calls_record(struct program *program);
json *allocation_record(struct program *program, const struct host_record *host,
                        const struct allocation_row *allocation);
json *api_call_record(struct program *program, const struct host_record *host,
                      const struct api_call_row *call);

// maps.c and history.c
void show_map(struct output *output, struct address_map map, bool full);
void show_translations(struct output *output, struct address_map map, const struct translation *translations,
                       size_t count, bool full);
void show_history(struct output *output, const struct host_record *record, bool all, bool full);

#endif
