// A command, and what it is given to work with.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"
#include "session/session.h"
#include "view/output.h"
#include "json/document.h"

enum exit_status { EXIT_COMPLETE, EXIT_NO_ANSWER, EXIT_USAGE, EXIT_PARTIAL, EXIT_CONDITION };

struct request {
    struct options options;
    struct session session;
    struct output output;     // for the text face
    struct document document; // for the JSON face
    struct where *wheres;     // the operands after the file

    struct arena scratch;   // for one command
    const char *expression; // the operands after the file, where they are one
    struct lane focus;      // the shell's thread; its warp is NULL when there is none
    size_t focus_frame;
    size_t warnings_given;
    int status;     // to exit with, when it is not the usual one
    bool is_silent; // standard output was another program's
};

// Gives an answer through the face that the options chose: NAME_json of json/, or NAME_text of view/.
#define ANSWER(request, name, ...)                                              \
    ((request)->options.json ? name##_json(&(request)->document, ##__VA_ARGS__) \
                             : name##_text(&(request)->output, ##__VA_ARGS__))

struct command {
    const char *name, *operands, *summary, *details;
    struct option_set options; // beside --json, --help, and those of a wrapping
    enum { READS_CORE, READS_CORE_OR_CUBIN, READS_NOTHING } input; // as its first operand
    size_t fewest_operands, most_operands;                         // after that one
    bool options_come_first, takes_expression;
    int failure_status; // 0 for the usual one
    // Optional. A failure is wrong usage.
    failure *(*check)(struct request *request);
    // Prints nothing before it can no longer fail, short of running out of memory.
    failure *(*run)(struct request *request);
};

extern const struct command inspect_command, bt_command, locals_command, regs_command, devices_command,
    kernels_command, warps_command, threads_command, modules_command, stacks_command, symbolize_command,
    disasm_command, extract_command, maps_command, history_command, run_command, trigger_command,
    pack_command, unpack_command, shrink_command, print_command, watch_command, mem_command, shell_command,
    triage_command, report_command, diff_command, dap_command;

// commands.c. The list ends with NULL.
extern const struct command *const commands[];
const struct command *command_named(const char *name);
// In the shell the file is open, so the options for opening it do not apply.
struct option_set command_options(const struct command *command, bool is_in_shell);
void command_print_help(const struct command *command, bool is_in_shell);
// Fills in the options. `words` begins with the command's name. A failure is wrong usage.
failure *command_read(struct request *request, const struct command *command, int count, char **words,
                      bool is_in_shell);
// On a file that is open.
failure *command_run(struct request *request, const struct command *command);

// A check that fills in `wheres`.
failure *request_read_wheres(struct request *request);
// Points both faces at the stream and at the session. The request must be zeroed, and stay where it is.
void request_begin(struct request *request, FILE *stream);
// How the options say to open a file.
struct session_plan request_plan(const struct request *request);
// Opens the file, and what the options name to go with it.
failure *request_open(struct request *request, const char *path, bool may_be_cubin);
// Ends the answer with its warnings, or with the error, which it consumes. Gives the status to exit with.
int request_conclude(struct request *request, failure *error, int failure_status);
// Forgets one command, and keeps the file open for the next.
void request_reset(struct request *request);
void request_close(struct request *request);

// The thread and the frame that the options choose.
failure *request_pick(struct request *request, struct lane *lane, struct frames *frames);
// The same, for expressions, which need no live thread: without one, `*lane` is NULL.
failure *request_viewpoint(struct request *request, struct viewpoint *viewpoint, const struct lane **lane);
// The place that operand `number` after the file names.
failure *request_lookup(struct request *request, size_t number, const struct place **place);

#endif
