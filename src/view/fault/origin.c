// Where a bad address, or the numbers of a failed assert, came from.
#include "words/origin.h"
#include "view/fault/parts.h"

// Less than the width, since lines break between words.
enum { FORMULA_LINE = SCREEN_WIDTH - LABEL_WIDTH - 10 };

struct listing {
    struct screen *screen;
    size_t count, most;
    size_t most_lines; // of each note, besides its last
    struct text spare; // the first line past the most, which takes no more room than "and 1 more"
};

// A note that begins with a formula ends with what follows from that. No number is cut, or parted from its
// name.
static void leave_out_middle(struct text *note, size_t most_lines)
{
    if (note->length / FORMULA_LINE <= most_lines)
        return;
    size_t room = most_lines * FORMULA_LINE;
    char gap = memmem(note->bytes, room, " = ", 3) ? ',' : ' ';
    const char *cut = memrchr(note->bytes, gap, room),
               *end = strchr(note->bytes + note->length - FORMULA_LINE, gap);
    if (!cut || !end)
        return;
    struct text shorter = {0};
    text_printf(&shorter, "%.*s ...%s", (int)(cut - note->bytes), note->bytes, end);
    text_free(note);
    *note = shorter;
}

static void put_note(void *context, struct text *line)
{
    struct listing *listing = context;
    leave_out_middle(line, listing->most_lines);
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
    struct listing listing = {screen, 0, detail->most[PART_NOTES], detail->most[PART_FORMULA_LINES]};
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
    struct listing listing = {screen, 0, detail->most[PART_NOTES], detail->most[PART_FORMULA_LINES]};
    struct text text = {0};
    if (!requirement)
        return;
    add_requirement(&text, requirement);
    put_paragraph(screen, "Compared", &text);
    requirement_notes(requirement, put_note, &listing);
    end_notes(&listing);
}
