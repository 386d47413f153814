#include "view/watch/value.h"

#include "view/code/frame_text.h"
#include "json/records.h"

void show_value(struct output *output, const struct expression *expression, const struct lane *lane,
                const struct value *value, char format)
{
    struct text text = {0}, line = {0};
    enum availability state = expression_format(expression, lane, value, format, &text);
    const struct type *type = type_resolve(value->type);
    if (output->is_json) {
        struct document *document = &output->document;
        document_add(document, "type", expression->is_untyped ? NULL : type_record(value->type));
        document_add(document, "state", availability_record(state));
        document_add(document, "value", state == KNOWN ? json_text(text_string(&text)) : NULL);
        document_add(document, "uncertain", json_flag(value->is_uncertain));
        document_add(document, "thread", lane ? thread_record(lane_thread(lane)) : NULL);
    } else {
        if (text.length && !format && (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)) {
            text_add(&line, "(");
            type_spell(value->type, &line);
            text_add(&line, ") ");
        }
        add_value(&line, text.length ? text_string(&text) : NULL, state);
        put(&output->screen, "%s%s", text_string(&line), value->is_uncertain ? " (uncertain)" : "");
        screen_break(&output->screen);
    }
    text_free(&text);
    text_free(&line);
}

static void show_member(struct output *output, const struct type *whole, const struct member *member)
{
    struct text text = {0};
    bool is_enumerator = whole->kind == TYPE_ENUM;
    if (output->is_json) {
        json *record = json_record();
        json_set(record, "name", json_text(member->name));
        json_set(record, "type", is_enumerator ? NULL : type_record(member->type));
        json_set(record, is_enumerator ? "value" : "offset", json_integer((int64_t)member->offset));
        document_add_item(&output->document, record);
        return;
    }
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

void show_type(struct output *output, const struct type *type, bool expands)
{
    const struct type *inner = type_resolve(type);
    while (inner->kind == TYPE_POINTER || inner->kind == TYPE_REFERENCE || inner->kind == TYPE_ARRAY)
        inner = type_resolve(inner->target);
    const char *keyword = inner->kind == TYPE_STRUCT  ? "struct"
                          : inner->kind == TYPE_UNION ? "union"
                          : inner->kind == TYPE_ENUM  ? "enum"
                                                      : NULL;
    const struct member *members = NULL;
    size_t count = expands && keyword ? type_members(inner, &members) : 0;
    struct screen *screen = &output->screen;
    if (output->is_json) {
        document_add(&output->document, "type", type_record(type));
        document_add(&output->document, "size", json_count(type->size));
        document_begin_list(&output->document, "members");
    } else {
        struct text text = {0};
        type_spell(expands && type->kind == TYPE_TYPEDEF ? type_resolve(type) : type, &text);
        put(screen, "type = %s", count && inner == type_resolve(type) ? "" : text_string(&text));
        if (count)
            put(screen, "%s%s %s {", inner == type_resolve(type) ? "" : ", with ", keyword,
                inner->name ? inner->name : "");
        screen_break(screen);
        text_free(&text);
    }
    for (size_t i = 0; i < count; i++)
        show_member(output, inner, &members[i]);
    if (count && !output->is_json) {
        put(screen, "}");
        screen_break(screen);
    }
}
