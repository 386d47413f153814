#include "json/value.h"

#include "analysis/threads/census.h"
#include "analysis/watch/outline.h"
#include "json/array.h"
#include "json/records.h"

void value_json(struct document *document, const struct expression *expression, const struct lane *lane,
                const struct value *value, char format)
{
    struct text text = {0};
    enum availability state = expression_format(expression, lane, value, format, &text);
    document_add(document, "type", expression->is_untyped ? NULL : type_record(value->type));
    document_add(document, "state", availability_record(state));
    document_add(document, "value", state == KNOWN ? json_text(text_string(&text)) : NULL);
    document_add(document, "uncertain", json_flag(value->is_uncertain));
    const struct viewpoint *viewpoint = &expression->viewpoint;
    document_add(document, "array",
                 array_record(value_keep_array(&(struct machine){viewpoint->program->core, lane}, value,
                                               viewpoint->frames.arena)));
    document_add(document, "thread", lane ? thread_record(lane_thread(lane)) : NULL);
    text_free(&text);
}

void type_json(struct document *document, const struct type *type, bool expands)
{
    struct outline outline = expands ? type_outline(type) : (struct outline){0};
    document_add(document, "type", type_record(type));
    document_add(document, "size", json_count(type->size));
    document_begin_list(document, "members");
    for (size_t i = 0; i < outline.count; i++) {
        const struct member *member = &outline.members[i];
        bool is_enumerator = outline.whole->kind == TYPE_ENUM;
        json *record = json_record();
        json_set(record, "name", json_text(member->name));
        json_set(record, "type", is_enumerator ? NULL : type_record(member->type));
        json_set(record, is_enumerator ? "value" : "offset", json_integer((int64_t)member->offset));
        document_add_item(document, record);
    }
}
