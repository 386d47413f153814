#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>

enum { FIRST_LONG_ONLY = 256 };
#define ALWAYS (TAKES(JSON) | TAKES(HELP))

static const struct {
    const char *name, *value, *help;
    char letter;
} known[OPTION_COUNT] = {
    [OPTION_FULL] = {"full", NULL, "leave nothing out"},
    [OPTION_ALL] = {"all", NULL, "list every one"},
    [OPTION_CONTEXT] = {"context", "N", "instructions to show on each side (default 8)"},
    [OPTION_OUTPUT] = {"output", "DIR", "where to write (default: here)", 'o'},
    [OPTION_MODULE] = {"module", "N", "only this one, as the modules command numbers them"},
    [OPTION_BLOCK] = {"block", "X[,Y,Z]", "choose by block index"},
    [OPTION_THREAD] = {"thread", "X[,Y,Z]", "choose by thread index"},
    [OPTION_GRID] = {"grid", "ID", "choose by grid"},
    [OPTION_DEVICE] = {"device", "N", "choose by device"},
    [OPTION_SM] = {"sm", "N", "choose by SM"},
    [OPTION_WARP] = {"warp", "N", "choose by the warp's slot in its SM"},
    [OPTION_LANE] = {"lane", "N", "choose by lane"},
    [OPTION_FRAME] = {"frame", "N", "a frame as bt numbers them (default 0)"},
    [OPTION_SOURCE_DIR] = {"source-dir", "DIR", "look for source files here too; may be repeated"},
    [OPTION_SYMBOLS] = {"symbols", "CUBIN", "take lines from a cubin whose code is identical"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
    [OPTION_HELP] = {"help", NULL, "print this help", 'h'},
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

// Decimal, or hexadecimal after 0x. Gives NULL for anything else, or else the text after it.
static const char *read_number(const char *text, uint64_t *number)
{
    text = skip_spaces(text);
    char *end;
    errno = 0;
    *number = strtoull(text, &end, text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
    return isdigit((unsigned char)*text) && !errno ? skip_spaces(end) : NULL;
}

static bool parse_number(const char *text, struct optional *number)
{
    const char *rest = read_number(text, &number->value);
    return number->present = rest && !*rest;
}

// With or without the parentheses that reports print.
static bool parse_xyz(const char *text, uint32_t index[3])
{
    text = skip_spaces(text);
    bool enclosed = *text == '(';
    text += enclosed;
    index[1] = index[2] = 0;
    for (int axis = 0; axis == 0 || (axis < 3 && *text == ','); axis++) {
        uint64_t number;
        if (!(text = read_number(text + (axis > 0), &number)) || number > UINT32_MAX)
            return false;
        index[axis] = (uint32_t)number;
    }
    return (!enclosed || *text == ')') && !*skip_spaces(text + enclosed);
}

// False when the value is malformed.
static bool set_option(struct options *options, enum option_id id, const char *value)
{
    struct selection *selection = &options->selection;
    bool *const flags[OPTION_COUNT] = {[OPTION_FULL] = &options->full,
                                       [OPTION_ALL] = &options->all,
                                       [OPTION_JSON] = &options->json,
                                       [OPTION_HELP] = &options->help};
    const char **const strings[OPTION_COUNT] = {
        [OPTION_OUTPUT] = &options->output, [OPTION_SYMBOLS] = &options->symbols};
    struct optional *const numbers[OPTION_COUNT] = {
        [OPTION_CONTEXT] = &options->context, [OPTION_MODULE] = &options->module,
        [OPTION_FRAME] = &options->frame,     [OPTION_GRID] = &selection->grid,
        [OPTION_DEVICE] = &selection->device, [OPTION_SM] = &selection->sm,
        [OPTION_WARP] = &selection->warp,     [OPTION_LANE] = &selection->lane};
    if (flags[id])
        return *flags[id] = true;
    if (numbers[id])
        return parse_number(value, numbers[id]);
    if (id == OPTION_BLOCK)
        return selection->has_block = parse_xyz(value, selection->block);
    if (id == OPTION_THREAD)
        return selection->has_thread = parse_xyz(value, selection->thread);
    const char **string = strings[id] ? strings[id] : ARRAY_PUSH(&options->source_folders);
    if (string)
        *string = value;
    return string && *value;
}

static enum option_id identify(int code)
{
    enum option_id id = 0;
    while (id < OPTION_COUNT && code != FIRST_LONG_ONLY + (int)id && code != known[id].letter)
        id++;
    return id;
}

static failure *take_option(char **words, int code, uint64_t accepted, struct options *options)
{
    enum option_id id = identify(code);
    if (code == ':')
        return fail(CUDBGCORE_INVALID, "%s needs a value", words[optind - 1]);
    if (id == OPTION_COUNT && optopt && optopt < FIRST_LONG_ONLY)
        return fail(CUDBGCORE_INVALID, "%s has no option -%c", words[0], optopt);
    if (id == OPTION_COUNT)
        return fail(CUDBGCORE_INVALID, "%s has no option %s", words[0], words[optind - 1]);
    if (!((accepted | ALWAYS) >> id & 1))
        return fail(CUDBGCORE_INVALID, "%s has no option --%s", words[0], known[id].name);
    if (!set_option(options, id, optarg))
        return fail(CUDBGCORE_INVALID, "--%s takes %s, not '%s'", known[id].name, known[id].value, optarg);
    return NULL;
}

failure *options_parse(int count, char **words, uint64_t accepted, struct options *options)
{
    struct option table[OPTION_COUNT + 1] = {0};
    for (int id = 0; id < OPTION_COUNT; id++)
        table[id] = (struct option){known[id].name, known[id].value ? required_argument : no_argument, NULL,
                                    FIRST_LONG_ONLY + id};
    failure *first_error = NULL;
    // Reads on after a mistake, since a later --json or --help decides how to answer it.
    for (int code; (code = getopt_long(count, words, ":ho:", table, NULL)) != -1;) {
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
}

void options_print_help(FILE *stream, uint64_t accepted)
{
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (!((accepted | ALWAYS) >> id & 1))
            continue;
        int width =
            known[id].letter ? fprintf(stream, "  -%c, ", known[id].letter) : fprintf(stream, "      ");
        width += fprintf(stream, "--%s %s", known[id].name, known[id].value ? known[id].value : "");
        fprintf(stream, "%*s%s\n", 26 - width, "", known[id].help);
    }
}

failure *parse_where(const char *word, struct arena *arena, struct where *where)
{
    struct optional number = {0};
    const char *start = skip_spaces(word), *plus = strrchr(start, '+');
    *where = (struct where){0};
    if (isdigit((unsigned char)*start) || !*start) {
        if (strncasecmp(start, "0x", 2) != 0 || !parse_number(start, &number))
            return fail(CUDBGCORE_INVALID, "'%s' is neither 0xPC nor SYMBOL+0xOFFSET", word);
        where->offset = number.value;
        return NULL;
    }
    // A plus sign can also be part of an operator's name.
    bool has_offset = plus && isdigit((unsigned char)*skip_spaces(plus + 1));
    if (has_offset && (plus == start || !parse_number(plus + 1, &number)))
        return fail(CUDBGCORE_INVALID, "'%s' is not SYMBOL+0xOFFSET", word);
    size_t length = has_offset ? (size_t)(plus - start) : strlen(start);
    while (isspace((unsigned char)start[length - 1]))
        length--;
    *where = (struct where){arena_string(arena, start, length), number.value};
    return where->symbol ? NULL : fail_memory();
}
