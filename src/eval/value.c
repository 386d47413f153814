// Evaluates DWARF locations.
#include "eval/value.h"

#include "eval/scalars.h"

enum { STACK_ROOM = 16 };
enum { CLASS_CONSTANT = 4, CLASS_GLOBAL, CLASS_LOCAL, CLASS_PARAMETER, CLASS_SHARED };

struct evaluation {
    const struct machine *machine;
    const struct place *place;
    const struct scope *scope;
    uint64_t stack[STACK_ROOM];
    size_t depth;
    struct value value;
};

static void worsen(enum availability *state, enum availability other)
{
    *state = MAX(*state, other);
}

static bool is_ptx_name(uint64_t operand)
{
    return operand && operand >> (63 - __builtin_clzll(operand)) / 8 * 8 == '%';
}

// CUDA 13 begins a range at the instruction that puts the value there, which at the PC has not run yet.
static bool is_about_to_be_written(const struct place *place, uint32_t storage)
{
    struct code code = place_code(place);
    struct instruction next;
    if (!instruction_at(&code, place->pc, &next))
        return false;
    if (STORAGE_CLASS(storage) == STORAGE_STACK_SPILL)
        return stores_to_stack(&next);
    storage = storage_whole(storage);
    struct slot_set written = instruction_writes(&next);
    bool moves_to_itself = next.operation == OPERATION_MOVE && next.sources->kind == OPERAND_REGISTER &&
                           next.sources->slot == next.destinations->slot;
    return !moves_to_itself && storage_slot(storage) < SLOT_COUNT &&
           slots_have(&written, storage_slot(storage));
}

// Where a value moves, its ranges overlap; it is known only if the copies agree.
static struct word read_piece(const struct evaluation *evaluation, const struct live_range *ranges,
                              size_t count, uint32_t piece, struct value *value)
{
    uint32_t *storage = &value->storage[piece];
    bool confirmed = false;
    uint64_t offset = count ? evaluation->place->pc - evaluation->place->function->address : 0;
    struct word result = {0, OPTIMIZED_OUT};
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].piece != piece || offset < ranges[i].first || offset > ranges[i].last)
            continue;
        struct word word = machine_read(evaluation->machine, ranges[i].storage);
        if (*storage && word.state == KNOWN && word.value != result.value)
            word.state = OPTIMIZED_OUT;
        *storage = *storage ? *storage : ranges[i].storage;
        confirmed |=
            offset != ranges[i].first || !is_about_to_be_written(evaluation->place, ranges[i].storage);
        result = word;
        value->is_uncertain |= word.is_presumed;
        if (word.state != KNOWN)
            break;
    }
    value->is_uncertain |= !confirmed;
    return result;
}

static struct value read_register(const struct evaluation *evaluation, uint64_t operand)
{
    struct value value = {.kind = VALUE_IN_REGISTERS, .size = sizeof(uint32_t)};
    if (!is_ptx_name(operand)) {
        struct word word = machine_read(evaluation->machine, operand <= UINT32_MAX ? (uint32_t)operand : 0);
        value.storage[0] = (uint32_t)operand;
        value.bits = word.value;
        value.state = word.state;
        value.is_uncertain = word.is_presumed;
        return value;
    }
    struct register_map *map = evaluation->scope ? binary_registers(evaluation->place->binary) : NULL;
    const struct live_range *ranges = NULL;
    size_t count = map ? register_map_find(map, evaluation->place->function->name, operand, &ranges) : 0;
    for (size_t i = 0; i < count; i++)
        if (ranges[i].piece == 1)
            value.size = sizeof(uint64_t);
    for (uint32_t piece = 0; piece < value.size / sizeof(uint32_t); piece++) {
        struct word word = read_piece(evaluation, ranges, count, piece, &value);
        value.bits |= (uint64_t)word.value << 32 * piece;
        // With one piece gone, it does not matter whether the other was dumped.
        if (value.state != OPTIMIZED_OUT && word.state != KNOWN)
            value.state = word.state;
    }
    return value;
}

static void push(struct evaluation *evaluation, uint64_t number)
{
    if (evaluation->depth < STACK_ROOM)
        evaluation->stack[evaluation->depth++] = number;
    else
        worsen(&evaluation->value.state, UNREADABLE);
}

static uint64_t pop(struct evaluation *evaluation)
{
    if (evaluation->depth)
        return evaluation->stack[--evaluation->depth];
    worsen(&evaluation->value.state, UNREADABLE);
    return 0;
}

static const struct located_range *range_at(const struct location *location, uint64_t address)
{
    for (size_t i = 0; i < location->range_count; i++)
        if (address >= location->ranges[i].start && address < location->ranges[i].end)
            return &location->ranges[i];
    return NULL;
}

static void push_frame_base(struct evaluation *evaluation, uint64_t offset)
{
    struct location base = evaluation->scope
                               ? scope_frame_base(binary_scopes(evaluation->place->binary), evaluation->scope)
                               : (struct location){0};
    const struct located_range *range = range_at(&base, evaluation->place->address);
    struct word cfa = {0, UNREADABLE};
    if (range && range->operation_count == 1 && range->operations[0].code == DW_OP_call_frame_cfa)
        cfa = machine_cfa(evaluation->machine, evaluation->place);
    worsen(&evaluation->value.state, cfa.state);
    evaluation->value.address.space = SPACE_LOCAL;
    push(evaluation, (uint32_t)(cfa.value + offset));
}

static void run_operation(struct evaluation *evaluation, const struct operation *operation)
{
    struct value *value = &evaluation->value;
    uint8_t code = operation->code;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        push(evaluation, code - DW_OP_lit0);
    } else if (code == DW_OP_addr || (code >= DW_OP_const1u && code <= DW_OP_consts)) {
        push(evaluation, operation->operands[0]);
    } else if (code == DW_OP_plus_uconst) {
        push(evaluation, pop(evaluation) + operation->operands[0]);
    } else if (code == DW_OP_plus || code == DW_OP_minus) {
        uint64_t right = pop(evaluation), left = pop(evaluation);
        push(evaluation, code == DW_OP_plus ? left + right : left - right);
    } else if (code == DW_OP_fbreg) {
        push_frame_base(evaluation, operation->operands[0]);
    } else if (code == DW_OP_regx) {
        *value = read_register(evaluation, operation->operands[0]);
    } else if (code == DW_OP_bregx) {
        struct value base = read_register(evaluation, operation->operands[0]);
        worsen(&value->state, base.state);
        value->is_uncertain |= base.is_uncertain;
        push(evaluation, (uint64_t)base.bits + operation->operands[1]);
    } else if (code == DW_OP_deref) {
        uint64_t pointer = 0;
        value->address.offset = pop(evaluation);
        worsen(&value->state, memory_read(evaluation->machine->core, evaluation->machine->lane,
                                          value->address, sizeof pointer, &pointer));
        value->address.space = SPACE_GENERIC;
        push(evaluation, pointer);
    } else if (code == DW_OP_stack_value) {
        value->kind = VALUE_CONSTANT;
        value->bits = pop(evaluation);
        value->size = sizeof(uint64_t);
    } else if (code != DW_OP_nop) {
        value->unsupported = construct_name(CONSTRUCT_OPERATION, code);
        worsen(&value->state, UNREADABLE);
    }
}

enum space variable_space(const struct variable *variable)
{
    switch (variable->address_class) {
    case CLASS_CONSTANT: // relocated to the bank's global address
    case CLASS_GLOBAL:
        return SPACE_GLOBAL;
    case CLASS_LOCAL:
        return SPACE_LOCAL;
    case CLASS_PARAMETER:
        return SPACE_PARAMETER;
    case CLASS_SHARED:
        return SPACE_SHARED;
    default:
        return SPACE_GENERIC;
    }
}

struct value value_of_variable(const struct machine *machine, const struct place *place,
                               const struct scope *scope, const struct variable *variable)
{
    if (variable->type->unsupported)
        return (struct value){variable->type, UNREADABLE, .unsupported = variable->type->unsupported};
    if (variable->constant.size)
        return (struct value){
            .type = variable->type, .kind = VALUE_CONSTANT, .long_constant = variable->constant};
    const struct located_range *range = range_at(&variable->location, place->address);
    if (!range || range->operation_count == 0)
        return (struct value){.type = variable->type,
                              .state = variable->location.damaged ? UNREADABLE : OPTIMIZED_OUT};
    struct evaluation evaluation = {machine, place, scope, .value.address.space = variable_space(variable)};
    for (size_t i = 0; i < range->operation_count && evaluation.value.state == KNOWN; i++)
        run_operation(&evaluation, &range->operations[i]);
    if (evaluation.value.state == KNOWN && evaluation.value.kind == VALUE_IN_MEMORY)
        evaluation.value.address.offset = pop(&evaluation);
    evaluation.value.type = variable->type;
    return evaluation.value;
}

enum availability value_read(const struct machine *machine, const struct value *value, uint64_t offset,
                             uint64_t size, void *buffer)
{
    if (value->state != KNOWN)
        return value->state;
    if (value->kind == VALUE_IN_MEMORY)
        return memory_read(machine->core, machine->lane,
                           (struct address){value->address.space, value->address.offset + offset}, size,
                           buffer);
    struct span held = value->long_constant.size ? value->long_constant
                                                 : (struct span){(const uint8_t *)&value->bits, value->size};
    if (!range_fits(offset, size, held.size))
        return OPTIMIZED_OUT;
    memcpy(buffer, held.bytes + offset, size);
    return KNOWN;
}

enum availability value_read_bits(const struct machine *machine, const struct value *value, uint64_t offset,
                                  unsigned first_bit, uint64_t width, bool is_signed,
                                  unsigned __int128 *number)
{
    *number = 0;
    if (width == 0 || !range_fits(first_bit, width, 128))
        return UNREADABLE;
    enum availability state = value_read(machine, value, offset, (first_bit + width + 7) / 8, number);
    *number <<= 128 - first_bit - width;
    *number = is_signed ? (unsigned __int128)((__int128)*number >> (128 - width)) : *number >> (128 - width);
    return state;
}

enum availability value_number(const struct machine *machine, const struct value *value,
                               unsigned __int128 *number)
{
    const struct type *type = type_resolve(value->type);
    return value_read_bits(machine, value, 0, 0, 8 * MIN(type->size, UINT32_MAX), type_is_signed(type),
                           number);
}

enum availability value_has_member(const struct machine *machine, const struct value *value, uint64_t offset,
                                   const struct type *type, const struct member *member, bool *exists)
{
    const struct member *selector = member->selector, *members = NULL;
    *exists = true;
    if (!selector)
        return KNOWN;
    unsigned __int128 bits;
    uint64_t width =
        selector->bit_count ? selector->bit_count : 8 * MIN(selector->type->size, sizeof(uint64_t));
    enum availability state = value_read_bits(machine, value, offset + selector->offset,
                                              (unsigned)selector->first_bit, width, false, &bits);
    uint64_t mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
    if (member->selected_by.present)
        *exists = (member->selected_by.value & mask) == bits;
    for (size_t i = 0, count = member->selected_by.present ? 0 : type_members(type, &members); i < count; i++)
        *exists &= members[i].type->kind != TYPE_UNKNOWN &&
                   !(members[i].selector == selector && members[i].selected_by.present &&
                     (members[i].selected_by.value & mask) == bits);
    return state;
}

bool value_array(const struct machine *machine, const struct value *value, uint64_t offset,
                 const struct type *type, struct array_layout *layout, struct array *array)
{
    uint8_t descriptor[LARGEST_DESCRIPTOR];
    return array_layout_of(type, layout) && layout->size <= sizeof descriptor &&
           value_read(machine, value, offset, layout->size, descriptor) == KNOWN &&
           array_read(layout, descriptor, array);
}

const struct array *value_keep_array(const struct machine *machine, const struct value *value,
                                     struct arena *arena)
{
    const struct type *type = type_resolve(value->type);
    struct value referent = {.type = type->target};
    if (type->kind == TYPE_REFERENCE) {
        referent.state = value_read(machine, value, 0, sizeof(uint64_t), &referent.address.offset);
        value = &referent;
    }
    struct array_layout layout;
    struct array array;
    return value_array(machine, value, 0, value->type, &layout, &array) ? array_copy(&array, arena) : NULL;
}

void value_spell_place(const struct value *value, struct text *text)
{
    if (value->kind == VALUE_CONSTANT) {
        text_add(text, "constant");
    } else if (value->kind == VALUE_IN_MEMORY && value->state == KNOWN) {
        text_printf(text, "%s 0x%" PRIx64, space_name(value->address.space), value->address.offset);
    } else if (value->storage[0] || value->storage[1]) {
        storage_spell(value->storage[0], text);
        if (value->size == sizeof(uint64_t)) {
            text_add(text, ":");
            storage_spell(value->storage[1], text);
        }
    }
}
