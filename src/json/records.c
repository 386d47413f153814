#include "json/records.h"

#include "analysis/watch/probe.h"
#include "json/array.h"

#include "analysis/code/library.h"
#include "core/exception.h"

json *availability_record(enum availability state)
{
    return json_text(reading_state_name(state));
}

json *variable_record(const struct shown_variable *variable)
{
    json *record = json_record();
    json_set(record, "name", json_text(variable->name));
    json_set(record, "kind", json_text(variable->is_argument ? "argument" : "local"));
    json_set(record, "type", json_text(variable->type));
    json_set(record, "state", availability_record(variable->state));
    json_set(record, "value", variable->state == KNOWN ? json_text(variable->value) : NULL);
    json_set(record, "partial_value", variable->state == KNOWN ? NULL : json_text(variable->value));
    json_set(record, "location", json_text(variable->location));
    json_set(record, "uncertain", json_flag(variable->is_uncertain));
    json_set(record, "shadowed", json_flag(variable->is_shadowed));
    json_set(record, "array", array_record(variable->array));
    return record;
}

json *pc_record(const struct place *place)
{
    return place->binary && place->binary->image->addresses_made_up ? NULL : json_address(place->pc);
}

json *frame_record(const struct frame *frame)
{
    const struct place *place = frame->place;
    const struct site *site = frame->site;
    const struct names names = site->names ? *site->names : (struct names){0};
    json *record = json_record(), *variables = json_list();
    json_set(record, "pc", pc_record(place));
    json_set(record, "function", json_text(names.qualified));
    json_set(record, "demangled", json_text(names.demangled));
    json_set(record, "mangled", json_text(names.mangled));
    json_set(record, "offset", place->function ? json_count(place->pc - place->function->address) : NULL);
    json_set(record, "file", site->file ? json_text(site->file->path) : NULL);
    json_set(record, "line", site->line ? json_count(site->line) : NULL);
    json_set(record, "column", site->column ? json_count(site->column) : NULL);
    json_set(record, "inlined", json_flag(site->inlined));
    json_set(record, "library", json_flag(frame_is_library(frame)));
    for (size_t i = 0; i < frame->variable_count; i++)
        json_append(variables, variable_record(&frame->variables[i]));
    json_set(record, "variables", variables);
    return record;
}

json *frames_record(struct frames frames)
{
    json *list = json_list();
    for (size_t i = 0; i < frames.count; i++)
        json_append(list, frame_record(&frames.items[i]));
    return list;
}

json *thread_record(struct thread_id id)
{
    const struct block *block = id.warp->block;
    json *record = json_record();
    json_set(record, "device", json_count(block->sm->device->row.id));
    json_set(record, "sm", json_count(block->sm->row.id));
    json_set(record, "warp", json_count(id.warp->row.id));
    json_set(record, "lane", json_count(id.lane));
    json_set(record, "grid", json_count(block->row.grid));
    json_set(record, "block", json_xyz(block->row.index));
    json_set(record, "thread", json_xyz(id.thread));
    return record;
}

json *exception_record(uint32_t code)
{
    if (code == 0)
        return NULL;
    json *record = json_record();
    json_set(record, "code", json_count(code));
    json_set(record, "name", json_text(exception_info(code)->name));
    return record;
}

json *kernel_name_record(struct program *program, const struct grid *grid)
{
    const struct names *names = place_names(grid_kernel(program, grid));
    return names ? json_text(names->qualified) : NULL;
}

json *arguments_record(struct arguments arguments)
{
    json *list = json_list();
    for (size_t i = 0; i < arguments.count; i++) {
        const struct argument *argument = &arguments.items[i];
        json *record = json_record();
        json_set(record, "type", json_text(argument->type));
        json_set(record, "value", json_text(argument->value));
        json_set(record, "name", json_text(argument->name));
        json_set(record, "state", availability_record(argument->state));
        json_set(record, "source",
                 argument->state == KNOWN ? json_text(argument->is_recorded ? "recorder" : "core") : NULL);
        json_set(record, "offset", json_count(argument->offset));
        json_set(record, "size", json_count(argument->size));
        json_set(record, "array", array_record(argument->array));
        json_append(list, record);
    }
    return list;
}

json *type_record(const struct type *type)
{
    struct text text = {0};
    if (type)
        type_spell(type, &text);
    json *record = type ? json_text(text_string(&text)) : NULL;
    text_free(&text);
    return record;
}

json *signature_record(struct signature signature, uint64_t version)
{
    json *record = signature.loose ? json_record() : NULL;
    if (record) {
        json_set(record, "version", json_count(version));
        json_set(record, "exact", json_text(signature.exact));
        json_set(record, "loose", json_text(signature.loose));
    }
    return record;
}
