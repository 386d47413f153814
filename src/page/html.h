// The page: its script and styles, and JSON documents for the script to show.
#ifndef PAGE_HTML_H
#define PAGE_HTML_H

#include "base/error.h"
#include "json/document.h"

struct html {
    FILE *stream;
    size_t size;              // so far
    struct document document; // the one being written; it has no stream between two
    char *bytes;
    size_t length;
};

void html_begin(struct html *html, FILE *stream);
// What the JSON face adds to it goes into the page. `program` may be NULL.
struct document *html_begin_document(struct html *html, struct program *program);
// Of the page, with the open document.
size_t html_size(struct html *html);
// `core` numbers the cores of the page.
void html_end_document(struct html *html, size_t core, const char *name);
failure *html_end(struct html *html);

#endif
