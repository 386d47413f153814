// The distinct frames, with the source lines and the instructions around them.
#include "page/parts.h"
#include "sass/describe.h"
#include "words/frame.h"
#include "json/records.h"

enum {
    MOST_EXCERPTS = 1200,
    LINES_AROUND = 7,
    INSTRUCTIONS_AROUND = 9,
    LONGEST_LINE = 240,
    MOST_DISASSEMBLED = 3
};

// Of one file or one function.
struct excerpt {
    size_t number;
    json *items;        // by line, or by offset
    const char **texts; // a function's, from nvdisasm; may be NULL
};

struct excerpts {
    struct map by_owner;
    json *list;
};

static struct excerpt *excerpt_of(struct excerpts *excerpts, const void *owner)
{
    struct excerpt *excerpt = map_get(&excerpts->by_owner, (const void *)&owner, sizeof owner);
    if (heap_ran_out())
        return NULL;
    if (!excerpt &&
        (excerpt = map_put_new(&excerpts->by_owner, (const void *)&owner, sizeof owner, sizeof *excerpt))) {
        *excerpt = (struct excerpt){json_object_array_length(excerpts->list), json_record()};
        json_append(excerpts->list, excerpt->items);
    }
    return heap_ran_out() ? NULL : excerpt;
}

static json *add_source(struct core_page *page, struct excerpts *files, struct site site)
{
    struct source_line line = sources_line(&page->session->sources, &site);
    struct excerpt *excerpt = line.text ? excerpt_of(files, site.file) : NULL;
    if (!excerpt)
        return NULL;
    json_set_copy(excerpt->items, "mark", json_text(source_mark(line.match)));
    uint32_t last = site.line + LINES_AROUND;
    for (site.line -= MIN(site.line - 1, (uint32_t)LINES_AROUND); site.line <= last; site.line++) {
        char key[16];
        snprintf(key, sizeof key, "%" PRIu32, site.line);
        if (!json_object_object_get(excerpt->items, key) &&
            (line = sources_line(&page->session->sources, &site)).text)
            json_set_copy(excerpt->items, key,
                          json_text_part(line.text, (int)MIN(line.length, (size_t)LONGEST_LINE)));
    }
    return json_count(excerpt->number);
}

// Starting nvdisasm takes a while, so only the first few functions get its text.
static const char **disassemble(struct core_page *page, const struct place *place, uint64_t count)
{
    struct code code = place_code(place);
    code = (struct code){{code.bytes.bytes + place->function->offset, count * INSTRUCTION_SIZE}, 0, code.sm};
    const char **texts = page->plan->disassemble && !page->plan->is_brief
                             ? ARENA_NEW(&page->program->arena, const char *, count)
                             : NULL;
    failure *error = texts ? page->plan->disassemble(&code, &page->program->arena, texts) : NULL;
    texts = error ? NULL : texts;
    failure_free(error);
    return texts;
}

static json *add_instructions(struct core_page *page, struct excerpts *functions, const struct place *place)
{
    const struct symbol *function = place->function;
    struct code code = place_code(place);
    uint64_t count =
        function
            ? MIN(function->size, code.bytes.size - MIN(function->offset, code.bytes.size)) / INSTRUCTION_SIZE
            : 0;
    struct excerpt *excerpt = count ? excerpt_of(functions, function) : NULL;
    if (!excerpt)
        return NULL;
    if (excerpt->number < MOST_DISASSEMBLED && json_object_object_length(excerpt->items) == 0)
        excerpt->texts = disassemble(page, place, count);
    uint64_t centre = (place->pc - function->address) / INSTRUCTION_SIZE;
    for (uint64_t i = centre - MIN(centre, (uint64_t)INSTRUCTIONS_AROUND);
         i < MIN(centre + INSTRUCTIONS_AROUND + 1, count); i++) {
        struct instruction instruction;
        struct text key = {0}, text = {0};
        text_printf(&key, "%" PRIu64, i * INSTRUCTION_SIZE);
        if (excerpt->texts && excerpt->texts[i])
            text_add(&text, excerpt->texts[i]);
        else if (instruction_at(&code, function->address + i * INSTRUCTION_SIZE, &instruction))
            instruction_describe(&text, &instruction, function->address);
        json_set_copy(excerpt->items, text_string(&key), json_text(text.length ? text.bytes : "not decoded"));
        text_free(&key);
        text_free(&text);
    }
    return json_count(excerpt->number);
}

void page_add_code(struct core_page *page)
{
    struct document *document = page->document;
    struct excerpts files = {.list = json_list()}, functions = {.list = json_list()};
    html_begin_document(page->html, page->program);
    document_begin_list(document, "frames");
    for (size_t i = 0; i < page->frames.count; i++) {
        const struct frame *frame = &page->frames.items[i];
        // Whole names can be kilobytes long, so this is less than the frame of the other views.
        json *record = json_record();
        json_set(record, "pc", json_address(frame->place->pc));
        json_set(record, "function", json_text(brief_name(frame->site->names)));
        json_set(record, "position", json_text(position_phrase(frame).text));
        json_set(record, "line", json_count(frame->site->line));
        json_set(record, "offset",
                 frame->place->function ? json_count(frame->place->pc - frame->place->function->address)
                                        : NULL);
        json_set(record, "inlined", json_flag(frame->site->inlined));
        json_set(record, "has_scope", json_flag(frame->site->scope != NULL));
        json_set(record, "left_out", json_flag(i >= MOST_EXCERPTS));
        json_set(record, "source", i < MOST_EXCERPTS ? add_source(page, &files, *frame->site) : NULL);
        json_set(record, "code", i < MOST_EXCERPTS ? add_instructions(page, &functions, frame->place) : NULL);
        document_add_item(document, record);
    }
    document_add(document, "sources", files.list);
    document_add(document, "functions", functions.list);
    html_end_document(page->html, page->number, "code");
    if (page->frames.count > MOST_EXCERPTS)
        page_leave_out(page, "Source and instructions are here for %s of %s.",
                       count_phrase(MOST_EXCERPTS).text, counted(page->frames.count, "place").text);
    map_free(&files.by_owner, NULL);
    map_free(&functions.by_owner, NULL);
}
