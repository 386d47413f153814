// The number types, the tile shape and the values among a kernel's template arguments.
#include "cubin/label.h"
#include "cubin/terms.h"

enum { MOST_TYPES = 4, MOST_VALUES = 12, SMALLEST_TILE = 8 };

void add_number_type(struct text *text, const struct term *type)
{
    const struct term *inner = type->arguments;
    text_add(text, type->member);
    if (inner && (inner->value || term_is_number_type(inner)))
        text_printf(text, "<%s>", inner->value ? inner->value : inner->member);
}

// Libraries also spell a number as a type: C<128>, Int<128>. NULL for anything else.
static const char *number_in(const struct term *term)
{
    const struct term *inner = term->arguments;
    if (term->kind == TERM_TYPE && inner && !inner->next &&
        (strlen(term->name) == 1 || term_is_number_type(term)))
        term = inner;
    return term->kind == TERM_VALUE && isdigit((unsigned char)*term->value) ? term->value : NULL;
}

struct types {
    const struct term *items[MOST_TYPES], *fallback;
    size_t count;
};

static bool is_index_type(const struct term *type)
{
    return strstr(type->member, "long") || same_text(type->member, "int") ||
           same_text(type->member, "unsigned int") || same_text(type->member, "bool") ||
           (type->is_pointer && same_text(type->member, "char"));
}

// Integers inside other arguments are mostly indices and strides.
static void find_types(const struct term *arguments, bool are_nested, struct types *found)
{
    for (const struct term *term = arguments; term && found->count < MOST_TYPES; term = term->next) {
        if (!term_is_number_type(term) || number_in(term)) {
            find_types(term->arguments, true, found);
            find_types(term->parameters, true, found);
            continue;
        }
        bool is_left_out = same_text(term->member, "void");
        if (are_nested && is_index_type(term)) {
            found->fallback = found->fallback ? found->fallback : term;
            is_left_out = true;
        }
        for (size_t i = 0; i < found->count; i++)
            is_left_out |= same_text(found->items[i]->member, term->member);
        if (!is_left_out)
            found->items[found->count++] = term;
    }
}

static bool is_tile_side(const struct term *term)
{
    return term && number_in(term) && strtoull(number_in(term), NULL, 10) >= SMALLEST_TILE;
}

// The first side of the first nested list that begins with two.
static const struct term *find_shape(const struct term *arguments)
{
    const struct term *shape = NULL;
    for (const struct term *term = arguments; term && !shape; term = term->next)
        shape = is_tile_side(term->arguments) && is_tile_side(term->arguments->next)
                    ? term->arguments
                    : find_shape(term->arguments);
    return shape;
}

static void begin_part(struct text *text, const char *name)
{
    text_printf(text, "%s%s", text->length ? "; " : "", name);
}

const char *configuration_of(struct arena *arena, const struct term *arguments)
{
    struct text text = {0};
    struct types types = {0};
    find_types(arguments, false, &types);
    if (types.count == 0 && types.fallback && !types.fallback->is_pointer)
        types.items[types.count++] = types.fallback;
    for (size_t i = 0; i < types.count; i++) {
        text_add(&text, i ? ", " : "");
        add_number_type(&text, types.items[i]);
    }
    size_t count = 0;
    for (const struct term *side = find_shape(arguments); side && number_in(side) && count < MOST_VALUES;
         side = side->next) {
        if (count++ == 0)
            begin_part(&text, "shape ");
        text_printf(&text, "%s%s", count > 1 ? "x" : "", number_in(side));
    }
    count = 0;
    for (const struct term *term = arguments; term && count <= MOST_VALUES; term = term->next) {
        if (term->kind != TERM_VALUE || !*term->value)
            continue;
        if (count++ == 0)
            begin_part(&text, "values ");
        text_printf(&text, "%s%s", count > 1 ? ", " : "", count > MOST_VALUES ? "..." : term->value);
    }
    return text.length ? text_finish(&text, arena) : NULL;
}
