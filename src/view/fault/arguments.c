// A kernel's arguments in the crash report.
#include "view/code/frame_text.h"
#include "view/fault/parts.h"

enum { MOST_ARGUMENTS = 8, WIDEST_TYPE = 40 };

void put_arguments(struct output *output, struct arguments arguments, bool full)
{
    struct screen *screen = &output->screen;
    struct arena *arena = &output->program->arena;
    size_t shown = full || arguments.count <= MOST_ARGUMENTS ? arguments.count : MOST_ARGUMENTS - 1,
           width = 0;
    const char **labels = ARENA_NEW(arena, const char *, shown);
    for (size_t i = 0; labels && i < shown; i++) {
        const struct argument *argument = &arguments.items[i];
        struct text label = {0};
        text_printf(&label, "%zu %s%s%s", i,
                    argument->type ? shorten_name(arena, argument->type, WIDEST_TYPE)
                                   : size_phrase(argument->size).text,
                    argument->name ? " " : "", argument->name ? argument->name : "");
        width = MAX(width, label.length);
        labels[i] = text_finish(&label, arena);
    }
    for (size_t i = 0; labels && i < shown; i++) {
        struct text value = {0};
        add_value(&value, arguments.items[i].value, arguments.items[i].state);
        screen_label(screen, i ? "" : "Arguments");
        put(screen, "%-*s  ", (int)width, labels[i]);
        put_clipped(screen, text_string(&value), value.length,
                    full ? SIZE_MAX : MAX(SCREEN_WIDTH - MIN(screen->column, SCREEN_WIDTH), WIDEST_TYPE));
        screen_break(screen);
        text_free(&value);
    }
    if (shown < arguments.count) {
        screen_label(screen, "");
        put(screen, "and %zu more; --full shows all", arguments.count - shown);
        screen_break(screen);
    }
    if (arguments.note && shown) {
        screen_label(screen, "");
        put_wrapped(screen, LABEL_WIDTH, "(%s)", arguments.note);
        screen_break(screen);
    }
}
