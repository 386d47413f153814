#include "json/origin.h"

#include "words/origin.h"

static json *decimal(__int128 number)
{
    struct text text = {0};
    add_exact(&text, number);
    return json_take_text(&text);
}

static json *value_of(const struct input *input)
{
    struct text text = {0};
    add_input_value(&text, input);
    return json_take_text(&text);
}

static json *input_record(const struct input *input, bool is_suspect, enum look look)
{
    json *record = json_record(), *low_bits = NULL;
    const struct site *site = input->place && input->place->sites->file ? input->place->sites : NULL;
    bool is_argument = input->kind == INPUT_ARGUMENT;
    struct text text = {0};
    add_input(&text, input);
    if (input->number.evidence == EVIDENCE_PARTIAL) {
        json_set(low_bits = json_record(), "count", json_count(input->number.known_bits));
        json_set(low_bits, "value", value_of(input));
    }
    json_set(record, "name", json_text(input->name));
    json_set(record, "kind", json_text(input_kind_name(input->kind)));
    json_set(record, "value", number_is_known(input->number) ? value_of(input) : NULL);
    json_set(record, "suspect", json_flag(is_suspect));
    json_set(record, "argument", is_argument ? json_count(input->argument) : NULL);
    json_set(record, "offset", is_argument ? json_count(input->offset) : NULL);
    json_set(record, "address", input->has_address ? json_address(input->address) : NULL);
    json_set(record, "file", site ? json_text(site->file->path) : NULL);
    json_set(record, "line", site && site->line ? json_count(site->line) : NULL);
    json_set(record, "text", json_take_text(&text));
    json_set(record, "from_memory", json_flag(input->number.evidence == EVIDENCE_MEMORY));
    json_set(record, "low_bits", low_bits);
    json_set(record, "looks_like", json_text(look_name(look)));
    return record;
}

static json *part_record(const struct origin *origin, const struct input *input)
{
    return input_record(input, input == origin->suspect,
                        input == origin->suspect ? origin->look : LOOK_PLAIN);
}

static json *overflow_record(const struct overflow *overflow)
{
    json *record = json_record();
    struct text text = {0};
    add_overflow(&text, overflow);
    json_set(record, "text", json_take_text(&text));
    json_set(record, "exact", decimal(overflow->exact));
    json_set(record, "wrapped", decimal(overflow->wrapped));
    return record;
}

static json *validity_record(const struct validity *valid)
{
    json *record = json_record();
    struct text text = {0};
    add_validity(&text, valid);
    json_set(record, "text", json_take_text(&text));
    json_set(record, "input", valid->input ? json_text(valid->input->name) : NULL);
    json_set(record, "first", decimal(valid->first));
    json_set(record, "last", decimal(valid->last));
    return record;
}

static void append_line(void *list, struct text *line)
{
    json_append(list, json_take_text(line));
}

json *origin_record(const struct origin *origin)
{
    if (!origin)
        return NULL;
    json *record = json_record(), *inputs = json_list(), *notes = json_list();
    const struct input *base = origin->formula->base;
    struct text text = {0};
    add_formula(&text, origin->formula);
    for (size_t i = 0; i < origin->inputs.count; i++) {
        const struct input *input = origin->inputs.items[i];
        if (input != base || input->kind == INPUT_LOADED || input == origin->suspect)
            json_append(inputs, part_record(origin, input));
    }
    origin_notes(origin, append_line, notes);
    json_set(record, "text", json_take_text(&text));
    json_set(record, "base", base ? part_record(origin, base) : NULL);
    json_set(record, "inputs", inputs);
    json_set(record, "overflow", origin->overflow.formula ? overflow_record(&origin->overflow) : NULL);
    json_set(record, "valid", origin->valid.bounds ? validity_record(&origin->valid) : NULL);
    json_set(record, "notes", notes);
    return record;
}

// A side that is a constant or is computed has its formula for a name.
static json *side_record(const struct formula *side)
{
    const struct input *input = formula_input(side);
    if (input)
        return input_record(input, false, look_of_number(input));
    struct text name = {0};
    add_formula(&name, side);
    json *record = input_record(
        &(struct input){INPUT_UNKNOWN, text_string(&name), side->bits / 8, side->number}, false, LOOK_PLAIN);
    text_free(&name);
    return record;
}

json *requirement_record(const struct requirement *requirement)
{
    if (!requirement)
        return NULL;
    json *record = json_record(), *notes = json_list();
    struct text text = {0};
    add_requirement(&text, requirement);
    requirement_notes(requirement, append_line, notes);
    json_set(record, "left", side_record(requirement->left));
    json_set(record, "operator", json_text(requirement_sign(requirement)));
    json_set(record, "right", side_record(requirement->right));
    json_set(record, "text", json_take_text(&text));
    json_set(record, "notes", notes);
    return record;
}
