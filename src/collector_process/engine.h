// The driver's debugger engine, in our own process.
#ifndef COLLECTOR_PROCESS_ENGINE_H
#define COLLECTOR_PROCESS_ENGINE_H

#include "base/error.h"
#include "collector/api.h"

struct engine {
    void *driver;
    uint32_t minor, revision; // that both sides speak
    uint32_t driver_minor;
    CUDBGAPI api;
};

// What we would like of it.
enum {
    ENGINE_CAPABILITIES = CUDBG_DEBUGGER_CAPABILITY_LAZY_FUNCTION_LOADING |
                          CUDBG_DEBUGGER_CAPABILITY_SUSPEND_EVENTS |
                          CUDBG_DEBUGGER_CAPABILITY_REPORT_EXCEPTIONS_IN_EXITED_WARPS |
                          CUDBG_DEBUGGER_CAPABILITY_NO_CONTEXT_PUSH_POP_EVENTS
};

// Loads libcuda and agrees on a version. Nothing is started yet, so the process may still fork.
failure *engine_load(struct engine *engine);
// Once the target has set its variables. Events are announced on the eventfd `*wakeup`.
failure *engine_start(struct engine *engine, int *wakeup, uint32_t *capabilities);

#endif
