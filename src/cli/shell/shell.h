// The shell. It turns a line into a command's words, and keeps the core and the focus between commands.
#ifndef CLI_SHELL_SHELL_H
#define CLI_SHELL_SHELL_H

#include "cli/command.h"

struct shell {
    struct request *request;
    const char *path; // of the core
    bool answers_in_json, has_ended, has_failed;
    unsigned script_depth;
    struct site next_listed; // where `list` goes on; no file when it starts afresh
    uint32_t first_listed;
};

// A command that only the shell has. `rest` is the line after its name.
struct verb {
    const char *names;           // with its short forms, between spaces
    const char *usage, *summary; // NULL to leave it out of the help
    failure *(*run)(struct shell *shell, const char *rest);
};

// lines.c. Returns whether it succeeded.
bool shell_run_line(struct shell *shell, const char *line);
// "-" is standard input.
failure *shell_run_script(struct shell *shell, const char *path, bool stops_at_failure);
// Runs a command of the command line. `words` are split as a shell would; `expression` may be NULL.
failure *shell_perform(struct shell *shell, const struct command *command, const char *words,
                       const char *expression);
// The next word, in the request's scratch arena; "" at the end.
const char *shell_take_word(struct shell *shell, const char **rest);
// Whether the line begins with the name of one of its commands.
bool shell_knows(struct shell *shell, const char *line);
bool shell_offers(const struct command *command);

// verbs.c
extern const struct verb verbs[]; // ends with a zero one
extern const char *const info_topics[], *const cuda_topics[];

// focus.c
failure *verb_cuda(struct shell *shell, const char *rest);
failure *verb_thread(struct shell *shell, const char *rest);
failure *verb_frame(struct shell *shell, const char *rest);
failure *verb_up(struct shell *shell, const char *rest);
failure *verb_down(struct shell *shell, const char *rest);
// Adds coordinates such as "block (1,0,0) lane 3" to the selection.
failure *read_coordinates(struct shell *shell, const char *rest, struct selection *selection);

// info.c, examine.c and list.c
failure *verb_info(struct shell *shell, const char *rest);
failure *verb_examine(struct shell *shell, const char *rest);
failure *verb_list(struct shell *shell, const char *rest);

// editor.c
void shell_converse(struct shell *shell);

#endif
