// The commands that only the shell has, and its help.
#include "cli/shell/shell.h"
#include "view/outcomes.h"
#include "view/watch/value.h"
#include "json/outcomes.h"
#include "json/value.h"

static failure *backtrace(struct shell *shell, const char *rest)
{
    const char *after = rest, *word = shell_take_word(shell, &after);
    if (same_text(word, "full") || same_text(word, "-full"))
        rest = arena_printf(&shell->request->scratch, "--full %s", after);
    return shell_perform(shell, &bt_command, rest, NULL);
}

static failure *describe_type(struct shell *shell, const char *rest, bool expands)
{
    struct viewpoint viewpoint;
    const struct lane *lane;
    const struct type *type;
    failure *error = request_viewpoint(shell->request, &viewpoint, &lane);
    if (!error && !(error = expression_type(rest, &viewpoint, &type)))
        ANSWER(shell->request, type, type, expands);
    return error;
}

static failure *ptype(struct shell *shell, const char *rest)
{
    return describe_type(shell, rest, true);
}

static failure *whatis(struct shell *shell, const char *rest)
{
    return describe_type(shell, rest, false);
}

static failure *source(struct shell *shell, const char *rest)
{
    failure *error =
        shell_run_script(shell, *rest == '"' || *rest == '\'' ? shell_take_word(shell, &rest) : rest, true);
    shell->request->is_silent = true;
    return error;
}

static failure *echo(struct shell *shell, const char *rest)
{
    ANSWER(shell->request, echo, rest);
    return NULL;
}

// Scripts for cuda-gdb begin by switching off what we never do.
static failure *set(struct shell *shell, const char *rest)
{
    const char *setting = arena_printf(&shell->request->scratch, " %s ", shell_take_word(shell, &rest));
    shell->request->is_silent = true;
    return setting && strstr(" pagination confirm width height ", setting)
               ? NULL
               : fail(CUDBGCORE_INVALID, "there are no settings, and a core cannot be changed");
}

static failure *quit(struct shell *shell, const char *rest)
{
    (void)rest;
    shell->has_ended = shell->request->is_silent = true;
    return NULL;
}

static failure *cannot_run(struct shell *shell, const char *rest)
{
    (void)shell;
    (void)rest;
    return fail(CUDBGCORE_INVALID, "a core cannot run: it is a snapshot of a program that has ended. Use bt, "
                                   "up and cuda to look around, or run the program under cuda-gdb");
}

static failure *help(struct shell *shell, const char *rest)
{
    const char *spaced = arena_printf(&shell->request->scratch, " %s ", rest);
    const struct command *command = command_named(same_text(rest, "p") ? "print" : rest);
    bool is_found = shell_offers(command);
    shell->request->is_silent = true;
    if (is_found)
        command_print_help(command, true);
    for (const struct verb *verb = verbs; verb->names; verb++)
        if (verb->usage && spaced && (!*rest || strstr(verb->names, spaced))) {
            printf("  %-35s%s\n", verb->usage, verb->summary);
            is_found = true;
        }
    for (size_t i = 0; !*rest && commands[i]; i++)
        if (shell_offers(commands[i]))
            printf("  %-35s%s\n", commands[i]->name, commands[i]->summary);
    return is_found ? NULL : fail(CUDBGCORE_NOT_FOUND, "'%s' is not a command; help lists them", rest);
}

const struct verb verbs[] = {
    {" bt backtrace where ", "bt [full]", "the call stack of the thread in focus", backtrace},
    {" frame f ", "frame [N]", "show or choose the frame", verb_frame},
    {" up ", "up [N], down [N]", "go out to the caller, or back in", verb_up},
    {" down ", NULL, NULL, verb_down},
    {" cuda ", "cuda block X,Y,Z thread X,Y,Z",
     "switch the focus; also device, sm, warp, lane, grid and kernel", verb_cuda},
    {" thread ", "thread [<<<(BX,BY),(TX,TY,TZ)>>>]",
     "show the focus and the host thread that launched it, or switch it", verb_thread},
    {" info i ", "info locals|args|registers", "the frame's variables or registers", verb_info},
    {" info ", "info cuda WHAT", "devices, sms, warps, lanes, kernels, blocks, threads [all] or state",
     verb_info},
    {" list l ", "list [LINE[,LAST]|FUNCTION|-]", "source lines", verb_list},
    {" x ", "x/NFU ADDRESS", "memory, as in gdb: x/4xw, x/8f, x/s, x/5i", verb_examine},
    {" ptype ", "ptype EXPRESSION|TYPE", "a type, with its members", ptype},
    {" whatis ", "whatis EXPRESSION", "the name of its type", whatis},
    {" source ", "source FILE", "run a script, until a command fails", source},
    {" echo ", "echo TEXT", "print a line", echo},
    {" help h ", "help [COMMAND]", "this list, or a command's options", help},
    {" quit q exit ", "quit", "leave; so does Ctrl-D", quit},
    {" set ", NULL, NULL, set},
    {" step s stepi si next n nexti ni continue c cont break b tbreak run r start finish until call ", NULL,
     NULL, cannot_run},
    {0},
};
