#include "cubin/cfi.h"

#include "base/map.h"

#include <dwarf.h>

enum { PRIMARY_MASK = 0xc0, MOST_REMEMBERED = 8 };

struct fde {
    uint64_t start, size;
    struct span common, instructions; // the CIE after its id, and the FDE's own program
};

struct cfi {
    const char *label;
    struct damage *damage;
    ARRAY(struct fde) fdes;            // by start
    struct map by_address, by_content; // rules are large, and most addresses share theirs
};

struct interpreter {
    struct cursor cursor;
    uint64_t code_align, data_align, location, target;
    struct frame_rules *rules;
    struct frame_rules initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

// `body` is left after the id, which for an FDE is its CIE's offset.
static bool take_entry(struct cursor *section, struct cursor *body, uint64_t *id)
{
    size_t offset_size;
    *body = cursor_take_unit(section, &offset_size);
    *id = cursor_unsigned(body, offset_size);
    return *id == (offset_size == sizeof(uint64_t) ? UINT64_MAX : UINT32_MAX);
}

struct cfi *cfi_open(struct span section, const char *label, struct damage *damage)
{
    struct cfi *cfi = heap_alloc(1, sizeof *cfi);
    if (!cfi)
        return NULL;
    *cfi = (struct cfi){.label = label, .damage = damage};
    struct cursor cursor = cursor_at(section, 0), body, previous = {0};
    while (cursor_left(&cursor)) {
        uint64_t id;
        if (take_entry(&cursor, &body, &id)) {
            previous = body;
            continue;
        }
        // nvlink leaves some CIE offsets wrong. ptxas puts each function's CIE right before its FDE.
        struct cursor common = previous, elsewhere = cursor_at(section, id);
        previous = (struct cursor){0};
        if (!cursor_left(&common) && !take_entry(&elsewhere, &common, &id))
            continue;
        struct fde found = {.start = cursor_u64(&body)};
        found.size = cursor_u64(&body);
        found.common = cursor_take(&common, cursor_left(&common));
        found.instructions = cursor_take(&body, cursor_left(&body));
        struct fde *fde = found.size && !body.overrun ? ARRAY_PUSH(&cfi->fdes) : NULL;
        if (fde)
            *fde = found;
    }
    if (cursor.overrun)
        damage_note(damage, "%s: .debug_frame: an entry is cut", label);
    ARRAY_SORT(&cfi->fdes, compare_leading_u64);
    return cfi;
}

void cfi_close(struct cfi *cfi)
{
    if (!cfi)
        return;
    free(cfi->fdes.items);
    map_free(&cfi->by_address, NULL);
    map_free(&cfi->by_content, NULL);
    free(cfi);
}

// In 64-bit DWARF, as ptxas writes it. The first of the words is the id.
static void write_entry(struct text *section, const uint64_t *words, size_t count, struct span rest)
{
    uint64_t length = count * sizeof *words + rest.size;
    text_append(section, (const char *)&(uint32_t){UINT32_MAX}, sizeof(uint32_t));
    text_append(section, (const char *)&length, sizeof length);
    text_append(section, (const char *)words, count * sizeof *words);
    text_append(section, (const char *)rest.bytes, rest.size);
}

bool cfi_write(const struct cfi *cfi, bool (*is_wanted)(const void *context, uint64_t start),
               const void *context, size_t room, struct text *section)
{
    for (size_t i = 0; i < cfi->fdes.count && section->length <= room; i++) {
        const struct fde *fde = &cfi->fdes.items[i];
        if (!is_wanted(context, fde->start))
            continue;
        uint64_t words[] = {section->length, fde->start, fde->size};
        write_entry(section, &(uint64_t){UINT64_MAX}, 1, fde->common);
        write_entry(section, words, COUNT_OF(words), fde->instructions);
    }
    return section->length <= room;
}

static void set_rule(struct interpreter *state, uint64_t storage, enum rule_kind kind, uint64_t operand)
{
    unsigned slot = storage_slot(storage);
    if (slot < SLOT_COUNT)
        state->rules->slots[slot] = (struct rule){kind, (uint32_t)operand};
}

// The instructions whose first operand is the register that they are about. False for any other.
static bool run_register_rule(struct interpreter *state, uint8_t opcode)
{
    struct cursor *cursor = &state->cursor;
    uint64_t storage = cursor_uleb(cursor);
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_rule(state, storage, RULE_SAVED,
                 cursor_leb(cursor, opcode != DW_CFA_offset_extended) * state->data_align);
        return true;
    case DW_CFA_restore_extended:
        if (storage_slot(storage) < SLOT_COUNT)
            state->rules->slots[storage_slot(storage)] = state->initial.slots[storage_slot(storage)];
        return true;
    case DW_CFA_same_value:
        set_rule(state, storage, RULE_UNCHANGED, 0);
        return true;
    case DW_CFA_register:
        set_rule(state, storage, RULE_MOVED, cursor_uleb(cursor));
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression: // used only for return addresses, which the core's call stacks give
        cursor_take(cursor, cursor_uleb(cursor));
        // fall through
    case DW_CFA_undefined:
        set_rule(state, storage, RULE_LOST, 0);
        return true;
    case DW_CFA_def_cfa:
        state->rules->cfa_offset = (uint32_t)cursor_uleb(cursor);
        // fall through
    case DW_CFA_def_cfa_register:
        state->rules->cfa_storage = (uint32_t)storage;
        return true;
    default:
        return false;
    }
}

static bool run_instruction(struct interpreter *state)
{
    struct cursor *cursor = &state->cursor;
    uint8_t opcode = cursor_u8(cursor);
    // The short forms of offset and restore hold six bits of register, too few for any of the GPU's.
    if (opcode & PRIMARY_MASK) {
        state->location += (opcode & ~PRIMARY_MASK) * state->code_align;
        return (opcode & PRIMARY_MASK) == DW_CFA_advance_loc;
    }
    switch (opcode) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_set_loc:
        state->location = cursor_u64(cursor);
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        state->location += cursor_unsigned(cursor, 1U << (opcode - DW_CFA_advance_loc1)) * state->code_align;
        return true;
    case DW_CFA_def_cfa_offset:
        state->rules->cfa_offset = (uint32_t)cursor_uleb(cursor);
        return true;
    case DW_CFA_remember_state:
        if (state->remembered_count == MOST_REMEMBERED)
            return false;
        state->remembered[state->remembered_count++] = *state->rules;
        return true;
    case DW_CFA_restore_state:
        if (state->remembered_count == 0)
            return false;
        *state->rules = state->remembered[--state->remembered_count];
        return true;
    default:
        return run_register_rule(state, opcode);
    }
}

static bool run_program(struct interpreter *state)
{
    while (cursor_left(&state->cursor) && state->location <= state->target)
        if (!run_instruction(state))
            return false;
    return !state->cursor.overrun;
}

static bool interpret(const struct fde *fde, uint64_t address, struct frame_rules *rules)
{
    struct interpreter state;
    state.cursor = cursor_at(fde->common, 0);
    uint8_t version = cursor_u8(&state.cursor);
    if ((version != 1 && version != 3) || *cursor_string(&state.cursor))
        return false;
    state.code_align = cursor_uleb(&state.cursor);
    state.data_align = cursor_sleb(&state.cursor);
    cursor_uleb(&state.cursor); // the return address's register
    state.location = fde->start;
    state.target = address;
    state.rules = rules;
    state.remembered_count = 0;
    state.initial = *rules = (struct frame_rules){0};
    if (!run_program(&state))
        return false;
    state.initial = *rules;
    state.cursor = cursor_at(fde->instructions, 0);
    return run_program(&state);
}

const struct frame_rules *cfi_rules(struct cfi *cfi, uint64_t address)
{
    struct frame_rules *kept = map_get(&cfi->by_address, &address, sizeof address), rules;
    if (kept)
        return kept;
    size_t rank = ARRAY_RANK(&cfi->fdes, start, address);
    const struct fde *fde = rank ? &cfi->fdes.items[rank - 1] : NULL;
    if (!fde || address - fde->start >= fde->size)
        return NULL;
    if (!interpret(fde, address, &rules)) {
        damage_note(cfi->damage, "%s: .debug_frame: a function's rules are damaged or of an unknown kind",
                    cfi->label);
        return NULL;
    }
    kept = map_get(&cfi->by_content, &rules, sizeof rules);
    if (!kept && (kept = map_put_new(&cfi->by_content, &rules, sizeof rules, sizeof rules)))
        *kept = rules;
    return kept && map_put(&cfi->by_address, &address, sizeof address, kept) ? kept : NULL;
}
