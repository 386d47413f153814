// The list of commands, and the steps that they share.
#include "cli/command.h"

const struct command *const commands[] = {
    &inspect_command,
    &report_command,
    &bt_command,
    &locals_command,
    &regs_command,
    &print_command,
    &watch_command,
    &mem_command,
    &shell_command,
    &dap_command,
    &stacks_command,
    &threads_command,
    &warps_command,
    &kernels_command,
    &devices_command,
    &modules_command,
    &maps_command,
    &history_command,
    &symbolize_command,
    &disasm_command,
    &extract_command,
    &triage_command,
    &diff_command,
    &pack_command,
    &unpack_command,
    &shrink_command,
    &run_command,
    &trigger_command,
    NULL,
};

struct option_set command_options(const struct command *command, bool is_in_shell)
{
    static const struct option_set always = {TAKES(JSON), TAKES(HELP)}, wrapping = {TAKES_WRAPPING},
                                   opening = {TAKES_OPENING};
    struct option_set set = command->options;
    for (int id = 0; id < OPTION_COUNT; id++) {
        set.has[id] |= always.has[id] || (command->input != READS_NOTHING && wrapping.has[id]);
        set.has[id] &= !(is_in_shell && opening.has[id]);
    }
    return set;
}

void command_print_help(const struct command *command, bool is_in_shell)
{
    struct option_set accepted = command_options(command, is_in_shell);
    printf(command->options_come_first ? "Usage: cudbg-core %s [OPTION]... %s\n%s\n\n"
                                       : "Usage: cudbg-core %s %s [OPTION]...\n%s\n\n",
           command->name, command->operands, command->details);
    options_print_help(stdout, &accepted);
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

const struct command *command_named(const char *name)
{
    for (size_t i = 0; commands[i]; i++)
        if (same_text(commands[i]->name, name))
            return commands[i];
    return NULL;
}

// "-x" and "-1" are expressions, where the command has no such option. A space in front tells getopt so.
static void shield_negations(struct request *request, const struct option_set *accepted, int count,
                             char **words)
{
    for (int i = 2; i < count; i++) {
        const char *word = words[i];
        bool is_option =
            word[0] == '-' && (!word[1] || word[1] == '-' || options_have_letter(accepted, word));
        char *shielded = word[0] == '-' && !is_option ? arena_printf(&request->scratch, " %s", word) : NULL;
        words[i] = shielded ? shielded : words[i];
    }
}

failure *command_read(struct request *request, const struct command *command, int count, char **words,
                      bool is_in_shell)
{
    struct option_set accepted = command_options(command, is_in_shell);
    if (command->takes_expression)
        shield_negations(request, &accepted, count, words);
    failure *error = options_parse(count, words, &accepted, command->options_come_first, &request->options);
    request->output.is_full = request->options.full;
    request->output.shows_all = request->options.all;
    return error || request->options.help ? error : check_operands(request, command);
}

failure *command_run(struct request *request, const struct command *command)
{
    if (!request->options.where)
        return command->run(request);
    struct probe condition = {&request->session.program, request->options.where};
    request->options.selection.condition = &condition;
    failure *error = probe_check(&condition, true);
    if (!error && !(error = command->run(request)) && condition.undecided)
        damage_note(&request->session.program.notices, "--where left out %s in which it has no value",
                    counted(condition.undecided, "thread").text);
    request->options.selection.condition = NULL;
    probe_free(&condition);
    return error;
}
