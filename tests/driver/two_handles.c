// Takes two handles through the same calls by turns, and prints a line for each call: HANDLE CODE RESULT.
//   read CORE, or write FILE FILE
#include <cudbg-core.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

static void tell(int handle, struct cudbgcore_error *error, const char *result)
{
    printf("%d %d %s\n", handle, error ? (int)cudbgcore_error_code(error) : 0,
           !error && result ? result : "");
    cudbgcore_error_free(error);
}

// A failure stops nothing: later calls must not give what it has spoilt.
#define BOTH(handles, call, result)                 \
    for (int i = 0; i < 2; i++)                     \
        if ((handles)[i]) {                         \
            struct cudbgcore_error *error = (call); \
            tell(i, error, result);                 \
        }

static void read_both(const char *path)
{
    struct cudbgcore *cores[2];
    struct cudbgcore_thread threads[2] = {{sizeof *threads}, {sizeof *threads}};
    struct cudbgcore_frame frame = {sizeof frame};
    struct cudbgcore_value value = {sizeof value};
    size_t focus[2] = {0};
    char text[200];
    for (int i = 0; i < 2; i++)
        tell(i, cudbgcore_open(path, &cores[i]), "open");
    BOTH(cores, cudbgcore_focus(cores[i], &focus[i]), "focus")
    BOTH(cores, cudbgcore_get_thread(cores[i], focus[i], &threads[i]), threads[i].exception_name)
    BOTH(cores, cudbgcore_disassemble(cores[i], 0, threads[i].error_pc, text, sizeof text), text)
    BOTH(cores, cudbgcore_get_frame(cores[i], focus[i], 0, &frame), frame.function)
    BOTH(cores, cudbgcore_get_variable(cores[i], focus[i], 0, 0, &value), value.text)
    BOTH(cores, cudbgcore_evaluate(cores[i], focus[i], 0, "threadIdx.x + 1", &value), value.text)
    for (int i = 0; i < 2; i++)
        cudbgcore_close(cores[i]);
}

static void write_both(char **paths)
{
    static const Elf64_Ehdr image = {
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB}, ET_EXEC, EM_CUDA};
    static const char bytes[8];
    static const uint32_t registers[8];
    const struct cudbgcore_device device = {.size = sizeof device,
                                            .name = "GPU",
                                            .chip = "chip",
                                            .sm_major = 9,
                                            .sms = 2,
                                            .warps_per_sm = 64,
                                            .registers_per_lane = 255,
                                            .predicates_per_lane = 8};
    const struct cudbgcore_context context = {.size = sizeof context, .handle = 1};
    const struct cudbgcore_module module = {sizeof module, 1, 1, &image, sizeof image};
    const struct cudbgcore_grid grid = {sizeof grid, 1, 1, .grid_dim = {1, 1, 1}, .block_dim = {1, 1, 1}};
    const struct cudbgcore_block block = {sizeof block, .grid = 1};
    const struct cudbgcore_lane lane = {sizeof lane, .registers = registers, .call_depth = 1,
                                        .calls = &(struct cudbgcore_call){16, 16}};
    const struct cudbgcore_warp warp = {sizeof warp,         .grid = 1,      .active_lanes = 1,
                                        .register_count = 8, .lanes = &lane, .lane_count = 1};
    const struct cudbgcore_sm_exception exception = {sizeof exception, .exception = 14, .text = "fault"};
    struct cudbgcore_writer *writers[2] = {0};
    BOTH(paths, cudbgcore_writer_create(paths[i], &writers[i]), "create")
    BOTH(writers, cudbgcore_writer_add_device(writers[i], &device), "device")
    BOTH(writers, cudbgcore_writer_add_context(writers[i], &context), "context")
    BOTH(writers, cudbgcore_writer_add_module(writers[i], &module), "module")
    BOTH(writers, cudbgcore_writer_add_grid(writers[i], &grid), "grid")
    BOTH(writers, cudbgcore_writer_add_block(writers[i], &block), "block")
    BOTH(writers, cudbgcore_writer_add_warp(writers[i], &warp), "warp")
    BOTH(writers, cudbgcore_writer_add_sm_exception(writers[i], &exception), "exception")
    BOTH(writers, cudbgcore_writer_add_memory(writers[i], CUDBGCORE_GLOBAL_MEMORY, 4096, bytes, 8), "memory")
    BOTH(writers, cudbgcore_writer_add_note(writers[i], "tests", 1, bytes, 8), "note")
    BOTH(writers, cudbgcore_writer_finish(writers[i]), "finish")
    for (int i = 0; i < 2; i++)
        cudbgcore_writer_destroy(writers[i]);
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[1], "read") == 0)
        read_both(words[2]);
    else if (count == 4 && strcmp(words[1], "write") == 0)
        write_both(words + 2);
    else
        return 2;
    return 0;
}
