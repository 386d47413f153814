// C's rules for the types of operands. Each conversion becomes a node, so that evaluation needs none of them.
#include "eval/scalars.h"
#include "expr/tree.h"

static bool is_float(const struct type *type)
{
    return float_format_of(type_resolve(type)) != NULL;
}

static bool is_integer(const struct type *type)
{
    return type_is_integer(type_resolve(type));
}

static bool is_pointer(const struct type *type)
{
    return type_resolve(type)->kind == TYPE_POINTER;
}

static bool is_scalar(const struct type *type)
{
    return type_is_scalar(type_resolve(type));
}

static const struct node *convert(struct compiler *compiler, const struct type *type, const struct node *node)
{
    return !node || node->type == type
               ? node
               : make_node(compiler, (struct node){NODE_CONVERT, type, node->at, node});
}

// In arithmetic, a variable that changes its type has one that holds all of its numbers.
static const struct node *as_current(struct compiler *compiler, const struct node *node)
{
    const struct member *members;
    const struct type *variant = node ? type_resolve(node->type) : NULL;
    bool has_float = false;
    if (!node || !type_is_variant(variant))
        return node;
    for (size_t i = 0, count = type_members(variant, &members); i < count; i++) {
        if (!is_float(members[i].type) && !is_integer(members[i].type))
            return node;
        has_float |= is_float(members[i].type);
    }
    return make_node(compiler,
                     (struct node){NODE_CURRENT, type_plain(has_float ? "double" : "long"), node->at, node});
}

static const struct node *checked(struct compiler *compiler, const struct node *node,
                                  bool (*fits)(const struct type *), const char *wanted)
{
    if (!(node = decay(compiler, as_current(compiler, node))) || fits(node->type))
        return node;
    return refuse(compiler, node->at, "this is %s, where %s is needed", spelled(compiler, node->type),
                  wanted);
}

static bool is_number(const struct type *type)
{
    return is_integer(type) || is_float(type);
}

static const struct node *as_truth(struct compiler *compiler, const struct node *node)
{
    return convert(compiler, type_plain("bool"), checked(compiler, node, is_scalar, "a number or a pointer"));
}

const struct node *as_offset(struct compiler *compiler, const struct node *node)
{
    return convert(compiler, type_plain("long"), checked(compiler, node, is_integer, "an integer"));
}

// Both are numbers. A single operand is promoted by giving it twice.
static const struct type *common_type(const struct type *a, const struct type *b)
{
    static const char *const names[] = {"int",           "unsigned int", "long",
                                        "unsigned long", "__int128",     "unsigned __int128"};
    a = type_resolve(a);
    b = type_resolve(b);
    if (is_float(a) || is_float(b))
        return type_plain((is_float(a) && a->size == sizeof(double)) ||
                                  (is_float(b) && b->size == sizeof(double))
                              ? "double"
                              : "float");
    uint64_t size = MAX(MAX(a->size, b->size), 4);
    bool is_unsigned = (a->size == size && !type_is_signed(a)) || (b->size == size && !type_is_signed(b));
    return type_plain(names[(size > 8 ? 4 : size > 4 ? 2 : 0) + is_unsigned]);
}

static const struct node *join(struct compiler *compiler, enum node_kind kind, const struct type *type,
                               const struct node *left, const struct node *right, size_t at)
{
    return left && right ? make_node(compiler, (struct node){kind, type, at, left, right}) : NULL;
}

// Pointers into different spaces meet as generic ones.
static const struct type *common_pointer(struct compiler *compiler, const struct type *a,
                                         const struct type *b)
{
    if (!is_pointer(a) || !is_pointer(b) || type_resolve(a)->space == type_resolve(b)->space)
        return is_pointer(a) ? a : b;
    return pointer_to(compiler, type_resolve(a)->target, SPACE_GENERIC);
}

static const struct node *element_size(struct compiler *compiler, const struct node *pointer)
{
    const struct type *target = type_resolve(type_resolve(pointer->type)->target);
    if (!target->size && target->kind != TYPE_VOID && target->kind != TYPE_FUNCTION)
        return refuse(compiler, pointer->at, "the size of %s is not known", spelled(compiler, target));
    return make_number(compiler, type_plain("long"), MAX(target->size, 1), pointer->at);
}

static const struct node *pointer_arithmetic(struct compiler *compiler, enum node_kind kind,
                                             const struct node *left, const struct node *right, size_t at)
{
    const struct type *word = type_plain("long"), *both = common_pointer(compiler, left->type, right->type);
    if (kind == NODE_ADD && !is_pointer(left->type))
        return pointer_arithmetic(compiler, kind, right, left, at);
    if (kind >= NODE_EQUAL && (is_float(left->type) || is_float(right->type)))
        return refuse(compiler, at, "a pointer cannot be compared with a floating-point number");
    if (kind >= NODE_EQUAL)
        return join(compiler, kind, type_plain("bool"), convert(compiler, both, left),
                    convert(compiler, both, right), at);
    if ((kind != NODE_ADD && kind != NODE_SUBTRACT) || !is_pointer(left->type))
        return refuse(compiler, at, "this operator does not take a pointer; cast it, as in (long)POINTER");
    const struct node *size = element_size(compiler, left);
    if (kind == NODE_SUBTRACT && is_pointer(right->type))
        return join(
            compiler, NODE_DIVIDE, word,
            join(compiler, kind, word, convert(compiler, both, left), convert(compiler, both, right), at),
            size, at);
    return join(compiler, kind, left->type, left,
                join(compiler, NODE_MULTIPLY, word, as_offset(compiler, right), size, at), at);
}

static bool is_literal(const struct node *node)
{
    return node->kind == NODE_CONSTANT && node->constant.kind == VALUE_CONSTANT && is_integer(node->type);
}

// In an address, nobody means 3 << 32 or 4096 * 1048576 to be 0. What a kernel could have computed still
// wraps as it did there.
static bool needs_64_bits(const struct compiler *compiler, enum node_kind kind, const struct node *left,
                          const struct node *right)
{
    return compiler->is_in_address && is_literal(right) &&
           (kind == NODE_SHIFT_LEFT ? is_literal(left) || right->constant.bits >= 32
                                    : is_literal(left) && kind <= NODE_MULTIPLY);
}

const struct node *make_binary(struct compiler *compiler, enum node_kind kind, const struct node *left,
                               const struct node *right, size_t at)
{
    if (kind == NODE_AND || kind == NODE_OR)
        return join(compiler, kind, type_plain("bool"), as_truth(compiler, left), as_truth(compiler, right),
                    at);
    left = checked(compiler, left, is_scalar, "a number or a pointer");
    right = checked(compiler, right, is_scalar, "a number or a pointer");
    if (!left || !right)
        return NULL;
    if (is_pointer(left->type) || is_pointer(right->type))
        return pointer_arithmetic(compiler, kind, left, right, at);
    if (kind >= NODE_REMAINDER && kind <= NODE_SHIFT_RIGHT && (is_float(left->type) || is_float(right->type)))
        return refuse(compiler, at, "this operator takes only integers");
    bool is_shift = kind == NODE_SHIFT_LEFT || kind == NODE_SHIFT_RIGHT;
    const struct type *type = common_type(left->type, is_shift ? left->type : right->type);
    if (needs_64_bits(compiler, kind, left, right))
        type = common_type(type, type_plain("long"));
    return join(compiler, kind, kind >= NODE_EQUAL ? type_plain("bool") : type, convert(compiler, type, left),
                is_shift ? right : convert(compiler, type, right), at);
}

const struct node *make_unary(struct compiler *compiler, char sign, const struct node *operand, size_t at)
{
    if (sign == '!')
        return make_binary(compiler, NODE_EQUAL, as_truth(compiler, operand),
                           make_number(compiler, type_plain("bool"), 0, at), at);
    if (!(operand = sign == '~' ? checked(compiler, operand, is_integer, "an integer")
                                : checked(compiler, operand, is_number, "a number")))
        return NULL;
    const struct type *type = common_type(operand->type, operand->type);
    if (!(operand = convert(compiler, type, operand)) || sign == '+')
        return operand;
    return sign == '-' ? make_node(compiler, (struct node){NODE_NEGATE, type, at, operand})
                       : join(compiler, NODE_BIT_XOR, type, operand,
                              make_number(compiler, type, ~(unsigned __int128)0, at), at);
}

const struct node *make_test(struct compiler *compiler, enum node_kind kind, const struct node *operand,
                             size_t at)
{
    operand = convert(compiler, type_plain("double"), checked(compiler, operand, is_number, "a number"));
    return operand ? make_node(compiler, (struct node){kind, type_plain("bool"), at, operand}) : NULL;
}

const struct node *make_choice(struct compiler *compiler, const struct node *condition,
                               const struct node *yes, const struct node *no, size_t at)
{
    if (!(condition = as_truth(compiler, condition)) || !(yes = decay(compiler, yes)) ||
        !(no = decay(compiler, no)))
        return NULL;
    const struct type *type = yes->type;
    if (type_resolve(type) == type_resolve(no->type))
        return make_node(compiler, (struct node){NODE_CHOICE, type, at, condition, yes, no});
    if (is_number(type) && is_number(no->type))
        type = common_type(type, no->type);
    else if (is_scalar(type) && is_scalar(no->type) && !is_float(type) && !is_float(no->type))
        type = common_pointer(compiler, type, no->type);
    else
        return refuse(compiler, at, "one side is %s, and the other %s", spelled(compiler, type),
                      spelled(compiler, no->type));
    yes = convert(compiler, type, yes);
    no = convert(compiler, type, no);
    return yes && no ? make_node(compiler, (struct node){NODE_CHOICE, type, at, condition, yes, no}) : NULL;
}

const struct node *make_index(struct compiler *compiler, const struct node *base, const struct node *index,
                              size_t at)
{
    if (!base || !index)
        return NULL;
    if (node_class(base) != TYPE_ARRAY && !is_pointer(base->type))
        return refuse(compiler, at, "%s is neither an array nor a pointer", spelled(compiler, base->type));
    if (node_class(base) != TYPE_ARRAY)
        return make_dereference(compiler, make_binary(compiler, NODE_ADD, base, index, at), at);
    index = as_offset(compiler, index);
    return index ? make_node(compiler, (struct node){NODE_INDEX, type_resolve(base->type)->target, at, base,
                                                     index, .space = base->space})
                 : NULL;
}

const struct node *make_repeat(struct compiler *compiler, const struct node *first, const struct node *count,
                               size_t at)
{
    uint64_t known = count && count->kind == NODE_CONSTANT && count->constant.kind == VALUE_CONSTANT
                         ? (uint32_t)count->constant.bits
                         : 0;
    if (!first || !(count = as_offset(compiler, count)))
        return NULL;
    return make_node(compiler, (struct node){NODE_REPEAT, array_of(compiler, first->type, known), at, first,
                                             count, .space = first->space});
}

const struct node *make_cast(struct compiler *compiler, const struct type *type, const struct node *operand,
                             size_t at)
{
    if (!(operand = is_scalar(type) ? as_current(compiler, operand) : operand))
        return NULL;
    bool keeps_bytes = operand->is_untyped ? type->size <= operand->type->size
                                           : !is_scalar(type) && type->size == operand->type->size;
    if (keeps_bytes && type->size)
        return make_node(compiler, (struct node){NODE_PART, type, at, operand, .space = operand->space});
    if (!operand->is_untyped && !(operand = decay(compiler, operand)))
        return NULL;
    const struct type *from = type_resolve(operand->type), *to = type_resolve(type);
    if (from == to)
        return operand;
    if (is_float(to) && to->size < sizeof(float))
        return refuse(compiler, at, "only memory can be read as %s, as in *(%s *)ADDRESS",
                      spelled(compiler, type), spelled(compiler, type));
    if (!is_scalar(from) || !is_scalar(to) || (is_pointer(from) && is_float(to)) ||
        (is_float(from) && is_pointer(to)))
        return refuse(compiler, at, "%s cannot be cast to %s", spelled(compiler, operand->type),
                      spelled(compiler, type));
    // These two spaces have no generic addresses.
    if (is_pointer(from) && is_pointer(to) && to->space == SPACE_GENERIC && from->space >= SPACE_CONSTANT)
        type = pointer_to(compiler, to->target, from->space);
    return make_node(compiler, (struct node){NODE_CONVERT, type, at, operand});
}
