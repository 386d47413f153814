// An editor's messages.
#include "dap/server.h"
#include "fuzz.h"

static failure *open_sample(void *session, const char *path, const struct session_plan *plan)
{
    (void)path, (void)plan;
    char sample_path[4096];
    snprintf(sample_path, sizeof sample_path, "%s/0.core", getenv("FUZZ_SAMPLES"));
    if (session_open(session, sample_path, &(struct session_plan){0}))
        abort();
    return NULL;
}

// An input that begins with a brace is a request to a line, so that a change seldom breaks a length.
static void add_messages(struct text *messages, struct span input)
{
    const char *at = (const char *)input.bytes, *end = at + input.size;
    if (*at != '{') {
        text_append(messages, at, input.size);
        return;
    }
    while (at < end) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((stop ? stop : end) - at);
        text_printf(messages, "Content-Length: %zu\r\n\r\n", length);
        text_append(messages, at, length);
        at += length + 1;
    }
}

void fuzz_editor(struct span input, const char *detail)
{
    (void)detail;
    static struct session session;
    struct text messages = {0};
    if (input.size == 0)
        return;
    add_messages(&messages, input);
    session = (struct session){0};
    struct dap_host host = {fmemopen(messages.bytes, messages.length, "r"), fopen("/dev/null", "we"),
                            &session, &session, open_sample};
    if (!host.input || !host.output || dap_serve(&host))
        abort();
    fclose(host.input);
    fclose(host.output);
    session_close(&session);
    text_free(&messages);
}
