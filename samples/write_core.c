// The least that the writer accepts: a core of one idle GPU.
//   cc write_core.c $(pkg-config --cflags --libs cudbg-core)
#include <cudbg-core.h>
#include <stdio.h>

int main(int count, char **words)
{
    const struct cudbgcore_device device = {
        .size = sizeof device,
        .name = "Example GPU",
        .chip = "example",
        .sm_major = 9,
        .sms = 2,
        .warps_per_sm = 64,
        .registers_per_lane = 255,
        .predicates_per_lane = 8,
    };
    struct cudbgcore_writer *writer = NULL;
    struct cudbgcore_error *error = cudbgcore_writer_create(count > 1 ? words[1] : "idle.core", &writer);
    if (!error)
        error = cudbgcore_writer_add_device(writer, &device);
    if (!error)
        error = cudbgcore_writer_finish(writer);
    cudbgcore_writer_destroy(writer);
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", cudbgcore_error_message(error));
    cudbgcore_error_free(error);
    return 1;
}
