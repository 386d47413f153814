/* Prints the stack and variables of the thread at fault, and then any expressions. Builds as C or C++:
 *     cc read_core.c $(pkg-config --cflags --libs cudbg-core) && ./a.out app.core 'threadIdx.x * 2'
 * Names in a stranger's core may hold any bytes; a real tool escapes them before they reach a terminal. */
#include <cudbg-core.h>
#include <stdio.h>
#include <stdlib.h>

static void check(struct cudbgcore_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "%s\n", cudbgcore_error_message(error));
    cudbgcore_error_free(error);
    exit(1);
}

int main(int count, char **words)
{
    struct cudbgcore *core;
    struct cudbgcore_thread thread = {sizeof thread};
    struct cudbgcore_frame frame = {sizeof frame};
    struct cudbgcore_value value = {sizeof value};
    size_t focus;
    char instruction[200];
    if (count < 2)
        return 2;
    check(cudbgcore_open(words[1], &core));
    check(cudbgcore_focus(core, &focus));
    check(cudbgcore_get_thread(core, focus, &thread));
    printf("thread %zu of %zu: %s\n", focus, cudbgcore_thread_count(core),
           thread.exception ? thread.exception_name : "no exception");
    if (thread.error_pc) {
        check(cudbgcore_disassemble(core, thread.device, thread.error_pc, instruction, sizeof instruction));
        printf("raised by %s\n", instruction);
    }
    for (size_t i = 0; i < thread.frame_count; i++) {
        check(cudbgcore_get_frame(core, focus, i, &frame));
        printf("#%zu %s, line %u\n", i, frame.function ? frame.function : "??", frame.line);
        for (size_t j = 0; j < frame.variable_count; j++) {
            check(cudbgcore_get_variable(core, focus, i, j, &value));
            printf("    %s = %s\n", value.name, value.text ? value.text : "?");
        }
    }
    for (int i = 2; i < count; i++) {
        check(cudbgcore_evaluate(core, focus, 0, words[i], &value));
        printf("%s = %s\n", words[i], value.text ? value.text : "?");
    }
    for (size_t i = 0; cudbgcore_warning(core, i); i++)
        fprintf(stderr, "warning: %s\n", cudbgcore_warning(core, i));
    cudbgcore_close(core);
    return 0;
}
