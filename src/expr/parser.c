// C's grammar, with gdb's @ between the shifts and the sums.
#include "expr/tree.h"

static const struct node *take_expression(struct compiler *compiler);
static const struct node *take_unary(struct compiler *compiler);

static const struct node *take_enclosed(struct compiler *compiler, const char *end)
{
    const struct node *node = take_expression(compiler);
    return expect_token(compiler, end) ? node : NULL;
}

static const struct node *take_call_operand(struct compiler *compiler)
{
    return take_enclosed(compiler, ")");
}

static const struct node *take_cast(struct compiler *compiler, const struct type *type,
                                    const struct node *(*take)(struct compiler *), size_t at)
{
    bool was_in_address = compiler->is_in_address;
    compiler->is_in_address = type_resolve(type)->kind == TYPE_POINTER || was_in_address;
    const struct node *operand = take(compiler);
    compiler->is_in_address = was_in_address;
    return make_cast(compiler, type, operand, at);
}

static const struct node *take_call(struct compiler *compiler, const char *name, size_t at)
{
    if (same_text(name, "isnan") || same_text(name, "isinf"))
        return make_test(compiler, same_text(name, "isnan") ? NODE_IS_NAN : NODE_IS_INFINITE,
                         take_enclosed(compiler, ")"), at);
    const struct type *type = find_type(compiler, name);
    return type ? take_cast(compiler, type, take_call_operand, at)
                : refuse(compiler, at, "a core cannot run, so %s cannot be called; only isnan and isinf can",
                         name);
}

static const struct node *take_named_cast(struct compiler *compiler, size_t at)
{
    const struct type *type = expect_token(compiler, "<") ? take_type(compiler) : NULL;
    if (!type)
        return refuse_as_absent(compiler, compiler->token.at, "expected a type");
    return expect_token(compiler, ">") && expect_token(compiler, "(")
               ? take_cast(compiler, type, take_call_operand, at)
               : NULL;
}

static const struct node *take_primary(struct compiler *compiler)
{
    struct token token = compiler->token;
    if (token.kind == TOKEN_NUMBER || token.kind == TOKEN_CHARACTER)
        return take_literal(compiler);
    if (accept_token(compiler, "("))
        return take_enclosed(compiler, ")");
    if (accept_token(compiler, "static_cast") || accept_token(compiler, "reinterpret_cast"))
        return take_named_cast(compiler, token.at);
    if (token.kind == TOKEN_DOLLAR) {
        const char *name = arena_string(compiler->arena, compiler->text + token.at, token.length);
        advance(compiler);
        return name ? dollar_node(compiler, name, token.at) : NULL;
    }
    if (token.kind != TOKEN_NAME && !token_is(compiler, "::"))
        return refuse(compiler, token.at, "expected a value");
    const char *name = take_name(compiler, false);
    if (!name)
        return NULL;
    return accept_token(compiler, "(") ? take_call(compiler, name, token.at)
                                       : follow_reference(compiler, name_node(compiler, name, token.at));
}

static const struct node *take_postfix(struct compiler *compiler)
{
    const struct node *node = take_primary(compiler);
    while (node) {
        size_t at = compiler->token.at;
        if (accept_token(compiler, "[")) {
            const struct node *element = take_subscript(compiler, node, take_expression, at);
            node = element || compiler->error ? element
                                              : make_index(compiler, node, take_enclosed(compiler, "]"), at);
        } else if (accept_token(compiler, ".") || accept_token(compiler, "->")) {
            at = compiler->token.at;
            node = make_member(compiler, node, take_name(compiler, false), at);
        } else {
            break;
        }
    }
    return node;
}

// "(int *)", or else NULL with nothing taken.
static const struct type *take_enclosed_type(struct compiler *compiler)
{
    struct token start = compiler->token;
    const struct type *type = accept_token(compiler, "(") ? take_type(compiler) : NULL;
    if (compiler->error || (type && accept_token(compiler, ")")))
        return type;
    compiler->token = start;
    return NULL;
}

static const struct node *take_sizeof(struct compiler *compiler, size_t at)
{
    const struct type *type = take_enclosed_type(compiler);
    const struct node *operand = type ? NULL : take_unary(compiler);
    if (operand && operand->kind == NODE_REPEAT)
        return make_node(compiler, (struct node){NODE_SIZE, type_plain("long"), at, operand});
    type = operand ? operand->type : type;
    if (type && !type->size && type_resolve(type)->kind != TYPE_STRUCT)
        return refuse(compiler, at, "the size of %s is not known", spelled(compiler, type));
    return type ? make_number(compiler, type_plain("unsigned long"), type->size, at) : NULL;
}

static const struct node *take_prefixed(struct compiler *compiler)
{
    size_t at = compiler->token.at;
    char sign = compiler->text[at];
    if (accept_token(compiler, "sizeof"))
        return take_sizeof(compiler, at);
    if (accept_token(compiler, "*"))
        return make_dereference(compiler, take_unary(compiler), at);
    if (accept_token(compiler, "&"))
        return make_address(compiler, take_unary(compiler), at);
    if (accept_token(compiler, "-") || accept_token(compiler, "+") || accept_token(compiler, "!") ||
        accept_token(compiler, "~"))
        return make_unary(compiler, sign, take_unary(compiler), at);
    const struct type *type = take_enclosed_type(compiler);
    return type ? take_cast(compiler, type, take_unary, at) : take_postfix(compiler);
}

static const struct node *descend(struct compiler *compiler, const struct node *(*take)(struct compiler *))
{
    if (compiler->depth >= LIMIT_EXPRESSION_DEPTH)
        return refuse(compiler, compiler->token.at, "the expression is nested too deeply");
    compiler->depth++;
    const struct node *node = take(compiler);
    compiler->depth--;
    return node;
}

static const struct node *take_unary(struct compiler *compiler)
{
    return descend(compiler, take_prefixed);
}

static const struct node *take_binary(struct compiler *compiler, int weakest)
{
    static const struct {
        const char *sign;
        enum node_kind kind;
        int strength;
    } operators[] = {
        {"||", NODE_OR, 1},          {"&&", NODE_AND, 2},      {"|", NODE_BIT_OR, 3},
        {"^", NODE_BIT_XOR, 4},      {"&", NODE_BIT_AND, 5},   {"==", NODE_EQUAL, 6},
        {"!=", NODE_UNEQUAL, 6},     {"<", NODE_LESS, 7},      {">", NODE_GREATER, 7},
        {"<=", NODE_AT_MOST, 7},     {">=", NODE_AT_LEAST, 7}, {"<<", NODE_SHIFT_LEFT, 8},
        {">>", NODE_SHIFT_RIGHT, 8}, {"@", NODE_REPEAT, 9},    {"+", NODE_ADD, 10},
        {"-", NODE_SUBTRACT, 10},    {"*", NODE_MULTIPLY, 11}, {"/", NODE_DIVIDE, 11},
        {"%", NODE_REMAINDER, 11},
    };
    const struct node *left = take_unary(compiler);
    while (left) {
        size_t i = 0, at = compiler->token.at;
        while (i < COUNT_OF(operators) && !token_is(compiler, operators[i].sign))
            i++;
        if (i == COUNT_OF(operators) || operators[i].strength < weakest)
            break;
        advance(compiler);
        const struct node *right = take_binary(compiler, operators[i].strength + 1);
        left = operators[i].kind == NODE_REPEAT ? make_repeat(compiler, left, right, at)
                                                : make_binary(compiler, operators[i].kind, left, right, at);
    }
    return left;
}

static const struct node *take_expression(struct compiler *compiler)
{
    const struct node *condition = take_binary(compiler, 0);
    size_t at = compiler->token.at;
    if (!accept_token(compiler, "?"))
        return condition;
    const struct node *yes = descend(compiler, take_expression);
    return expect_token(compiler, ":")
               ? make_choice(compiler, condition, yes, descend(compiler, take_expression), at)
               : NULL;
}

static struct compiler begin(const char *text, const struct viewpoint *viewpoint,
                             struct expression *expression)
{
    *expression = (struct expression){*viewpoint, text};
    struct compiler compiler = {expression, &expression->viewpoint, viewpoint->frames.arena, text};
    compiler.is_in_address = viewpoint->is_address;
    advance(&compiler);
    return compiler;
}

static failure *finish(struct compiler *compiler, const void *result)
{
    if (compiler->token.kind != TOKEN_END)
        refuse(compiler, compiler->token.at, "expected an operator, or the end");
    return compiler->error ? compiler->error : result ? NULL : fail_memory();
}

failure *expression_compile(const char *text, const struct viewpoint *viewpoint, struct expression *out)
{
    struct compiler compiler = begin(text, viewpoint, out);
    const struct node *root = out->root = take_expression(&compiler);
    if (root) {
        out->type = root->type;
        out->is_untyped = root->is_untyped;
        out->reference =
            root->kind == NODE_DEREFERENCE && node_class(root->left) == TYPE_REFERENCE ? root->left : NULL;
    }
    return finish(&compiler, root);
}

void expression_keep_reference(struct expression *expression)
{
    if (expression->reference) {
        expression->root = expression->reference;
        expression->type = expression->reference->type;
    }
}

failure *expression_type(const char *text, const struct viewpoint *viewpoint, const struct type **type)
{
    struct expression expression;
    struct compiler compiler = begin(text, viewpoint, &expression);
    if ((*type = take_type(&compiler)) || compiler.error)
        return finish(&compiler, *type);
    failure *error = expression_compile(text, viewpoint, &expression);
    expression_keep_reference(&expression);
    *type = expression.type;
    return error;
}
