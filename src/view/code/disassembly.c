// Instructions with their source lines.
#include "sass/describe.h"
#include "view/code/code.h"
#include "view/code/frame_text.h"

static void put_instruction(struct output *output, const struct disassembly *disassembly, size_t number,
                            const struct place *place, const struct instruction *instruction)
{
    struct screen *screen = &output->screen;
    bool is_error = place->pc == disassembly->error_pc, is_stop = place->pc == disassembly->stop_pc;
    struct text text = {0};
    if (disassembly->texts && disassembly->texts[number])
        text_add(&text, disassembly->texts[number]);
    else if (instruction)
        instruction_describe(&text, instruction, disassembly->function->address);
    else
        text_add(&text, "not decoded");
    put(screen, "%s ", is_error ? "*>" : is_stop ? "=>" : "  ");
    if (!disassembly->binary->image->addresses_made_up)
        put_styled(screen, STYLE_FAINT, "0x%" PRIx64 " ", place->pc);
    put_styled(screen,
               is_error  ? STYLE_ALARM
               : is_stop ? STYLE_STRONG
                         : STYLE_PLAIN,
               "+0x%04" PRIx64 "  %s", place->pc - disassembly->function->address, text_string(&text));
    put(screen, "%s",
        is_error && is_stop ? "   <- error PC and stop PC"
        : is_error          ? "   <- error PC"
        : is_stop           ? "   <- stop PC"
                            : "");
    screen_break(screen);
    text_free(&text);
}

static void begin(struct output *output, const struct disassembly *disassembly)
{
    const struct names *names = program_names(output->program, disassembly->function->name);
    put_styled(&output->screen, STYLE_FUNCTION, "%s", brief_name(names));
    put(&output->screen, ", sm_%u", disassembly->binary->image->sm);
    screen_break(&output->screen);
    if (!disassembly->texts) {
        put_wrapped(&output->screen, 0,
                    "%s, so this is what the built-in decoder knows: operations, memory operands, the inputs "
                    "of integer instructions, and what may be written (->).",
                    disassembly->instead);
        screen_break(&output->screen);
    }
}

void disassembly_text(struct output *output, const struct disassembly *disassembly)
{
    const struct site *previous = NULL;
    begin(output, disassembly);
    for (size_t i = 0; i < disassembly->count; i++) {
        const struct place *place;
        struct instruction decoded;
        const struct instruction *instruction =
            disassembly_read(output->program, disassembly, i, &place, &decoded) ? &decoded : NULL;
        const struct site *site = place->sites;
        if (site->line && (!previous || previous->line != site->line || previous->file != site->file)) {
            put_styled(&output->screen, STYLE_FILE, "%s", position_phrase(&(struct frame){place, site}).text);
            screen_break(&output->screen);
            put_source_line(output, site, 0);
        }
        previous = site;
        put_instruction(output, disassembly, i, place, instruction);
    }
}
