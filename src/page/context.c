#include "page/context.h"

void page_leave_out(struct core_page *page, const char *format, ...)
{
    struct text sentence = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&sentence, format, arguments);
    va_end(arguments);
    ARRAY_ADD(page->left_out, text_finish(&sentence, &page->program->arena));
}

failure *page_forgive(struct core_page *page, const char *option, const char *value, failure *error)
{
    if (!error || !page->plan->is_lenient)
        return error;
    page_leave_out(page, "%s %s: %s.", option, value, error->message);
    failure_free(error);
    return NULL;
}

bool page_has_room(struct core_page *page, size_t percent)
{
    return html_size(page->html) - page->start < page->plan->budget / 100 * percent;
}

size_t page_frame_number(struct core_page *page, const struct frame *frame)
{
    uintptr_t key[] = {(uintptr_t)frame->place, (uintptr_t)frame->site};
    size_t *number = map_get(&page->frame_numbers, key, sizeof key);
    if (!number && (number = map_put_new(&page->frame_numbers, key, sizeof key, sizeof *number))) {
        *number = page->frames.count;
        ARRAY_ADD(&page->frames, ((struct frame){frame->place, frame->site}));
    }
    return number ? *number : 0;
}

struct output *page_begin_capture(struct core_page *page, struct capture *capture)
{
    struct output *output = capture_begin(capture, page->program, &page->session->sources);
    if (output)
        output->screen.colour = output->screen.is_tagged = true;
    return output;
}
