// The commands that read our notes.
#include "view/host/host.h"

#include "cli/command.h"
#include "core/notes.h"
#include "json/host.h"

static failure *read_addresses(struct request *request)
{
    struct optional number;
    for (size_t i = 1; i < request->options.operand_count; i++) {
        const char *word = request->options.operands[i];
        if (!strcasestr(word, "0x") || !parse_number(word, &number))
            return fail(CUDBGCORE_INVALID, "'%s' is not an address such as 0x7f3a40000000", word);
    }
    return request_read_wheres(request);
}

static failure *run_maps(struct request *request)
{
    size_t count = request->options.operand_count - 1;
    struct address_map map = address_map_of(&request->session.program);
    struct translation *translations = ARENA_NEW(&request->session.program.arena, struct translation, count);
    if (heap_ran_out())
        return fail_memory();
    for (size_t i = 0; i < count; i++)
        translations[i] = address_translate(request->session.core, map.record, request->wheres[i].offset);
    if (count)
        ANSWER(request, translations, map, translations, count);
    else
        ANSWER(request, address_map, map);
    return NULL;
}

const struct command maps_command = {
    .name = "maps",
    .operands = "CORE [0xADDRESS]...",
    .summary = "the address map: who allocated and freed each range",
    .details = "List the allocations that run recorded, or else the dumped ranges. Given device or host\n"
               "addresses, say what holds each and translate it. --full adds the host stacks.",
    .options = {TAKES(FULL), TAKES(HOST_CORE)},
    .most_operands = SIZE_MAX,
    .check = read_addresses,

    .run = run_maps,
};

static failure *run_history(struct request *request)
{
    const struct host_record *record = core_recording(request->session.core);
    if (!record)
        return fail(CUDBGCORE_NOT_FOUND,
                    "this core has no recorded calls; cudbg-core run records them, unless given --no-record");
    ANSWER(request, history, record);
    return NULL;
}

const struct command history_command = {
    .name = "history",
    .operands = "CORE",
    .summary = "the latest calls to the driver",
    .details = "List the calls that run recorded, oldest first, with their time before the last one.\n--full "
               "adds the host stacks.",
    .options = {TAKES(ALL), TAKES(FULL)},
    .run = run_history,
};
