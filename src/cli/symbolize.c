#include "cli/command.h"
#include "view/code/code.h"
#include "json/code.h"

static failure *run(struct request *request)
{
    size_t count = request->options.operand_count - 1;
    const struct place **places = ARENA_NEW(&request->session.program.arena, const struct place *, count);
    failure *error = places ? NULL : fail_memory();
    for (size_t i = 0; !error && i < count; i++)
        error = request_lookup(request, i, &places[i]);
    if (!error)
        ANSWER(request, symbols, request->options.operands + 1, places, count);
    return error;
}

const struct command symbolize_command = {
    .name = "symbolize",
    .operands = "FILE WHERE...",
    .summary = "the function, line and inline chain at a PC",
    .details = "Print the whole inline chain at each place. FILE is a core, a cubin, a fatbin, a program, a\n"
               "library, or a folder of these. WHERE is SYMBOL+0xOFFSET, or in a core also 0xPC.",
    .options = {TAKES(DEVICE), TAKES(ARCH), TAKES_SOURCE},
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .check = request_read_wheres,
    .input = READS_CORE_OR_CUBIN,
    .run = run,
};
