// Walks the tree in one thread. A missing operand makes the result missing for the same reason.
#include "eval/notation.h"
#include "eval/scalars.h"
#include "expr/arithmetic.h"

struct evaluation {
    const struct expression *expression;
    struct machine machine; // of the innermost frame
    enum availability state;
    bool is_uncertain;
    const char *unsupported;
    failure *error;
};

static struct value evaluate(struct evaluation *evaluation, const struct node *node);

static bool goes_on(const struct evaluation *evaluation)
{
    return evaluation->state == KNOWN && !evaluation->error;
}

static void worsen(struct evaluation *evaluation, enum availability state)
{
    evaluation->state = MAX(evaluation->state, state);
}

// What follows from a missing value is no error.
static void stop(struct evaluation *evaluation, const struct node *node, const char *problem)
{
    if (goes_on(evaluation))
        evaluation->error = fail_at(evaluation->expression->text, node->at, CUDBGCORE_INVALID, problem);
}

static struct value number(number_bits bits)
{
    return (struct value){.kind = VALUE_CONSTANT, .bits = bits, .size = sizeof bits};
}

static number_bits evaluate_number(struct evaluation *evaluation, const struct node *node)
{
    struct value value = evaluate(evaluation, node);
    number_bits bits = 0;
    if (goes_on(evaluation))
        worsen(evaluation, value_number(&evaluation->machine, &value, &bits));
    return bits;
}

static struct value triple(const uint32_t xyz[3])
{
    return number((number_bits)xyz[2] << 64 | (uint64_t)xyz[1] << 32 | xyz[0]);
}

static struct value read_builtin(struct evaluation *evaluation, const struct node *node)
{
    const struct lane *lane = evaluation->machine.lane;
    const struct block *block = lane->warp->block;
    const uint32_t *const triples[] = {lane->row.thread,           block->row.index,
                                       block->grid->row.block_dim, block->grid->row.grid_dim,
                                       block->row.cluster_index,   block_cluster_dim(block)};
    const uint64_t coordinates[] = {lane->row.id, lane->warp->row.id, block->sm->row.id,
                                    block->sm->device->row.id, block->row.grid};
    if (node->builtin != BUILTIN_ERROR_PC)
        return node->builtin < BUILTIN_ERROR_PC ? triple(triples[node->builtin])
                                                : number(coordinates[node->builtin - BUILTIN_LANE]);
    const struct place *error =
        warp_error_place(evaluation->expression->viewpoint.program, lane->warp, lane->row.exception);
    return error ? number(error->pc) : (struct value){.state = NOT_DUMPED};
}

static struct value read_register(const struct machine *machine, const struct node *node)
{
    struct word low = machine_slot(machine, node->slot);
    struct word high =
        node->type->size == sizeof(uint64_t) ? machine_slot(machine, node->slot + 1) : (struct word){0};
    return (struct value){.state = MAX(low.state, high.state),
                          .kind = VALUE_IN_REGISTERS,
                          .bits = (uint64_t)high.value << 32 | low.value,
                          .size = (unsigned)node->type->size,
                          .is_uncertain = low.is_presumed || high.is_presumed};
}

static struct value part_of(struct value whole, uint64_t offset)
{
    if (whole.kind == VALUE_IN_MEMORY)
        whole.address.offset += offset;
    else if (offset >= (whole.long_constant.size ? whole.long_constant.size : whole.size))
        whole.state = MAX(whole.state, OPTIMIZED_OUT);
    else if (whole.long_constant.size && whole.state == KNOWN)
        whole.long_constant =
            (struct span){whole.long_constant.bytes + offset, whole.long_constant.size - offset};
    else if (whole.state == KNOWN)
        whole = (struct value){
            .kind = whole.kind, .bits = whole.bits >> 8 * offset, .size = whole.size - (unsigned)offset};
    return whole;
}

static struct value read_member(struct evaluation *evaluation, const struct node *node)
{
    const struct member *member = &node->member;
    struct value whole = evaluate(evaluation, node->left), part = part_of(whole, member->offset);
    number_bits bits = 0;
    worsen(evaluation, member->place_unknown ? UNREADABLE : KNOWN);
    bool exists = true;
    if (member->selector && goes_on(evaluation))
        worsen(evaluation,
               value_has_member(&evaluation->machine, &whole, 0, type_resolve(whole.type), member, &exists));
    if (!exists)
        stop(evaluation, node, "the variable has another type now");
    if (member->bit_count && goes_on(evaluation))
        worsen(evaluation,
               value_read_bits(&evaluation->machine, &part, 0, (unsigned)member->first_bit, member->bit_count,
                               type_is_signed(type_resolve(node->type)), &bits));
    return member->bit_count ? number(bits) : part;
}

static struct value read_element(struct evaluation *evaluation, const struct node *node)
{
    struct value array = evaluate(evaluation, node->left);
    uint64_t index = (uint64_t)evaluate_number(evaluation, node->right);
    if (array.kind != VALUE_IN_MEMORY && index >= type_resolve(array.type)->count)
        stop(evaluation, node, "the index is outside an array that is not in memory");
    return part_of(array, index * node->type->size);
}

static struct value read_current(struct evaluation *evaluation, const struct node *node)
{
    struct value whole = evaluate(evaluation, node->left);
    const struct type *variant = type_resolve(whole.type);
    const struct member *members;
    for (size_t i = 0, count = type_members(variant, &members); i < count && goes_on(evaluation); i++) {
        bool exists = false;
        if (members[i].selector)
            worsen(evaluation,
                   value_has_member(&evaluation->machine, &whole, 0, variant, &members[i], &exists));
        if (!exists || !goes_on(evaluation))
            continue;
        struct value current = part_of(whole, members[i].offset);
        number_bits bits = 0;
        current.type = members[i].type;
        worsen(evaluation, value_number(&evaluation->machine, &current, &bits));
        return number(number_convert(type_resolve(current.type), node->type, bits));
    }
    worsen(evaluation, goes_on(evaluation) ? UNREADABLE : KNOWN);
    return number(0);
}

static void stop_at_index(struct evaluation *evaluation, const struct node *node, const struct array *array,
                          const char *problem)
{
    struct text text = {0};
    text_printf(&text, "%s ", problem);
    add_array_type(&text, array);
    stop(evaluation, node, text_string(&text));
    text_free(&text);
}

// A negative index counts from the end, where the kernel's own would.
static struct value read_subscript(struct evaluation *evaluation, const struct node *node)
{
    struct value descriptor = evaluate(evaluation, node->left);
    struct array_layout layout;
    struct array array = {0};
    uint8_t byte;
    if (goes_on(evaluation))
        worsen(evaluation, value_read(&evaluation->machine, &descriptor, 0, 1, &byte));
    if (goes_on(evaluation) &&
        !value_array(&evaluation->machine, &descriptor, 0, descriptor.type, &layout, &array))
        stop(evaluation, node, "the fields of this array are missing, or do not agree with each other");
    int64_t indices[MOST_RANK] = {0};
    unsigned count = 0;
    for (const struct node *list = node->right; list && goes_on(evaluation); list = list->right, count++) {
        int64_t index = (int64_t)evaluate_number(evaluation, list->left);
        if (count >= array.rank)
            continue;
        indices[count] = index < 0 && layout.wraps ? index + array.shape[count] : index;
        if (indices[count] < 0 || indices[count] >= array.shape[count])
            stop_at_index(evaluation, list, &array, "this index is outside");
    }
    if (goes_on(evaluation) && count != array.rank)
        stop_at_index(evaluation, node, &array, "give one index for each dimension of");
    return (struct value){.address = {SPACE_GENERIC, array_address(&array, indices)}};
}

// A generic address is taken to the other space, or else the number already is an address in it.
static uint64_t move_address(const struct lane *lane, struct address address, enum space space)
{
    uint64_t generic;
    if (lane && address.space == SPACE_SHARED && space == SPACE_GENERIC && address.offset < WINDOW_SIZE)
        address.offset |= (uint64_t)block_cluster_rank(lane->warp->block) << CLUSTER_RANK_SHIFT;
    if (address.space == space || !to_generic(lane, address, &generic))
        return address.offset;
    struct address resolved = resolve_generic(lane, (struct address){SPACE_GENERIC, generic});
    return resolved.space == space ? resolved.offset : generic;
}

static struct value evaluate_in_memory(struct evaluation *evaluation, const struct node *node)
{
    struct value object = evaluate(evaluation, node->left);
    if (object.kind != VALUE_IN_MEMORY)
        stop(evaluation, node,
             object.kind == VALUE_IN_REGISTERS ? "this value is in a register, so it has no address"
                                               : "this value is not in memory, so it has no address");
    return object;
}

static struct value repeat(struct evaluation *evaluation, const struct node *node)
{
    struct value first = evaluate_in_memory(evaluation, node);
    uint64_t count = (uint64_t)evaluate_number(evaluation, node->right);
    struct type *array = (struct type *)node->type; // it belongs to this node alone
    if (count == 0 || count > INT64_MAX || __builtin_mul_overflow(count, array->target->size, &array->size))
        stop(evaluation, node, "the number of elements must be positive, and fit the memory");
    array->count = count;
    return first;
}

static struct value convert(struct evaluation *evaluation, const struct node *node)
{
    const struct type *from = type_resolve(node->left->type), *to = type_resolve(node->type);
    number_bits bits = evaluate_number(evaluation, node->left);
    if (to->kind == TYPE_POINTER)
        return number(
            move_address(evaluation->machine.lane, (struct address){from->space, (uint64_t)bits}, to->space));
    return number(number_convert(from, to, bits));
}

static struct value calculate(struct evaluation *evaluation, const struct node *node)
{
    const struct type *type = type_resolve(node->left->type);
    number_bits left = evaluate_number(evaluation, node->left), result = 0;
    if (node->kind == NODE_AND || node->kind == NODE_OR)
        return number((left != 0) == (node->kind == NODE_OR) || !goes_on(evaluation)
                          ? left
                          : evaluate_number(evaluation, node->right));
    if (!node->right)
        return number(number_apply_unary(node->kind, type, left));
    if (!number_apply(node->kind, type, left, evaluate_number(evaluation, node->right), &result))
        stop(evaluation, node, "division by zero");
    return number(result);
}

static struct value evaluate_untyped(struct evaluation *evaluation, const struct node *node)
{
    const struct frame *frames = evaluation->expression->viewpoint.frames.items;
    switch (node->kind) {
    case NODE_CONSTANT:
        return node->constant;
    case NODE_VARIABLE:
        return value_of_variable(&frames[node->frame].machine, frames[node->frame].place, node->scope,
                                 node->variable);
    case NODE_REGISTER:
        return read_register(&frames[node->frame].machine, node);
    case NODE_BUILTIN:
        return read_builtin(evaluation, node);
    case NODE_PART:
        return read_member(evaluation, node);
    case NODE_INDEX:
        return read_element(evaluation, node);
    case NODE_SUBSCRIPT:
        return read_subscript(evaluation, node);
    case NODE_CURRENT:
        return read_current(evaluation, node);
    case NODE_DEREFERENCE:
        return (struct value){.address = {node->space, (uint64_t)evaluate_number(evaluation, node->left)}};
    case NODE_ADDRESS:
        return number(move_address(evaluation->machine.lane, evaluate_in_memory(evaluation, node).address,
                                   node->type->space));
    case NODE_REPEAT:
        return repeat(evaluation, node);
    case NODE_SIZE:
        return number(evaluate(evaluation, node->left).type->size);
    case NODE_CONVERT:
        return convert(evaluation, node);
    case NODE_CHOICE: {
        bool holds = evaluate_number(evaluation, node->left) != 0;
        return goes_on(evaluation) ? evaluate(evaluation, holds ? node->right : node->third) : number(0);
    }
    default:
        return calculate(evaluation, node);
    }
}

static struct value evaluate(struct evaluation *evaluation, const struct node *node)
{
    struct value value = evaluate_untyped(evaluation, node);
    value.type = node->type;
    evaluation->unsupported = value.unsupported ? value.unsupported : evaluation->unsupported;
    worsen(evaluation, value.state);
    evaluation->is_uncertain |= value.is_uncertain;
    return value;
}

failure *expression_evaluate(const struct expression *expression, const struct lane *lane,
                             struct value *value)
{
    const struct viewpoint *viewpoint = &expression->viewpoint;
    struct evaluation evaluation = {expression, {viewpoint->program->core, lane}};
    if (viewpoint->frames.count)
        frames_unwind(viewpoint->program, lane, viewpoint->frames, expression->outermost_frame);
    *value = evaluate(&evaluation, expression->root);
    value->state = evaluation.state;
    value->unsupported = evaluation.unsupported;
    value->is_uncertain = evaluation.is_uncertain && evaluation.state == KNOWN;
    return evaluation.error;
}

static const struct place *naming_place(const struct viewpoint *viewpoint)
{
    static const struct place nowhere;
    const struct place *place =
        viewpoint->frames.count ? viewpoint->frames.items[viewpoint->frame].place : &nowhere;
    return !place->binary && viewpoint->grid ? grid_kernel(viewpoint->program, viewpoint->grid) : place;
}

static char format_for(const struct expression *expression, char format)
{
    return (char)(format || !expression->is_untyped ? format : 'x');
}

enum availability expression_format(const struct expression *expression, const struct lane *lane,
                                    const struct value *value, char format, struct text *text)
{
    struct program *program = expression->viewpoint.program;
    return value_format(program, &(struct machine){program->core, lane}, naming_place(&expression->viewpoint),
                        value, format_for(expression, format), text);
}

bool expression_list(const struct expression *expression, const struct lane *lane, const struct value *value,
                     char format, struct text *text)
{
    struct program *program = expression->viewpoint.program;
    return value_list(program, &(struct machine){program->core, lane}, naming_place(&expression->viewpoint),
                      value, format_for(expression, format), text);
}
