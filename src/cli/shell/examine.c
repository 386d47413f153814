// gdb's x, in terms of mem, print and disasm.
#include "analysis/memory/buffer.h"
#include "cli/shell/shell.h"
#include "eval/notation.h"

#include <ctype.h>

static failure *examine_code(struct shell *shell, const char *where, unsigned long count)
{
    struct viewpoint viewpoint;
    struct buffer buffer;
    const struct lane *lane;
    failure *error = request_viewpoint(shell->request, &viewpoint, &lane);
    if (error || (error = buffer_locate(where, &viewpoint, lane, (struct buffer_choices){0}, &buffer)))
        return error;
    return shell_perform(
        shell, &disasm_command,
        arena_printf(&shell->request->scratch, "0x%" PRIx64 " --count %lu", buffer.address.offset, count),
        NULL);
}

failure *verb_examine(struct shell *shell, const char *rest)
{
    static const char units[] = "bhwg";
    struct arena *scratch = &shell->request->scratch;
    unsigned long count = 1;
    char format = 'x', unit = 0;
    bool has_format = *rest == '/';
    if (has_format && isdigit((unsigned char)*++rest))
        count = strtoul(rest, (char **)&rest, 10);
    for (; has_format && isalpha((unsigned char)*rest); rest++)
        if (strchr(units, *rest) || strchr(FORMAT_LETTERS "i", *rest))
            *(strchr(units, *rest) ? &unit : &format) = *rest;
        else
            return fail(CUDBGCORE_INVALID,
                        "x takes a count, a format (x z o t d u c a f s i) and a size (b h w g), not '%c'",
                        *rest);
    if (!*(rest = skip_spaces(rest)))
        return fail(CUDBGCORE_INVALID, "x needs an address, as in x/4xw POINTER");
    if (format == 'i')
        return examine_code(shell, rest, count);
    if (format == 's')
        return shell_perform(shell, &print_command, NULL, arena_printf(scratch, "(char *)(%s)", rest));
    if (!unit)
        unit = (char)(format == 'a' ? 'g' : format == 'c' ? 'b' : 'w');
    int bits = 8 << (strchr(units, unit) - units);
    return shell_perform(shell, &mem_command,
                         arena_printf(scratch, "--count %lu --type %c%d --format %c", count,
                                      format == 'f' && bits > 8        ? 'f'
                                      : format == 'c' || format == 'd' ? 'i'
                                                                       : 'u',
                                      bits, format),
                         rest);
}
