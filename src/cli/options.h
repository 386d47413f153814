// The command line.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "analysis/threads/selection.h"
#include "cli/typed.h"
#include "collector/policy.h"

#include <stdio.h>

enum option_id {
    OPTION_FULL,
    OPTION_LIGHT,
    OPTION_MEDIUM,
    OPTION_FULL_CORE,
    OPTION_TIMEOUT,
    OPTION_PATIENCE,
    OPTION_AGAIN,
    OPTION_END_JOB,
    OPTION_NO_RECORD,
    OPTION_PRINT_ENV,
    OPTION_COLLECTOR,
    OPTION_MEMORY,
    OPTION_MAX_SIZE,
    OPTION_DEADLINE,
    OPTION_ALL,
    OPTION_CONTEXT,
    OPTION_OUTPUT,
    OPTION_OUTPUT_FILE,
    OPTION_FORCE,
    OPTION_PACK,
    OPTION_BUDGET,
    OPTION_MORE_MEMORY,
    OPTION_NO_MEMORY,
    OPTION_NO_NOTES,
    OPTION_TYPE,
    OPTION_ELEMENTS,
    OPTION_SPACE,
    OPTION_FORMAT,
    OPTION_STATS,
    OPTION_WHERE,
    OPTION_CSV,
    OPTION_COMMAND,
    OPTION_SCRIPT,
    OPTION_NO_INIT,
    OPTION_INSTRUCTIONS,
    OPTION_JSONL,
    OPTION_MARKDOWN,
    OPTION_REPORT_FORMAT,
    OPTION_MERGE,
    OPTION_EXPECT,
    OPTION_KNOWN,
    OPTION_FAIL_ON,
    OPTION_FAIL_ON_FAULT,
    OPTION_HOST,
    OPTION_JOBS,
    OPTION_STALL,
    OPTION_WATCH,
    OPTION_BUFFER,
    OPTION_MODULE,
    OPTION_BLOCK,
    OPTION_THREAD,
    OPTION_GRID,
    OPTION_DEVICE,
    OPTION_SM,
    OPTION_WARP,
    OPTION_LANE,
    OPTION_FRAME,
    OPTION_SOURCE_DIR,
    OPTION_SYMBOLS,
    OPTION_ARCH,
    OPTION_HOST_CORE,
    OPTION_ENTRY,
    OPTION_MAX_UNPACKED,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_COUNT
};

struct option_set {
    bool has[OPTION_COUNT];
};

// The members of a set, as in {TAKES(FULL), TAKES_SOURCE}.
#define TAKES(name) .has[OPTION_##name] = true
#define TAKES_WARP TAKES(BLOCK), TAKES(GRID), TAKES(DEVICE), TAKES(SM), TAKES(WARP)
#define TAKES_THREAD TAKES_WARP, TAKES(THREAD), TAKES(LANE)
#define TAKES_WRAPPING TAKES(ENTRY), TAKES(MAX_UNPACKED)
#define TAKES_SOURCE TAKES(SOURCE_DIR), TAKES(SYMBOLS)
#define TAKES_MANY_CORES TAKES(EXPECT), TAKES(KNOWN), TAKES(JOBS), TAKES(STALL)
#define TAKES_OPENING TAKES_WRAPPING, TAKES_SOURCE, TAKES(HOST_CORE)

typedef ARRAY(const char *) word_list;

struct options {
    bool help, json, full, all, light, medium, no_record, print_env, force, pack, no_memory, no_notes, stats,
        csv, no_init, jsonl, markdown, merge, end_job, more_memory;
    enum { FORMAT_UNSAID, FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_GNU } report_format;
    enum { FAIL_NEVER, FAIL_ON_FAULT, FAIL_ON_NEW } fail_on;
    double timeout, deadline, again; // seconds; 0 for none
    uint64_t max_size, max_unpacked; // 0 when not given
    enum { COLLECTOR_DEFAULT, COLLECTOR_DRIVER, COLLECTOR_API, COLLECTOR_BOTH } collector;
    enum memory_policy memory;
    struct selection selection;
    struct optional frame, context, module, count, expect, jobs;
    int space; // an enum space, plus 1
    const char *symbols, *output, *host_core, *entry, *type, *format, *where, *known, *host, *arch;
    word_list source_folders, commands, scripts, watches, buffers;
    const char *const *operands; // the file first
    size_t operand_count;
};

// `words` begins with the command's name.
// Zero the options first, and free them whatever the result.
failure *options_parse(int count, char **words, const struct option_set *accepted, bool stop_at_operand,
                       struct options *options);
void options_free(struct options *options);
// Whether a word such as -n, -n8 or -ofile is one of these options.
bool options_have_letter(const struct option_set *accepted, const char *word);
void options_print_help(FILE *stream, const struct option_set *accepted);

#endif
