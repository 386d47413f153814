#include "dap/memory.h"

#include "analysis/memory/buffer.h"
#include "eval/missing_code.h"
#include "sass/describe.h"

enum { MOST_BYTES = 1 << 20, MOST_INSTRUCTIONS = 10000 };

json *memory_reference(size_t thread, const struct lane *lane, struct address address)
{
    address = lane ? resolve_generic(lane, address) : address;
    if (address.space == SPACE_GLOBAL || address.space == SPACE_GENERIC)
        return json_address(address.offset);
    struct text text = {0};
    text_printf(&text, "%s 0x%" PRIx64 " of thread %zu", space_name(address.space), address.offset,
                thread + 1);
    return json_take_text(&text);
}

// With the request's offset added. A bare address is a generic one of the latest thread.
static failure *read_reference(struct adapter *adapter, json *arguments, struct address *address,
                               const struct lane **lane)
{
    static const char owner[] = " of thread ";
    const char *reference = json_text_at(arguments, "memoryReference"), *digits = reference ? reference : "";
    address->space = SPACE_GENERIC;
    for (enum space space = SPACE_SHARED; reference && space <= SPACE_PARAMETER; space++)
        if (starts_with(reference, space_name(space))) {
            address->space = space;
            digits = reference + strlen(space_name(space));
        }
    char *end;
    address->offset = strtoull(digits, &end, 0) + (uint64_t)number_at(arguments, "offset", 0);
    bool has_digits = end != digits;
    int64_t id = starts_with(end, owner) ? strtoll(end + strlen(owner), &end, 10)
                                         : (int64_t)adapter->latest_thread + 1;
    if (!has_digits || *end)
        return fail(CUDBGCORE_INVALID, "'%.80s' is not a reference to memory", reference ? reference : "");
    const struct known_thread *thread = NULL;
    failure *error = adapter_thread(adapter, id, &thread);
    *lane = thread && thread->lane.warp ? &thread->lane : NULL;
    return error;
}

static json *base64_record(struct span bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct text text = {0};
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = MIN(bytes.size - at, (size_t)3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes.bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            text_append(&text, i <= count ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
    }
    return json_take_text(&text);
}

// The protocol has room for the bytes before the first gap, and the length of that.
struct first_bytes {
    struct text bytes;
    uint64_t gap;
};

static bool take_stretch(void *context, const struct buffer *buffer, const struct stretch *stretch)
{
    struct first_bytes *first = context;
    (void)buffer;
    if (stretch->bytes)
        text_append(&first->bytes, (const char *)stretch->bytes, stretch->count);
    else
        first->gap = stretch->count;
    return stretch->bytes != NULL;
}

failure *answer_read_memory(struct adapter *adapter, json *arguments, json *body)
{
    struct buffer buffer = {adapter->program->core};
    failure *error = read_reference(adapter, arguments, &buffer.address, &buffer.lane);
    int64_t count = number_at(arguments, "count", -1);
    if (error)
        return error;
    if (count < 0 || count > MOST_BYTES)
        return fail(CUDBGCORE_INVALID, "readMemory needs a count of at most %d", MOST_BYTES);
    struct first_bytes first = {0};
    buffer.count = MIN((uint64_t)count, UINT64_MAX - buffer.address.offset);
    buffer_visit(&buffer, take_stretch, &first);
    json_set(body, "address", json_address(buffer.address.offset));
    json_set(body, "data", base64_record(text_span(&first.bytes)));
    json_set(body, "unreadableBytes", json_count(first.gap));
    text_free(&first.bytes);
    return NULL;
}

// The instructions of one function that a request covers.
struct window {
    const struct place *centre;
    uint64_t first, end; // addresses
    const char **texts;  // nvdisasm's, or NULL
};

static struct window open_window(struct adapter *adapter, const struct place *centre, uint64_t first,
                                 uint64_t count)
{
    const struct symbol *function = centre->function;
    struct code code = place_code(centre);
    uint64_t size = MIN(function->size, code.bytes.size - MIN(function->offset, code.bytes.size));
    struct window window = {
        centre, MAX(first, function->address),
        MIN(first + count * INSTRUCTION_SIZE, function->address + size - size % INSTRUCTION_SIZE)};
    if (window.first >= window.end || !adapter->host->disassemble)
        return window;
    code.bytes = (struct span){code.bytes.bytes + (window.first - code.address), window.end - window.first};
    code.address = window.first - function->address;
    const char **texts = ARENA_NEW(&adapter->scratch, const char *, count);
    failure *error = texts ? adapter->host->disassemble(&code, &adapter->scratch, texts) : NULL;
    window.texts = error ? NULL : texts;
    failure_free(error);
    return window;
}

static void set_instruction(struct adapter *adapter, json *record, const struct window *window, uint64_t pc)
{
    const struct place *place = program_place_in(adapter->program, window->centre->binary, pc);
    const char *given = window->texts ? window->texts[(pc - window->first) / INSTRUCTION_SIZE] : NULL;
    struct code code = place_code(window->centre);
    struct instruction instruction;
    struct text text = {0};
    if (!given && instruction_at(&code, pc, &instruction))
        instruction_describe(&text, &instruction, window->centre->function->address);
    else
        text_add(&text, given ? given : "not decoded");
    json_set(record, "instruction", take_shown_text(&text));
    if (pc == window->centre->function->address && place_names(place))
        json_set(record, "symbol", shown_text(place_names(place)->brief));
    if (place->sites->file && place->sites->line)
        adapter_set_site(adapter, record, "location", &(struct frame){place, place->sites});
}

failure *answer_disassemble(struct adapter *adapter, json *arguments, json *body)
{
    struct address address;
    const struct lane *lane = NULL;
    failure *error = read_reference(adapter, arguments, &address, &lane);
    int64_t count = number_at(arguments, "instructionCount", -1);
    if (error)
        return error;
    if (count < 0 || count > MOST_INSTRUCTIONS)
        return fail(CUDBGCORE_INVALID, "disassemble needs an instructionCount of at most %d",
                    MOST_INSTRUCTIONS);
    const struct place *centre =
        program_place(adapter->program, lane ? grid_vantage(lane->warp->block->grid) : (struct vantage){0},
                      address.offset, false);
    if (centre->function && (error = place_require_code(adapter->program, centre)))
        return error;
    uint64_t start = centre->function ? centre->function->address : 0;
    uint64_t first = address.offset - (address.offset - start) % INSTRUCTION_SIZE +
                     (uint64_t)number_at(arguments, "instructionOffset", 0) * INSTRUCTION_SIZE;
    struct window window =
        centre->function ? open_window(adapter, centre, first, (uint64_t)count) : (struct window){0};
    json *list = json_list();
    // The editor needs as many as it asked for, whether or not they are in the function.
    for (uint64_t i = 0, pc = first; i < (uint64_t)count; i++, pc += INSTRUCTION_SIZE) {
        json *record = json_record();
        json_set(record, "address", json_address(pc));
        if (pc >= window.first && pc < window.end) {
            set_instruction(adapter, record, &window, pc);
        } else {
            json_set(record, "instruction",
                     json_text(centre->function ? "(outside this function)" : "(in no image)"));
            json_set(record, "presentationHint", json_text("invalid"));
        }
        json_append(list, record);
    }
    json_set(body, "instructions", list);
    return NULL;
}
