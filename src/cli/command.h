// A command, and what it is given to work with.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"
#include "eval/frames.h"
#include "host/host_core.h"
#include "view/output.h"

enum exit_status { EXIT_COMPLETE, EXIT_NO_ANSWER, EXIT_USAGE, EXIT_PARTIAL };

struct request {
    struct options options;
    struct output output;
    struct damage damage;
    struct store *store, *symbols_store;
    struct core *core; // NULL when the file is a cubin
    struct program program;
    struct where *wheres; // the operands after the file
    struct host_core host_core;
    int status;     // to exit with, when it is not the usual one
    bool is_silent; // standard output was another program's
};

struct command {
    const char *name, *operands, *summary, *details;
    uint64_t options;
    enum { READS_CORE, READS_CORE_OR_CUBIN, READS_NOTHING } input; // as its first operand
    size_t fewest_operands, most_operands;                         // after that one
    bool options_come_first;
    int failure_status; // 0 for the usual one
    // Optional. A failure is wrong usage.
    failure *(*check)(struct request *request);
    // Prints nothing before it can no longer fail, short of running out of memory.
    failure *(*run)(struct request *request);
};

extern const struct command inspect_command, bt_command, locals_command, regs_command, devices_command,
    kernels_command, warps_command, threads_command, modules_command, stacks_command, symbolize_command,
    disasm_command, extract_command, maps_command, history_command, run_command, trigger_command,
    pack_command, unpack_command, shrink_command;

// A check that fills in `wheres`.
failure *request_read_wheres(struct request *request);
struct unwrapping request_unwrapping(struct request *request);
// Opens the file, and what the options name to go with it.
failure *request_open(struct request *request, const char *path, bool may_be_cubin);
// Ends the answer with its warnings, or with the error, which it consumes. Gives the status to exit with.
int request_conclude(struct request *request, failure *error, int failure_status);
void request_close(struct request *request);
// Gives the threads of --host-core their stacks.
void request_unwind_host(struct request *request);
// The thread and the frame that the options choose.
failure *request_pick(struct request *request, struct lane *lane, struct frames *frames);
// The place that operand `number` after the file names.
failure *request_lookup(struct request *request, size_t number, const struct place **place);

#endif
