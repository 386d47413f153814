// The host's side: stacks, the process, launches, threads, allocations and calls.
#ifndef VIEW_HOST_HOST_H
#define VIEW_HOST_HOST_H

#include "analysis/host/launches.h"
#include "analysis/memory/address_map.h"
#include "host/host_core.h"
#include "view/output.h"

// `host` is the process's ordinary core, or NULL.
void host_threads_text(struct output *output, const struct host_core *host);
// The host thread that launched a grid, and the call.
void launcher_text(struct output *output, const struct grid *grid);
void address_map_text(struct output *output, struct address_map map);
void translations_text(struct output *output, struct address_map map, const struct translation *translations,
                       size_t count);
void history_text(struct output *output, const struct host_record *record);

// Lines of the crash report, which are left out when the core does not know them.
void put_host_trace(struct screen *screen, struct host_trace trace, size_t indent);
void put_launch(struct output *output, const struct grid *grid, bool full);
// One line, without a label.
void put_launch_briefly(struct output *output, const struct grid *grid, size_t indent);
void put_process(struct output *output);
// From the host core, or else the calls that had not returned.
void put_host_threads(struct output *output, const struct host_core *host, bool full);

#endif
