// Where a bad address, or the numbers of a failed assert, came from.
#include "words/origin.h"
#include "view/fault/parts.h"

enum { LONGEST_FORMULA = 3 * (SCREEN_WIDTH - LABEL_WIDTH) - 20, MOST_NOTES = 6 };

struct listing {
    struct screen *screen;
    size_t count, most;
};

static void put_note(void *context, struct text *line)
{
    struct listing *listing = context;
    if (listing->count++ < listing->most)
        put_paragraph(listing->screen, "", line);
    else
        text_free(line);
}

static void end_notes(const struct listing *listing)
{
    if (listing->count <= listing->most)
        return;
    screen_label(listing->screen, "");
    put(listing->screen, "and %s; --full shows all",
        counted(listing->count - listing->most, "more line").text);
    screen_break(listing->screen);
}

void put_origin(struct screen *screen, const struct origin *origin, bool full)
{
    struct listing listing = {screen, 0, full ? SIZE_MAX : MOST_NOTES};
    struct text text = {0};
    if (!origin)
        return;
    text_add(&text, "= ");
    add_formula(&text, origin->formula);
    if (!full && text.length > LONGEST_FORMULA) {
        text_truncate(&text, LONGEST_FORMULA);
        text_add(&text, "...");
    }
    put_paragraph(screen, "", &text);
    origin_notes(origin, put_note, &listing);
    end_notes(&listing);
}

void put_requirement(struct screen *screen, const struct requirement *requirement, bool full)
{
    struct listing listing = {screen, 0, full ? SIZE_MAX : MOST_NOTES};
    struct text text = {0};
    if (!requirement)
        return;
    add_requirement(&text, requirement);
    put_paragraph(screen, "Compared", &text);
    requirement_notes(requirement, put_note, &listing);
    end_notes(&listing);
}
