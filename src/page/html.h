// The HTML report: a page with its script and styles, and JSON documents for the script to show.
#ifndef PAGE_HTML_H
#define PAGE_HTML_H

#include "view/output.h"

struct html {
    FILE *stream;
    size_t size;           // so far
    struct output *output; // its document is the one being written, when there is one
    struct document earlier;
    bool was_json;
    char *bytes;
    size_t length;
};

void html_begin(struct html *html, FILE *stream);
// Until the end of the document, what the JSON views give `output` goes into the page.
void html_begin_document(struct html *html, struct output *output);
// Of the page, with the open document.
size_t html_size(struct html *html);
// `core` numbers the cores of the page.
void html_end_document(struct html *html, size_t core, const char *name);
failure *html_end(struct html *html);

// For one from open_memstream, which fills in `*bytes`.
void close_memory_stream(FILE *stream, char *const *bytes);

#endif
