#include "cli/options.h"

#include <getopt.h>

enum { FIRST_LONG_ONLY = 256, HELP_COLUMN = 28 };

enum form { FLAG, NUMBER, STRING, STRINGS, DURATION, SIZE, CHOICE, BLOCK, THREAD };
#define SETS(form, member) form, (uint16_t)offsetof(struct options, member)

// Two options may share a name, if no command takes both. A CHOICE sets an enum to the place of its word,
// from 1.
static const struct {
    const char *name, *value, *help;
    enum form form;
    uint16_t offset;
    char letter;
} known[OPTION_COUNT] = {
    [OPTION_FULL] = {"full", NULL, "leave nothing out", SETS(FLAG, full)},
    [OPTION_LIGHT] = {"light", NULL, "dump registers and code, but no memory (the default)",
                      SETS(FLAG, light)},
    [OPTION_MEDIUM] = {"medium", NULL,
                       "dump shared, local and constant memory too (the default with --timeout)",
                       SETS(FLAG, medium)},
    [OPTION_FULL_CORE] = {"full", NULL, "dump all device memory too", SETS(FLAG, full)},
    [OPTION_TIMEOUT] = {"timeout", "DURATION", "then dump the job and end it: 90, 30s, 10m, 1h30m",
                        SETS(DURATION, timeout)},
    [OPTION_PATIENCE] = {"timeout", "DURATION", "give up after so long without progress (default 2m)",
                         SETS(DURATION, timeout)},
    [OPTION_AGAIN] = {"again", "DURATION", "dump again after so long, and say what moved",
                      SETS(DURATION, again)},
    [OPTION_END_JOB] = {"end-job", NULL, "dump even though the driver then aborts the process",
                        SETS(FLAG, end_job)},
    [OPTION_NO_RECORD] = {"no-record", NULL, "do not preload the recorder", SETS(FLAG, no_record)},
    [OPTION_PRINT_ENV] = {"print-env", NULL, "only print the driver's settings, for a job script",
                          SETS(FLAG, print_env)},
    [OPTION_COLLECTOR] = {"collector", "driver|api|both",
                          "who writes the core (default: driver). api and both are experimental",
                          SETS(CHOICE, collector)},
    [OPTION_MEMORY] = {"memory", "none|referenced|all", "what the api collector takes (default: referenced)",
                       SETS(CHOICE, memory)},
    [OPTION_MAX_SIZE] = {"max-size", "SIZE", "the most that the core may take: 500K, 64M, 2G",
                         SETS(SIZE, max_size)},
    [OPTION_DEADLINE] = {"deadline", "DURATION",
                         "how long the api collector may take (default 1m; 30m for all)",
                         SETS(DURATION, deadline)},
    [OPTION_ALL] = {"all", NULL, "list every one", SETS(FLAG, all)},
    [OPTION_CONTEXT] = {"context", "N", "instructions to show on each side (default 8)",
                        SETS(NUMBER, context)},
    [OPTION_OUTPUT] = {"output", "DIR", "where to write (default: here)", SETS(STRING, output), 'o'},
    [OPTION_OUTPUT_FILE] = {"output", "FILE", "the file to write", SETS(STRING, output), 'o'},
    [OPTION_FORCE] = {"force", NULL, "replace that file if it exists", SETS(FLAG, force)},
    [OPTION_PACK] = {"pack", NULL, "pack each core, as NAME.core.lz4", SETS(FLAG, pack)},
    [OPTION_BUDGET] = {"max-size", "SIZE",
                       "the budget for threads and memory, beyond code and notes (default 900K)",
                       SETS(SIZE, max_size)},
    [OPTION_MORE_MEMORY] = {"more-memory", NULL,
                            "also keep the device memory that the kept threads point into",
                            SETS(FLAG, more_memory)},
    [OPTION_NO_MEMORY] = {"no-memory", NULL, "keep no global, shared, local or constant memory",
                          SETS(FLAG, no_memory)},
    [OPTION_NO_NOTES] = {"no-notes", NULL, "leave out what run recorded of the host", SETS(FLAG, no_notes)},
    [OPTION_ENTRY] = {"entry", "NAME", "which core, in an archive that has several", SETS(STRING, entry)},
    [OPTION_MAX_UNPACKED] = {"max-unpacked", "SIZE", "refuse input that unpacks to more (default 2T)",
                             SETS(SIZE, max_unpacked)},
    [OPTION_TYPE] = {"type", "TYPE", "hex, i8 to i64, u8 to u64, float, double, half, bfloat16, e4m3, e5m2",
                     SETS(STRING, type), 't'},
    [OPTION_ELEMENTS] = {"count", "N", "how many elements; for hex, bytes", SETS(NUMBER, count), 'n'},
    [OPTION_INSTRUCTIONS] = {"count", "N", "that many instructions, from there on", SETS(NUMBER, count)},
    [OPTION_SPACE] = {"space", "generic|global|shared|local|constant|parameter",
                      "where the address lies; for constant, give BANK<<32|OFFSET", SETS(CHOICE, space)},
    [OPTION_FORMAT] = {"format", "LETTER", "as /x does: x, z, o, t, d, u, c, a, f or s",
                       SETS(STRING, format)},
    [OPTION_STATS] = {"stats", NULL, "only the minimum, maximum, mean, zeros, NaNs and infinities",
                      SETS(FLAG, stats)},
    [OPTION_WHERE] = {"where", "CONDITION", "only the threads in which this expression is true",
                      SETS(STRING, where)},
    [OPTION_CSV] = {"csv", NULL, "print a row for each thread", SETS(FLAG, csv)},
    [OPTION_COMMAND] = {"command", "COMMAND", "run this; may be repeated", SETS(STRINGS, commands), 'c'},
    [OPTION_SCRIPT] = {"script", "FILE", "run the commands in this file; may be repeated",
                       SETS(STRINGS, scripts), 'x'},
    [OPTION_NO_INIT] = {"no-init", NULL, "do not read ~/.cudbg-coreinit", SETS(FLAG, no_init)},
    [OPTION_JSONL] = {"jsonl", NULL, "print only a record for each core, as it finishes", SETS(FLAG, jsonl)},
    [OPTION_MARKDOWN] = {"markdown", NULL, "print Markdown, for a CI summary or a bug report",
                         SETS(FLAG, markdown)},
    [OPTION_REPORT_FORMAT] = {"format", "text|json|markdown|gnu",
                              "gnu is path:line:column: message, for editors and CI",
                              SETS(CHOICE, report_format)},
    [OPTION_MERGE] = {"merge", NULL, "the files named hold records of earlier runs; - is standard input",
                      SETS(FLAG, merge)},
    [OPTION_EXPECT] = {"expect", "N", "there should be a core of each of N ranks", SETS(NUMBER, expect)},
    [OPTION_KNOWN] = {"known", "FILE", "old signatures: one to a line, or an earlier run's JSON",
                      SETS(STRING, known)},
    [OPTION_FAIL_ON] = {"fail-on", "fault|new", "then exit with status 4", SETS(CHOICE, fail_on)},
    [OPTION_FAIL_ON_FAULT] = {"fail-on", "fault", "exit with status 4 for a fault, assert or trap",
                              SETS(CHOICE, fail_on)},
    [OPTION_HOST] = {"host", "NAME", "the host of cores that do not name theirs", SETS(STRING, host)},
    [OPTION_JOBS] = {"jobs", "N", "files to read at once (default: one for each processor)",
                     SETS(NUMBER, jobs), 'j'},
    [OPTION_STALL] = {"timeout", "DURATION", "give up a core after so long without progress (default 1m)",
                      SETS(DURATION, timeout)},
    [OPTION_WATCH] = {"watch", "EXPRESSION", "show it across a block; may be repeated",
                      SETS(STRINGS, watches)},
    [OPTION_BUFFER] = {"buffer", "ADDRESS[,TYPE][,SHAPE]",
                       "show this memory, as in 'image,u8,640x480x3'; may be repeated",
                       SETS(STRINGS, buffers)},
    [OPTION_MODULE] = {"module", "N", "only this one, as the modules command numbers them",
                       SETS(NUMBER, module)},
    [OPTION_BLOCK] = {"block", "X[,Y,Z]", "choose by block index", BLOCK},
    [OPTION_THREAD] = {"thread", "X[,Y,Z]", "choose by thread index", THREAD},
    [OPTION_GRID] = {"grid", "ID", "choose by grid", SETS(NUMBER, selection.grid)},
    [OPTION_DEVICE] = {"device", "N", "choose by device", SETS(NUMBER, selection.device)},
    [OPTION_SM] = {"sm", "N", "choose by SM", SETS(NUMBER, selection.sm)},
    [OPTION_WARP] = {"warp", "N", "choose by the warp's slot in its SM", SETS(NUMBER, selection.warp)},
    [OPTION_LANE] = {"lane", "N", "choose by lane", SETS(NUMBER, selection.lane)},
    [OPTION_FRAME] = {"frame", "N", "a frame as bt numbers them (default 0)", SETS(NUMBER, frame)},
    [OPTION_SOURCE_DIR] = {"source-dir", "DIR",
                           "look for source files here, and allow quoting them; may be repeated",
                           SETS(STRINGS, source_folders)},
    [OPTION_SYMBOLS] = {"symbols", "PATH",
                        "take lines from identical code in a cubin, fatbin, program, library or folder",
                        SETS(STRING, symbols)},
    [OPTION_ARCH] = {"arch", "SM", "the architecture to read from a library that has several, such as sm_90",
                     SETS(STRING, arch)},
    [OPTION_HOST_CORE] = {"host-core", "FILE", "the process's ordinary core: host threads, pinned memory",
                          SETS(STRING, host_core)},
    [OPTION_JSON] = {"json", NULL, "print JSON", SETS(FLAG, json)},
    [OPTION_HELP] = {"help", NULL, "print this help", SETS(FLAG, help), 'h'},
};

// False when the value is malformed.
static bool set_option(struct options *options, enum option_id id, const char *value)
{
    struct selection *selection = &options->selection;
    void *member = (char *)options + known[id].offset;
    switch (known[id].form) {
    case FLAG:
        return *(bool *)member = true;
    case NUMBER:
        return parse_number(value, member);
    case DURATION:
        return parse_duration(value, member);
    case SIZE:
        return parse_size(value, member);
    case CHOICE:
        return parse_choice(value, known[id].value, member);
    case BLOCK:
        return selection->has_block = parse_xyz(value, selection->block);
    case THREAD:
        return selection->has_thread = parse_xyz(value, selection->thread);
    case STRINGS:
        member = (void *)ARRAY_PUSH((word_list *)member);
        break;
    case STRING:
        break;
    }
    if (member)
        *(const char **)member = value;
    return member && *value;
}

static enum option_id identify(int code, const struct option_set *accepted)
{
    enum option_id id = 0;
    while (id < OPTION_COUNT &&
           !(accepted->has[id] && (code == FIRST_LONG_ONLY + (int)id || code == known[id].letter)))
        id++;
    return id;
}

bool options_have_letter(const struct option_set *accepted, const char *word)
{
    enum option_id id = identify(word[1], accepted);
    return id != OPTION_COUNT && (known[id].value || !word[2]);
}

static failure *take_option(char **words, int code, const struct option_set *accepted,
                            struct options *options)
{
    enum option_id id = identify(code, accepted);
    if (code == ':')
        return fail(CUDBGCORE_INVALID, "%s needs a value", words[optind - 1]);
    if (id == OPTION_COUNT && optopt && optopt < FIRST_LONG_ONLY)
        return fail(CUDBGCORE_INVALID, "%s has no option -%c", words[0], optopt);
    if (id == OPTION_COUNT)
        return fail(CUDBGCORE_INVALID, "%s has no option %s", words[0], words[optind - 1]);
    if (!set_option(options, id, optarg))
        return fail(CUDBGCORE_INVALID, "--%s takes %s, not '%s'", known[id].name, known[id].value, optarg);
    return NULL;
}

failure *options_parse(int count, char **words, const struct option_set *accepted, bool stop_at_operand,
                       struct options *options)
{
    struct option table[OPTION_COUNT + 1] = {0}, *next = table;
    char letters[2 * OPTION_COUNT + 3] = "+:", *letter = letters + 2;
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (!accepted->has[id])
            continue;
        *next++ = (struct option){known[id].name, known[id].value ? required_argument : no_argument, NULL,
                                  FIRST_LONG_ONLY + id};
        if (known[id].letter)
            *letter++ = known[id].letter;
        if (known[id].letter && known[id].value)
            *letter++ = ':';
    }
    failure *first_error = NULL;
    optind = optopt = 0;
    // Reads on after a mistake, since a later --json or --help decides how to answer it.
    for (int code; (code = getopt_long(count, words, letters + !stop_at_operand, table, NULL)) != -1;) {
        failure *error = take_option(words, code, accepted, options);
        if (first_error)
            failure_free(error);
        else
            first_error = error;
    }
    options->operands = (const char *const *)words + optind;
    options->operand_count = (size_t)(count - optind);
    return first_error;
}

void options_free(struct options *options)
{
    free(options->source_folders.items);
    free(options->commands.items);
    free(options->scripts.items);
    free(options->watches.items);
    free(options->buffers.items);
}

void options_print_help(FILE *stream, const struct option_set *accepted)
{
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (!accepted->has[id])
            continue;
        int width =
            known[id].letter ? fprintf(stream, "  -%c, ", known[id].letter) : fprintf(stream, "      ");
        width += fprintf(stream, "--%s %s", known[id].name, known[id].value ? known[id].value : "");
        if (width >= HELP_COLUMN)
            fputc('\n', stream);
        fprintf(stream, "%*s%s\n", width >= HELP_COLUMN ? HELP_COLUMN : HELP_COLUMN - width, "",
                known[id].help);
    }
}
