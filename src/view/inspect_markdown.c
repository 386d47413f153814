// The crash report, ready to paste into a bug report.
#include "view/capture.h"
#include "view/inspect.h"
#include "view/markdown.h"

void inspect_markdown(struct output *output, const struct diagnosis *diagnosis)
{
    struct screen *screen = &output->screen;
    screen->colour = false;
    struct text headline = {0};
    add_headline(&headline, diagnosis);
    put(screen, "### ");
    put_code_span(screen, text_string(&headline));
    text_free(&headline);
    screen_break(screen);
    screen_break(screen);

    struct capture capture;
    if (capture_begin(&capture, output->program, output->sources))
        put_inspect_body(&capture.output, diagnosis, output->is_full);
    char *body = capture_end(&capture);
    put_code_block(screen, body ? body : "");
    free(body);
    screen_break(screen);

    // Standard error is not pasted, and whoever reads the report must know what it lacks.
    const struct damage *damage = output->program->damage;
    for (size_t i = 0; i < damage->count; i++) {
        put(screen, "- Warning: ");
        put_code_span(screen, damage->messages[i]);
        screen_break(screen);
    }
    if (damage->count)
        screen_break(screen);
    put(screen, "From a GPU core dump, by cudbg-core %s.", PACKAGE_VERSION);
    screen_break(screen);
}
