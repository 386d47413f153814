// The shell on a terminal: editing, history and completion. libedit's callbacks take no context.
#include "cli/shell/shell.h"

#include <ctype.h>
#include <editline/readline.h>
#include <signal.h>

enum { KEPT_LINES = 1000 };

static struct shell *conversing;
static ARRAY(char *) candidates;

// A name from a core goes to the terminal only if it is an ordinary one.
static void offer(const char *typed, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)name[i]) && name[i] != '_' && name[i] != '$')
            return;
    for (size_t i = 0; i < candidates.count; i++)
        if (strlen(candidates.items[i]) == length && starts_with(name, candidates.items[i]))
            return;
    char **slot =
        length && length >= strlen(typed) && starts_with(name, typed) ? ARRAY_PUSH(&candidates) : NULL;
    if (slot && !(*slot = heap_checked(strndup(name, length))))
        candidates.count--;
}

static void offer_all(const char *typed, const char *const *names)
{
    for (; *names; names++)
        offer(typed, *names, strlen(*names));
}

static void offer_commands(const char *typed)
{
    for (const struct verb *verb = verbs; verb->names; verb++)
        offer(typed, verb->names + 1, strcspn(verb->names + 1, " "));
    for (size_t i = 0; commands[i]; i++)
        if (shell_offers(commands[i]))
            offer(typed, commands[i]->name, strlen(commands[i]->name));
}

// `before` ends where the . or -> begins.
static void offer_members(const char *typed, const struct viewpoint *viewpoint, const char *before,
                          size_t length)
{
    size_t start = length;
    while (start && (isalnum((unsigned char)before[start - 1]) || strchr("_$.[]>-", before[start - 1])))
        start--;
    const char *whole = arena_string(viewpoint->frames.arena, before + start, length - start);
    const struct type *type = NULL;
    failure *error = whole ? expression_type(whole, viewpoint, &type) : fail_memory();
    while (type && type->target)
        type = type->target;
    const struct member *members;
    for (size_t i = 0, count = error || !type ? 0 : type_members(type, &members); i < count; i++)
        offer(typed, members[i].name, members[i].name ? strlen(members[i].name) : 0);
    failure_free(error);
}

static void offer_names(const char *typed, const char *before)
{
    static const char *const builtins[] = {"threadIdx", "blockIdx", "blockDim", "gridDim",
                                           "$pc",       "$errorpc", "$arg0",    NULL};
    struct viewpoint viewpoint;
    const struct lane *lane;
    failure *error = request_viewpoint(conversing->request, &viewpoint, &lane);
    size_t length = strlen(before), sign = length && before[length - 1] == '.'                  ? 1
                                           : length > 1 && same_text(before + length - 2, "->") ? 2
                                                                                                : 0;
    if (!error && sign) {
        offer_members(typed, &viewpoint, before, length - sign);
    } else if (!error && lane) {
        const struct frame *frame = &viewpoint.frames.items[viewpoint.frame];
        frames_read_variables(viewpoint.program, lane, viewpoint.frames, viewpoint.frame, viewpoint.frame);
        for (size_t i = 0; i < frame->variable_count; i++)
            offer(typed, frame->variables[i].name, strlen(frame->variables[i].name));
        offer_all(typed, builtins);
    }
    failure_free(error);
}

// libedit frees what it is given.
static char *next_candidate(const char *typed, int state)
{
    (void)typed;
    (void)state;
    return candidates.count ? candidates.items[--candidates.count] : NULL;
}

static char **complete(const char *typed, int start, int end)
{
    static const char *const coordinates[] = {"device", "sm",    "warp",   "lane", "kernel",
                                              "grid",   "block", "thread", NULL};
    (void)end;
    const char *before = arena_string(&conversing->request->scratch, rl_line_buffer, (size_t)start),
               *rest = before;
    if (!before)
        return NULL;
    const char *first = shell_take_word(conversing, &rest), *second = shell_take_word(conversing, &rest);
    bool is_info = same_text(first, "info") || same_text(first, "i");
    if (same_text(first, "source"))
        return NULL;
    if (!*first || same_text(first, "help"))
        offer_commands(typed);
    else if (is_info || same_text(first, "cuda"))
        offer_all(typed, !is_info || *rest ? coordinates : *second ? cuda_topics : info_topics);
    else
        offer_names(typed, before);
    rl_attempted_completion_over = 1;
    rl_completion_append_character = !*first || is_info || same_text(first, "cuda") ? ' ' : 0;
    request_reset(conversing->request);
    return rl_completion_matches(typed, next_candidate);
}

static void interrupt(int number)
{
    (void)number;
    screens_are_muted = 1;
}

// Ctrl-C gives up the line that is being typed, or the rest of a command's output.
static bool take_line(struct shell *shell)
{
    screens_are_muted = 0;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
    char *line = readline("(cudbg-core) ");
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    if (line && *skip_spaces(line)) {
        add_history(line);
        shell_run_line(shell, line);
    }
    if (!line || screens_are_muted)
        putchar('\n');
    bool goes_on = (line || screens_are_muted) && !shell->has_ended;
    free(line);
    return goes_on;
}

void shell_converse(struct shell *shell)
{
    const char *home = getenv("HOME");
    const char *history =
        home ? arena_printf(&shell->request->session.program.arena, "%s/.cudbg-core_history", home) : NULL;
    conversing = shell;
    rl_readline_name = "cudbg-core";
    rl_basic_word_break_characters = " \t()[]*&+-/%<>=!?:,.@~^|";
    rl_attempted_completion_function = complete;
    using_history();
    stifle_history(KEPT_LINES);
    if (history)
        read_history(history);
    if (!shell->answers_in_json) {
        shell_run_line(shell, shell->request->focus.warp ? "frame" : "");
        puts("Type inspect for the crash report, and help for the commands.");
    }
    while (!shell->has_ended && take_line(shell))
        continue;
    if (history)
        write_history(history);
    free(candidates.items);
    shell->has_failed = false;
}
