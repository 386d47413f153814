// Text for people. Everything passes through here, so that nothing from a core can act on a terminal:
// control characters and invalid UTF-8 come out as escapes, and only page_break ends a line.
#ifndef VIEW_PAGE_H
#define VIEW_PAGE_H

#include "base/phrase.h"
#include "base/text.h"

#include <signal.h>
#include <stdio.h>

enum { PAGE_WIDTH = 110, LABEL_WIDTH = 11 };

enum style { STYLE_PLAIN, STYLE_ALARM, STYLE_STRONG, STYLE_FUNCTION, STYLE_FILE, STYLE_FAINT };

struct page {
    FILE *stream;
    bool colour;
    size_t column;
};

// While this is set, pages print nothing. It is for Ctrl-C in the shell.
extern volatile sig_atomic_t pages_are_muted;

// Colour only on a terminal, and not against NO_COLOR.
struct page page_on(FILE *stream);
void put(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void put_styled(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
// At most `width` columns, ending in "..." when it was cut.
void put_clipped(struct page *page, const char *bytes, size_t length, size_t width);
// Breaks between words to fit the page, going on at column `indent`.
void put_wrapped(struct page *page, size_t indent, const char *format, ...) PRINTF_LIKE(3, 4);
void page_pad(struct page *page, size_t column);
void page_break(struct page *page);
// Starts a line with a label in the margin, which may be empty.
void page_label(struct page *page, const char *label);
// One line on stderr, after the command's name.
void complain(const char *format, ...) PRINTF_LIKE(1, 2);

// The length of the UTF-8 character at `bytes`, or 0 when it is invalid.
size_t decode_character(const char *bytes, size_t length, uint32_t *character);
// Controls, and the marks that reorder or break text.
bool character_is_unsafe(uint32_t character);

#endif
