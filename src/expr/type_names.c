// The names of types, as in a cast: "const @shared float (*)[4]".
#include "expr/tree.h"

static const struct type *make_type(struct compiler *compiler, struct type type)
{
    size_t depth = 0;
    for (const struct type *inner = type.target; inner; inner = inner->target)
        depth++;
    if (depth > (size_t)2 * LIMIT_TYPE_DEPTH)
        return refuse(compiler, compiler->token.at, "the type is nested too deeply");
    return depth && !compiler->error ? arena_copy(compiler->arena, &type, 1, sizeof type) : NULL;
}

const struct type *pointer_to(struct compiler *compiler, const struct type *target, enum space space)
{
    return make_type(compiler,
                     (struct type){TYPE_POINTER, .size = sizeof(uint64_t), .target = target, .space = space});
}

const struct type *array_of(struct compiler *compiler, const struct type *element, uint64_t count)
{
    uint64_t size = 0;
    if (element && __builtin_mul_overflow(element->size, count, &size))
        return refuse(compiler, compiler->token.at, "the array is too large");
    return make_type(compiler, (struct type){TYPE_ARRAY, .size = size, .target = element, .count = count});
}

const char *spelled(struct compiler *compiler, const struct type *type)
{
    struct text text = {0};
    type_spell(type, &text);
    return text_finish(&text, compiler->arena);
}

struct qualifiers {
    bool is_const;
    enum space space;
};

static void take_space(struct compiler *compiler, enum space *space)
{
    for (*space = SPACE_GENERIC; *space <= SPACE_PARAMETER; ++*space)
        if (accept_token(compiler, space_name(*space)))
            break;
    if (*space == SPACE_CONSTANT || *space > SPACE_PARAMETER) {
        // A __constant__ variable's address is that of its bank in global memory.
        if (*space != SPACE_CONSTANT && !accept_token(compiler, "managed_global"))
            refuse(compiler, compiler->token.at, "expected global, shared, local, parameter or generic");
        *space = SPACE_GLOBAL;
    }
}

static void take_qualifiers(struct compiler *compiler, struct qualifiers *qualifiers)
{
    for (;;) {
        if (accept_token(compiler, "@"))
            take_space(compiler, &qualifiers->space);
        else if (accept_token(compiler, "const"))
            qualifiers->is_const = true;
        else if (!accept_token(compiler, "volatile") && !accept_token(compiler, "restrict") &&
                 !accept_token(compiler, "__restrict__"))
            return;
    }
}

// "unsigned long int", in any order.
static const struct type *take_integer_words(struct compiler *compiler, struct qualifiers *qualifiers)
{
    enum { SIGNED, UNSIGNED, CHAR, SHORT, INT, LONG, WIDEST, WORDS };
    static const char *const words[WORDS] = {"signed", "unsigned", "char",    "short",
                                             "int",    "long",     "__int128"};
    size_t counts[WORDS] = {0}, total = 0, at = compiler->token.at;
    for (int word = 0; word < WORDS; word++)
        if (accept_token(compiler, words[word])) {
            counts[word]++;
            total++;
            word = -1;
            take_qualifiers(compiler, qualifiers);
        }
    if (counts[CHAR] + counts[SHORT] + counts[WIDEST] + (counts[LONG] + 1) / 2 > 1 ||
        counts[SIGNED] + counts[UNSIGNED] > 1 || counts[INT] > 1)
        return refuse(compiler, at, "this is not a type");
    const char *sign = counts[UNSIGNED] ? "unsigned " : counts[SIGNED] && counts[CHAR] ? "signed " : "";
    const char *size = counts[CHAR]        ? "char"
                       : counts[SHORT]     ? "short"
                       : counts[WIDEST]    ? "__int128"
                       : counts[LONG] == 2 ? "long long"
                       : counts[LONG]      ? "long"
                                           : "int";
    return total ? type_plain(arena_printf(compiler->arena, "%s%s", sign, size)) : NULL;
}

static const struct type *take_base(struct compiler *compiler, struct qualifiers *qualifiers)
{
    struct token start = compiler->token;
    take_qualifiers(compiler, qualifiers);
    const struct type *type = take_integer_words(compiler, qualifiers);
    if (type || compiler->error)
        return type;
    if (accept_token(compiler, "struct") || accept_token(compiler, "class") ||
        accept_token(compiler, "union") || accept_token(compiler, "enum"))
        take_qualifiers(compiler, qualifiers);
    struct token first = compiler->token;
    bool must_be_type = first.at != start.at;
    const char *name = first.kind == TOKEN_NAME ? take_name(compiler, false) : NULL;
    if (name && (must_be_type || !is_local_name(compiler, name))) {
        compiler->token = first;
        type = (name = take_name(compiler, true)) ? find_type(compiler, name) : NULL;
    }
    if (type)
        return type;
    if (must_be_type)
        return refuse_as_absent(compiler, first.at, "no type is named %s", name ? name : "so");
    // What was read as template arguments may have been a comparison.
    failure_free(compiler->error);
    compiler->error = NULL;
    compiler->token = start;
    return NULL;
}

static const struct type *take_dimensions(struct compiler *compiler, const struct type *element, int depth)
{
    if (depth == LIMIT_TYPE_DEPTH || !accept_token(compiler, "["))
        return element;
    size_t at = compiler->token.at;
    const struct node *count = compiler->token.kind == TOKEN_NUMBER ? take_literal(compiler) : NULL;
    if (!count || node_class(count) != TYPE_INTEGER)
        return refuse(compiler, at, "expected the number of elements");
    return expect_token(compiler, "]") ? array_of(compiler, take_dimensions(compiler, element, depth + 1),
                                                  (uint64_t)count->constant.bits)
                                       : NULL;
}

// "(*)[4]"
static bool take_pointer_in_parentheses(struct compiler *compiler)
{
    struct token start = compiler->token;
    if (accept_token(compiler, "(") && accept_token(compiler, "*") && accept_token(compiler, ")"))
        return true;
    if (!compiler->error)
        compiler->token = start;
    return false;
}

const struct type *take_type(struct compiler *compiler)
{
    struct qualifiers qualifiers = {0};
    const struct type *type = take_base(compiler, &qualifiers);
    if (!type)
        return NULL;
    take_qualifiers(compiler, &qualifiers);
    if (qualifiers.is_const)
        type = make_type(compiler,
                         (struct type){TYPE_QUALIFIED, .name = "const", .size = type->size, .target = type});
    while (accept_token(compiler, "*")) {
        type = pointer_to(compiler, type, qualifiers.space);
        qualifiers = (struct qualifiers){0};
        take_qualifiers(compiler, &qualifiers);
    }
    if (take_pointer_in_parentheses(compiler))
        return pointer_to(compiler, take_dimensions(compiler, type, 0), qualifiers.space);
    return take_dimensions(compiler, type, 0);
}
