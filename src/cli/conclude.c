// How every answer ends.
#include "cli/command.h"
#include "session/answer.h"
#include "store/file.h"

static void print_warnings(const struct damage *log, size_t first)
{
    for (size_t i = first; i < log->count; i++)
        complain("warning: %s", log->messages[i]);
}

static void put_quote(const failure *error)
{
    struct screen screen = screen_on(stderr);
    put(&screen, "    %.*s", (int)error->mark, error->quote);
    size_t column = screen.column;
    put(&screen, "%s", error->quote + error->mark);
    screen_break(&screen);
    screen_pad(&screen, column);
    put_styled(&screen, STYLE_ALARM, "^");
    screen_break(&screen);
}

static void add_failure(struct document *document, const failure *error, bool is_usage)
{
    static const char *const codes[] = {"",        "no_memory", "io",       "not_a_core",
                                        "damaged", "invalid",   "not_found"};
    json *record = json_record();
    json_set(record, "code", json_text(is_usage ? "usage" : codes[error->code]));
    json_set(record, "message", json_text(error->message));
    if (error->quote)
        json_set(record, "column", json_count(error->place + 1));
    document_add(document, "error", record);
}

int request_conclude(struct request *request, failure *error, int failure_status)
{

    sources_tell_missing(&request->session.sources, &request->session.program.notices);
    // Any other error may be no more than its effect.
    failure *change = request->is_silent ? NULL : files_check_all();
    if (change) {
        failure_free(error);
        error = change;
    }
    bool has_document = request->options.json && (error || !request->is_silent);
    error = unless_out_of_memory(error);
    if (!error && has_document) {
        answer_add_warnings(&request->session, &request->document);
    } else if (!heap_ran_out()) {
        print_warnings(&request->session.damage, request->warnings_given);
        print_warnings(&request->session.program.notices, 0);
        request->warnings_given = request->session.damage.count;
    }
    if (error && has_document)
        add_failure(&request->document, error, failure_status == EXIT_USAGE);
    if (has_document)
        document_end(&request->document);
    error = unless_out_of_memory(error);
    if (!error)
        return request->status                 ? request->status
               : request->session.damage.count ? EXIT_PARTIAL
                                               : EXIT_COMPLETE;
    complain("%s", error->message);
    if (error->quote)
        put_quote(error);
    failure_free(error);
    return heap_ran_out() && failure_status == EXIT_USAGE ? EXIT_NO_ANSWER : failure_status;
}
