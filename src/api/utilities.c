// The six questions of the Debugger API's DWARF utilities.
#include "analysis/code/lookup.h"
#include "api/handle.h"
#include "core/notes.h"
#include "eval/missing_code.h"
#include "sass/describe.h"

#include <stdio.h>

static failure *find(struct cudbgcore *handle, uint32_t device, struct where where,
                     const struct place **place)
{
    for (size_t i = 0; i < handle->session.core->devices.count; i++) {
        if (handle->session.core->devices.items[i].row.id != device)
            continue;
        failure *error =
            handle_result(handle, lookup_place(&handle->session.program,
                                               &handle->session.core->devices.items[i], where, place));
        if (error || (*place)->function)
            return error;
        return fail(CUDBGCORE_NOT_FOUND, "0x%" PRIx64 " is %s", where.offset,
                    no_image_words(&handle->session.program));
    }
    return fail(CUDBGCORE_NOT_FOUND, "no device %" PRIu32, device);
}

failure *cudbgcore_disassemble(struct cudbgcore *core, uint32_t device, uint64_t address, char *text,
                               size_t room)
{
    PUBLIC_CALL(&core->ran_out);
    const struct place *place = NULL;
    failure *error = find(core, device, (struct where){NULL, address}, &place);
    if (error || (error = place_require_code(&core->session.program, place)))
        return unless_out_of_memory(error);
    struct code code = place_code(place);
    struct instruction instruction;
    if (address % INSTRUCTION_SIZE || !instruction_at(&code, address, &instruction))
        return fail(CUDBGCORE_INVALID, "no instruction that we decode begins at 0x%" PRIx64 " (sm_%u)",
                    address, code.sm);
    struct text whole = {0};
    instruction_describe(&whole, &instruction, place->function->address);
    snprintf(text, room, "%s", text_string(&whole));
    text_free(&whole);
    return unless_out_of_memory(NULL);
}

failure *cudbgcore_get_image(struct cudbgcore *core, uint64_t module, bool relocated, const void **bytes,
                             size_t *size)
{
    PUBLIC_CALL(&core->ran_out);
    for (size_t i = 0; i < core->session.core->modules.count; i++) {
        const struct module *found = &core->session.core->modules.items[i];
        const struct extent *image = relocated ? &found->relocated : &found->plain;
        if (found->handle != module)
            continue;
        if (image->presence == ABSENT)
            return fail(CUDBGCORE_NOT_FOUND, "that image was not dumped");
        *size = image->size;
        *bytes = image->size ? store_pin(core->session.store, image->offset, image->size) : NULL;
        return *bytes ? unless_out_of_memory(NULL)
                      : handle_result(core, fail(CUDBGCORE_DAMAGED, "that image is unreadable"));
    }
    return fail(CUDBGCORE_NOT_FOUND, "no module has the handle 0x%" PRIx64, module);
}

failure *cudbgcore_host_address(struct cudbgcore *core, uint64_t device_address, uint64_t *host_address)
{
    PUBLIC_CALL(&core->ran_out);
    const struct host_record *record = core_host_record(core->session.core);
    const struct allocation_row *row =
        record ? allocation_holding(record, DEVICE_SIDE, device_address, false) : NULL;
    const struct memory_range *range = range_holding(&core->session.core->ranges, device_address);
    if (row && row->host_address)
        *host_address = row->host_address + (device_address - row->address);
    else if (range && range->managed)
        *host_address = device_address;
    else
        return handle_result(
            core, fail(CUDBGCORE_NOT_FOUND, "the core knows no host address for 0x%" PRIx64, device_address));
    return unless_out_of_memory(NULL);
}

static struct cudbgcore_register describe_register(const struct live_range *range)
{
    struct cudbgcore_register found = {range->piece, STORAGE_CLASS(range->storage),
                                       STORAGE_PAYLOAD(range->storage)};
    struct text name = {0};
    storage_spell(range->storage, &name);
    snprintf(found.name, sizeof found.name, "%s", text_string(&name));
    text_free(&name);
    return found;
}

failure *cudbgcore_physical_registers(struct cudbgcore *core, uint32_t device, uint64_t pc, const char *name,
                                      struct cudbgcore_register *registers, size_t room, size_t *count)
{
    PUBLIC_CALL(&core->ran_out);
    const struct place *place = NULL;
    failure *error = find(core, device, (struct where){NULL, pc}, &place);
    *count = 0;
    if (error)
        return error;
    uint64_t key = *name == '%' ? 0 : '%', offset = pc - place->function->address;
    for (const char *letter = name; *letter; letter++)
        key = key << 8 | (uint8_t)*letter;
    const struct live_range *ranges = NULL;
    struct register_map *map =
        strlen(name) + (*name != '%') <= sizeof key ? binary_registers(place->binary) : NULL;
    size_t total = map ? register_map_find(map, place->function->name, key, &ranges) : 0;
    if (total == 0)
        return handle_result(core, fail(CUDBGCORE_NOT_FOUND, "%s has no register %s in its debug information",
                                        place->function->name, name));
    for (uint32_t piece = 0; piece < MOST_PIECES; piece++)
        for (size_t i = 0; i < total; i++)
            if (ranges[i].piece == piece && offset >= ranges[i].first && offset <= ranges[i].last &&
                (*count)++ < room)
                registers[*count - 1] = describe_register(&ranges[i]);
    return unless_out_of_memory(NULL);
}

bool cudbgcore_is_code(struct cudbgcore *core, uint32_t device, uint64_t address)
{
    PUBLIC_CALL(&core->ran_out);
    const struct place *place = NULL;
    failure *error = find(core, device, (struct where){NULL, address}, &place);
    bool is_code = !error;
    failure_free(error);
    return is_code;
}

failure *cudbgcore_find_function(struct cudbgcore *core, uint32_t device, const char *name, uint64_t *address)
{
    PUBLIC_CALL(&core->ran_out);
    const struct place *place = NULL;
    failure *error = find(core, device, (struct where){name}, &place);
    *address = place ? place->pc : 0;
    return error;
}
