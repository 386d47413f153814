// The operators that lead to a place: members, * and &.
#include "eval/scalars.h"
#include "expr/tree.h"

static unsigned height_of(const struct node *node)
{
    return node ? node->height : 0;
}

const struct node *make_node(struct compiler *compiler, struct node node)
{
    node.height = 1 + MAX(height_of(node.left), MAX(height_of(node.right), height_of(node.third)));
    if (node.height > 4 * LIMIT_EXPRESSION_DEPTH)
        return refuse(compiler, node.at, "the expression is too long");
    node.constant.type = node.type;
    return compiler->error || !node.type ? NULL : arena_copy(compiler->arena, &node, 1, sizeof node);
}

const struct node *make_number(struct compiler *compiler, const struct type *type, unsigned __int128 bits,
                               size_t at)
{
    return make_node(compiler,
                     (struct node){NODE_CONSTANT, type, at,
                                   .constant = {.kind = VALUE_CONSTANT, .bits = bits, .size = sizeof bits}});
}

const struct node *follow_reference(struct compiler *compiler, const struct node *node)
{
    if (!node || node_class(node) != TYPE_REFERENCE)
        return node;
    return make_node(compiler,
                     (struct node){NODE_DEREFERENCE, type_resolve(node->type)->target, node->at, node});
}

// A struct's own members come before those of its bases.
static bool locate(const struct type *type, const char *name, size_t *steps_left, struct member *found)
{
    const struct member *members;
    type = type_resolve(type);
    size_t count = type->kind == TYPE_STRUCT || type->kind == TYPE_UNION ? type_members(type, &members) : 0;
    for (size_t i = 0; i < count; i++)
        if (same_text(members[i].name, name)) {
            *found = members[i];
            return true;
        }
    for (size_t i = 0; i < count && *steps_left; i++) {
        const struct member *inner = &members[i];
        if (!member_is_merged(inner))
            continue;
        --*steps_left;
        if (locate(inner->type, name, steps_left, found)) {
            found->offset += inner->offset;
            found->place_unknown |= inner->place_unknown;
            return true;
        }
    }
    return false;
}

const struct node *find_member(struct compiler *compiler, const struct node *whole, const char *name,
                               size_t at)
{
    size_t steps_left = (size_t)10 * LIMIT_TYPE_DEPTH;
    struct member member;
    if (!whole || !locate(whole->type, name, &steps_left, &member))
        return NULL;
    return make_node(
        compiler, (struct node){NODE_PART, member.type, at, whole, .space = whole->space, .member = member});
}

// As in gdb, . and -> do the same.
const struct node *make_member(struct compiler *compiler, const struct node *whole, const char *name,
                               size_t at)
{
    if (whole && name && !whole->is_untyped &&
        (node_class(whole) == TYPE_POINTER || node_class(whole) == TYPE_ARRAY))
        whole = make_dereference(compiler, whole, at);
    if (!whole || !name)
        return NULL;
    const struct node *member = find_member(compiler, whole, name, at);
    if (!member && whole->is_untyped)
        return refuse(compiler, at,
                      "its members are not known without debug information; index its words, or cast it");
    return member ? follow_reference(compiler, member)
                  : refuse(compiler, at, "%s has no member %s", spelled(compiler, whole->type), name);
}

const struct node *decay(struct compiler *compiler, const struct node *node)
{
    if (!node || node_class(node) != TYPE_ARRAY)
        return node;
    if (node->is_untyped)
        return refuse(compiler, node->at,
                      "its type is not known without debug information; cast it, as in (int)NAME");
    return make_node(compiler,
                     (struct node){NODE_ADDRESS,
                                   pointer_to(compiler, type_resolve(node->type)->target, node->space),
                                   node->at, node});
}

const struct node *make_dereference(struct compiler *compiler, const struct node *pointer, size_t at)
{
    if (!(pointer = decay(compiler, pointer)))
        return NULL;
    const struct type *type = type_resolve(pointer->type);
    if (type->kind != TYPE_POINTER)
        return refuse(compiler, at, "%s is not a pointer; cast it, as in *(float *)ADDRESS",
                      spelled(compiler, pointer->type));
    enum type_kind target = type_resolve(type->target)->kind;
    if (target == TYPE_VOID || target == TYPE_FUNCTION)
        return refuse(compiler, at, "%s points to no value; cast it first", spelled(compiler, pointer->type));
    // *(int *)&x needs no address, so it works on a register too.
    const struct node *object =
        pointer->kind == NODE_CONVERT && pointer->left->kind == NODE_ADDRESS ? pointer->left->left : NULL;
    if (object && type->space == SPACE_GENERIC && object->kind == NODE_VARIABLE &&
        type->target->size <= object->type->size)
        return make_node(compiler,
                         (struct node){NODE_PART, type->target, at, object, .space = object->space});
    return make_node(compiler,
                     (struct node){NODE_DEREFERENCE, type->target, at, pointer, .space = type->space});
}

const struct node *make_address(struct compiler *compiler, const struct node *object, size_t at)
{
    if (!object || (object->kind == NODE_CONSTANT && node_class(object) == TYPE_POINTER &&
                    type_resolve(object->type)->target->kind == TYPE_FUNCTION))
        return object;
    const struct type *target = object->is_untyped ? type_plain("void") : object->type;
    return make_node(compiler,
                     (struct node){NODE_ADDRESS, pointer_to(compiler, target, object->space), at, object});
}
