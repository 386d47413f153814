#include "cli/command.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>

enum { HEAP_STEP = 32 << 20 };

static const struct command *const commands[] = {
    &inspect_command, &bt_command,      &locals_command,    &regs_command,    &stacks_command,
    &threads_command, &warps_command,   &kernels_command,   &devices_command, &modules_command,
    &maps_command,    &history_command, &symbolize_command, &disasm_command,  &extract_command,
    &pack_command,    &unpack_command,  &shrink_command,    &run_command,     &trigger_command,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: cudbg-core COMMAND FILE [OPTION]...\n"
          "Inspect a GPU core dump from NVIDIA's driver. Needs no GPU, driver or toolkit.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nA core may be compressed, in a tar or zip, or - for standard input.\n"
          "Each command takes --help and --json; --version prints the release.\n"
          "Exit status: 0 answered, whatever the verdict; 1 no answer; 2 wrong usage;\n"
          "3 a partial answer from a cut or damaged core.\n",
          stream);
}

static uint64_t options_of(const struct command *command)
{
    return command->options | (command->input == READS_NOTHING ? 0 : TAKES_WRAPPING);
}

static void print_help(const struct command *command)
{
    printf(command->options_come_first ? "Usage: cudbg-core %s [OPTION]... %s\n%s\n\n"
                                       : "Usage: cudbg-core %s %s [OPTION]...\n%s\n\n",
           command->name, command->operands, command->details);
    options_print_help(stdout, options_of(command));
}

static failure *check_operands(struct request *request, const struct command *command)
{
    const struct options *options = &request->options;
    size_t files = command->input != READS_NOTHING;
    if (options->operand_count < files + command->fewest_operands)
        return fail(CUDBGCORE_INVALID, "%s needs %s; see cudbg-core %s --help", command->name,
                    command->operands, command->name);
    if (options->operand_count - files > command->most_operands)
        return fail(CUDBGCORE_INVALID, "%s takes %s, and '%s' is one too many", command->name,
                    command->operands, options->operands[files + command->most_operands]);
    return command->check ? command->check(request) : NULL;
}

static int perform(struct request *request, const struct command *command, int count, char **words)
{
    failure *error =
        options_parse(count, words, options_of(command), command->options_come_first, &request->options);
    request->output.is_json = request->options.json;
    if (request->options.help) {
        failure_free(error);
        print_help(command);
        return EXIT_COMPLETE;
    }
    if (error || (error = check_operands(request, command)))
        return request_conclude(request, error, EXIT_USAGE);
    // A limit on the size of files is then an error like a full disk. Programs that we start must not inherit
    // this.
    if (!command->options_come_first)
        signal(SIGXFSZ, SIG_IGN);
    if (command->input != READS_NOTHING)
        error = request_open(request, request->options.operands[0], command->input == READS_CORE_OR_CUBIN);
    if (!error)
        error = command->run(request);
    return request_conclude(request, error,
                            command->failure_status ? command->failure_status : EXIT_NO_ANSWER);
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (same_text(commands[i]->name, name))
            return commands[i];
    return NULL;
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
    if (find_command(name))
        return perform(request, find_command(name), count - 1, words + 1);
    if (same_text(name, "--version")) {
        printf("cudbg-core %s\n", cudbgcore_version());
#ifndef HAVE_COLLECTOR
        puts("Built without run --collector api, which needs cudadebugger.h of CUDA 13.");
#endif
    } else if (same_text(name, "help") && count > 2 && find_command(words[2])) {
        print_help(find_command(words[2]));
    } else if (!name || same_text(name, "help") || same_text(name, "--help") || same_text(name, "-h")) {
        print_overview(name ? stdout : stderr);
    } else {
        for (int i = 1; i < count; i++)
            request->output.is_json |= same_text(words[i], "--json");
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
    request.output = (struct output){.page = page_on(stdout), .document.stream = stdout};
    int status = dispatch(&request, count, words);
    request_close(&request);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_USAGE) {
        complain("cannot write the output: %s", strerror(errno));
        status = EXIT_NO_ANSWER;
    }
    return status;
}
