#include "page/html.h"

#define EMBED(name, files)                                                      \
    __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection"); \
    extern const char(name)[] __attribute__((visibility("hidden")))
#define WEB(file) ".incbin \"" WEB_FOLDER "/" file "\"\n"

EMBED(page_body, WEB("body.html"));
EMBED(page_styles, WEB("styles.css"));
EMBED(page_script,
      WEB("elements.js") WEB("keyboard.js") WEB("route.js") WEB("scenes.js") WEB("core.js") WEB("report.js")
          WEB("listings.js") WEB("verdict.js") WEB("explorer.js") WEB("map.js") WEB("selectors.js")
              WEB("thread.js") WEB("watch.js") WEB("addresses.js") WEB("buffers.js") WEB("statistics.js")
                  WEB("calls.js") WEB("triage.js") WEB("main.js"));

static void add(struct html *html, const char *markup)
{
    fputs(markup, html->stream);
    html->size += strlen(markup);
}

// Without a <, JSON cannot end its element.
static void add_json(struct html *html, const char *text)
{
    for (; *text; text++)
        if (*text == '<')
            add(html, "\\u003c");
        else
            html->size += putc_unlocked(*text, html->stream) != EOF;
}

void html_begin(struct html *html, FILE *stream)
{
    *html = (struct html){stream};
    add(html, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src "
              "'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
              "<meta name=\"generator\" content=\"cudbg-core " PACKAGE_VERSION
              "\">\n<link rel=\"icon\" href=\"data:,\">\n<title>GPU crash report</title>\n<style>\n");
    add(html, page_styles);
    add(html, "</style>\n</head>\n<body>\n");
    add(html, page_body);
}

struct document *html_begin_document(struct html *html, struct program *program)
{
    FILE *stream = heap_checked(open_memstream(&html->bytes, &html->length));
    html->document = (struct document){stream ? stream : html->stream, program};
    return &html->document;
}

size_t html_size(struct html *html)
{
    return html->size + (html->document.stream ? (size_t)MAX(ftell(html->document.stream), 0) : 0);
}

void html_end_document(struct html *html, size_t core, const char *name)
{
    document_end(&html->document);
    if (html->document.stream != html->stream)
        close_memory_stream(html->document.stream, &html->bytes);
    html->size +=
        (size_t)fprintf(html->stream, "<script type=\"application/json\" id=\"data-%zu-%s\">", core, name);
    add_json(html, html->bytes ? html->bytes : "");
    add(html, "</script>\n");
    free(html->bytes);
    html->bytes = NULL;
    html->document = (struct document){0};
}

failure *html_end(struct html *html)
{
    add(html, "<script>\n'use strict';\n");
    add(html, page_script);
    add(html, "</script>\n</body>\n</html>\n");
    return fflush(html->stream) != 0 || ferror(html->stream) ? fail_errno("cannot write the page") : NULL;
}
