// The editor's way in. Its console is the shell.
#include "cli/shell/shell.h"
#include "dap/server.h"
#include "launch/nvdisasm.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LONGEST_CONSOLE_ANSWER = 1 << 20 };

// The protocol moves to descriptors of its own, so that nothing else can read from it or print into it.
// Standard output is then a file in memory, which holds what a command of the console printed.
struct console {
    struct shell shell;
    int standard_error;
};

static failure *open_core(void *context, const char *path, const struct session_plan *plan)
{
    struct shell *shell = &((struct console *)context)->shell;
    struct session *session = &shell->request->session;
    failure *error = session_open(session, path, plan);
    if (error) {
        session_close(session);
        memset(session, 0, sizeof *session);
        return error;
    }
    shell->path = arena_printf(&session->program.arena, "%s", path);
    return unless_out_of_memory(NULL);
}

static void take_printed(struct text *printed)
{
    char part[4096];
    ssize_t size = 0;
    fflush(stdout);
    while (printed->length < LONGEST_CONSOLE_ANSWER && !heap_ran_out() &&
           (size = pread(STDOUT_FILENO, part, sizeof part, (off_t)printed->length)) > 0)
        text_append(printed, part, (size_t)size);
    if (printed->length >= LONGEST_CONSOLE_ANSWER)
        text_add(printed, "\n... cut at 1 MiB; cudbg-core shell prints all of it");
    rewind(stdout);
    heap_note(ftruncate(STDOUT_FILENO, 0) != 0);
}

static bool run_line(void *context, const char *line, struct console_focus *focus, struct text *printed,
                     bool *has_failed)
{
    struct console *console = context;
    struct request *request = console->shell.request;
    if (!shell_knows(&console->shell, skip_spaces(line)))
        return false;
    request->focus = focus->lane;
    request->focus_frame = focus->frame;
    request->warnings_given = request->session.damage.count;
    request->session.program.notices.count = 0;
    dup2(STDOUT_FILENO, STDERR_FILENO);
    *has_failed = !shell_run_line(&console->shell, line);
    dup2(console->standard_error, STDERR_FILENO);
    take_printed(printed);
    if (*has_failed && starts_with(text_string(printed), COMPLAINT)) {
        memmove(printed->bytes, printed->bytes + strlen(COMPLAINT), printed->length - strlen(COMPLAINT));
        text_truncate(printed, printed->length - strlen(COMPLAINT));
    }
    *focus = (struct console_focus){request->focus, request->focus_frame};
    return true;
}

// Consumes `replacement`. NULL after a failure.
static FILE *set_aside(int descriptor, const char *mode, int replacement)
{
    int moved = replacement < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    FILE *stream = moved >= 0 && dup2(replacement, descriptor) >= 0 ? fdopen(moved, mode) : NULL;
    close(replacement);
    return stream;
}

static failure *run(struct request *request)
{
    if (isatty(STDIN_FILENO))
        complain("waiting for an editor's requests. To type commands, use cudbg-core shell CORE");
    signal(SIGPIPE, SIG_IGN);
    struct console console = {{request}, fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
    struct dap_host host = {.session = &request->session,
                            .context = &console,
                            .open = open_core,
                            .run_command = run_line,
                            .disassemble = nvdisasm_run};
    host.input = set_aside(STDIN_FILENO, "r", open("/dev/null", O_RDONLY | O_CLOEXEC));
    host.output = set_aside(STDOUT_FILENO, "w", memfd_create("console", MFD_CLOEXEC));
    request_reset(request);
    failure *error = host.input && host.output ? dap_serve(&host)
                                               : fail_errno("cannot take over standard input and output");
    if (host.input)
        fclose(host.input);
    if (host.output)
        fclose(host.output);
    request->is_silent = true;
    return error;
}

static failure *check(struct request *request)
{
    return request->options.json ? fail(CUDBGCORE_INVALID, "dap has only its protocol, and takes no --json")
                                 : NULL;
}

const struct command dap_command = {
    .name = "dap",
    .operands = "",
    .summary = "let an editor open cores, through the Debug Adapter Protocol",
    .details = "Speak the Debug Adapter Protocol on standard input and output. The launch request takes "
               "core,\nand optionally symbols, sourceDirs, hostCore and entry.",
    .input = READS_NOTHING,
    .check = check,
    .run = run,
};
