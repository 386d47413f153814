#include "cubin/terms.h"

#include <fnmatch.h>

enum { DEEPEST = 24, MOST_TERMS = 1 << 16, LONGEST_WORD = 200, LONGEST_ELEMENT = 24 };

size_t operator_length(const char *name, const char *at)
{
    static const char *const signs[] = {"()", "<=>", "<<=", ">>=", "->*", "<<",
                                        ">>", "<=",  ">=",  "->",  "<",   ">"};
    static const char word[] = "operator";
    if (*at != 'o' || !starts_with(at, word) || (at > name && is_word(at[-1])))
        return 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (starts_with(at + strlen(word), signs[i]))
            return strlen(word) + strlen(signs[i]);
    return 0;
}

// The demangler puts expressions in parentheses, so inside those < and > may be comparisons.
const char *skip_group(const char *name, const char *at)
{
    size_t angles = 0, rounds = 0;
    do {
        size_t skip = operator_length(name, at);
        if (skip) {
            at += skip;
            continue;
        }
        char letter = *at++;
        if (letter == '(' || letter == '{' || letter == '[')
            rounds++;
        else if (letter == ')' || letter == '}' || letter == ']')
            rounds -= rounds > 0;
        else if (rounds == 0 && letter == '<')
            angles++;
        else if (rounds == 0 && letter == '>')
            angles -= angles > 0;
    } while (*at && (angles || rounds));
    return at;
}

bool names_number_type(const char *word, size_t length)
{
    static const char pattern[] =
        "*(_)?(nv?(_)|cu|?(un)signed )?(long )"
        "@(?(q)?(u)@(int|char|short|long|longlong)|?([bt])float|double|half|bool|void|?(un)signed|"
        "?(float|double)complex|?([bt])f?(p)[0-9]|integer_subbyte)*([0-9])?(?(_)?(u)e[0-9]m[0-9]*([a-z]))?(x["
        "0-9])?(_t)";
    char copy[LONGEST_ELEMENT + 1] = "";
    if (length > LONGEST_ELEMENT)
        return false;
    memcpy(copy, word, length);
    return fnmatch(pattern, copy, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

struct parser {
    struct arena *arena;
    const char *name, *at;
    size_t room;
};

static const char *take_word(struct parser *parser)
{
    const char *start = parser->at;
    while (is_word(*parser->at) || (*parser->at == '-' && parser->at == start))
        parser->at++;
    const char *word = arena_string(parser->arena, start, MIN((size_t)(parser->at - start), LONGEST_WORD));
    return word ? word : "";
}

static void take_value(struct parser *parser, struct term *term)
{
    const char *word = take_word(parser);
    term->value =
        isalpha((unsigned char)*word) ? word : arena_string(parser->arena, word, strspn(word, "-0123456789"));
}

// "unsigned long" is one name, and in "ns::Type" the last word counts.
static void take_name(struct parser *parser, struct term *term, bool is_inside_function)
{
    bool goes_on = parser->at > parser->name && parser->at[-1] == ' ' &&
                   names_number_type(term->member, strlen(term->member));
    const char *word = take_word(parser);
    if (same_text(word, "const") || same_text(word, "volatile"))
        return;
    if (is_inside_function)
        *term = (struct term){.kind = TERM_TYPE};
    const char *joined = goes_on && !is_inside_function && names_number_type(word, strlen(word))
                             ? arena_printf(parser->arena, "%s %s", term->member, word)
                             : NULL;
    term->member = joined ? joined : word;
    term->name = term->arguments ? term->name : term->member;
}

static struct term *take_term(struct parser *parser, unsigned depth);

// From an opening bracket to the closing one.
static void take_list(struct parser *parser, struct term **last, unsigned depth)
{
    while (*last)
        last = &(*last)->next;
    do {
        parser->at += 1 + strspn(parser->at + 1, " ");
        struct term *argument = take_term(parser, depth + 1);
        if (argument && (*argument->name || argument->value)) // an empty pack leaves a gap
            last = &(*last = argument)->next;
    } while (*parser->at == ',');
    parser->at += *parser->at != 0;
}

// The demangler writes an enumerator as (Type)1, and a character as (char)65.
static void take_cast(struct parser *parser, struct term *term)
{
    const char *end = skip_group(parser->name, parser->at), *word = end - 1;
    while (word > parser->at && is_word(word[-1]))
        word--;
    parser->at = word;
    term->name = term->member = take_word(parser);
    parser->at = end;
    take_value(parser, term);
    bool is_number = names_number_type(term->name, strlen(term->name)) || !*term->name;
    term->kind = is_number ? TERM_VALUE : TERM_CHOICE;
}

static void take_lambda(struct parser *parser, struct term *term, unsigned depth)
{
    const char *end = skip_group(parser->name, parser->at),
               *mark = memrchr(parser->at, '#', (size_t)(end - parser->at));
    term->kind = TERM_FUNCTION;
    term->ordinal = mark ? strtoul(mark + 1, NULL, 10) : 0;
    term->name = *term->name ? term->name : "lambda";
    term->parameters = NULL;
    if (starts_with(parser->at, "{lambda(") && depth < DEEPEST) {
        parser->at += strlen("{lambda");
        take_list(parser, &term->parameters, DEEPEST - 1);
    }
    parser->at = end;
}

static struct term *take_term(struct parser *parser, unsigned depth)
{
    struct term term = {.kind = TERM_TYPE, .name = "", .member = ""};
    const char *start = parser->at;
    bool is_bracketed = false;
    if (*start == '(' && !starts_with(start, ANONYMOUS_NAMESPACE)) {
        take_cast(parser, &term);
    } else if (*start == '-' || isdigit((unsigned char)*start) ||
               (starts_with(start, "true") && !is_word(start[4])) ||
               (starts_with(start, "false") && !is_word(start[5]))) {
        term.kind = TERM_VALUE;
        take_value(parser, &term);
    } else if (*start == '&') {
        term.kind = TERM_FUNCTION;
        is_bracketed = start[1] == '(' && !starts_with(start + 1, ANONYMOUS_NAMESPACE);
        parser->at += 1 + is_bracketed;
    }
    bool is_inside_function = false;
    for (const char *at; *(at = parser->at) && *at != ',' && *at != '>' && (*at != ')' || is_bracketed);) {
        size_t skip = operator_length(parser->name, at);
        if (skip) {
            parser->at += skip;
        } else if (is_word(*at) && !term.value) {
            take_name(parser, &term, is_inside_function);
        } else if (*at == '<' && !is_inside_function && depth < DEEPEST && parser->room) {
            take_list(parser, &term.arguments, depth);
        } else if (*at == '{' && !term.value) {
            take_lambda(parser, &term, depth);
            is_inside_function = true;
        } else if (strchr("<([{", *at)) {
            is_inside_function |= *at == '(' && !starts_with(at, ANONYMOUS_NAMESPACE);
            parser->at = skip_group(parser->name, at);
        } else {
            term.is_pointer |= *at == '*' || *at == '&';
            parser->at++;
        }
    }
    if (parser->room == 0)
        return NULL;
    parser->room--;
    return arena_copy(parser->arena, &term, 1, sizeof term);
}

const struct term *template_arguments(struct arena *arena, const char *name)
{
    const struct term *whole = take_term(&(struct parser){arena, name, name, MOST_TERMS}, 0);
    return whole && !heap_ran_out() ? whole->arguments : NULL;
}
