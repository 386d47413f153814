#include "analysis/code/shims.h"

// Code that is further from the PC is not looked at.
enum { REACH = 4096 * INSTRUCTION_SIZE };

static bool is_move(const struct code *code, uint64_t address)
{
    struct instruction instruction;
    return instruction_at(code, address, &instruction) && instruction.operation == OPERATION_MOVE;
}

// Whether the instruction shows that `call`'s function does more than that call.
static bool shows_more(const struct code *code, uint64_t address, const struct line_row *innermost,
                       const struct line_row *call)
{
    size_t depth = 0;
    for (const struct line_row *row = innermost; row && depth < LIMIT_INLINE_DEPTH;
         row = row->call_site, depth++)
        if (same_text(row->inlined_name, call->inlined_name) &&
            (row == innermost ? !is_move(code, address) : row->line != call->line))
            return true;
    return false;
}

bool frame_only_forwards(const struct frame *frame)
{
    const struct place *place = frame->place;
    struct line_table *lines = frame->site != place->sites && frame->site->inlined && !frame->site->scope
                                   ? binary_lines(place->binary)
                                   : NULL;
    const struct line_row *call = lines ? line_table_find(lines, place->address) : NULL;
    for (const struct site *site = place->sites; call && site < frame->site; site++)
        call = call->call_site;
    // The sites may have come from another build, through --symbols.
    if (!call || !call->inlined_name || call->line != frame->site->line)
        return false;
    struct code code = place_code(place);
    uint64_t offset = place->address - place->function->address;
    for (uint64_t at = offset - MIN(offset, (uint64_t)REACH); at < MIN(offset + REACH, place->function->size);
         at += INSTRUCTION_SIZE) {
        uint64_t address = place->function->address + at - at % INSTRUCTION_SIZE;
        if (shows_more(&code, address, line_table_find(lines, address), call))
            return false;
    }
    return true;
}
