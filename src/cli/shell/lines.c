// From a typed line to the command that it means.
#include "base/text_file.h"
#include "cli/shell/shell.h"
#include "store/file.h"

#include <ctype.h>

enum { DEEPEST_SCRIPT = 16 };

const char *shell_take_word(struct shell *shell, const char **rest)
{
    struct text word = {0};
    const char *at = skip_spaces(*rest);
    int depth = 0;
    for (char quote = 0; *at && (quote || depth > 0 || !isspace((unsigned char)*at)); at++) {
        depth += quote ? 0 : (*at == '(') - (*at == ')');
        if (*at == quote || (!quote && (*at == '"' || *at == '\'')))
            quote = (char)(quote ? 0 : *at);
        else
            text_append(&word, at, 1);
    }
    *rest = skip_spaces(at);
    return text_finish(&word, &shell->request->scratch);
}

failure *shell_perform(struct shell *shell, const struct command *command, const char *words,
                       const char *expression)
{
    struct request *request = shell->request;
    ARRAY(const char *) list = {0};
    ARRAY_ADD(&list, command->name);
    ARRAY_ADD(&list, shell->path);
    // So that a core called - or --x is no option.
    if (list.count == 2 && starts_with(shell->path, "-") && shell->path[1])
        list.items[1] = arena_printf(&request->scratch, "./%s", shell->path);
    if (expression && *expression)
        ARRAY_ADD(&list, expression);
    for (words = skip_spaces(words ? words : ""); *words;)
        ARRAY_ADD(&list, shell_take_word(shell, &words));
    char **kept = arena_copy(&request->scratch, list.items, list.count, sizeof *list.items);
    free(list.items);
    options_free(&request->options);
    request->options = (struct options){0};
    failure *error =
        !heap_ran_out() ? command_read(request, command, (int)list.count, kept, true) : fail_memory();
    request->options.json |= shell->answers_in_json;
    if (request->options.help) {
        failure_free(error);
        command_print_help(command, true);
        request->is_silent = true;
        return NULL;
    }
    return error ? error : command_run(request, command);
}

// "-n 8" does, but "-n + 8" is a subtraction.
static bool begins_option(const struct command *command, const char *text)
{
    return text[1] == '-' || (text[1] && text[2] == ' ' && options_have_letter(&command->options, text) &&
                              (text[1] == 'o' || isalnum((unsigned char)*skip_spaces(text + 2))));
}

// An expression needs no quotes here. It ends where the options begin, or follows them.
static failure *perform_typed(struct shell *shell, const struct command *command, const char *rest)
{
    if (!command->takes_expression || starts_with(rest, "--"))
        return shell_perform(shell, command, rest, NULL);
    const char *options = rest;
    while ((options = strstr(options, " -")) && !begins_option(command, options + 1))
        options++;
    return shell_perform(
        shell, command, options,
        arena_string(&shell->request->scratch, rest, options ? (size_t)(options - rest) : strlen(rest)));
}

bool shell_offers(const struct command *command)
{
    return command && command->input != READS_NOTHING && command != &shell_command;
}

// What the first word of a line names. Either may be NULL.
struct meaning {
    const char *name, *rest;
    const struct verb *verb;
    const struct command *command;
};

static struct meaning meaning_of(struct shell *shell, const char *line)
{
    static const char *const short_forms[][2] = {
        {"p", "print"}, {"output", "print"}, {"disassemble", "disasm"}, {"disas", "disasm"}};
    size_t length = strcspn(line, " \t/<(*$");
    struct meaning meaning = {arena_string(&shell->request->scratch, line, length),
                              skip_spaces(line + length)};
    const char *spaced = meaning.name ? arena_printf(&shell->request->scratch, " %s ", meaning.name) : NULL;
    for (const struct verb *verb = verbs; spaced && verb->names && !meaning.verb; verb++)
        meaning.verb = strstr(verb->names, spaced) ? verb : NULL;
    for (size_t i = 0; i < COUNT_OF(short_forms); i++)
        meaning.name = same_text(meaning.name, short_forms[i][0]) ? short_forms[i][1] : meaning.name;
    meaning.command = command_named(meaning.name);
    return meaning;
}

bool shell_knows(struct shell *shell, const char *line)
{
    struct meaning meaning = meaning_of(shell, line);
    return meaning.verb || shell_offers(meaning.command);
}

static failure *dispatch(struct shell *shell, const char *line)
{
    struct meaning meaning = meaning_of(shell, line);
    if (heap_ran_out() || !meaning.name)
        return fail_memory();
    if (meaning.verb)
        return meaning.verb->run(shell, meaning.rest);
    if (shell_offers(meaning.command))
        return perform_typed(shell, meaning.command, meaning.rest);
    return fail(CUDBGCORE_INVALID,
                meaning.command ? "%s works only on the command line"
                                : "'%s' is not a command; help lists them",
                *meaning.name ? meaning.name : line);
}

bool shell_run_line(struct shell *shell, const char *line)
{
    shell->has_ended |= heap_ran_out();
    if (heap_ran_out())
        return false;
    bool ran_out = false;
    HEAP_SCOPE(&ran_out); // so that it is told once
    struct request *request = shell->request;
    const char *plain = with_plain_spaces(&request->scratch, line);
    line = skip_spaces(plain ? plain : line);
    size_t length = strlen(line);
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    if (length == 0 || *line == '#')
        return true;
    request->options.json = shell->answers_in_json;
    request->is_silent = false;
    line = arena_string(&request->scratch, line, length);
    failure *error = files_check_all();
    shell->has_ended |= error != NULL;
    if (!error)
        error = line ? dispatch(shell, line) : fail_memory();
    bool succeeded = request_conclude(request, error, EXIT_NO_ANSWER) != EXIT_NO_ANSWER;
    // What has been read of the core so far is kept between commands, and may now lack something.
    shell->has_ended |= heap_ran_out();
    request_reset(request);
    fflush(stdout);
    shell->has_failed |= !succeeded;
    return succeeded;
}

failure *shell_run_script(struct shell *shell, const char *path, bool stops_at_failure)
{
    if (shell->script_depth == DEEPEST_SCRIPT)
        return fail(CUDBGCORE_INVALID, "%s: scripts are nested too deeply", path);
    char *name = heap_checked(strdup(path)); // the commands in it clear the scratch arena
    if (!name)
        return fail_memory();
    struct text_file file;
    failure *error = text_file_open(&file, name);
    shell->script_depth++;
    for (const char *line; !error && !shell->has_ended && (line = text_file_line(&file));)
        if (!shell_run_line(shell, line) && stops_at_failure)
            error = fail(CUDBGCORE_INVALID, "%s: stopped at line %zu", file.name, file.number);
    shell->script_depth--;
    error = text_file_close(&file, error);
    free(name);
    return error;
}
