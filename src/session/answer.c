#include "session/answer.h"

#include "json/inspect.h"

void answer_add_warnings(struct session *session, struct document *document)
{
    const struct damage *logs[] = {&session->damage, &session->program.notices};
    document_begin_list(document, "warnings");
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        for (size_t j = 0; j < logs[i]->count; j++)
            document_add_item(document, json_text(logs[i]->messages[j]));
    document_add(document, "complete", json_flag(session->damage.count == 0));
}

failure *answer_inspect(struct session *session, char **text)
{
    size_t length;
    *text = NULL;
    struct document document = {heap_checked(open_memstream(text, &length)), &session->program};
    if (!document.stream)
        return fail_memory();
    struct diagnosis diagnosis = {0};
    failure *error = session_diagnose(session, &diagnosis);
    if (!error) {
        inspect_json(&document, &diagnosis);
        answer_add_warnings(session, &document);
        document_end(&document);
    }
    diagnosis_free(&diagnosis);
    close_memory_stream(document.stream, text);
    if ((error = unless_out_of_memory(error))) {
        free(*text);
        *text = NULL;
    }
    return error;
}
