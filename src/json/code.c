#include "json/code.h"

#include "sass/describe.h"
#include "json/records.h"

static json *condition_record(struct condition condition)
{
    if (always_holds(condition))
        return NULL;
    struct text name = {0};
    condition_spell(condition, &name);
    return json_take_text(&name);
}

static json *operand_list(const struct operand *operands, unsigned count)
{
    json *list = json_list();
    for (unsigned i = 0; i < count; i++) {
        struct text text = {0};
        operand_spell(&operands[i], &text);
        json_append(list, json_take_text(&text));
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
    json_set(record, "expression", json_take_text(&address));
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

void disassembly_json(struct document *document, const struct disassembly *disassembly)
{
    const struct names *names = program_names(document->program, disassembly->function->name);
    document_add(document, "function", names ? json_text(names->qualified) : NULL);
    document_add(document, "mangled", json_text(disassembly->function->name));
    document_add(document, "disassembler", json_text(disassembly->texts ? "nvdisasm" : "built-in"));
    document_add(document, "note", json_text(disassembly->instead));
    document_begin_list(document, "instructions");
    for (size_t i = 0; i < disassembly->count; i++) {
        const struct place *place;
        struct instruction instruction;
        bool is_decoded = disassembly_read(document->program, disassembly, i, &place, &instruction);
        document_add_item(document,
                          instruction_record(disassembly, i, place, is_decoded ? &instruction : NULL));
    }
}

void source_json(struct document *document, const struct source_excerpt *excerpt)
{
    document_add(document, "file", json_text(excerpt->first.file->path));
    document_add(document, "first_line", json_count(excerpt->first.line));
    document_begin_list(document, "lines");
    for (size_t i = 0; i < excerpt->lines.count; i++)
        document_add_item(document,
                          json_text_part(excerpt->lines.items[i].text, (int)excerpt->lines.items[i].length));
}

void symbols_json(struct document *document, const char *const *queries, const struct place *const *places,
                  size_t count)
{
    document_begin_list(document, "results");
    for (size_t i = 0; i < count; i++) {
        json *record = json_record();
        json_set(record, "query", json_text(queries[i]));
        json_set(record, "pc", pc_record(places[i]));
        json_set(record, "frames", frames_record(frames_at_place(document->program, places[i])));
        document_add_item(document, record);
    }
}
