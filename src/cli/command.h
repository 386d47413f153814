// A command, and what it is given to work with.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"
#include "eval/frames.h"
#include "view/output.h"

struct request {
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
    failure *(*run)(struct request *request);
};

extern const struct command inspect_command, bt_command, locals_command, regs_command, devices_command,
    kernels_command, warps_command, threads_command, modules_command, stacks_command, symbolize_command,
    disasm_command, extract_command;

// Opens the file that the options name, and what goes with it.
failure *request_open(struct request *request, bool may_be_cubin);
void request_close(struct request *request);
// The thread and the frame that the options choose.
failure *request_pick(struct request *request, struct lane *lane, struct frames *frames);
// The place that operand `number` after the file names.
failure *request_lookup(struct request *request, size_t number, const struct place **place);

#endif
