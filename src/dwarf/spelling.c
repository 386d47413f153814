// A declarator reads inside out, so a type is spelled in two halves: before the name's place, and after.
#include "dwarf/types.h"

struct spelling {
    struct text *text;
    size_t steps_left; // parameter lists can lead back to their own function type
};

static void spell(struct spelling *spelling, const struct type *type, const char *name);

static bool is_indirect(const struct type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE;
}

static bool qualifies_pointer(const struct type *type)
{
    while (type->kind == TYPE_QUALIFIED)
        type = type->target;
    return is_indirect(type);
}

static bool needs_parentheses(const struct type *type)
{
    return is_indirect(type) && (type->target->kind == TYPE_ARRAY || type->target->kind == TYPE_FUNCTION);
}

static void add_space(struct text *text)
{
    if (text->length && !strchr("*&( ", text->bytes[text->length - 1]))
        text_add(text, " ");
}

static void spell_before(struct spelling *spelling, const struct type *type)
{
    struct text *text = spelling->text;
    if (spelling->steps_left == 0) {
        text_add(text, "...");
        return;
    }
    spelling->steps_left--;
    if (type->kind == TYPE_QUALIFIED && !qualifies_pointer(type)) {
        text_printf(text, "%s ", type->name);
        spell_before(spelling, type->target);
    } else if (type->kind == TYPE_QUALIFIED) {
        spell_before(spelling, type->target);
        text_printf(text, " %s", type->name);
    } else if (is_indirect(type)) {
        if (type->space != SPACE_GENERIC && !is_indirect(type->target))
            text_printf(text, "@%s ", space_name(type->space));
        spell_before(spelling, type->target);
        add_space(text);
        text_printf(text, "%s%s", needs_parentheses(type) ? "(" : "",
                    type->kind == TYPE_POINTER ? "*" : type->name);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
        spell_before(spelling, type->target);
        add_space(text);
    } else if (type->name) {
        text_add(text, type->name);
    } else {
        text_add(text, type->kind == TYPE_UNION  ? "union {...}"
                       : type->kind == TYPE_ENUM ? "enum {...}"
                                                 : "struct {...}");
    }
}

static void spell_parameters(struct spelling *spelling, const struct type *function)
{
    const struct member *parameters;
    size_t count = type_members(function, &parameters);
    text_add(spelling->text, "(");
    for (size_t i = 0; i < count && spelling->steps_left; i++) {
        text_add(spelling->text, i ? ", " : "");
        spell(spelling, parameters[i].type, NULL);
    }
    text_add(spelling->text, count ? ")" : "void)");
}

static void spell(struct spelling *spelling, const struct type *type, const char *name)
{
    spell_before(spelling, type);
    if (name) {
        add_space(spelling->text);
        text_add(spelling->text, name);
    }
    for (; type->target && type->kind != TYPE_TYPEDEF; type = type->target) {
        if (needs_parentheses(type))
            text_add(spelling->text, ")");
        else if (type->kind == TYPE_ARRAY && type->count)
            text_printf(spelling->text, "[%" PRIu64 "]", type->count);
        else if (type->kind == TYPE_ARRAY)
            text_add(spelling->text, "[]");
        else if (type->kind == TYPE_FUNCTION)
            spell_parameters(spelling, type);
    }
}

void type_declare(const struct type *type, const char *name, struct text *text)
{
    spell(&(struct spelling){text, (size_t)4 * LIMIT_TYPE_DEPTH}, type, name);
}

void type_spell(const struct type *type, struct text *text)
{
    type_declare(type, NULL, text);
}
