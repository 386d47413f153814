// Markdown in which text from a core is never markup, a link or a mention.
#ifndef VIEW_MARKDOWN_H
#define VIEW_MARKDOWN_H

#include "view/screen.h"

void put_code_span(struct screen *screen, const char *text);
// `lines` have been through a screen already, and end with a newline.
void put_code_block(struct screen *screen, const char *lines);

#endif
