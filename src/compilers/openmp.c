// OpenMP's target regions, as clang names them: __omp_offloading_DEVICE_INODE_FUNCTION_lLINE. A number may
// follow for a second region on that line, and then the suffixes of the functions outlined from it.
#include "compilers/entry.h"

#include <ctype.h>

#define PREFIX "__omp_offloading_"

// Past the ids of the source file, which differ in each checkout. NULL for any other name.
static const char *function_in(const char *symbol)
{
    const char *at = starts_with(symbol, PREFIX) ? symbol + strlen(PREFIX) : NULL;
    for (int id = 0; at && id < 2; id++) {
        size_t length = strspn(at, "0123456789abcdef");
        at = length && at[length] == '_' ? at + length + 1 : NULL;
    }
    return at;
}

static bool made(const char *symbol, const char *file)
{
    (void)file;
    return function_in(symbol) != NULL;
}

static bool add_identity(struct text *text, const char *symbol)
{
    if (function_in(symbol))
        text_printf(text, PREFIX "%s", function_in(symbol));
    return function_in(symbol) != NULL;
}

static bool add_region(struct text *text, const char *word, bool is_scope)
{
    (void)is_scope;
    const char *function = function_in(word), *line = NULL;
    for (const char *at = function; at && (at = strstr(at, "_l")); at++)
        line = isdigit((unsigned char)at[2]) ? at : line;
    if (!line)
        return false;
    struct arena scratch = {0};
    const char *symbol = arena_string(&scratch, function, (size_t)(line - function));
    line += strlen("_l");
    text_printf(text, "the target region in %s, line %.*s",
                symbol ? names_of(&scratch, symbol).qualified : "", (int)strspn(line, "0123456789"), line);
    arena_free(&scratch);
    return true;
}

static bool rename_region(struct arena *arena, struct names *names)
{
    struct text text = {0};
    if (!add_region(&text, names->mangled, false))
        return false;
    names->label = names->qualified = names->brief = names->bare = text_finish(&text, arena);
    return true;
}

const struct compiler_entry openmp_entry = {
    .made = made,
    .switches = {"-g", "-g -O0"},
    .library_files =
        (const char *const[]){"*/DeviceRTL/*", "*/openmp/device/*", "*/lib/clang/*/include/*", NULL},
    .library_functions = (const char *const[]){"ompx::*", "omp_*", NULL},
    .add_stable_word = add_region,
    .add_identity = add_identity,
    .rename = rename_region,
};
