// What is kept of a command line: the program, its script and the options' names. Any value may be a secret.
#ifndef FORMAT_COMMAND_LINE_H
#define FORMAT_COMMAND_LINE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define HIDDEN_VALUE "***"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { COMMAND_BYTES = 8192 };

struct command_line {
    char words[COMMAND_BYTES]; // each is terminated
    uint32_t size, count;
};

// What the next word that is no option would be.
enum command_state {
    BEFORE_VALUE,
    BEFORE_SCRIPT, // if it is named like one
    BEFORE_PYTHON_SCRIPT,
    BEFORE_PYTHON_MODULE,
    BEFORE_PYTHON_SETTING,
    AFTER_OPTIONS
};

static inline bool is_plain_path(const char *word)
{
    return !strpbrk(word, "\t\n\"'$&():;<=>?`{|}");
}

static inline bool has_script_suffix(const char *word)
{
    static const char *const suffixes[] = {".py", ".sh", ".jl", ".js", ".lua", ".pl", ".R", ".rb"};
    const char *suffix = strrchr(word, '.');
    for (size_t i = 0; suffix && i < sizeof suffixes / sizeof *suffixes; i++)
        if (strcmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

// A program can replace its name by a title, such as its whole command line.
static inline size_t keep_of_program(const char *word, enum command_state *state)
{
    size_t length = strcspn(word, " \t\n=");
    const char *slash = strrchr(word, '/'), *name = slash ? slash + 1 : word;
    bool is_python =
        strncmp(name, "python", strlen("python")) == 0 && strcspn(name, "0123456789") == strlen("python");
    *state = word[length] ? BEFORE_VALUE : is_python ? BEFORE_PYTHON_SCRIPT : BEFORE_SCRIPT;
    return length + (word[length] != 0);
}

// Python's own options are known, so its script and module are too, whatever their names.
static inline size_t keep_of_python_option(const char *word, enum command_state *state)
{
    size_t flags = 1 + strspn(word + 1, "bBdEiIOPqRsSuvx");
    char letter = word[flags];
    if (!letter && flags > 1)
        return flags;
    if (!letter || !strchr("cmWX", letter)) {
        *state = BEFORE_VALUE;
        return letter && strchr(LETTERS, letter) ? flags + 1 : flags;
    }
    bool is_alone = !word[flags + 1];
    if (letter == 'm') {
        *state = is_alone ? BEFORE_PYTHON_MODULE : BEFORE_VALUE;
        return is_plain_path(word) ? strlen(word) : flags + 1;
    }
    *state = letter == 'c' ? BEFORE_VALUE : is_alone ? BEFORE_PYTHON_SETTING : BEFORE_PYTHON_SCRIPT;
    return flags + 1;
}

// How many leading bytes of an argument are no value.
static inline size_t keep_of_argument(const char *word, enum command_state *state)
{
    enum command_state before = *state;
    if (before == BEFORE_PYTHON_SCRIPT && word[0] == '-' && word[1] != '-')
        return keep_of_python_option(word, state);
    if (before == BEFORE_PYTHON_SETTING || before == AFTER_OPTIONS) {
        *state = before == AFTER_OPTIONS ? before : BEFORE_PYTHON_SCRIPT;
        return 0;
    }
    *state = strcmp(word, "--") == 0 ? AFTER_OPTIONS : BEFORE_VALUE;
    if (word[0] != '-')
        return before != BEFORE_VALUE && is_plain_path(word) &&
                       (before != BEFORE_SCRIPT || has_script_suffix(word))
                   ? strlen(word)
                   : 0;
    // "-name" cannot be told from "-n" with its value.
    if (word[1] != '-')
        return !word[1] ? 1 : strchr(LETTERS, word[1]) ? 2 : 0;
    if (word[2] && !strchr(LETTERS, word[2]))
        return 0;
    size_t name = strspn(word, LETTERS "0123456789-_.");
    if (word[name] == '=' && before == BEFORE_SCRIPT)
        *state = before;
    return !word[name] ? name : word[name] == '=' ? name + 1 : 0;
}

// Takes terminated words, as in /proc/PID/cmdline. Cleaning a clean line changes nothing.
static inline void clean_command(const char *words, size_t size, struct command_line *clean)
{
    enum command_state state = BEFORE_VALUE;
    clean->size = clean->count = 0;
    for (const char *word = words, *end; size && (end = memchr(word, 0, size - (size_t)(word - words)));
         word = end + 1) {
        size_t kept = word == words ? keep_of_program(word, &state) : keep_of_argument(word, &state);
        size_t room = sizeof clean->words - clean->size;
        // A title is padded with empty words.
        if (!*word && word != words)
            continue;
        if (kept + sizeof HIDDEN_VALUE > room)
            break;
        clean->size += 1 + (uint32_t)snprintf(clean->words + clean->size, room, "%.*s%s", (int)kept, word,
                                              word[kept] ? HIDDEN_VALUE : "");
        clean->count++;
    }
}

#undef LETTERS

#endif
