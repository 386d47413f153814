#include "dap/server.h"

#include "dap/memory.h"
#include "dap/threads.h"
#include "dap/variables.h"
#include "view/inspect.h"

static failure *answer_initialize(struct adapter *adapter, json *arguments, json *body)
{
    static const char *const abilities[] = {
        "supportsConfigurationDoneRequest", "supportsDelayedStackTraceLoading", "supportsDisassembleRequest",
        "supportsEvaluateForHovers",        "supportsExceptionInfoRequest",     "supportsReadMemoryRequest",
        "supportsValueFormattingOptions"};
    adapter->first_line = flag_at(arguments, "linesStartAt1", true);
    adapter->first_column = flag_at(arguments, "columnsStartAt1", true);
    adapter->wants_uris = same_text(json_text_at(arguments, "pathFormat"), "uri");
    for (size_t i = 0; i < COUNT_OF(abilities); i++)
        json_set(body, abilities[i], json_flag(true));
    adapter_add_event(adapter, "initialized", NULL);
    return NULL;
}

static void stop_when_ready(struct adapter *adapter)
{
    if (adapter->threads.count && adapter->is_configured && !adapter->has_stopped) {
        threads_stop_at(adapter, 0);
        adapter->has_stopped = true;
    }
}

// An empty string is what a template leaves of a value that was not given.
static failure *read_path(json *arguments, const char *name, const char **path)
{
    *path = json_text_at(arguments, name);
    if (!*path && json_object_object_get(arguments, name))
        return fail(CUDBGCORE_INVALID, "%s must be a path, as a string", name);
    if (same_text(*path, "-"))
        return fail(CUDBGCORE_INVALID, "%s cannot be standard input, which carries the requests", name);
    *path = *path && **path ? *path : NULL;
    return NULL;
}

// One string will do for a list of one.
static failure *read_folders(struct adapter *adapter, json *given, struct session_plan *plan)
{
    bool is_list = json_object_is_type(given, json_type_array);
    size_t count = is_list ? json_object_array_length(given) : given != NULL;
    const char **folders = ARENA_NEW(&adapter->kept, const char *, count);
    for (size_t i = 0; folders && i < count; i++) {
        json *folder = is_list ? json_object_array_get_idx(given, i) : given;
        if (!json_object_is_type(folder, json_type_string))
            return fail(CUDBGCORE_INVALID, "sourceDirs must be a list of strings");
        folders[i] = arena_printf(&adapter->kept, "%s", json_object_get_string(folder));
    }
    plan->source_folders = folders;
    plan->source_folder_count = count;
    return unless_out_of_memory(NULL);
}

static failure *open_core(struct adapter *adapter, json *arguments)
{
    const char *path = NULL;
    struct session_plan plan = {.entry = json_text_at(arguments, "entry")};
    failure *error = read_path(arguments, "core", &path);
    if (error || (error = read_path(arguments, "symbols", &plan.symbols)) ||
        (error = read_path(arguments, "hostCore", &plan.host_core)) ||
        (error = read_folders(adapter, json_object_object_get(arguments, "sourceDirs"), &plan)))
        return error;
    return path ? adapter->host->open(adapter->host->context, path, &plan)
                : fail(CUDBGCORE_INVALID, "the configuration needs core, the path of a GPU core dump");
}

static failure *answer_launch(struct adapter *adapter, json *arguments, json *body)
{
    (void)body;
    struct session *session = adapter->host->session;
    failure *error =
        adapter->program ? fail(CUDBGCORE_INVALID, "a core is open already") : open_core(adapter, arguments);
    if (error)
        return error;
    adapter->program = &session->program;
    if ((error = session_diagnose(session, &adapter->diagnosis)))
        return error;
    uint64_t left_out = threads_choose(adapter);
    char *report = inspect_as_string(&adapter->diagnosis, &session->sources);
    adapter_add_output(adapter, "console", report);
    free(report);
    if (left_out)
        adapter_add_output(
            adapter, "console",
            arena_printf(&adapter->scratch,
                         "The list of threads leaves out %s more that are at fault, or stand for a group.\n",
                         count_phrase(left_out).text));
    adapter_add_output(
        adapter, "console",
        "To add a thread, type here: cuda block X,Y,Z thread X,Y,Z. Type help for the other commands.\n");
    stop_when_ready(adapter);
    return NULL;
}

static failure *answer_configuration_done(struct adapter *adapter, json *arguments, json *body)
{
    (void)arguments, (void)body;
    adapter->is_configured = true;
    stop_when_ready(adapter);
    return NULL;
}

// Editors send their breakpoints unasked, and an error would stand in the user's way.
static failure *answer_breakpoints(struct adapter *adapter, json *arguments, json *body)
{
    (void)adapter;
    json *asked = json_object_object_get(arguments, "breakpoints"), *list = json_list();
    for (size_t i = 0; json_object_is_type(asked, json_type_array) && i < json_object_array_length(asked);
         i++) {
        json *record = json_record();
        json_set(record, "verified", json_flag(false));
        json_set(record, "message", json_text("A core cannot run."));
        json_append(list, record);
    }
    json_set(body, "breakpoints", list);
    return NULL;
}

static failure *answer_source(struct adapter *adapter, json *arguments, json *body)
{
    (void)adapter, (void)arguments, (void)body;
    return fail(CUDBGCORE_NOT_FOUND,
                "the source was not found as it was compiled; name its folder in sourceDirs");
}

static failure *refuse_to_run(struct adapter *adapter, json *arguments, json *body)
{
    (void)adapter, (void)arguments, (void)body;
    return fail(CUDBGCORE_INVALID,
                "a core cannot run or be changed: it is a snapshot of a program that has ended");
}

static failure *answer_disconnect(struct adapter *adapter, json *arguments, json *body)
{
    (void)arguments, (void)body;
    adapter->has_ended = true;
    return NULL;
}

static failure *answer_terminate(struct adapter *adapter, json *arguments, json *body)
{
    (void)arguments, (void)body;
    adapter_add_event(adapter, "terminated", NULL);
    return NULL;
}

static const struct {
    const char *names; // between spaces
    request_handler *answer;
    bool needs_core;
} requests[] = {
    {" initialize ", answer_initialize},
    {" launch attach ", answer_launch},
    {" configurationDone ", answer_configuration_done},
    {" setBreakpoints setFunctionBreakpoints setExceptionBreakpoints setInstructionBreakpoints ",
     answer_breakpoints},
    {" threads ", answer_threads},
    {" stackTrace ", answer_stack_trace, true},
    {" exceptionInfo ", answer_exception_info, true},
    {" scopes ", answer_scopes, true},
    {" variables ", answer_variables, true},
    {" evaluate ", answer_evaluate, true},
    {" readMemory ", answer_read_memory, true},
    {" disassemble ", answer_disassemble, true},
    {" source ", answer_source},
    {" continue next stepIn stepOut stepBack reverseContinue goto pause restart restartFrame setVariable "
     "setExpression writeMemory ",
     refuse_to_run},
    {" terminate ", answer_terminate},
    {" disconnect ", answer_disconnect},
};

static failure *perform(struct adapter *adapter, json *message, json *body)
{
    const char *command = json_text_at(message, "command");
    if (!command || !same_text(json_text_at(message, "type"), "request"))
        return fail(CUDBGCORE_INVALID, "a message is not a request with a command");
    const char *spaced = strchr(command, ' ') ? "  " : arena_printf(&adapter->scratch, " %s ", command);
    for (size_t i = 0; spaced && i < COUNT_OF(requests); i++) {
        if (!strstr(requests[i].names, spaced))
            continue;
        if (requests[i].needs_core && !adapter->threads.count)
            return fail(CUDBGCORE_INVALID, "no core is open; send launch first");
        failure *error = requests[i].answer(adapter, json_object_object_get(message, "arguments"), body);
        // What was read from a file that changed meanwhile is no answer.
        failure *loss =
            adapter->program && !adapter->has_ended ? store_loss(adapter->host->session->store) : NULL;
        if (loss)
            failure_free(error);
        return loss ? loss : error;
    }
    return fail(CUDBGCORE_INVALID, "the request %.80s is not supported", command);
}

static void add_warnings(struct adapter *adapter, const struct damage *log, size_t *told)
{
    for (*told = MIN(*told, log->count); *told < log->count; ++*told) {
        json *escaped = shown_text(log->messages[*told]);
        adapter_add_output(
            adapter, "important",
            arena_printf(&adapter->scratch, "warning: %s\n", escaped ? json_object_get_string(escaped) : ""));
        json_object_put(escaped);
    }
}

// Consumes the message.
static void send(struct adapter *adapter, json *message)
{
    json_set(message, "seq", json_integer(++adapter->sequence));
    wire_write(adapter->host->output, message);
}

// Consumes the body and the error. `request` is NULL for a message that could not be read.
static void respond(struct adapter *adapter, json *request, json *body, failure *error)
{
    json *response = json_record();
    json_set(response, "type", json_text("response"));
    json_set(response, "request_seq", json_integer(number_at(request, "seq", 0)));
    json_set(response, "command",
             json_text(json_text_at(request, "command") ? json_text_at(request, "command") : ""));
    json_set(response, "success", json_flag(!error));
    if (error) {
        json_set(response, "message", shown_text(error->message));
        json_object_put(body);
        body = json_record();
    }
    json_set(response, "body", body);
    send(adapter, response);
    failure_free(error);
}

// The request gets its error all the same, with a flag of its own, if the little that this takes is there.
static void respond_without_memory(struct adapter *adapter, json *request)
{
    bool ran_out = false;
    HEAP_SCOPE(&ran_out);
    respond(adapter, request, NULL, fail(CUDBGCORE_NO_MEMORY, "out of memory"));
}

static void take_message(struct adapter *adapter)
{
    json *request = NULL;
    failure *error = wire_read(adapter->host->input, &request);
    if (!error && !request) {
        adapter->has_ended = true;
        return;
    }
    json *body = json_record();
    adapter->pending_events = json_list();
    if (!error && !heap_ran_out())
        error = perform(adapter, request, body);
    if (adapter->program) {
        add_warnings(adapter, adapter->program->damage, &adapter->damage_told);
        add_warnings(adapter, &adapter->program->notices, &adapter->notices_told);
    }
    respond(adapter, request, body, error);
    if (heap_ran_out())
        respond_without_memory(adapter, request);
    for (size_t i = 0; !heap_ran_out() && i < json_object_array_length(adapter->pending_events); i++)
        send(adapter, json_object_get(json_object_array_get_idx(adapter->pending_events, i)));
    json_object_put(adapter->pending_events);
    json_object_put(request);
    arena_free(&adapter->scratch);
}

failure *dap_serve(const struct dap_host *host)
{
    struct adapter adapter = {host, .first_line = 1, .first_column = 1};
    while (!adapter.has_ended && !heap_ran_out() && !ferror(host->output))
        take_message(&adapter);
    diagnosis_free(&adapter.diagnosis);
    free(adapter.threads.items);
    free(adapter.holders.items);
    arena_free(&adapter.kept);
    return unless_out_of_memory(ferror(host->output) ? fail_errno("cannot write to the editor") : NULL);
}
