#include "base/phrase.h"

#include "base/text.h"

#include <stdio.h>

static struct phrase finish_phrase(struct text *text)
{
    struct phrase phrase;
    if (snprintf(phrase.text, sizeof phrase.text, "%s", text_string(text)) >= (int)sizeof phrase.text)
        memcpy(phrase.text + sizeof phrase.text - sizeof "...", "...", sizeof "...");
    text_free(text);
    return phrase;
}

struct phrase count_phrase(uint64_t count)
{
    struct text text = {0};
    text_add_count(&text, count);
    return finish_phrase(&text);
}

struct phrase counted(uint64_t count, const char *noun)
{
    struct text text = {0};
    text_add_counted(&text, count, noun);
    return finish_phrase(&text);
}

struct phrase size_phrase(uint64_t bytes)
{
    struct text text = {0};
    text_add_size(&text, bytes);
    return finish_phrase(&text);
}

struct phrase ranges_phrase(uint64_t members)
{
    struct text text = {0};
    text_add_ranges(&text, members);
    return finish_phrase(&text);
}
