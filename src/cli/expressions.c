// print, watch and mem.
#include "cli/command.h"
#include "cli/destination.h"
#include "eval/notation.h"
#include "view/coverage.h"
#include "view/memory/buffer.h"
#include "view/watch/value.h"
#include "view/watch/watch.h"
#include "json/buffer.h"
#include "json/coverage.h"
#include "json/value.h"
#include "json/watch.h"

#include <ctype.h>
#include <unistd.h>

// The words after the file are one expression, which may begin with a format such as /x.
static failure *read_expression(struct request *request)
{
    struct options *options = &request->options;
    struct text joined = {0};
    for (size_t i = 1; i < options->operand_count; i++)
        text_printf(&joined, "%s%s", i > 1 ? " " : "", options->operands[i]);
    const char *text = text_finish(&joined, &request->scratch);
    text += strspn(text, " \t");
    if (*text == '/') {
        size_t length = 1;
        while (isalnum((unsigned char)text[length]))
            length++;
        options->format = arena_string(&request->scratch, text + 1, length - 1);
        text += length + strspn(text + length, " \t");
    }
    request->expression = text;
    if (options->format && (strlen(options->format) != 1 || !strchr(FORMAT_LETTERS, *options->format)))
        return fail(CUDBGCORE_INVALID, "'%s' is not a format; use x, z, o, t, d, u, c, a, f or s",
                    options->format);
    return NULL;
}

static char format_of(const struct request *request)
{
    return (char)(request->options.format ? *request->options.format : 0);
}

static failure *run_print(struct request *request)
{
    struct viewpoint viewpoint;
    struct expression expression;
    struct value value;
    const struct lane *lane;
    failure *error = request_viewpoint(request, &viewpoint, &lane);
    if (error || (error = expression_compile(request->expression, &viewpoint, &expression)))
        return error;
    expression_keep_reference(&expression);
    if (!(error = expression_evaluate(&expression, lane, &value)))
        ANSWER(request, value, &expression, lane, &value, format_of(request));
    return error;
}

const struct command print_command = {
    .name = "print",
    .operands = "CORE [/x] EXPRESSION",
    .summary = "a C expression in one thread",
    .details = "Evaluate an expression: 'tile[2].x', '*out@8', '*(@shared float *)0x400', 'threadIdx.x'.\n"
               "$R4, $R4.64, $UR4, $P0, $pc, $errorpc and $arg0 need no debug information.",
    .options = {TAKES(FORMAT), TAKES(FRAME), TAKES_THREAD, TAKES(HOST_CORE)},
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_expression = true,
    .check = read_expression,
    .run = run_print,
};

static failure *check_watch(struct request *request)
{
    return request->options.csv && request->options.json
               ? fail(CUDBGCORE_INVALID, "give --csv or --json, not both")
               : read_expression(request);
}

static void warn_of_missing_threads(struct request *request)
{
    if (core_has_all_threads(request->session.core))
        return;
    struct text text = {0};
    add_missing_threads(&text, request->session.core);
    damage_note(&request->session.program.notices, "%s", text_string(&text));
    text_free(&text);
}

static failure *run_watch(struct request *request)
{
    struct probe probe = {&request->session.program, request->expression};
    struct watch watch = {0};
    failure *error = watch_take(&probe, &request->options.selection, format_of(request), &watch);
    if (!error && !watch.samples.count && !request->options.where)
        error =
            fail(CUDBGCORE_NOT_FOUND, "no %s has those coordinates",
                 core_has_all_threads(request->session.core) ? "live thread" : "thread that this core kept");
    if (!error && request->options.csv) {
        watch_csv(&request->output.screen, &watch);
        warn_of_missing_threads(request);
    } else if (!error) {
        ANSWER(request, watch, &watch);
        ANSWER(request, coverage);
    }
    watch_free(&watch);
    probe_free(&probe);
    return error;
}

const struct command watch_command = {
    .name = "watch",
    .operands = "CORE [/x] EXPRESSION",
    .summary = "an expression in every thread: its values, extremes and pattern",
    .details = "Evaluate an expression in every thread, each name in the innermost frame that has it.\n"
               "Coordinates and --where narrow the threads.",
    .options = {TAKES(FORMAT), TAKES(ALL), TAKES(CSV), TAKES(WHERE), TAKES_THREAD, TAKES(HOST_CORE)},
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_expression = true,
    .check = check_watch,
    .run = run_watch,
};

static failure *check_mem(struct request *request)
{
    const struct options *options = &request->options;
    if (options->type && !same_text(options->type, "hex") && !element_type_named(options->type))
        return fail(
            CUDBGCORE_INVALID,
            "--type takes hex, i8 to i64, u8 to u64, float, double, half, bfloat16, e4m3 or e5m2, not '%s'",
            options->type);
    if (options->output && options->stats)
        return fail(CUDBGCORE_INVALID, "give --stats or -o, not both");
    if (same_text(options->output, "-") && (options->json || isatty(STDOUT_FILENO)))
        return fail(CUDBGCORE_INVALID,
                    "-o - sends the bytes to standard output, so that cannot be a terminal or take --json");
    return read_expression(request);
}

static failure *export(struct request *request, const struct buffer *buffer)
{
    const char *path = request->options.output, *extension = strrchr(path, '.');
    struct output_file file = {0};
    failure *error = buffer_check_whole(buffer);
    if (!error && !(error = destination_open(&request->options, request->options.operands[0], &file)))
        error = buffer_export(buffer, extension && strcasecmp(extension, ".npy") == 0, file.stream);
    if (!(error = destination_close(&file, error)) && !same_text(path, "-"))
        ANSWER(request, exported, buffer, path);
    return error;
}

static failure *run_mem(struct request *request)
{
    const struct options *options = &request->options;
    struct buffer_choices choices = {options->type,
                                     {options->space != 0, (uint64_t)options->space - 1},
                                     options->count,
                                     same_text(options->type, "hex")};
    struct viewpoint viewpoint;
    struct buffer buffer;
    const struct lane *lane;
    failure *error = request_viewpoint(request, &viewpoint, &lane);
    viewpoint.looks_outward = true;
    if (error || (error = buffer_locate(request->expression, &viewpoint, lane, choices, &buffer)))
        return error;
    if (options->output)
        return export(request, &buffer);
    if (options->stats) {
        struct statistics statistics = {0};
        uint64_t missing = buffer_summarise(&buffer, &statistics);
        ANSWER(request, buffer_statistics, &buffer, &statistics, missing);
    } else {
        ANSWER(request, buffer, &buffer, format_of(request));
    }
    return NULL;
}

const struct command mem_command = {
    .name = "mem",
    .operands = "CORE ADDRESS",
    .summary = "memory as hex or numbers; its statistics; or a raw or .npy file of it",
    .details =
        "Read memory. ADDRESS is an expression: a number, a pointer, an array or a struct, which also\n"
        "gives the usual type and count. -o FILE exports raw bytes, and -o FILE.npy an array.",
    .options = {TAKES(TYPE), TAKES(ELEMENTS), TAKES(SPACE), TAKES(FORMAT), TAKES(STATS), TAKES(OUTPUT_FILE),
                TAKES(FORCE), TAKES(FRAME), TAKES_THREAD, TAKES(HOST_CORE)},
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_expression = true,
    .check = check_mem,
    .run = run_mem,
};
