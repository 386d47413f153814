// The names that need no debug information: threadIdx and its kin, registers, and the kernel's arguments.
#include "eval/arguments.h"
#include "expr/tree.h"

#include <ctype.h>

static const struct node *builtin_node(struct compiler *compiler, enum builtin builtin,
                                       const struct type *type, size_t at)
{
    if (compiler->viewpoint->frames.count == 0)
        return refuse_as_absent(compiler, at, "no thread was live when this core was written");
    return make_node(compiler, (struct node){NODE_BUILTIN, type, at, .builtin = builtin});
}

const struct node *find_builtin(struct compiler *compiler, const char *name, size_t at)
{
    static const char *const triples[] = {"threadIdx", "blockIdx",   "blockDim",
                                          "gridDim",   "clusterIdx", "clusterDim"};
    for (size_t i = 0; i < COUNT_OF(triples); i++)
        if (same_text(name, triples[i]))
            return builtin_node(compiler, (enum builtin)i, type_by_alias("dim3", compiler->arena), at);
    if (same_text(name, "warpSize"))
        return make_number(compiler, type_plain("int"), WARP_LANES, at);
    if (same_text(name, "true") || same_text(name, "false"))
        return make_number(compiler, type_plain("bool"), *name == 't', at);
    if (same_text(name, "nullptr") || same_text(name, "NULL"))
        return make_number(compiler, pointer_to(compiler, type_plain("void"), SPACE_GENERIC), 0, at);
    return NULL;
}

static const struct type *code_pointer_type(struct compiler *compiler)
{
    struct type function = {TYPE_FUNCTION, .target = type_plain("void")};
    return pointer_to(compiler, arena_copy(compiler->arena, &function, 1, sizeof function), SPACE_GENERIC);
}

const struct node *code_pointer(struct compiler *compiler, uint64_t address, size_t at)
{
    return make_number(compiler, code_pointer_type(compiler), address, at);
}

const struct type *untyped_type(struct compiler *compiler, uint64_t size)
{
    const struct type *word = type_plain(size % 4 ? "unsigned char" : "unsigned int");
    return array_of(compiler, word, size / word->size);
}

const struct node *untyped_node(struct compiler *compiler, struct value place, uint64_t size, size_t at)
{
    return make_node(compiler,
                     (struct node){NODE_CONSTANT, untyped_type(compiler, size), at,
                                   .space = place.address.space, .is_untyped = true, .constant = place});
}

// From the mangled name. A pointer to what we cannot know is still a pointer.
static const struct type *argument_type(struct compiler *compiler, const struct argument *argument)
{
    if (argument->declared || !argument->type)
        return argument->declared;
    struct compiler inner = *compiler;
    inner.text = argument->type;
    inner.token = (struct token){0};
    advance(&inner);
    const struct type *type = take_type(&inner);
    bool is_whole = type && !inner.error && inner.token.kind == TOKEN_END;
    failure_free(inner.error);
    const char *star = strrchr(argument->type, '*');
    return is_whole           ? type
           : star && !star[1] ? pointer_to(compiler, type_plain("void"), SPACE_GENERIC)
                              : NULL;
}

static struct arguments arguments_in_view(const struct viewpoint *viewpoint)
{
    return viewpoint->grid ? kernel_arguments(viewpoint->program, viewpoint->grid) : (struct arguments){0};
}

const char *variables_switch(const struct viewpoint *viewpoint)
{
    return (viewpoint->grid ? arguments_in_view(viewpoint).compiler : compiler_of("", NULL))
        ->switches.variables;
}

static const struct node *argument_node(struct compiler *compiler, struct arguments arguments,
                                        unsigned long number, size_t at)
{
    const struct viewpoint *viewpoint = compiler->viewpoint;
    if (number >= arguments.count)
        return refuse_as_absent(compiler, at, "the kernel has %zu arguments, from $arg0", arguments.count);
    const struct argument *argument = &arguments.items[number];
    const struct type *type = argument_type(compiler, argument);
    struct value value = {.address = {arguments.start.space, arguments.start.offset + argument->offset}};
    if (argument->is_recorded)
        damage_note(&viewpoint->program->notices,
                    "$arg%lu was recorded at the launch, since the core lacks it", number);
    if (viewpoint->frames.count == 0 || argument->is_recorded)
        value = (struct value){.state = argument->state,
                               .kind = VALUE_CONSTANT,
                               .long_constant = {argument->bytes, argument->size}};
    if (!type || type->size != argument->size)
        return untyped_node(compiler, value, argument->size, at);
    return make_node(
        compiler, (struct node){NODE_CONSTANT, type, at, .space = arguments.start.space, .constant = value});
}

// "arg1", as reports call one without a name.
static bool is_numbered(const char *name, unsigned long *number)
{
    char *end = NULL;
    if (starts_with(name, "arg") && isdigit((unsigned char)name[strlen("arg")]))
        *number = strtoul(name + strlen("arg"), &end, 10);
    return end && !*end;
}

const struct node *find_argument(struct compiler *compiler, const char *name, size_t at)
{
    struct arguments arguments = arguments_in_view(compiler->viewpoint);
    unsigned long number = 0;
    if (is_numbered(name, &number))
        return argument_node(compiler, arguments, number, at);
    while (number < arguments.count && !same_text(arguments.items[number].name, name))
        number++;
    return number < arguments.count ? argument_node(compiler, arguments, number, at) : NULL;
}

// "R4", "UR4.64", "P0", "RZ". SLOT_COUNT for any other.
static unsigned slot_named(const char *name, bool *is_pair)
{
    bool is_uniform = toupper((unsigned char)*name) == 'U';
    int bank = toupper((unsigned char)name[is_uniform]);
    if (bank != 'R' && bank != 'P')
        return SLOT_COUNT;
    const char *digits = name + is_uniform + 1;
    unsigned last = bank == 'R' ? ZERO_REGISTER : TRUE_PREDICATE;
    unsigned first = bank == 'R' ? SLOTS_REGISTERS + is_uniform * MAX_REGISTERS
                                 : SLOTS_PREDICATES + is_uniform * MAX_PREDICATES;
    if (strcasecmp(digits, bank == 'R' ? "Z" : "T") == 0)
        return first + last;
    char *end;
    unsigned long number = strtoul(digits, &end, 10);
    *is_pair = bank == 'R' && same_text(end, ".64");
    return end != digits && (!*end || *is_pair) && number <= last - *is_pair ? first + (unsigned)number
                                                                             : SLOT_COUNT;
}

const struct node *dollar_node(struct compiler *compiler, const char *name, size_t at)
{
    static const char *const coordinates[] = {"$lane", "$warp", "$sm", "$device", "$grid"};
    const struct viewpoint *viewpoint = compiler->viewpoint;
    unsigned long number = 0;
    if (is_numbered(name + 1, &number))
        return argument_node(compiler, arguments_in_view(viewpoint), number, at);
    if (viewpoint->frames.count == 0)
        return builtin_node(compiler, BUILTIN_ERROR_PC, NULL, at);
    for (size_t i = 0; i < COUNT_OF(coordinates); i++)
        if (same_text(name, coordinates[i]))
            return builtin_node(compiler, (enum builtin)(BUILTIN_LANE + i), type_plain("long"), at);
    if (same_text(name, "$pc"))
        return code_pointer(compiler, viewpoint->frames.items[viewpoint->frame].place->pc, at);
    if (same_text(name, "$errorpc"))
        return builtin_node(compiler, BUILTIN_ERROR_PC, code_pointer_type(compiler), at);
    bool is_pair = false;
    unsigned slot = slot_named(name + 1, &is_pair);
    if (slot == SLOT_COUNT)
        return refuse(compiler, at, "%s is not like $R4, $R4.64, $UR4, $P0, $UP0, $pc, $errorpc or $arg0",
                      name);
    compiler->expression->outermost_frame = MAX(compiler->expression->outermost_frame, viewpoint->frame);
    return make_node(compiler,
                     (struct node){NODE_REGISTER,
                                   type_by_alias(is_pair ? "uint64_t" : "uint32_t", compiler->arena), at,
                                   .frame = viewpoint->frame, .slot = slot});
}
