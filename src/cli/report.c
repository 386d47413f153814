#include "analysis/memory/buffer.h"
#include "cli/destination.h"
#include "cli/gather.h"
#include "launch/nvdisasm.h"
#include "page/core.h"
#include "page/members.h"
#include "triage/json.h"
#include "triage/record.h"
#include "view/outcomes.h"
#include "view/progress.h"
#include "json/outcomes.h"

#include <ctype.h>
#include <sys/stat.h>

enum { PAGE_BUDGET = 9 << 20, LEAST_ROOM = 1 << 19, LONGEST_SIDE = 1 << 20 };

// "640x480x3", "640x480" or "4096"
static bool parse_shape(const char *text, uint64_t shape[3])
{
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        shape[axis] = strtoull(text, &end, 10);
        if (shape[axis] == 0 || shape[axis] > (axis == 2 ? 4 : LONGEST_SIDE))
            return false;
        if (!*(text = skip_spaces(end)))
            return true;
        if (tolower((unsigned char)*text++) != 'x')
            return false;
    }
    return false;
}

static failure *parse_buffer(const char *word, struct arena *arena, struct buffer_request *buffer)
{
    char *text = arena_string(arena, word, strlen(word));
    buffer->expression = text;
    for (char *comma; text && (comma = strrchr(text, ',')) && !strpbrk(comma, ">)]"); *comma = 0) {
        const char *part = skip_spaces(comma + 1);
        bool is_shape = isdigit((unsigned char)*part);
        if (is_shape ? buffer->shape[0] || !parse_shape(part, buffer->shape)
                     : buffer->type || !element_type_named(part))
            return fail(CUDBGCORE_INVALID,
                        "--buffer takes ADDRESS[,TYPE][,WIDTHxHEIGHT[xCHANNELS]], with a type of mem and up "
                        "to 4 channels, not '%s'",
                        word);
        buffer->type = is_shape ? buffer->type : part;
    }
    return text ? NULL : fail_memory();
}

static failure *make_plan(struct request *request, struct page_plan *plan)
{
    const struct options *options = &request->options;
    struct buffer_request *buffers =
        ARENA_NEW(&request->scratch, struct buffer_request, options->buffers.count);
    *plan = (struct page_plan){
        options->watches.items,     options->watches.count, buffers, options->buffers.count, PAGE_BUDGET,
        .disassemble = nvdisasm_run};
    failure *error = buffers ? NULL : fail_memory();
    for (size_t i = 0; buffers && !error && i < options->buffers.count; i++)
        error = parse_buffer(options->buffers.items[i], &request->scratch, &buffers[i]);
    return error;
}

static failure *check(struct request *request)
{
    struct page_plan plan;
    if (!request->options.output || same_text(request->options.output, "-"))
        return fail(CUDBGCORE_INVALID, "report needs -o FILE.html");
    failure *error = gather_check(&request->options);
    return error ? error : make_plan(request, &plan);
}

static failure *add_member(struct request *request, struct html *html, size_t number,
                           const struct core_record *record, const struct page_plan *plan,
                           sentence_list *left_out)
{
    struct session *session = heap_alloc(1, sizeof *session);
    if (!session)
        return fail_memory();
    struct session_plan opening = request_plan(request);
    opening.entry = record->entry;
    size_t first = left_out->count;
    failure *error = session_open(session, record->path, &opening);
    if (!error)
        error = page_add_core(html, session, number, basename(record->entry ? record->entry : record->path),
                              plan, left_out);
    if (plan->is_brief) // its own view says it, and the command sums these up
        left_out->count = first;
    for (size_t i = first; i < left_out->count; i++)
        left_out->items[i] = arena_printf(&request->scratch, "%s: %s", record->path, left_out->items[i]);
    session_close(session);
    free(session);
    return error;
}

static failure *add_triage(struct request *request, struct html *html, const struct triage *triage,
                           struct page_plan plan, sentence_list *left_out)
{
    struct page_members members = page_choose_members(triage);
    struct document *document = html_begin_document(html, NULL);
    triage_json(document, triage);
    document_begin_list(document, "members");
    for (size_t i = 0; i < members.list.count; i++)
        document_add_item(document, member_record(members.list.items[i]));
    html_end_document(html, 0, "triage");
    plan.is_lenient = true;
    size_t count = 0, held = 0;
    for (; count < members.list.count && (!count || html->size + LEAST_ROOM < PAGE_BUDGET); count++) {
        show_counted_progress("cores", count, members.list.count);
        plan.is_brief = count >= members.leading;
        plan.budget = page_member_budget(
            &members, count, MAX(PAGE_BUDGET - MIN(html->size, (size_t)PAGE_BUDGET), (size_t)LEAST_ROOM));
        failure *error = add_member(request, html, count, members.list.items[count], &plan, left_out);
        held += !error;
        damage_absorb(&request->session.damage, error);
    }
    if (count > members.leading)
        ARRAY_ADD(left_out,
                  "Cores other than suspects and examples have registers and variables for fewer threads.");
    if (held < members.total)
        ARRAY_ADD(left_out, arena_printf(&request->scratch, "The page has %zu of %s.", held,
                                         counted(members.total, "core").text));
    free(members.list.items);
    return NULL;
}

// An archive is one core unless it proves to hold several.
static failure *open_input(struct request *request, struct gathering *gathering)
{
    const struct options *options = &request->options;
    struct stat status = {0};
    stat(options->operands[0], &status);
    bool is_one = options->operand_count == 1 && !S_ISDIR(status.st_mode);
    failure *error = is_one ? request_open(request, options->operands[0], false) : NULL;
    if (is_one && (!error || request->session.store || error->code != CUDBGCORE_INVALID || options->entry ||
                   !S_ISREG(status.st_mode)))
        return error;
    failure_free(error);
    if (options->symbols || options->host_core || options->entry)
        return fail(CUDBGCORE_INVALID, "--symbols, --host-core and --entry are for one core");
    return gather(request, gathering);
}

static failure *write_page(struct request *request, const struct triage *triage, const struct page_plan *plan)
{
    const char *input = request->options.operands[0];
    struct output_file file = {0};
    struct html html = {0};
    sentence_list left_out = {0};
    failure *error = destination_open(&request->options, input, &file);
    if (!error) {
        html_begin(&html, file.stream);

        error = request->session.core
                    ? page_add_core(&html, &request->session, 0, basename(input), plan, &left_out)
                    : add_triage(request, &html, triage, *plan, &left_out);
    }
    error = destination_close(&file, error ? error : html_end(&html));
    clear_progress();
    if (!error)
        ANSWER(request, page_written, request->options.output, html.size, left_out.items, left_out.count);
    free(left_out.items);
    return error;
}

static failure *run(struct request *request)
{
    struct gathering gathering = {0};
    struct page_plan plan;
    failure *error = make_plan(request, &plan);
    if (!error)
        error = open_input(request, &gathering);
    for (size_t i = 0; !error && i < gathering.triage.records.count; i++)
        error = destination_check(&request->options, gathering.triage.records.items[i].path);
    if (!error)
        error = write_page(request, &gathering.triage, &plan);
    gathering_free(&gathering);
    return error;
}

const struct command report_command = {
    .name = "report",
    .operands = "PATH... -o FILE.html",
    .summary = "a page to click through, for one core or a folder",
    .details = "Write one self-contained page that opens offline. For several cores it has the triage, and "
               "the\ncores themselves, suspects first.",
    .options = {TAKES(OUTPUT_FILE), TAKES(FORCE), TAKES(WATCH), TAKES(BUFFER), TAKES_MANY_CORES,
                TAKES_OPENING},
    .input = READS_NOTHING,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .check = check,
    .run = run,
};
