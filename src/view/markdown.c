#include "view/markdown.h"

static size_t longest_backticks(const char *text)
{
    size_t longest = 0;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    return longest;
}

static void put_backticks(struct screen *screen, size_t count)
{
    while (count--)
        put(screen, "`");
}

void put_code_span(struct screen *screen, const char *text)
{
    size_t longest = longest_backticks(text);
    put_backticks(screen, longest + 1);
    put(screen, longest || !*text ? " %s " : "%s", text);
    put_backticks(screen, longest + 1);
}

void put_code_block(struct screen *screen, const char *lines)
{
    size_t fence = MAX(longest_backticks(lines) + 1, (size_t)3);
    put_backticks(screen, fence);
    put(screen, "text");
    screen_break(screen);
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        put_clipped(screen, lines, (size_t)(end - lines), SIZE_MAX);
        screen_break(screen);
    }
    put_backticks(screen, fence);
    screen_break(screen);
}
