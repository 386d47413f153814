// Words, literals, and errors that point at one.
#include "expr/tree.h"

#include <ctype.h>
#include <errno.h>

failure *fail_at(const char *text, size_t at, enum cudbgcore_code code, const char *problem)
{
    enum { AROUND = 48 };
    size_t start = at - MIN(at, (size_t)AROUND), length = strnlen(text + start, at - start + AROUND);
    char shown[2 * AROUND + 1] = {0};
    for (size_t i = 0; i < length; i++)
        shown[i] = (char)(isspace((unsigned char)text[start + i]) ? ' ' : text[start + i]);
    failure *error = fail(code, "%s, at column %zu", problem, at + 1);
    return fail_quoting(error, shown, at - start, at);
}

static void *note_error(struct compiler *compiler, size_t at, enum cudbgcore_code code, const char *format,
                        va_list arguments) PRINTF_LIKE(4, 0);
static void *note_error(struct compiler *compiler, size_t at, enum cudbgcore_code code, const char *format,
                        va_list arguments)
{
    struct text problem = {0};
    text_vprintf(&problem, format, arguments);
    if (!compiler->error)
        compiler->error = fail_at(compiler->text, at, code, text_string(&problem));
    compiler->token = (struct token){TOKEN_END, at};
    text_free(&problem);
    return NULL;
}

void *refuse(struct compiler *compiler, size_t at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note_error(compiler, at, CUDBGCORE_INVALID, format, arguments);
    va_end(arguments);
    return NULL;
}

void *refuse_as_absent(struct compiler *compiler, size_t at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note_error(compiler, at, CUDBGCORE_NOT_FOUND, format, arguments);
    va_end(arguments);
    return NULL;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static size_t number_length(const char *text)
{
    char exponent = strncasecmp(text, "0x", 2) == 0 ? 'p' : 'e';
    size_t length = word_length(text);
    while (text[length] == '.' || (text[length] == '\'' && isxdigit((unsigned char)text[length + 1])) ||
           ((text[length] == '+' || text[length] == '-') &&
            tolower((unsigned char)text[length - 1]) == exponent))
        length += 1 + word_length(text + length + 1);
    return length;
}

static size_t sign_length(const char *text)
{
    static const char *const pairs[] = {
        "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::", "++", "--"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (starts_with(text, pairs[i]))
            return 2;
    return 1;
}

static struct token scan(const char *start)
{
    if (!*start)
        return (struct token){TOKEN_END};
    if (isdigit((unsigned char)start[*start == '.']))
        return (struct token){TOKEN_NUMBER, 0, number_length(start)};
    if (word_length(start))
        return (struct token){TOKEN_NAME, 0, word_length(start)};
    size_t length = 1;
    if (*start == '$') {
        length += word_length(start + 1);
        return (struct token){TOKEN_DOLLAR, 0, length + (starts_with(start + length, ".64") ? 3 : 0)};
    }
    if (*start != '\'')
        return (struct token){TOKEN_SIGN, 0, sign_length(start)};
    while (start[length] && start[length] != '\'')
        length += start[length] == '\\' && start[length + 1] ? 2 : 1;
    return (struct token){TOKEN_CHARACTER, 0, length + (start[length] != 0)};
}

void advance(struct compiler *compiler)
{
    static const char no_break_space[] = "\xc2\xa0"; // as pasted from a web page
    if (compiler->error)
        return;
    const char *start = compiler->text + compiler->token.at + compiler->token.length;
    while (isspace((unsigned char)*start) || starts_with(start, no_break_space))
        start += isspace((unsigned char)*start) ? 1 : strlen(no_break_space);
    size_t at = (size_t)(start - compiler->text);
    compiler->token = scan(start);
    compiler->token.at = at;
    if ((unsigned char)*start > '~')
        refuse(compiler, at, "this character is not ASCII; if it was pasted, type it again");
    else if (*start == '"')
        refuse(compiler, at, "strings are not supported; compare characters, as in s[0] == 'a'");
    else if (token_is(compiler, "=") || token_is(compiler, "++") || token_is(compiler, "--"))
        refuse(compiler, at, "a core cannot be changed%s", *start == '=' ? "; == compares" : "");
}

bool token_is(const struct compiler *compiler, const char *word)
{
    return compiler->token.length == strlen(word) && starts_with(compiler->text + compiler->token.at, word);
}

bool accept_token(struct compiler *compiler, const char *word)
{
    if (!token_is(compiler, word))
        return false;
    advance(compiler);
    return true;
}

bool expect_token(struct compiler *compiler, const char *word)
{
    if (!accept_token(compiler, word))
        refuse(compiler, compiler->token.at, "expected %s", word);
    return !compiler->error;
}

static void take_into(struct compiler *compiler, struct text *name)
{
    text_append(name, compiler->text + compiler->token.at, compiler->token.length);
    advance(compiler);
}

// Spelled as nvcc does: "Point<unsigned int, 3>".
static void take_template_arguments(struct compiler *compiler, struct text *name)
{
    long depth = 0;
    do {
        bool is_word = compiler->token.kind == TOKEN_NAME, is_comma = token_is(compiler, ",");
        depth += token_is(compiler, "<") - token_is(compiler, ">") - 2 * token_is(compiler, ">>");
        take_into(compiler, name);
        text_add(name, is_comma || (is_word && compiler->token.kind == TOKEN_NAME) ? " " : "");
    } while (depth > 0 && compiler->token.kind != TOKEN_END);
}

const char *take_name(struct compiler *compiler, bool is_type)
{
    struct text name = {0};
    if (token_is(compiler, "::"))
        take_into(compiler, &name);
    for (bool goes_on = true; goes_on;) {
        if (compiler->token.kind != TOKEN_NAME)
            refuse(compiler, compiler->token.at, "expected a name");
        take_into(compiler, &name);
        if (is_type && token_is(compiler, "<"))
            take_template_arguments(compiler, &name);
        if ((goes_on = token_is(compiler, "::")))
            take_into(compiler, &name);
    }
    const char *whole = text_finish(&name, compiler->arena);
    return compiler->error ? NULL : whole;
}

static const struct node *read_character(struct compiler *compiler, const char *word, size_t at)
{
    static const char escapes[] = "abtnvfr";
    char *end = (char *)word + 1 + (word[1] != 0);
    unsigned long value = (uint8_t)word[1];
    if (word[1] == '\\' && word[2] == 'x')
        value = strtoul(word + 3, &end, 16);
    else if (word[1] == '\\' && isdigit((unsigned char)word[2]))
        value = strtoul(word + 2, &end, 8);
    else if (word[1] == '\\' && *end++)
        value = strchr(escapes, word[2]) ? '\a' + (unsigned long)(strchr(escapes, word[2]) - escapes)
                                         : (uint8_t)word[2];
    if (end != word + strlen(word) - 1 || *end != '\'' || value > UINT8_MAX)
        return refuse(compiler, at, "expected one character between the quotes");
    return make_number(compiler, type_plain("char"), value, at);
}

static const struct node *read_float(struct compiler *compiler, const char *word, size_t at)
{
    char *end;
    double wide = strtod(word, &end);
    float narrow = strtof(word, NULL);
    if (strcasecmp(end, "f") == 0)
        return make_number(compiler, type_plain("float"), load_unsigned(&narrow, sizeof narrow), at);
    return *end ? refuse(compiler, at, "%s is not a number", word)
                : make_number(compiler, type_plain("double"), load_unsigned(&wide, sizeof wide), at);
}

static const struct node *read_integer(struct compiler *compiler, const char *word, size_t at)
{
    static const char *const types[] = {"int",           "unsigned int", "long",
                                        "unsigned long", "long long",    "unsigned long long"};
    bool is_binary = strncasecmp(word, "0b", 2) == 0;
    char *end;
    errno = 0;
    uint64_t value = strtoull(is_binary ? word + 2 : word, &end, is_binary ? 2 : 0);
    size_t longs = 0, unsigneds = 0;
    for (; *end && strchr("uUlL", *end); end++)
        ++*(tolower((unsigned char)*end) == 'u' ? &unsigneds : &longs);
    if (*end || longs > 2 || unsigneds > 1 || errno)
        return refuse(compiler, at, errno ? "%s does not fit 64 bits" : "%s is not a number", word);
    longs = longs ? longs : value > (unsigneds || *word == '0' ? UINT32_MAX : INT32_MAX);
    unsigneds |= value > (longs ? INT64_MAX : INT32_MAX);
    return make_number(compiler, type_plain(types[2 * longs + unsigneds]), value, at);
}

const struct node *take_literal(struct compiler *compiler)
{
    struct token token = compiler->token;
    struct text digits = {0};
    for (const char *at = compiler->text + token.at; at < compiler->text + token.at + token.length; at++)
        text_append(&digits, at, *at != '\'' || token.kind == TOKEN_CHARACTER);
    const char *word = text_finish(&digits, compiler->arena);
    advance(compiler);
    if (token.kind == TOKEN_CHARACTER && *word)
        return read_character(compiler, word, token.at);
    bool is_float = strpbrk(word, strncasecmp(word, "0x", 2) == 0 ? ".pP" : ".eE") != NULL;
    return is_float ? read_float(compiler, word, token.at) : read_integer(compiler, word, token.at);
}
