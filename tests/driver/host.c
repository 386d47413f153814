// A program with a SIGBUS handler of its own, whose core is cut while the library has it open: CORE SIZE.
#include <cudbg-core.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void on_bus_error(int number)
{
    _exit(number);
}

static void tell(struct cudbgcore_error *error)
{
    if (error)
        printf("error %d: %s\n", cudbgcore_error_code(error), cudbgcore_error_message(error));
    else
        puts("answered");
    cudbgcore_error_free(error);
}

static unsigned sum(const unsigned char *bytes, size_t size)
{
    unsigned total = 0;
    while (size)
        total += bytes[--size];
    return total;
}

int main(int count, char **words)
{
    struct cudbgcore *core = NULL;
    struct cudbgcore_frame frame = {sizeof frame};
    const void *image = NULL;
    size_t size = 0;
    signal(SIGBUS, on_bus_error);
    if (count != 3 || cudbgcore_open(words[1], &core) || cudbgcore_get_frame(core, 0, 0, &frame) ||
        cudbgcore_get_image(core, frame.module, true, &image, &size))
        return EXIT_FAILURE;
    unsigned before = sum(image, size), word;
    if (truncate(words[1], strtol(words[2], NULL, 0)) != 0)
        return EXIT_FAILURE;
    puts(sum(image, size) == before ? "the image is kept" : "the image has changed");
    tell(cudbgcore_read(core, 0, CUDBGCORE_GLOBAL, 0x7f3000100000, &word, sizeof word));
    tell(cudbgcore_get_frame(core, 1, 0, &frame));
    puts(signal(SIGBUS, SIG_DFL) == on_bus_error ? "the handler is ours" : "the handler was taken");
    cudbgcore_close(core);
    return 0;
}
