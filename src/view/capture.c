#include "view/capture.h"

#include "json/document.h"

struct output *capture_begin(struct capture *capture, struct program *program, struct sources *sources)
{
    *capture = (struct capture){{.program = program, .sources = sources}};
    capture->output.screen.stream = heap_checked(open_memstream(&capture->bytes, &capture->length));
    return capture->output.screen.stream ? &capture->output : NULL;
}

char *capture_end(struct capture *capture)
{
    if (capture->output.screen.stream)
        close_memory_stream(capture->output.screen.stream, &capture->bytes);
    return capture->bytes;
}
