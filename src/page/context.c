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

json *page_frame_numbers(struct core_page *page, struct frames frames)
{
    json *list = json_list();
    for (size_t i = 0; i < frames.count; i++) {
        uintptr_t key[] = {(uintptr_t)frames.items[i].place, (uintptr_t)frames.items[i].site};
        size_t *number = map_get(&page->frame_numbers, key, sizeof key);
        if (!number && (number = map_put_new(&page->frame_numbers, key, sizeof key, sizeof *number))) {
            *number = page->frames.count;
            ARRAY_ADD(&page->frames, ((struct frame){frames.items[i].place, frames.items[i].site}));
        }
        json_append(list, number ? json_count(*number) : NULL);
    }
    return list;
}
