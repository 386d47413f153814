// gdb's list.
#include "cli/shell/shell.h"
#include "view/code/code.h"
#include "words/frame.h"
#include "json/code.h"

#include <ctype.h>

enum { SCREEN_LINES = 10 };

static uint32_t start_around(uint32_t line)
{
    return line > SCREEN_LINES / 2 ? line - SCREEN_LINES / 2 : 1;
}

static failure *find_function(struct shell *shell, const char *name, struct site *site)
{
    struct where where;
    const struct place *place = NULL;
    failure *error = parse_where(name + (*name == '*'), &shell->request->scratch, &where);
    if (error || (error = lookup_place(&shell->request->session.program, NULL, where, &place)))
        return error;
    *site = place->sites[where.offset ? 0 : place->site_count - 1];
    site->line = start_around(site->line);
    return NULL;
}

failure *verb_list(struct shell *shell, const char *rest)
{
    struct request *request = shell->request;
    struct lane lane;
    struct frames frames = {0};
    struct site here = {0}, from = shell->next_listed;
    failure *error = request->focus.warp ? request_pick(request, &lane, &frames) : NULL;
    if (error)
        return error;
    if (frames.count)
        here = *frames.items[request->focus_frame].site;
    if (!from.file) {
        from = here;
        shell->first_listed = from.line = start_around(here.line);
    }
    uint64_t count = SCREEN_LINES;
    uint32_t numbers[3];
    if (same_text(rest, "-")) {
        from.line = shell->first_listed > SCREEN_LINES ? shell->first_listed - SCREEN_LINES : 1;
    } else if (parse_xyz(rest, numbers)) {
        from.line = numbers[1] ? MAX(numbers[0], 1) : start_around(numbers[0]);
        count = numbers[1] ? MAX(numbers[1], from.line) - from.line + 1 : count;
    } else if (*rest && (error = find_function(shell, rest, &from))) {
        return error;
    }
    if (!from.file)
        return fail(
            CUDBGCORE_NOT_FOUND, "this code has no source lines; build it with %s, or give --symbols",
            (frames.count ? place_compiler(frames.items[frames.count - 1].place) : compiler_of("", NULL))
                ->switches.lines);
    if ((error = sources_require(&request->session.sources, from.file)))
        return error;
    if (!sources_line(&request->session.sources, &from).text)
        return fail(CUDBGCORE_NOT_FOUND, "%s has no line %" PRIu32, from.file->path, from.line);
    shell->first_listed = from.line;
    struct source_excerpt excerpt = {from, .marked_line = here.file == from.file ? here.line : 0};
    for (struct source_line line; count-- && (line = sources_line(&request->session.sources, &from)).text;
         from.line++)
        ARRAY_ADD(&excerpt.lines, line);
    const char *mark = excerpt.lines.count ? source_mark(excerpt.lines.items->match) : NULL;
    if (mark)
        damage_note(&request->session.program.notices, "%s: %s", basename(from.file->path), mark);
    ANSWER(request, source, &excerpt);
    free(excerpt.lines.items);
    shell->next_listed = from;
    return NULL;
}
