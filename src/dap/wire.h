// Messages of the Debug Adapter Protocol: a header with the length, and then JSON.
#ifndef DAP_WIRE_H
#define DAP_WIRE_H

#include "base/error.h"
#include "json/document.h"

enum { LONGEST_MESSAGE = 1 << 20 };

// Gives an object, or else an error about a message that was passed over. Neither means that the input has
// ended.
failure *wire_read(FILE *input, json **message);
// Consumes the message. Nothing is sent once memory has run out.
void wire_write(FILE *output, json *message);

// For text from a core. An editor's console obeys escape codes, so this spells them out as the terminal's
// face does.
json *shown_text(const char *text);
// Frees the text.
json *take_shown_text(struct text *text);

// Members of a request. Each gives `absent` for one that is missing, or of another type.
int64_t number_at(json *object, const char *name, int64_t absent);
bool flag_at(json *object, const char *name, bool absent);

#endif
