// A kernel's arguments in the crash report.
#include "view/code/frame_text.h"
#include "view/fault/parts.h"

enum { VALUE_INDENT = LABEL_WIDTH + 2, WIDEST_TYPE = 40 };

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
    struct text label = {0};
    text_printf(&label, "%zu ", number);
    if (argument->type)
        text_add(&label, shorten_name(arena, argument->type, WIDEST_TYPE));
    else if (whole)
        text_printf(&label, "%s?", whole->type);
    else
        text_add(&label, size_phrase(argument->size).text);
    if (argument->name)
        text_printf(&label, " %s", argument->name);
    return text_finish(&label, arena);
}

// Lines break between fields only. Frees the text.
static void put_piece(struct screen *screen, struct text *piece, bool is_first)
{
    put(screen, "%s", is_first ? "" : ",");
    if (screen->column + piece->length + strlen(" ,") > SCREEN_WIDTH) {
        screen_break(screen);
        screen_pad(screen, VALUE_INDENT);
    } else if (!is_first) {
        put(screen, " ");
    }
    put(screen, "%s", text_string(piece));
    text_free(piece);
}

// Pointers say the most, so a list that is too long keeps those first.
static void put_fields(struct screen *screen, const struct inferred_argument *inferred,
                       const struct detail *detail)
{
    size_t pointers = 0, shown = 0;
    for (size_t i = 0; i < inferred->field_count; i++)
        pointers += same_text(inferred->fields[i].type, "pointer");
    size_t most = detail->most[PART_FIELDS], others = most - MIN(pointers, most);
    struct text piece = {0};
    for (size_t i = 0; i < inferred->field_count && shown < most; i++) {
        const struct inferred_field *field = &inferred->fields[i];
        bool is_pointer = same_text(field->type, "pointer");
        if (!is_pointer && others == 0)
            continue;
        others -= !is_pointer;
        text_printf(&piece, "%s+%" PRIu32 " %s? %s", shown ? "" : "{", field->offset, field->type,
                    field->value);
        put_piece(screen, &piece, shown++ == 0);
    }
    if (shown < inferred->field_count) {
        text_printf(&piece, "%zu more", inferred->field_count - shown);
        put_piece(screen, &piece, false);
    }
    put(screen, "}");
}

static void put_value(struct screen *screen, const struct argument *argument,
                      const struct inferred_argument *inferred, const struct detail *detail)
{
    const struct inferred_field *whole = argument->type ? NULL : whole_field(argument, inferred);
    if (inferred->field_count && !whole) {
        put_fields(screen, inferred, detail);
        if (!detail->is_full)
            return;
        screen_break(screen);
        screen_pad(screen, VALUE_INDENT);
    }
    struct text value = {0};
    add_value(&value, whole ? whole->value : argument->value, argument->state);
    put_clipped(screen, text_string(&value), value.length,
                detail->is_full ? SIZE_MAX : SCREEN_WIDTH - MIN(screen->column, SCREEN_WIDTH));
    text_free(&value);
}

void put_arguments(struct output *output, const struct fault *fault, const struct detail *detail)
{
    static const struct inferred_argument nothing;
    struct arguments arguments = fault->arguments;
    bool has_guesses = false;
    struct screen *screen = &output->screen;
    struct arena *arena = &output->program->arena;
    size_t shown = shown_of(arguments.count, detail->most[PART_ARGUMENTS], detail->is_full), width = 0;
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
        put_value(screen, &arguments.items[i], inferred, detail);
        screen_break(screen);
        has_guesses |= inferred->field_count != 0;
    }
    struct text remarks = {0};
    if (shown < arguments.count)
        text_printf(&remarks, shown ? " and %zu more; --full shows all" : " %zu, which --full shows",
                    arguments.count - shown);
    if (has_guesses)
        text_add(&remarks, " (a type with ? is inferred from the kernel's code)");
    if (arguments.note && shown)
        text_printf(&remarks, " (%s)", arguments.note);
    if (remarks.length) {
        screen_label(screen, shown ? "" : "Arguments");
        put_wrapped(screen, LABEL_WIDTH, "%s", text_string(&remarks) + strlen(" "));
        screen_break(screen);
    }
    text_free(&remarks);
}
