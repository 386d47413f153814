// Numba. A function's mangled name has its module, two ABI tags, and the types of its arguments. The first
// tag counts compilations, and the second encodes the flags.
#include "compilers/entry.h"
#include "cubin/terms.h"

enum { WORD = 8, LEADING_FIELDS = 5, DEEPEST_TUPLE = 8 };

// Past a length and that many characters. NULL when there is none.
static const char *skip_counted(const char *at)
{
    char *name = NULL;
    size_t length = isdigit((unsigned char)*at) ? strtoul(at, &name, 10) : 0;
    return length && strnlen(name, length) == length ? name + length : NULL;
}

// The first tag, "B2v1". NULL for any other name.
static const char *tags_of(const char *symbol)
{
    const char *at = starts_with(symbol, "_ZN") ? symbol + strlen("_ZN") : NULL;
    while (at && *at != 'B')
        at = skip_counted(at);
    const char *end = at ? skip_counted(at + 1) : NULL,
               *tag = end ? at + 1 + strspn(at + 1, "0123456789") : "";
    return *tag == 'v' && tag + 1 + strspn(tag + 1, "0123456789") >= end && *end == 'B' ? at : NULL;
}

static bool made(const char *symbol, const char *file)
{
    (void)file;
    return tags_of(symbol) != NULL;
}

// Some versions put a launched kernel in a namespace that a compiled one lacks.
static bool add_identity(struct text *text, const char *symbol)
{
    const char *tags = tags_of(symbol), *rest = tags;
    if (!tags)
        return false;
    while (*rest == 'B' && skip_counted(rest + 1))
        rest = skip_counted(rest + 1);
    symbol += starts_with(symbol, "_ZN6cudapy") ? strlen("_ZN6cudapy") : strlen("_ZN");
    text_printf(text, "%.*s%s", (int)(tags - symbol), symbol, rest);
    return true;
}

// The second is Python's <locals>.
static bool add_stable_word(struct text *text, const char *word, bool is_scope)
{
    (void)text;
    return is_scope && (same_text(word, "cudapy") || same_text(word, "_3clocals_3e"));
}

static bool rename_function(struct arena *arena, struct names *names)
{
    const char *tags = tags_of(names->mangled), *own = NULL;
    if (!tags)
        return false;
    struct text qualified = {0};
    for (const char *at = names->mangled + strlen("_ZN"); at < tags; at = skip_counted(at)) {
        const char *word = at + strspn(at, "0123456789");
        own = arena_string(arena, word, (size_t)(skip_counted(at) - word));
        if (own && !add_stable_word(NULL, own, skip_counted(at) < tags))
            text_printf(&qualified, "%s%s", qualified.length ? "::" : "", own);
    }
    names->qualified = names->bare = text_finish(&qualified, arena);
    names->brief = own ? own : names->qualified;
    return true;
}

static struct array_layout layout_of(const struct type *element, unsigned rank, char order)
{
    return (struct array_layout){.size = (LEADING_FIELDS + 2 * rank) * WORD,
                                 .element = element,
                                 .element_size = element ? element->size : 0,
                                 .rank = rank,
                                 .width = WORD,
                                 .count_at = 2 * WORD,
                                 .element_size_at = 3 * WORD,
                                 .data_at = 4 * WORD,
                                 .shape_at = LEADING_FIELDS * WORD,
                                 .strides_at = (LEADING_FIELDS + rank) * WORD,
                                 .order = order == 'C'   ? ORDER_C
                                          : order == 'F' ? ORDER_FORTRAN
                                                         : ORDER_ANY,
                                 .wraps = true};
}

// By Numba's name for it, or the demangler's. NULL for a record, or anything else that we do not know.
static const struct type *number_type(const char *name)
{
    static const struct type single = {TYPE_FLOAT, .name = "float", .size = 4},
                             twice = {TYPE_FLOAT, .name = "double", .size = 8};
    static const struct member parts[][2] = {{{"real", &single}, {"imag", &single, 4}},
                                             {{"real", &twice}, {"imag", &twice, 8}}};
    static const struct type complexes[] = {
        {TYPE_STRUCT, .name = "complex64", .size = 8, .members = parts[0], .member_count = 2},
        {TYPE_STRUCT, .name = "complex128", .size = 16, .members = parts[1], .member_count = 2}};
    static const char *const plain[][2] = {
        {"int8", "signed char"},    {"int16", "short"},          {"int32", "int"},
        {"int64", "long"},          {"uint8", "unsigned char"},  {"uint16", "unsigned short"},
        {"uint32", "unsigned int"}, {"uint64", "unsigned long"}, {"float16", "__half"},
        {"half", "__half"},         {"float32", "float"},        {"float64", "double"}};
    for (size_t i = 0; i < COUNT_OF(complexes); i++)
        if (same_text(complexes[i].name, name))
            return &complexes[i];
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (same_text(plain[i][0], name))
            return type_plain(plain[i][1]);
    return type_plain(name);
}

// "readonly array(float32, 2d, C) (...)". The members' own types lose the element's sign.
static bool layout_of_type(const struct type *type, struct array_layout *layout)
{
    const char *name = strstr(type->name, "array("), *order = name ? strstr(name, "d, ") : NULL;
    const struct member *data = order && type_member(type, "nitems") ? type_member(type, "data") : NULL;
    if (!data || data->offset != (uint64_t)4 * WORD || type->size < (uint64_t)LEADING_FIELDS * WORD)
        return false;
    char element[16] = "";
    name += strlen("array(");
    memcpy(element, name, MIN(strcspn(name, ","), sizeof element - 1));
    *layout =
        layout_of(number_type(element), (unsigned)MIN((type->size / WORD - LEADING_FIELDS) / 2, UINT8_MAX),
                  order[strlen("d, ")]);
    return true;
}

// Takes parameters from the front, as one argument's type asks for them.
struct packing {
    struct launch_outline *launch;
    size_t taken;
    bool fits;
};

static void take_array(struct packing *packing, const struct term *element)
{
    const struct term *rank = element ? element->next : NULL, *order = rank ? rank->next : NULL;
    unsigned long dimensions = order && rank->value ? strtoul(rank->value, NULL, 10) : ULONG_MAX;
    size_t first = packing->taken;
    const struct written_argument *parameters = packing->launch->arguments.items;
    packing->fits &= dimensions <= UINT8_MAX;
    packing->taken += packing->fits ? LEADING_FIELDS + 2 * dimensions : 0;
    packing->fits &= packing->taken <= packing->launch->arguments.count;
    for (size_t i = first; packing->fits && i < packing->taken; i++)
        packing->fits = parameters[i].size == WORD &&
                        parameters[i].offset == parameters[first].offset + (i - first) * WORD;
    if (packing->fits && order && dimensions <= MOST_RANK)
        ARRAY_ADD(
            &packing->launch->descriptors,
            ((struct descriptor){parameters[first].offset,
                                 layout_of(number_type(element->name), (unsigned)dimensions, *order->name)}));
}

// Each number in a tuple, or part of a complex one, is a parameter of its own.
static void take(struct packing *packing, const struct term *type, unsigned depth)
{
    const struct term *first = type->arguments;
    size_t room = packing->launch->arguments.count;
    packing->fits &= depth < DEEPEST_TUPLE && packing->taken <= room;
    if (!packing->fits || starts_with(type->name, "omitted"))
        return;
    if (same_text(type->name, "Array")) {
        take_array(packing, first);
    } else if (ends_with(type->name, "UniTuple") && first && first->next && first->next->value) {
        size_t left = strtoul(first->next->value, NULL, 10), before = SIZE_MAX;
        for (; left && packing->fits && packing->taken != before; left--) {
            before = packing->taken;
            take(packing, first, depth + 1);
        }
    } else if (ends_with(type->name, "Tuple")) {
        for (; first; first = first->next)
            take(packing, first, depth + 1);
    } else {
        packing->taken += starts_with(type->name, "complex") ? 2 : 1;
    }
}

// With debug information, the parameters that are described are the user's arguments.
static void name_arguments(const struct launch_outline *launch, struct written_argument *arguments,
                           size_t count)
{
    size_t described = 0;
    for (size_t i = 0; i < launch->variable_count; i++)
        described += launch->variables[i].is_argument;
    for (size_t i = 0; described == count && i < launch->variable_count; i++)
        if (launch->variables[i].is_argument)
            (arguments++)->name = launch->variables[i].name;
}

static void regroup(struct launch_outline *launch)
{
    const char **types = NULL;
    int count = parameter_types(launch->arena, launch->kernel->demangled, &types);
    const struct written_argument *parameters = launch->arguments.items;
    struct written_argument *written = ARENA_NEW(launch->arena, struct written_argument, MAX(count, 1));
    struct packing packing = {launch, .fits = written != NULL};
    size_t kept = 0;
    for (int i = 0; i < count && packing.fits; i++) {
        size_t first = packing.taken;
        const char *list = arena_printf(launch->arena, "list<%s >", types[i]);
        const struct term *type = list ? template_arguments(launch->arena, list) : NULL;
        if ((packing.fits = type != NULL))
            take(&packing, type, 0);
        packing.fits &= packing.taken <= launch->arguments.count;
        if (!packing.fits || packing.taken == first)
            continue;
        const struct written_argument *last = &parameters[packing.taken - 1];
        packing.fits = last->offset >= parameters[first].offset;
        written[kept] = (struct written_argument){
            parameters[first].offset, last->offset + last->size - parameters[first].offset, .type = types[i]};
        const struct type *number = number_type(types[i]);
        if (number && number->size == written[kept].size) {
            written[kept].declared = number;
            written[kept].type = element_name(number);
        }
        kept++;
    }
    if (!packing.fits || packing.taken != launch->arguments.count || !kept) {
        launch->descriptors.count = 0;
        return;
    }
    name_arguments(launch, written, kept);
    memcpy(launch->arguments.items, written, kept * sizeof *written);
    launch->arguments.count = kept;
}

const struct compiler_entry numba_entry = {
    .made = made,
    .switches = {"lineinfo=True in @cuda.jit", "debug=True, opt=False in @cuda.jit"},
    .library_files = (const char *const[]){"*/numba/cuda/*.py", "*/numba/cpython/*", "*/numba/np/*", NULL},
    .library_functions = (const char *const[]){"numba::*", NULL},
    .user_functions = (const char *const[]){"__main__::*", "__mp_main__::*", NULL},
    .add_stable_word = add_stable_word,
    .add_identity = add_identity,
    .rename = rename_function,
    .layout_of_type = layout_of_type,
    .regroup = regroup,
};
