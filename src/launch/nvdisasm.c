#include "launch/nvdisasm.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// It is given raw instructions, never the image, so a core's ELF structures do not reach it.
static failure *run(const struct code *code, int input, int output)
{
    char target[16], base[24];
    snprintf(target, sizeof target, "SM%u", code->sm);
    snprintf(base, sizeof base, "0x%" PRIx64, code->address);
    char *arguments[] = {"nvdisasm", "-b", target, "--base-address", base, "/dev/stdin", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool has_failed = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
                      posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
                      posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t child = 0;
    errno = has_failed ? ENOMEM : posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    int status, problem = errno;
    posix_spawn_file_actions_destroy(&actions);
    if (problem == ENOENT)
        return fail(CUDBGCORE_NOT_FOUND, "nvdisasm is not on PATH");
    if (problem || waitpid(child, &status, 0) < 0)
        return fail_errno("nvdisasm could not be run");
    return status == 0 ? NULL : fail(CUDBGCORE_INVALID, "nvdisasm refused this sm_%u code", code->sm);
}

// A line is "/*0410*/  LDG.E R2, [R2.64] ;".
static void read_line(const struct code *code, const char *line, struct arena *arena, const char **texts)
{
    const char *comment = line + strspn(line, " \t");
    if (!starts_with(comment, "/*"))
        return;
    char *text;
    uint64_t offset = strtoull(comment + strlen("/*"), &text, 16) - code->address;
    if (!starts_with(text, "*/") || offset >= code->bytes.size)
        return;
    text += strlen("*/") + strspn(text + strlen("*/"), " \t");
    size_t length = strcspn(text, ";\n");
    while (length && text[length - 1] == ' ')
        length--;
    texts[offset / INSTRUCTION_SIZE] = arena_string(arena, text, length);
}

failure *nvdisasm_run(const struct code *code, struct arena *arena, const char **texts)
{
    int input = memfd_create("code", MFD_CLOEXEC), output = memfd_create("listing", MFD_CLOEXEC);
    FILE *listing = output < 0 ? NULL : fdopen(output, "r");
    failure *error;
    if (input < 0 || !listing ||
        pwrite(input, code->bytes.bytes, code->bytes.size, 0) != (ssize_t)code->bytes.size)
        error = fail_errno("nvdisasm could not be given the code");
    else
        error = run(code, input, output);
    char *line = NULL;
    size_t capacity = 0;
    if (listing) {
        rewind(listing);
        while (!error && getline(&line, &capacity, listing) > 0)
            read_line(code, line, arena, texts);
        if (!error && !feof(listing))
            error = fail_errno("nvdisasm's listing could not be read");
        fclose(listing);
    }
    free(line);
    if (input >= 0)
        close(input);
    return error || texts[0] ? error : fail(CUDBGCORE_INVALID, "nvdisasm printed no instructions");
}
