// Puts one question to the public reader: CORE QUESTION NUMBER [WORD].
#include <cudbg-core.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct cudbgcore_error *print_registers(struct cudbgcore *core, uint64_t pc, const char *name)
{
    struct cudbgcore_register found[4];
    size_t count = 0;
    struct cudbgcore_error *error = cudbgcore_physical_registers(core, 0, pc, name, found, 4, &count);
    for (size_t i = 0; i < count && i < 4; i++)
        printf("%u %u %u %s\n", found[i].piece, found[i].register_class, found[i].number, found[i].name);
    return error;
}

static struct cudbgcore_error *print_image(struct cudbgcore *core, bool relocated)
{
    struct cudbgcore_frame frame = {sizeof frame};
    const void *bytes = NULL;
    size_t size = 0;
    struct cudbgcore_error *error = cudbgcore_get_frame(core, 0, 0, &frame);
    if (!error && !(error = cudbgcore_get_image(core, frame.module, relocated, &bytes, &size)))
        fwrite(bytes, 1, size, stdout);
    return error;
}

// As a program would that was built when the struct ended earlier.
static struct cudbgcore_error *print_short_thread(struct cudbgcore *core, size_t number)
{
    struct cudbgcore_thread thread = {.size = offsetof(struct cudbgcore_thread, error_pc), .error_pc = 77};
    struct cudbgcore_error *error = cudbgcore_get_thread(core, number, &thread);
    if (!error)
        printf("0x%" PRIx64 " %" PRIu64, thread.pc, thread.error_pc);
    return error;
}

static struct cudbgcore_error *ask(struct cudbgcore *core, const char *question, uint64_t number,
                                   const char *word)
{
    uint64_t result = 0;
    struct cudbgcore_error *error = NULL;
    if (strcmp(question, "registers") == 0)
        return print_registers(core, number, word);
    if (strcmp(question, "image") == 0)
        return print_image(core, number);
    if (strcmp(question, "thread") == 0)
        return print_short_thread(core, number);
    if (strcmp(question, "code") == 0)
        result = cudbgcore_is_code(core, 0, number);
    else if (strcmp(question, "all_threads") == 0)
        result = cudbgcore_has_all_threads(core);
    else if (strcmp(question, "host") == 0)
        error = cudbgcore_host_address(core, number, &result);
    else if (strcmp(question, "function") == 0)
        error = cudbgcore_find_function(core, (uint32_t)number, word, &result);
    else
        error = cudbgcore_read(core, 0, (enum cudbgcore_space)strtol(word, NULL, 0), number, &result, 4);
    if (!error)
        printf("0x%" PRIx64, result);
    return error;
}

int main(int count, char **words)
{
    struct cudbgcore *core = NULL;
    struct cudbgcore_error *error = count < 4 ? NULL : cudbgcore_open(words[1], &core);
    if (core)
        error = ask(core, words[2], strtoull(words[3], NULL, 0), words[count - 1]);
    if (error)
        printf("error %d", cudbgcore_error_code(error));
    cudbgcore_error_free(error);
    cudbgcore_close(core);
    return 0;
}
