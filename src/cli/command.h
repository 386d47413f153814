// A command, and what it is given to work with.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"
#include "eval/frames.h"
#include "view/output.h"

struct session {
    struct options options;
    struct output output;
    struct damage damage;
    struct store *store, *symbols_store;
    struct core *core; // NULL when the file is a cubin
    struct program program;
    struct where *wheres; // the operands after the file
};

struct command {
    const char *name, *operands, *summary, *details;
    uint64_t options;
    size_t fewest_wheres, most_wheres;
    bool reads_cubins;
    // Prints nothing before it can no longer fail, short of running out of memory.
    failure *(*run)(struct session *session);
};

extern const struct command inspect_command, bt_command, locals_command, regs_command, devices_command,
    kernels_command, warps_command, threads_command, modules_command, stacks_command, symbolize_command,
    disasm_command, extract_command;

// Opens the file that the options name, and what goes with it.
failure *session_open(struct session *session, bool may_be_cubin);
void session_close(struct session *session);
// The thread and the frame that the options choose.
failure *session_pick(struct session *session, struct lane *lane, struct frames *frames);
// The place that operand `number` after the file names.
failure *session_lookup(struct session *session, size_t number, const struct place **place);

#endif
