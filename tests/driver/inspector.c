// Prints a half in the caller's locale, the library's crash report, and a half as the library spells it.
// Usage: inspector CORE [symbols|host-core|entry|source-dir VALUE]...
#include <cudbg-core.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **words)
{
    setlocale(LC_ALL, "");
    struct cudbgcore_options options = {.size = sizeof options};
    for (int i = 2; i + 1 < count; i += 2) {
        if (strcmp(words[i], "symbols") == 0)
            options.symbols = words[i + 1];
        else if (strcmp(words[i], "host-core") == 0)
            options.host_core = words[i + 1];
        else if (strcmp(words[i], "entry") == 0)
            options.entry = words[i + 1];
        else
            options.source_dirs = (const char *const *)&words[i + 1], options.source_dir_count = 1;
    }
    struct cudbgcore *core = NULL;
    struct cudbgcore_value half = {.size = sizeof half};
    const char *report = NULL;
    struct cudbgcore_error *error = cudbgcore_open_with(words[1], &options, &core);
    if (!error)
        error = cudbgcore_inspect(core, &report);
    if (!error)
        error = cudbgcore_evaluate(core, 0, 0, "0.25 * 2", &half);
    if (error)
        printf("error %d: %s\n", cudbgcore_error_code(error), cudbgcore_error_message(error));
    else
        printf("%.1f\n%s%s\n", 0.5, report, half.text);
    cudbgcore_error_free(error);
    cudbgcore_close(core);
    return 0;
}
