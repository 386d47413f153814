// Text for people. Everything passes through here, so that nothing from a core can act on a terminal:
// control characters and invalid UTF-8 come out as escapes, and only screen_break ends a line.
#ifndef VIEW_SCREEN_H
#define VIEW_SCREEN_H

#include "base/phrase.h"
#include "base/text.h"

#include <signal.h>
#include <stdio.h>

enum { SCREEN_WIDTH = 100, SCREEN_HEIGHT = 30, LABEL_WIDTH = 11 };

enum style { STYLE_PLAIN, STYLE_ALARM, STYLE_STRONG, STYLE_FUNCTION, STYLE_FILE, STYLE_FAINT };

struct screen {
    FILE *stream; // NULL for a screen that only measures
    bool colour;
    size_t column, lines;
    // For the page, which lays text out itself: no wrapping, a tab after each label, and links.
    bool is_tagged;
};

// While this is set, screens print nothing. It is for Ctrl-C in the shell.
extern volatile sig_atomic_t screens_are_muted;

// Colour only on a terminal, and not against NO_COLOR.
struct screen screen_on(FILE *stream);
void put(struct screen *screen, const char *format, ...) PRINTF_LIKE(2, 3);
void put_styled(struct screen *screen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
// For all that follows, until STYLE_PLAIN.
void screen_style(struct screen *screen, enum style style);
// At most `width` columns, ending in "..." when it was cut.
void put_clipped(struct screen *screen, const char *bytes, size_t length, size_t width);
// The same, but it keeps the end of the text.
void put_ending(struct screen *screen, const char *text, size_t width);
// After a space, or on the next line at column `indent` if it does not fit.
void put_unbroken(struct screen *screen, size_t indent, const char *format, ...) PRINTF_LIKE(3, 4);
// Breaks between words to fit the screen, going on at column `indent`. A word wider than that is cut in two.
void put_wrapped(struct screen *screen, size_t indent, const char *format, ...) PRINTF_LIKE(3, 4);
void screen_pad(struct screen *screen, size_t column);
void screen_break(struct screen *screen);
// Starts a line with a label in the margin, which may be empty.
void screen_label(struct screen *screen, const char *label);
// How many of a list to show. "And 1 more" would take as much room as the item.
size_t shown_of(size_t count, size_t most, bool full);
#define COMPLAINT "cudbg-core: "
// One line on stderr, after the command's name.
void complain(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
