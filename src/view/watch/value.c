#include "view/watch/value.h"

#include "analysis/watch/outline.h"
#include "view/code/frame_text.h"

void value_text(struct output *output, const struct expression *expression, const struct lane *lane,
                const struct value *value, char format)
{
    struct text text = {0}, line = {0};
    enum availability state = expression_format(expression, lane, value, format, &text);
    const struct type *type = type_resolve(value->type);
    if (text.length && !format && (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)) {
        text_add(&line, "(");
        type_spell(value->type, &line);
        text_add(&line, ") ");
    }
    add_value(&line, text.length ? text_string(&text) : NULL, state);
    put(&output->screen, "%s%s", text_string(&line), value->is_uncertain ? " (uncertain)" : "");
    screen_break(&output->screen);
    text_free(&text);
    text_free(&line);
}

static void put_member(struct output *output, const struct type *whole, const struct member *member)
{
    struct text text = {0};
    bool is_enumerator = whole->kind == TYPE_ENUM;
    if (is_enumerator)
        text_printf(&text, "%s = %" PRId64 ",", member->name ? member->name : "", (int64_t)member->offset);
    else
        type_declare(member->type, member->name, &text);
    if (member->bit_count)
        text_printf(&text, " : %" PRIu64, member->bit_count);
    put(&output->screen, "    %s%s", text_string(&text), is_enumerator ? "" : ";");
    screen_break(&output->screen);
    text_free(&text);
}

void type_text(struct output *output, const struct type *type, bool expands)
{
    struct outline outline = expands ? type_outline(type) : (struct outline){0};
    struct screen *screen = &output->screen;
    bool is_whole = outline.count && outline.whole == type_resolve(type);
    struct text text = {0};
    type_spell(expands && type->kind == TYPE_TYPEDEF ? type_resolve(type) : type, &text);
    put(screen, "type = %s", is_whole ? "" : text_string(&text));
    text_free(&text);
    if (outline.count) {
        put(screen, "%s%s %s {", is_whole ? "" : ", with ",
            outline.whole->kind == TYPE_STRUCT  ? "struct"
            : outline.whole->kind == TYPE_UNION ? "union"
                                                : "enum",
            outline.whole->name ? outline.whole->name : "");
        screen_break(screen);
        for (size_t i = 0; i < outline.count; i++)
            put_member(output, outline.whole, &outline.members[i]);
        put(screen, "}");
    }
    screen_break(screen);
}
