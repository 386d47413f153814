#include "cli/command.h"
#include "cli/destination.h"
#include "store/file.h"
#include "view/progress.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HEAP_STEP = 32 << 20 };

static void print_overview(FILE *stream)
{
    fputs("Usage: cudbg-core COMMAND FILE [OPTION]...\n"
          "Inspect a GPU core dump from NVIDIA's driver. Needs no GPU, driver or toolkit.\n\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nA core may be compressed, in a tar, zip or 7z, or - for standard input.\n"
          "Each command takes --help and --json; --version prints the release.\n"
          "Exit status: 0 answered, whatever the verdict; 1 no answer; 2 wrong usage;\n"
          "3 a partial answer from a cut or damaged core; 4 the condition of --fail-on holds.\n",
          stream);
}

static void abandon(void *context, failure *error)
{
    struct request *request = context;
    destination_discard();
    clear_progress();
    int status = request_conclude(request, error, EXIT_NO_ANSWER);
    fflush(stdout);
    _exit(status);
}

static void prepare_for_files(struct request *request)
{
    // A limit on the size of files is then an error like a full disk.
    signal(SIGXFSZ, SIG_IGN);
    // Each source file and image that we hold stays open.
    struct rlimit open_files;
    if (getrlimit(RLIMIT_NOFILE, &open_files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){open_files.rlim_max, open_files.rlim_max});
    files_allow_mapping(abandon, request);
}

static int perform(struct request *request, const struct command *command, int count, char **words)
{
    failure *error = command_read(request, command, count, words, false);
    if (request->options.help) {
        failure_free(error);
        command_print_help(command, false);
        return EXIT_COMPLETE;
    }
    if (error)
        return request_conclude(request, error, EXIT_USAGE);
    // These must outlive a core that is cut under them, and what they start must inherit nothing of ours.
    if (command != &run_command && command != &trigger_command && command != &dap_command)
        prepare_for_files(request);
    if (command->input != READS_NOTHING)
        error = request_open(request, request->options.operands[0], command->input == READS_CORE_OR_CUBIN);
    if (!error)
        error = command_run(request, command);
    return request_conclude(request, error,
                            command->failure_status ? command->failure_status : EXIT_NO_ANSWER);
}

static int dispatch(struct request *request, int count, char **words)
{
    // --json may come before the command too.
    if (count > 2 && same_text(words[1], "--json")) {
        char *flag = words[1];
        words[1] = words[2];
        words[2] = flag;
    }
    const char *name = count > 1 ? words[1] : NULL;
    if (command_named(name))
        return perform(request, command_named(name), count - 1, words + 1);
    if (same_text(name, "--version")) {
        printf("cudbg-core %s\n", PACKAGE_VERSION);
#ifndef HAVE_COLLECTOR
        puts("Built without run --collector api, which needs cudadebugger.h of CUDA 13.");
#endif
    } else if (same_text(name, "help") && count > 2 && command_named(words[2])) {
        command_print_help(command_named(words[2]), false);
    } else if (!name || same_text(name, "help") || same_text(name, "--help") || same_text(name, "-h")) {
        print_overview(name ? stdout : stderr);
    } else {
        for (int i = 1; i < count; i++)
            request->options.json |= same_text(words[i], "--json");
        return request_conclude(
            request,
            fail(CUDBGCORE_INVALID,
                 "'%s' is not a command; start with cudbg-core inspect CORE, or see --help", name),
            EXIT_USAGE);
    }
    return name ? EXIT_COMPLETE : EXIT_USAGE;
}

int main(int count, char **words)
{
    static struct request request;
    // Growing the heap in large steps saves a tenth of the time on a large core.
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_MMAP_THRESHOLD, HEAP_STEP);
    setlocale(LC_CTYPE, "C.UTF-8");
    setvbuf(stderr, NULL, _IOLBF, 0);
    request_begin(&request, stdout);
    int status = dispatch(&request, count, words);
    request_close(&request);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_USAGE) {
        complain("cannot write the output: %s", strerror(errno));
        status = EXIT_NO_ANSWER;
    }
    return status;
}
