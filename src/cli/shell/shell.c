#include "cli/shell/shell.h"

#include <unistd.h>

static void run_file(struct shell *shell, const char *path)
{
    failure *error = shell_run_script(shell, path, true);
    if (error)
        complain("%s", error->message);
    shell->has_failed |= error != NULL;
    failure_free(error);
}

static void run_start_file(struct shell *shell)
{
    const char *home = getenv("HOME");
    const char *path =
        home ? arena_printf(&shell->request->session.program.arena, "%s/.cudbg-coreinit", home) : NULL;
    if (path && access(path, F_OK) == 0)
        run_file(shell, path);
    shell->has_failed = false;
}

static failure *run(struct request *request)
{
    // Each command gets options of its own; these stay alive for what the core was opened with.
    struct options options = request->options;
    struct shell shell = {request, options.operands[0], options.json};
    failure *error = request->session.core->warps.count || selection_is_narrowed(&options.selection)
                         ? selection_pick(&request->session.program, &options.selection, &request->focus)
                         : NULL;
    if (error)
        return error;
    request->options = (struct options){0};
    if (!options.no_init)
        run_start_file(&shell);
    for (size_t i = 0; i < options.scripts.count && !shell.has_ended; i++)
        run_file(&shell, options.scripts.items[i]);
    for (size_t i = 0; i < options.commands.count && !shell.has_ended; i++)
        shell_run_line(&shell, options.commands.items[i]);
    if (!options.scripts.count && !options.commands.count && isatty(STDIN_FILENO))
        shell_converse(&shell);
    else if (!options.scripts.count && !options.commands.count)
        error = shell_run_script(&shell, "-", false);
    request->options = options;
    request->is_silent = true;
    request->status = shell.has_failed ? EXIT_NO_ANSWER : 0;
    return error;
}

static failure *check(struct request *request)
{
    const struct options *options = &request->options;
    return same_text(options->operands[0], "-") && !options->commands.count && !options->scripts.count
               ? fail(CUDBGCORE_INVALID, "the core takes standard input, so give the commands with -c or -x")
               : NULL;
}

const struct command shell_command = {
    .name = "shell",
    .operands = "CORE",
    .summary = "keep a core open, and take these commands and cuda-gdb's",
    .details = "Take commands from the terminal or a pipe, after those in ~/.cudbg-coreinit. With -x or -c,\n"
               "run those scripts, then those commands, and exit. Type help for the list.",
    .options = {TAKES(COMMAND), TAKES(SCRIPT), TAKES(NO_INIT), TAKES_THREAD, TAKES_SOURCE, TAKES(HOST_CORE)},
    .check = check,
    .run = run,
};
