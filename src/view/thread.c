#include "view/thread.h"

#include "eval/notation.h"
#include "view/frame_text.h"
#include "view/records.h"

static void add_thread(struct output *output, const struct lane *lane)
{
    const struct place *error = warp_error_place(output->program, lane->warp, lane->row.exception);
    document_add(&output->document, "thread", thread_record(lane_thread(lane)));
    document_add(&output->document, "exception", exception_record(lane->row.exception));
    document_add(&output->document, "error_pc", error ? json_address(error->pc) : NULL);
}

// The stack is where the warp stopped, which need not be where it faulted.
static void put_error_pc(struct output *output, const struct lane *lane)
{
    const struct place *error = warp_error_place(output->program, lane->warp, lane->row.exception);
    if (!error || error->pc == lane->row.pc || !lane->row.exception)
        return;
    struct text text = {0};
    add_place(&text, &(struct frame){error, error->sites});
    put(&output->page, "Raised at 0x%" PRIx64 ", %s; the thread then ran on to:", error->pc,
        text_string(&text));
    page_break(&output->page);
    text_free(&text);
}

void show_backtrace(struct output *output, const struct lane *lane, struct frames frames, bool full)
{
    if (output->is_json) {
        add_thread(output, lane);
        document_begin_list(&output->document, "frames");
        for (size_t i = 0; i < frames.count; i++)
            document_add_item(&output->document, frame_record(&frames.items[i]));
        return;
    }
    put_thread_heading(output, lane);
    put_error_pc(output, lane);
    struct frame_layout layout = lay_out_frames(frames, true);
    for (size_t i = 0; i < frames.count; i++) {
        put_frame(output, &layout, i, &frames.items[i]);
        if (full || i == 0 || i == layout.user_frame)
            put_source_line(output, frames.items[i].site, 0);
        if (full)
            put_variables(&output->page, &frames.items[i], VARIABLE_INDENT);
        else
            put_variables_packed(&output->page, &frames.items[i], true, SIZE_MAX);
    }
}

void show_frame(struct output *output, const struct lane *lane, struct frames frames, size_t number)
{
    struct frame bare = {frames.items[number].place, frames.items[number].site};
    if (output->is_json) {
        add_thread(output, lane);
        document_add(&output->document, "frame_number", json_count(number));
        document_add(&output->document, "frame", frame_record(&frames.items[number]));
        return;
    }
    struct frame_layout layout = {.number_width = (size_t)snprintf(NULL, 0, "#%zu ", number),
                                  .show_pc = true};
    put_thread_heading(output, lane);
    put_frame(output, &layout, number, &bare);
    put_source_line(output, bare.site, 0);
}

uint32_t show_source(struct output *output, struct site from, uint64_t count, uint32_t marked_line)
{
    uint32_t shown = 0;
    struct source_line line = sources_line(&output->sources, &from);
    if (line.file_changed)
        damage_note(&output->program->notices, "%s has changed since the build", from.file->path);
    if (output->is_json) {
        document_add(&output->document, "file", json_text(from.file->path));
        document_add(&output->document, "first_line", json_count(from.line));
        document_begin_list(&output->document, "lines");
    }
    for (; shown < count && (line = sources_line(&output->sources, &from)).text; shown++, from.line++) {
        if (output->is_json) {
            document_add_item(&output->document, json_object_new_string_len(line.text, (int)line.length));
            continue;
        }
        put_styled(&output->page, STYLE_FAINT, "%s%6" PRIu32 " | ", from.line == marked_line ? "=>" : "  ",
                   from.line);
        for (const char *at = line.text, *end = at + line.length, *tab; at < end; at = tab + 1) {
            tab = memchr(at, '\t', (size_t)(end - at));
            tab = tab ? tab : end;
            put_clipped(&output->page, at, (size_t)(tab - at), SIZE_MAX);
            put(&output->page, "%s", tab < end ? "    " : "");
            if (tab == end)
                break;
        }
        page_break(&output->page);
    }
    return shown;
}

static void put_no_variables(struct page *page, struct frames frames, size_t number)
{
    size_t outer = number;
    while (outer < frames.count && !frames.items[outer].site->scope)
        outer++;
    if (outer == number)
        put(page, "No variables.");
    else if (outer < frames.count)
        put(page, "No debug information here; try --frame %zu.", outer);
    else
        put(page, "No variables: this code was not built with -G.");
    page_break(page);
}

void show_locals(struct output *output, const struct lane *lane, struct frames frames, size_t number)
{
    const struct frame *frame = &frames.items[number];
    show_frame(output, lane, frames, number);
    if (output->is_json) {
        document_begin_list(&output->document, "variables");
        for (size_t i = 0; i < frame->variable_count; i++)
            document_add_item(&output->document, variable_record(&frame->variables[i]));
    } else if (frame->variable_count) {
        put_variables(&output->page, frame, 0);
    } else {
        put_no_variables(&output->page, frames, number);
    }
}

static void show_word(struct output *output, const char *name, struct word word, bool is_predicate)
{
    enum { CELL_WIDTH = 22, PREDICATE_WIDTH = 11, ROW_WIDTH = 4 * CELL_WIDTH };
    struct page *page = &output->page;
    if (output->is_json) {
        json *record = json_record();
        json_set(record, "name", json_text(name));
        json_set(record, "state", availability_record(word.state));
        json_set(record, "value", word.state == KNOWN ? json_address(word.value) : NULL);
        document_add_item(&output->document, record);
        return;
    }
    size_t width = is_predicate ? PREDICATE_WIDTH : CELL_WIDTH;
    if (page->column > ROW_WIDTH - width)
        page_break(page);
    page_pad(page, roundup(page->column + (page->column > 0), width));
    put_styled(page, STYLE_STRONG, "%-5s ", name);
    if (word.state == KNOWN)
        put(page, is_predicate ? "%" PRIu32 : "0x%08" PRIx32, word.value);
    else
        put_styled(page, STYLE_FAINT, "<%s>", availability_words(word.state));
}

static void end_bank(struct output *output)
{
    if (output->page.column)
        page_break(&output->page);
}

static bool is_among(const char *names, const char *name)
{
    char spaced[sizeof(struct slot_name) + 2];
    snprintf(spaced, sizeof spaced, " %s ", name);
    return !names || strcasestr(names, spaced);
}

failure *show_registers(struct output *output, const struct machine *machine, struct frames frames,
                        size_t number, const char *names)
{
    size_t unknown = 0;
    for (const char *at = names; at && *at; at++)
        unknown += *at == ' ' && at[1] > ' ';
    for (unsigned slot = 0; unknown && slot < SLOT_COUNT; slot++)
        unknown -= is_among(names, slot_name(slot).text);
    if (unknown)
        return fail(CUDBGCORE_INVALID,
                    "name each register once, as in R4 UR4 P0 UP0; print takes $pc and $errorpc");

    static const struct {
        enum bank_kind kind;
        unsigned first, most;
    } banks[] = {{BANK_REGISTERS, SLOTS_REGISTERS, ZERO_REGISTER},
                 {BANK_PREDICATES, SLOTS_PREDICATES, TRUE_PREDICATE},
                 {BANK_UNIFORM_REGISTERS, SLOTS_UNIFORM_REGISTERS, ZERO_REGISTER},
                 {BANK_UNIFORM_PREDICATES, SLOTS_UNIFORM_PREDICATES, TRUE_PREDICATE}};
    show_frame(output, machine->lane, frames, number);
    if (output->is_json)
        document_begin_list(&output->document, "registers");
    struct register_bank bank;
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        lane_read_bank(machine->core, machine->lane, banks[i].kind, &bank);
        if (banks[i].kind == BANK_REGISTERS && bank.count == 0 && !names && !output->is_json)
            put(&output->page, "The registers are %s.", availability_words(bank.rest));
        unsigned count = names ? banks[i].most + 1 : MIN(bank.count, banks[i].most);
        for (unsigned slot = banks[i].first; slot < banks[i].first + count; slot++)
            if (is_among(names, slot_name(slot).text))
                show_word(output, slot_name(slot).text, machine_slot(machine, slot),
                          slot >= SLOTS_PREDICATES);
        end_bank(output);
    }
    lane_read_bank(machine->core, machine->lane, BANK_CONVERGENCE_BARRIERS, &bank);
    for (unsigned i = 0;
         !names && machine->lane->row.pc == frames.items[number].place->address && i < bank.count; i++) {
        char name[16];
        snprintf(name, sizeof name, "B%u", i);
        show_word(output, name, (struct word){bank.words[i], KNOWN}, false);
    }
    end_bank(output);
    return NULL;
}

static void put_symbol(struct output *output, const char *query, struct frames frames)
{
    struct page *page = &output->page;
    put_styled(page, STYLE_STRONG, "%s", query);
    page_break(page);
    for (size_t i = 0; i < frames.count; i++) {
        const struct frame *frame = &frames.items[i];
        const struct place *place = frame->place;
        put(page, "#%zu ", i);
        put_styled(page, STYLE_FUNCTION, "%s", brief_name(frame->site->names));
        if (place->function && !frame->site->inlined)
            put(page, "+0x%" PRIx64, place->pc - place->function->address);
        if (frame->site->line)
            put_styled(page, STYLE_FILE, "   %s:%" PRIu32, frame->site->file ? frame->site->file->path : "??",
                       frame->site->line);
        put(page, "%s", frame->site->inlined ? " (inlined)" : place->function ? "" : " (in no image)");
        page_break(page);
        put_source_line(output, frame->site, 0);
    }
}

void show_symbols(struct output *output, const char *const *queries, const struct place *const *places,
                  size_t count)
{
    if (output->is_json)
        document_begin_list(&output->document, "results");
    for (size_t i = 0; i < count; i++) {
        struct frames frames = frames_at_place(output->program, places[i]);
        if (!output->is_json) {
            put_symbol(output, queries[i], frames);
            continue;
        }
        json *record = json_record();
        json_set(record, "query", json_text(queries[i]));
        json_set(record, "pc", pc_record(places[i]));
        json_set(record, "frames", frames_record(frames));
        document_add_item(&output->document, record);
    }
}
