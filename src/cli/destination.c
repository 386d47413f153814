#include "cli/destination.h"

#include "store/file.h"

#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static char unfinished[PATH_MAX + 32];

static bool stat_input(const char *input, struct stat *status)
{
    return (same_text(input, "-") ? fstat(STDIN_FILENO, status) : stat(input, status)) == 0;
}

static failure *check_target(const struct options *options, const char *input)
{
    struct stat source, target;
    if (stat(options->output, &target) != 0)
        return NULL;
    const char *inputs[] = {input, options->symbols, options->host_core};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i] && stat_input(inputs[i], &source) && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino)
            return fail(CUDBGCORE_INVALID, "%s is the input; give -o another name", options->output);
    return S_ISDIR(target.st_mode)
               ? fail(CUDBGCORE_INVALID, "%s is a folder; give -o the name of a file", options->output)
               : NULL;
}

// A pipe cannot be read again, so what comes of it is written even then, and kept under another name.
failure *destination_check(const struct options *options, const char *input)
{
    struct stat status;
    failure *error = check_target(options, input);
    if (error || options->force ||
        (stat_input(input, &status) && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))))
        return error;
    return lstat(options->output, &status) == 0 && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
               ? fail(CUDBGCORE_IO, "%s exists; --force replaces it", options->output)
               : NULL;
}

void destination_discard(void)
{
    unlink(unfinished);
}

static void end_by_signal(int number)
{
    destination_discard();
    signal(number, SIG_DFL);
    raise(number);
}

void destination_watch(const char *temporary_path)
{
    // Any other signal ends a process that has no handler for it.
    static const char harmless[] = {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
    snprintf(unfinished, sizeof unfinished, "%s", temporary_path ? temporary_path : "");
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (!memchr(harmless, number, sizeof harmless) && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler == (temporary_path ? SIG_DFL : end_by_signal))
            signal(number, temporary_path ? end_by_signal : SIG_DFL);
    }
}

failure *destination_create(const char *path, bool may_replace, struct output_file *file)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    failure *error = output_file_open(file, path);
    file->may_replace = may_replace;
    destination_watch(file->temporary_path);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

failure *destination_open(const struct options *options, const char *input, struct output_file *file)
{
    *file = (struct output_file){0};
    if (same_text(options->output, "-")) {
        file->stream = stdout;
        return NULL;
    }
    failure *error = destination_check(options, input);
    return error ? error : destination_create(options->output, options->force, file);
}

failure *destination_close(struct output_file *file, failure *error)
{
    if (!file->path)
        return error;
    if (!error && !(error = files_check_all()))
        error = output_file_commit(file);
    output_file_close(file);
    destination_watch(NULL);
    return error;
}
