// What the adapter needs from the program that runs it.
#ifndef DAP_HOST_H
#define DAP_HOST_H

#include "session/session.h"

#include <stdio.h>

// The thread and the frame that a line of the console is about. The lane's warp is NULL when there is none.
struct console_focus {
    struct lane lane;
    size_t frame;
};

struct dap_host {
    FILE *input, *output;
    struct session *session; // zeroed, until `open` succeeds
    void *context;
    failure *(*open)(void *context, const char *path, const struct session_plan *plan);
    // Runs a command of the shell, which may move the focus, and adds what it printed to `printed`. False
    // when the line is none. May be NULL.
    bool (*run_command)(void *context, const char *line, struct console_focus *focus, struct text *printed,
                        bool *has_failed);
    // As nvdisasm_run; may be NULL.
    failure *(*disassemble)(const struct code *code, struct arena *arena, const char **texts);
};

#endif
