// A kernel's arguments in the crash report.
#include "view/code/frame_text.h"
#include "view/fault/parts.h"

enum { MOST_ARGUMENTS = 8, MOST_FIELDS = 8, WIDEST_TYPE = 40 };

// The one field that is all of the argument, or NULL.
static const struct inferred_field *whole_field(const struct argument *argument,
                                                const struct inferred_argument *inferred)
{
    return inferred->field_count == 1 && inferred->fields->size == argument->size ? inferred->fields : NULL;
}

static const char *label_of_argument(struct arena *arena, size_t number, const struct argument *argument,
                                     const struct inferred_argument *inferred)
{
    const struct inferred_field *whole = whole_field(argument, inferred);
    const char *name = argument->name ? argument->name : inferred->name;
    struct text label = {0};
    text_printf(&label, "%zu ", number);
    if (argument->type)
        text_add(&label, shorten_name(arena, argument->type, WIDEST_TYPE));
    else if (whole)
        text_printf(&label, "%s?", whole->type);
    else
        text_add(&label, size_phrase(argument->size).text);
    if (name)
        text_printf(&label, " %s", name);
    return text_finish(&label, arena);
}

// Pointers say the most, so a list that is too long keeps those first.
static void put_fields(struct screen *screen, const struct inferred_argument *inferred, bool full)
{
    size_t indent = MIN(screen->column, (size_t)SCREEN_WIDTH / 3), pointers = 0, shown = 0;
    for (size_t i = 0; i < inferred->field_count; i++)
        pointers += same_text(inferred->fields[i].type, "pointer");
    size_t most = full ? SIZE_MAX : MOST_FIELDS, others = most - MIN(pointers, most);
    for (size_t i = 0; i < inferred->field_count && shown < most; i++) {
        const struct inferred_field *field = &inferred->fields[i];
        bool is_pointer = same_text(field->type, "pointer");
        if (!is_pointer && others == 0)
            continue;
        others -= !is_pointer;
        struct text text = {0};
        text_printf(&text, "+%" PRIu32 " %s? %s", field->offset, field->type, field->value);
        put(screen, shown++ ? "," : "{");
        if (shown > 1 && screen->column + text.length + strlen(" ,") > SCREEN_WIDTH) {
            screen_break(screen);
            screen_pad(screen, indent);
        }
        put(screen, "%s%s", shown > 1 ? " " : "", text_string(&text));
        text_free(&text);
    }
    if (shown < inferred->field_count)
        put_wrapped(screen, indent + 1, ", and %zu more", inferred->field_count - shown);
    put(screen, "}");
}

static void put_value(struct screen *screen, const struct argument *argument,
                      const struct inferred_argument *inferred, bool full)
{
    const struct inferred_field *whole = argument->type ? NULL : whole_field(argument, inferred);
    if (inferred->field_count && !whole) {
        put_fields(screen, inferred, full);
        if (!full)
            return;
        screen_break(screen);
        screen_pad(screen, LABEL_WIDTH + 2);
    }
    struct text value = {0};
    add_value(&value, whole ? whole->value : argument->value, argument->state);
    put_clipped(screen, text_string(&value), value.length,
                full ? SIZE_MAX : MAX(SCREEN_WIDTH - MIN(screen->column, SCREEN_WIDTH), WIDEST_TYPE));
    text_free(&value);
}

void put_arguments(struct output *output, const struct fault *fault, bool full)
{
    static const struct inferred_argument nothing;
    struct arguments arguments = fault->arguments;
    bool has_guesses = false;
    struct screen *screen = &output->screen;
    struct arena *arena = &output->program->arena;
    size_t shown = full || arguments.count <= MOST_ARGUMENTS ? arguments.count : MOST_ARGUMENTS - 1,
           width = 0;
    const char **labels = ARENA_NEW(arena, const char *, shown);
    for (size_t i = 0; labels && i < shown; i++) {
        labels[i] = label_of_argument(arena, i, &arguments.items[i],
                                      fault->inferred ? &fault->inferred[i] : &nothing);
        width = MAX(width, strlen(labels[i]));
    }
    for (size_t i = 0; labels && i < shown; i++) {
        const struct inferred_argument *inferred = fault->inferred ? &fault->inferred[i] : &nothing;
        screen_label(screen, i ? "" : "Arguments");
        put(screen, "%-*s  ", (int)width, labels[i]);
        put_value(screen, &arguments.items[i], inferred, full);
        screen_break(screen);
        has_guesses |= inferred->field_count != 0;
    }
    if (has_guesses) {
        screen_label(screen, "");
        put(screen, "(a type with ? is inferred from how the kernel uses those bytes)");
        screen_break(screen);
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
