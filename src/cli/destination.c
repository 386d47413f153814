#include "cli/destination.h"

#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static char unfinished[PATH_MAX + 32];

failure *destination_check(const struct options *options, const char *input)
{
    struct stat source, target;
    if (stat(options->output, &target) != 0)
        return NULL;
    if ((same_text(input, "-") ? fstat(STDIN_FILENO, &source) : stat(input, &source)) == 0 &&
        source.st_dev == target.st_dev && source.st_ino == target.st_ino)
        return fail(CUDBGCORE_INVALID, "%s is the input; give -o another name", options->output);
    if (S_ISDIR(target.st_mode))
        return fail(CUDBGCORE_INVALID, "%s is a folder; give -o the name of a file", options->output);
    return options->force || !S_ISREG(target.st_mode)
               ? NULL
               : fail(CUDBGCORE_IO, "%s exists; --force replaces it", options->output);
}

static void remove_unfinished(int number)
{
    unlink(unfinished);
    signal(number, SIG_DFL);
    raise(number);
}

void destination_watch(const char *temporary_path)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    snprintf(unfinished, sizeof unfinished, "%s", temporary_path ? temporary_path : "");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], temporary_path ? remove_unfinished : SIG_DFL) == SIG_IGN)
            signal(endings[i], SIG_IGN);
}

failure *destination_open(const struct options *options, const char *input, struct output_file *file)
{
    *file = (struct output_file){0};
    if (same_text(options->output, "-")) {
        file->stream = stdout;
        return NULL;
    }
    failure *error = destination_check(options, input);
    if (!error && !(error = output_file_open(file, options->output)))
        destination_watch(file->temporary_path);
    return error;
}

failure *destination_close(struct output_file *file, failure *error)
{
    if (!file->path)
        return error;
    if (!error)
        error = output_file_commit(file);
    output_file_close(file);
    destination_watch(NULL);
    return error;
}
