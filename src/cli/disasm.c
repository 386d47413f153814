#include "cli/command.h"
#include "eval/missing_code.h"
#include "launch/nvdisasm.h"
#include "view/code/code.h"
#include "json/code.h"

// The error PC and the stop PC are shown together when they are no more instructions apart than this.
enum { DEFAULT_CONTEXT = 8, WIDEST_SPAN = 256 };

// Either may be NULL.
struct marks {
    const struct place *error, *stop;
};

static failure *mark_thread(struct request *request, struct marks *marks)
{
    struct lane lane;
    struct frames frames;
    failure *error = request_pick(request, &lane, &frames);
    if (error)
        return error;
    size_t number = request->options.frame.value;
    // An assert stops in the driver; the call that led there says more.
    while (!request->options.frame.present && !frames.items[number].place->function &&
           number + 1 < frames.count)
        number++;
    *marks = (struct marks){warp_error_place(&request->session.program, lane.warp, lane.row.exception),
                            frames.items[number].place};
    return NULL;
}

// A fault whose warp has exited.
static void mark_sm(struct request *request, struct marks *marks)
{
    for (size_t i = 0; !marks->error && i < request->session.core->sms.count; i++) {
        const struct sm *sm = &request->session.core->sms.items[i];
        if (sm->row.exception && sm->row.error_pc_valid)
            marks->error = program_place(&request->session.program, (struct vantage){sm->device, NULL},
                                         sm->row.error_pc, false);
    }
}

static failure *find_centre(struct request *request, struct disassembly *listing, const struct place **centre)
{
    struct marks marks = {0};
    failure *error =
        request->session.core && request->session.core->warps.count ? mark_thread(request, &marks) : NULL;
    if (error)
        return error;
    if (request->session.core && !marks.error && !selection_is_narrowed(&request->options.selection))
        mark_sm(request, &marks);
    listing->error_pc = marks.error ? marks.error->pc : 0;
    listing->stop_pc = marks.stop ? marks.stop->pc : 0;
    if (request->options.operand_count > 1)
        return request_lookup(request, 0, centre);
    bool prefers_error = marks.error && marks.error->function && !request->options.frame.present;
    *centre = prefers_error || !marks.stop ? marks.error : marks.stop;
    return NULL;
}

static void choose_span(const struct options *options, const struct place *centre,
                        struct disassembly *listing)
{
    const struct symbol *function = listing->function;
    uint64_t in_image = function->section->data.size - MIN(function->offset, function->section->data.size);
    uint64_t count = MIN(function->size, in_image) / INSTRUCTION_SIZE;
    uint64_t low = (centre->pc - function->address) / INSTRUCTION_SIZE, high = low;
    uint64_t stop = (listing->stop_pc - function->address) / INSTRUCTION_SIZE;
    if (options->operand_count == 1 && stop < count && MAX(low, stop) - MIN(low, stop) <= WIDEST_SPAN) {
        low = MIN(low, stop);
        high = MAX(high, stop);
    }
    uint64_t context = options->context.present ? options->context.value : DEFAULT_CONTEXT;
    context = options->all ? count : MIN(context, count);
    uint64_t end = MIN(high + context + 1, count);
    uint64_t first = MIN(low - MIN(low, context), end);
    if (options->count.present) {
        first = MIN((centre->pc - function->address) / INSTRUCTION_SIZE, count);
        end = first + MIN(options->count.value, count - first);
    }
    listing->first = function->address + first * INSTRUCTION_SIZE;
    listing->count = end - first;
}

static failure *run(struct request *request)
{
    struct disassembly listing = {0};
    const struct place *centre = NULL;
    failure *error = find_centre(request, &listing, &centre);
    if (error)
        return error;
    if (!centre)
        return fail(CUDBGCORE_NOT_FOUND, "this file has no thread or fault to start from; say WHERE to look");
    if ((error = place_require_code(&request->session.program, centre)))
        return error;
    listing.binary = centre->binary;
    listing.function = centre->function;
    choose_span(&request->options, centre, &listing);
    if (listing.count == 0)
        return fail(CUDBGCORE_DAMAGED, "the image has no code for %s", centre->function->name);
    struct code code = place_code(centre);
    code.bytes =
        (struct span){code.bytes.bytes + (listing.first - code.address), listing.count * INSTRUCTION_SIZE};
    code.address = listing.first - listing.function->address;
    struct arena *arena = &request->session.program.arena;
    const char **texts = ARENA_NEW(arena, const char *, listing.count);
    error = texts ? nvdisasm_run(&code, arena, texts) : fail_memory();
    listing.texts = error ? NULL : texts;
    listing.instead = error ? error->message : NULL;
    ANSWER(request, disassembly, &listing);
    failure_free(error);
    return NULL;
}

const struct command disasm_command = {
    .name = "disasm",
    .operands = "FILE [WHERE]",
    .summary = "the instructions around a PC",
    .details = "Print the instructions around WHERE (0xPC or SYMBOL+0xOFFSET), or else around the "
               "thread's\nerror PC and stop PC; --all prints the whole function. FILE is as for symbolize. "
               "Uses\nnvdisasm when that is on PATH.",
    .options = {TAKES(ALL), TAKES(CONTEXT), TAKES(INSTRUCTIONS), TAKES(FRAME), TAKES(ARCH), TAKES_THREAD,
                TAKES_SOURCE},
    .most_operands = 1,
    .check = request_read_wheres,
    .input = READS_CORE_OR_CUBIN,
    .run = run,
};
