#include "cli/command.h"
#include "launch/nvdisasm.h"
#include "view/disassembly.h"

// The error PC and the stop PC are shown together when they are no further apart than this.
enum { DEFAULT_CONTEXT = 8, WIDEST_SPAN = 256 * INSTRUCTION_SIZE };

// With no thread left, the SM may still have an error PC.
static const struct place *orphaned_error(struct session *session)
{
    for (size_t i = 0; i < session->core->sms.count; i++) {
        const struct sm *sm = &session->core->sms.items[i];
        if (sm->row.exception && sm->row.error_pc_valid)
            return program_place(&session->program, (struct vantage){sm->device, NULL}, sm->row.error_pc,
                                 false);
    }
    return NULL;
}

static failure *find_centre(struct session *session, struct disassembly *listing, const struct place **centre)
{
    struct program *program = &session->program;
    bool has_where = session->options.operand_count > 1;
    failure *error = has_where ? session_lookup(session, 0, centre) : NULL;
    if (error || !session->core)
        return error || has_where ? error
                                  : fail(CUDBGCORE_INVALID, "a cubin has no threads; say WHERE to look");
    const struct place *error_place = orphaned_error(session), *stop = NULL;
    if (session->core->warps.count || !(error_place || has_where)) {
        struct lane lane;
        struct frames frames;
        if ((error = session_pick(session, &lane, &frames)))
            return error;
        size_t number = session->options.frame.value;
        // An assert stops in the driver; the call that led there says more.
        while (!session->options.frame.present && !frames.items[number].place->function &&
               number + 1 < frames.count)
            number++;
        stop = frames.items[number].place;
        if (lane.warp->row.error_pc_valid)
            error_place =
                program_place(program, grid_vantage(lane.warp->block->grid), lane.warp->row.error_pc, false);
        else if (!lane.row.exception || !lane.warp->block->sm->row.error_pc_valid)
            error_place = NULL;
    }
    listing->error_pc = error_place ? error_place->pc : 0;
    listing->stop_pc = stop ? stop->pc : 0;
    if (!has_where)
        *centre = stop && (session->options.frame.present || !error_place || !error_place->function)
                      ? stop
                      : error_place;
    return NULL;
}

static void choose_span(const struct options *options, const struct place *centre,
                        struct disassembly *listing)
{
    const struct symbol *function = listing->function;
    uint64_t size = MIN(function->size,
                        function->section->data.size - MIN(function->offset, function->section->data.size));
    uint64_t low = centre->pc - function->address, high = low, stop = listing->stop_pc - function->address;
    if (options->operand_count == 1 && stop < size && stop - low + WIDEST_SPAN <= UINT64_C(2) * WIDEST_SPAN) {
        low = MIN(low, stop);
        high = MAX(high, stop);
    }
    uint64_t count = size / INSTRUCTION_SIZE,
             context = options->all
                           ? count
                           : MIN(options->context.present ? options->context.value : DEFAULT_CONTEXT, count);
    uint64_t end = MIN(high / INSTRUCTION_SIZE + context + 1, count),
             first = MIN(low / INSTRUCTION_SIZE - MIN(low / INSTRUCTION_SIZE, context), end);
    listing->first = function->address + first * INSTRUCTION_SIZE;
    listing->count = end - first;
}

static failure *run(struct session *session)
{
    struct disassembly listing = {0};
    const struct place *centre = NULL;
    failure *error = find_centre(session, &listing, &centre);
    if (error)
        return error;
    if (!centre)
        return fail(CUDBGCORE_NOT_FOUND, "the core has no PC to start from; say WHERE to look");
    if (!centre->function)
        return fail(CUDBGCORE_NOT_FOUND, "0x%" PRIx64 " is in no image", centre->pc);
    listing.binary = centre->binary;
    listing.function = centre->function;
    choose_span(&session->options, centre, &listing);
    if (listing.count == 0)
        return fail(CUDBGCORE_DAMAGED, "the image has no code for %s", centre->function->name);
    struct code code = place_code(centre);
    code.bytes =
        (struct span){code.bytes.bytes + (listing.first - code.address), listing.count * INSTRUCTION_SIZE};
    code.address = listing.first - listing.function->address;
    struct arena *arena = &session->program.arena;
    const char **texts = ARENA_NEW(arena, const char *, listing.count);
    error = texts ? nvdisasm_run(&code, arena, texts) : fail_memory();
    listing.texts = error ? NULL : texts;
    listing.instead = error ? error->message : NULL;
    show_disassembly(&session->output, &listing);
    failure_free(error);
    return NULL;
}

const struct command disasm_command = {
    .name = "disasm",
    .operands = "FILE [WHERE]",
    .summary = "the instructions around a PC",
    .details = "Print the instructions around WHERE (0xPC or SYMBOL+0xOFFSET), or else around the "
               "thread's\nerror PC and stop PC; --all prints the whole function. FILE is a core or a cubin. "
               "Uses\nnvdisasm when that is on PATH.",
    .options = TAKES(ALL) | TAKES(CONTEXT) | TAKES(FRAME) | TAKES_THREAD | TAKES_SOURCE,
    .most_wheres = 1,
    .reads_cubins = true,
    .run = run,
};
