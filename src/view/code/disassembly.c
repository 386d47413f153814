#include "view/code/disassembly.h"

#include "sass/describe.h"
#include "view/code/frame_text.h"
#include "json/records.h"

// Consumes the text.
static json *spelled(struct text *text)
{
    json *value = json_text(text_string(text));
    text_free(text);
    return value;
}

static json *condition_record(struct condition condition)
{
    if (always_holds(condition))
        return NULL;
    struct text name = {0};
    condition_spell(condition, &name);
    return spelled(&name);
}

static json *operand_list(const struct operand *operands, unsigned count)
{
    json *list = json_list();
    for (unsigned i = 0; i < count; i++) {
        struct text text = {0};
        operand_spell(&operands[i], &text);
        json_append(list, spelled(&text));
    }
    return list;
}

static json *access_record(const struct memory_operand *operand)
{
    struct text address = {0};
    address_spell(operand, &address);
    json *record = json_record();
    json_set(record, "kind", json_text(access_kind_name(operand->kind)));
    json_set(record, "space", json_text(space_name(operand->space)));
    json_set(record, "bank", operand->space == SPACE_CONSTANT ? json_count(operand->bank) : NULL);
    json_set(record, "size", json_count(operand->size));
    json_set(record, "expression", spelled(&address));
    json_set(record, "condition", condition_record(operand->condition));
    return record;
}

static void add_decoded(json *record, const struct instruction *instruction)
{
    struct slot_set written = instruction_writes(instruction);
    json *accesses = json_list(), *writes = json_list(), *modifiers = json_list();
    for (enum modifier modifier = MODIFIER_NONE; modifier < MODIFIER_COUNT; modifier++)
        if (has_modifier(instruction, modifier))
            json_append(modifiers, json_text(modifier_name(modifier)));
    for (unsigned i = 0; i < instruction->access_count; i++)
        json_append(accesses, access_record(&instruction->accesses[i]));
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        if (slots_have(&written, slot))
            json_append(writes, json_text(slot_name(slot).text));
    json_set(record, "name", json_text(instruction->name));
    json_set(record, "family", json_text(family_name(instruction->family)));
    json_set(record, "guard", condition_record(instruction->guard));
    json_set(record, "modifiers", modifiers);
    json_set(record, "destinations", operand_list(instruction->destinations, instruction->destination_count));
    json_set(record, "sources",
             instruction->operation == OPERATION_UNKNOWN
                 ? NULL
                 : operand_list(instruction->sources, instruction->source_count));
    json_set(record, "accesses", accesses);
    json_set(record, "may_write", writes);
}

static json *instruction_record(const struct disassembly *disassembly, size_t number,
                                const struct place *place, const struct instruction *instruction)
{
    const struct site *site = place->sites;
    json *record = json_record(), *decoded = instruction ? json_record() : NULL;
    json_set(record, "pc", pc_record(place));
    json_set(record, "offset", json_count(place->pc - disassembly->function->address));
    json_set(record, "text", disassembly->texts ? json_text(disassembly->texts[number]) : NULL);
    json_set(record, "file", site->file ? json_text(site->file->path) : NULL);
    json_set(record, "line", site->line ? json_count(site->line) : NULL);
    json_set(record, "is_error_pc", json_flag(place->pc == disassembly->error_pc));
    json_set(record, "is_stop_pc", json_flag(place->pc == disassembly->stop_pc));
    if (instruction) {
        add_decoded(decoded, instruction);
        json_set(decoded, "target",
                 instruction->has_target
                     ? json_integer((int64_t)(instruction->target - disassembly->function->address))
                     : NULL);
    }
    json_set(record, "decoded", decoded);
    return record;
}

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
    if (output->is_json) {
        document_add(&output->document, "function", names ? json_text(names->qualified) : NULL);
        document_add(&output->document, "mangled", json_text(disassembly->function->name));
        document_add(&output->document, "disassembler",
                     json_text(disassembly->texts ? "nvdisasm" : "built-in"));
        document_add(&output->document, "note", json_text(disassembly->instead));
        document_begin_list(&output->document, "instructions");
        return;
    }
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

void show_disassembly(struct output *output, const struct disassembly *disassembly)
{
    struct code code = function_code(disassembly->binary->image, disassembly->function);
    const struct site *previous = NULL;
    begin(output, disassembly);
    for (size_t i = 0; i < disassembly->count; i++) {
        const struct place *place =
            program_place_in(output->program, disassembly->binary, disassembly->first + i * INSTRUCTION_SIZE);
        struct instruction decoded;
        const struct instruction *instruction = instruction_at(&code, place->pc, &decoded) ? &decoded : NULL;
        if (output->is_json) {
            document_add_item(&output->document, instruction_record(disassembly, i, place, instruction));
            continue;
        }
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
