// Where a bad address, or the numbers of a failed assert, came from.
#include "words/origin.h"
#include "view/fault/parts.h"

// Less than the width, since lines break between words.
enum { FORMULA_LINE = SCREEN_WIDTH - LABEL_WIDTH - 10 };

struct listing {
    struct screen *screen;
    size_t count, most;
    struct text spare; // the first line past the most, which takes no more room than "and 1 more"
};

static void put_note(void *context, struct text *line)
{
    struct listing *listing = context;
    if (listing->count++ < listing->most)
        put_paragraph(listing->screen, "", line);
    else if (!listing->spare.length)
        listing->spare = *line;
    else
        text_free(line);
}

static void end_notes(struct listing *listing)
{
    if (listing->count <= listing->most)
        return;
    if (listing->count > listing->most + 1) {
        text_truncate(&listing->spare, 0);
        text_printf(&listing->spare, "and %zu more lines; --full shows all", listing->count - listing->most);
    }
    put_paragraph(listing->screen, "", &listing->spare);
}

void put_origin(struct screen *screen, const char *label, struct text *start, const struct origin *origin,
                const struct detail *detail)
{
    struct listing listing = {screen, 0, detail->most[PART_NOTES]};
    text_add(start, start->length ? " = " : "= ");
    add_formula(start, origin->formula);
    if (start->length / FORMULA_LINE >= detail->most[PART_FORMULA_LINES]) {
        text_truncate(start, detail->most[PART_FORMULA_LINES] * FORMULA_LINE);
        text_add(start, "...");
    }
    put_paragraph(screen, label, start);
    origin_notes(origin, put_note, &listing);
    end_notes(&listing);
}

void put_requirement(struct screen *screen, const struct requirement *requirement,
                     const struct detail *detail)
{
    struct listing listing = {screen, 0, detail->most[PART_NOTES]};
    struct text text = {0};
    if (!requirement)
        return;
    add_requirement(&text, requirement);
    put_paragraph(screen, "Compared", &text);
    requirement_notes(requirement, put_note, &listing);
    end_notes(&listing);
}
