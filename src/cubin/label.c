// Generic kernels take what they do as a template argument, among others that only describe data.
#include "cubin/label.h"

#include "cubin/terms.h"

enum { MOST_OPERATIONS = 4, ROOM_FOR_PARTS = 40 };

// The words are each between spaces.
static bool is_among(const char *words, const char *word, size_t length)
{
    for (const char *at = words; at[1]; at = strchr(at + 1, ' '))
        if (strncasecmp(at + 1, word, length) == 0 && at[1 + length] == ' ')
            return true;
    return false;
}

// In both snake_case and CamelCase.
static size_t word_length(const char *word)
{
    size_t length = 0;
    while (isupper((unsigned char)word[length]) && (length == 0 || !islower((unsigned char)word[length + 1])))
        length++;
    while (islower((unsigned char)word[length]))
        length++;
    return length;
}

// A name is about its last word, or the one before a preposition: TileShape is a shape, and LoadWithCast a
// load.
static bool names_data(const struct term *term)
{
    static const char nouns[] =
        " accessor args arguments array calculator config configuration constant decomposer default dim dims "
        "extent extents info iterator layout list load loader major map metadata options pair parameters "
        "params pointer policy ptr sequence shape size span state store storer stride strides swizzle tensor "
        "tile trait traits tuple type types underscore vec vector view ";
    const char *noun = NULL;
    size_t noun_length = 0;
    size_t length;
    for (const char *name = term->member; *name; name += MAX(length, 1)) {
        length = word_length(name);
        if (noun && is_among(" for of with without ", name, length))
            break;
        if (length > 1 && !is_among(" base ex impl ", name, length)) {
            noun = name;
            noun_length = length;
        }
    }
    return noun ? is_among(nouns, noun, noun_length) : term->arguments || !*term->member;
}

static bool is_operation(const struct term *term)
{
    if (term->kind != TERM_TYPE)
        return term->kind != TERM_VALUE;
    return !term->is_pointer && !term_is_number_type(term) && !names_data(term);
}

struct makeup {
    const struct term *first_operation, *last, *number_type;
    size_t operations, choices, values, count;
};

static struct makeup makeup_of(const struct term *term)
{
    struct makeup makeup = {0};
    for (const struct term *argument = term->arguments; argument; argument = argument->next) {
        if (is_operation(argument) && makeup.operations++ == 0)
            makeup.first_operation = argument;
        if (!makeup.number_type && term_is_number_type(argument) && !same_text(argument->name, "void"))
            makeup.number_type = argument;
        makeup.values += argument->kind == TERM_VALUE;
        makeup.choices += argument->kind == TERM_CHOICE;
        makeup.last = argument;
        makeup.count++;
    }
    return makeup;
}

// A plain tag or a list of sizes qualifies an operation, and cannot stand for it.
static bool stands_alone(const struct term *term)
{
    struct makeup makeup = makeup_of(term);
    return term->kind == TERM_FUNCTION || (is_operation(term) && makeup.values < makeup.count);
}

// An adapter, such as BinaryFunctor<A, B, F>, ends with the operation that it adapts.
static const struct term *without_adapters(const struct term *term)
{
    for (;;) {
        struct makeup makeup = makeup_of(term);
        if (!makeup.last || !stands_alone(makeup.last) ||
            (makeup.last->kind != TERM_FUNCTION && (makeup.operations > 1 || makeup.values)))
            return term;
        term = makeup.last;
    }
}

// The part of a composite operation that says most, as the main loop does of a matrix product.
static const struct term *innermost_part(const struct term *term)
{
    for (;;) {
        const struct term *first = makeup_of(term).first_operation;
        if (!first || !stands_alone(first))
            return term;
        term = first;
    }
}

static void add_name(struct text *text, const struct term *term)
{
    add_stable_words(text, term->name);
    if (term->kind == TERM_CHOICE)
        text_printf(text, "=%s", term->value);
    else if (term->ordinal > 1)
        text_printf(text, "#%lu", term->ordinal);
}

static void add_operation(struct text *text, const struct term *term)
{
    size_t start = text->length;
    add_name(text, term);
    const char *separator = "<";
    struct makeup makeup = makeup_of(term);
    for (const struct term *part = term->arguments; part; part = part->next)
        if (is_operation(part) && (part->kind != TERM_CHOICE || makeup.choices == makeup.operations) &&
            (*separator == '<' || text->length - start < ROOM_FOR_PARTS)) {
            text_add(text, separator);
            add_name(text, innermost_part(part));
            separator = ", ";
        }
    const struct term *type = makeup.number_type;
    if (*separator == '<' && type && term->kind == TERM_TYPE) {
        text_add(text, separator);
        add_number_type(text, type);
        separator = "";
    }
    text_add(text, *separator == '<' ? "" : ">");
}

struct operations {
    const struct term *items[MOST_OPERATIONS];
    size_t count;
};

// Two lambdas of one function are one operation.
static void keep(struct operations *found, const struct term *term)
{
    for (size_t i = 0; i < found->count; i++)
        if (same_text(found->items[i]->name, term->name) && same_text(found->items[i]->value, term->value))
            return;
    if (found->count < MOST_OPERATIONS)
        found->items[found->count++] = term;
}

// Where no argument is an operation, one may be inside a bundle of traits.
static void find_operations(const struct term *arguments, struct operations *found)
{
    for (const struct term *term = arguments; term; term = term->next)
        if (is_operation(term))
            keep(found, without_adapters(term));
    for (const struct term *term = arguments; term && found->count == 0; term = term->next)
        if (!term_is_number_type(term))
            find_operations(term->arguments, found);
}

// The last name, but for one that is only "kernel".
static const char *own_name(const char *qualified)
{
    const char *own = qualified, *previous = qualified;
    for (const char *at = qualified; (at = strstr(at, "::"));) {
        previous = own;
        own = at += strlen("::");
    }
    return strcasecmp(own, "kernel") == 0 && !starts_with(previous, ANONYMOUS_NAMESPACE) ? previous : own;
}

struct label label_of(struct arena *arena, const struct names *names)
{
    if (!names)
        return (struct label){"??", "??", "??"};
    struct text text = {0};
    if (names->label) {
        add_stable_words(&text, names->label);
        const char *given = text_finish(&text, arena);
        return (struct label){given, given, names->brief};
    }
    struct arena scratch = {0};
    const struct term *arguments = template_arguments(&scratch, names->bare);
    struct operations found = {0};
    find_operations(arguments, &found);
    add_stable_words(&text, names->qualified);
    size_t own_at = (size_t)(own_name(text_string(&text)) - text_string(&text));
    for (size_t i = 0; i < found.count; i++) {
        text_add(&text, i ? ", " : "[");
        add_operation(&text, found.items[i]);
    }
    text_add(&text, found.count ? "]" : "");
    struct label label = {.qualified = text_finish(&text, arena), .title = names->brief};
    label.text = label.qualified + MIN(own_at, strlen(label.qualified));
    if (found.count || strstr(names->brief, "<...>")) {
        label.title = label.text;
        label.configuration = configuration_of(arena, arguments);
    }
    arena_free(&scratch);
    return label;
}
