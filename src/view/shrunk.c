#include "view/shrunk.h"

void shrunk_text(struct output *output, const char *path, uint64_t size, const struct shrink_summary *summary)
{
    static const char *const debug[] = {"", ", and source paths",
                                        ", source paths, and the names of variables and types"};
    struct screen *screen = &output->screen;
    put(screen, "%s: %s, with %s of %s", path, size_phrase(size).text, count_phrase(summary->threads).text,
        counted(summary->original_threads, "thread").text);
    screen_break(screen);
    put(screen, "Before you pass it on, mind that it still holds:");
    screen_break(screen);
    put(screen, "  the registers of those threads%s",
        summary->parameter_bytes ? ", and their kernels' arguments" : "");
    screen_break(screen);
    put(screen, "  %s (%s): machine code, function names, strings%s", counted(summary->images, "image").text,
        size_phrase(summary->image_bytes).text, debug[summary->debug]);
    if (summary->functions_left_out) {
        screen_break(screen);
        put(screen, "    but not the code of %s that those threads are not in",
            counted(summary->functions_left_out, "function").text);
    }
    screen_break(screen);
    if (summary->global_bytes || summary->shared_bytes || summary->local_bytes) {
        put(screen,
            "  the program's data: %s of global, %s of shared and %s of local memory (see --no-memory)",
            size_phrase(summary->global_bytes).text, size_phrase(summary->shared_bytes).text,
            size_phrase(summary->local_bytes).text);
        screen_break(screen);
    }
    if (summary->has_host_notes) {
        put(screen,
            "  the command without its values, host name, host stacks and paths, and the latest calls "
            "(see --no-notes)");
        screen_break(screen);
    }
}
