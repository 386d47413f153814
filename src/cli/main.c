#include "cli/command.h"
#include "view/records.h"

#include <locale.h>
#include <malloc.h>

enum { HEAP_STEP = 32 << 20 };

enum exit_status { EXIT_COMPLETE, EXIT_NO_ANSWER, EXIT_USAGE, EXIT_PARTIAL };

static const struct command *const commands[] = {
    &inspect_command,   &bt_command,     &locals_command,  &regs_command,    &stacks_command,
    &threads_command,   &warps_command,  &kernels_command, &devices_command, &modules_command,
    &symbolize_command, &disasm_command, &extract_command,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: cudbg-core COMMAND FILE [OPTION]...\n"
          "Inspect a GPU core dump from NVIDIA's driver. Needs no GPU, driver or toolkit.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nEach command takes --help and --json; --version prints the release.\n"
          "Exit status: 0 answered, whatever the verdict; 1 no answer; 2 wrong usage;\n"
          "3 a partial answer from a cut or damaged core.\n",
          stream);
}

static void print_help(const struct command *command)
{
    printf("Usage: cudbg-core %s %s [OPTION]...\n%s\n\n", command->name, command->operands, command->details);
    options_print_help(stdout, command->options);
}

static void complain(const char *kind, const char *message)
{
    struct page page = page_on(stderr);
    fflush(stdout);
    put(&page, "cudbg-core: %s%s", kind, message);
    page_break(&page);
}

static void print_warnings(const struct program *program, const struct damage *damage)
{
    for (size_t i = 0; i < damage->count; i++)
        complain("warning: ", damage->messages[i]);
    for (size_t i = 0; i < program->notices.count; i++)
        complain("warning: ", program->notices.messages[i]);
}

// Consumes the error.
static enum exit_status report_failure(struct output *output, failure *error, enum exit_status status)
{
    static const char *const codes[] = {"",        "no_memory", "io",       "not_a_core",
                                        "damaged", "invalid",   "not_found"};
    if (output->is_json) {
        json *record = json_record();
        json_set(record, "code", json_text(status == EXIT_USAGE ? "usage" : codes[error->code]));
        json_set(record, "message", json_text(error->message));
        document_add(&output->document, "error", record);
        document_end(&output->document);
    }
    complain("", error->message);
    failure_free(error);
    return status;
}

static failure *read_operands(struct request *request, const struct command *command)
{
    const struct options *options = &request->options;
    if (options->operand_count < 1 + command->fewest_wheres)
        return fail(CUDBGCORE_INVALID, "%s needs %s; see cudbg-core %s --help", command->name,
                    command->operands, command->name);
    size_t count = options->operand_count - 1;
    if (count > command->most_wheres)
        return fail(CUDBGCORE_INVALID, "%s takes %s, and '%s' is one too many", command->name,
                    command->operands, options->operands[1 + command->most_wheres]);
    request->wheres = ARENA_NEW(&request->program.arena, struct where, count);
    failure *error = request->wheres ? NULL : fail_memory();
    for (size_t i = 0; !error && i < count; i++)
        error = parse_where(options->operands[1 + i], &request->program.arena, &request->wheres[i]);
    return error;
}

static enum exit_status run_command(struct request *request, const struct command *command, int count,
                                    char **words)
{
    struct output *output = &request->output;
    failure *error = options_parse(count, words, command->options, &request->options);
    output->is_json = request->options.json;
    if (request->options.help) {
        failure_free(error);
        print_help(command);
        return EXIT_COMPLETE;
    }
    if (error || (error = read_operands(request, command)))
        return report_failure(output, error, EXIT_USAGE);
    if (!(error = request_open(request, command->reads_cubins)))
        error = command->run(request);
    if (!error && output->is_json) {
        document_add(&output->document, "complete", json_flag(request->damage.count == 0));
        document_add(&output->document, "warnings", warnings_record(&request->program));
        document_end(&output->document);
    } else {
        print_warnings(&request->program, &request->damage);
    }
    if (error)
        return report_failure(output, error, EXIT_NO_ANSWER);
    return request->damage.count ? EXIT_PARTIAL : EXIT_COMPLETE;
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (same_text(commands[i]->name, name))
            return commands[i];
    return NULL;
}

static enum exit_status dispatch(struct request *request, int count, char **words)
{
    // --json may come before the command too.
    if (count > 2 && same_text(words[1], "--json")) {
        char *flag = words[1];
        words[1] = words[2];
        words[2] = flag;
    }
    const char *name = count > 1 ? words[1] : NULL;
    if (find_command(name))
        return run_command(request, find_command(name), count - 1, words + 1);
    if (same_text(name, "--version")) {
        printf("cudbg-core %s\n", cudbgcore_version());
    } else if (same_text(name, "help") && count > 2 && find_command(words[2])) {
        print_help(find_command(words[2]));
    } else if (!name || same_text(name, "help") || same_text(name, "--help") || same_text(name, "-h")) {
        print_overview(name ? stdout : stderr);
    } else {
        for (int i = 1; i < count; i++)
            request->output.is_json |= same_text(words[i], "--json");
        return report_failure(&request->output,
                              fail(CUDBGCORE_INVALID,
                                   "'%s' is not a command; start with cudbg-core inspect CORE, or see --help",
                                   name),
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
    enum exit_status status = dispatch(&request, count, words);
    request_close(&request);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_USAGE)
        status = report_failure(&(struct output){0}, fail_errno("cannot write the output"), EXIT_NO_ANSWER);
    return (int)status;
}
