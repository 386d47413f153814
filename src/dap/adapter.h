// The state of one conversation with an editor.
#ifndef DAP_ADAPTER_H
#define DAP_ADAPTER_H

#include "dap/host.h"
#include "dap/wire.h"
#include "expr/expression.h"

// A frame's id holds its thread's, so neither may be larger than this.
enum { MOST_THREADS = 2000, MOST_FRAMES_OF_THREAD = 1 << 20 };

// A thread that the editor knows. Its id is its place in the list, from 1.
struct known_thread {
    struct lane lane; // its warp is NULL for a stand-in, where no thread survives
    const char *name;
    const struct fault *fault;  // NULL unless it is known to share that one
    const struct place *blamed; // where it faulted or waits, which need not be where it stopped; may be NULL
};

// Something that has variables. Its reference is its place in the list, from 1.
struct holder {
    enum { HOLDS_LOCALS, HOLDS_KERNEL_ARGUMENTS, HOLDS_COORDINATES, HOLDS_REGISTERS, HOLDS_PARTS } kind;
    size_t thread, frame;
    const char *expression; // whose parts it holds
};

struct adapter {
    const struct dap_host *host;
    struct program *program; // NULL until a core is open
    struct diagnosis diagnosis;
    ARRAY(struct known_thread) threads;
    ARRAY(struct holder) holders;
    size_t latest_thread;       // for requests that name none
    struct arena kept, scratch; // for the conversation; for one request
    json *pending_events;       // to follow the response
    int64_t sequence;
    size_t damage_told, notices_told;
    int first_line, first_column;
    bool wants_uris, is_configured, has_stopped, has_ended;
};

// Fills in the response's body, which is an empty object at first.
typedef failure *request_handler(struct adapter *adapter, json *arguments, json *body);

// Consumes the body, which may be NULL.
void adapter_add_event(struct adapter *adapter, const char *name, json *body);
// For text that is safe already.
void adapter_add_output(struct adapter *adapter, const char *category, const char *text);
// By its id.
failure *adapter_thread(struct adapter *adapter, int64_t id, const struct known_thread **thread);
// Names are looked up from that frame of the thread. It lasts for this request.
struct viewpoint adapter_viewpoint(struct adapter *adapter, size_t thread, size_t frame,
                                   const struct lane **lane);
// Sets "source", "line" and "column", or those with other names.
void adapter_set_site(struct adapter *adapter, json *record, const char *source_name,
                      const struct frame *frame);

#endif
