// NVIDIA Warp. A kernel is NAME_HASH_cuda_kernel_forward, or _backward for its gradient.
#include "compilers/entry.h"

#include <ctype.h>

#define VARIABLE_PREFIX "var_"

enum { HASH_LENGTH = 8 };

static const struct array_layout array_t = {
    .size = 56, .rank = 4, .width = 4, .shape_at = 16, .strides_at = 32, .rank_at = 48, .wraps = true};

// Where "_cuda_kernel_" begins, or NULL.
static const char *suffix_of(const char *symbol)
{
    const char *at = strstr(symbol, "_cuda_kernel_");
    while (at && !same_text(at, "_cuda_kernel_forward") && !same_text(at, "_cuda_kernel_backward"))
        at = strstr(at + 1, "_cuda_kernel_");
    return at != symbol && !starts_with(symbol, "_Z") ? at : NULL;
}

static bool made(const char *symbol, const char *file)
{
    (void)file;
    return suffix_of(symbol) != NULL;
}

// The hash changes with each edit. An instance of a generic kernel has one for its types too.
static size_t name_length(const char *symbol)
{
    size_t length = (size_t)(suffix_of(symbol) - symbol);
    while (length > HASH_LENGTH + 1 && symbol[length - HASH_LENGTH - 1] == '_' &&
           strspn(symbol + length - HASH_LENGTH, "0123456789abcdef") == HASH_LENGTH)
        length -= HASH_LENGTH + 1;
    return length;
}

static bool add_name(struct text *text, const char *symbol)
{
    if (suffix_of(symbol))
        text_printf(text, "%.*s%s", (int)name_length(symbol), symbol,
                    ends_with(symbol, "backward") ? " (backward)" : "");
    return suffix_of(symbol) != NULL;
}

static bool add_stable_word(struct text *text, const char *word, bool is_scope)
{
    return !is_scope && add_name(text, word);
}

static bool rename_kernel(struct arena *arena, struct names *names)
{
    struct text text = {0};
    if (!add_name(&text, names->mangled))
        return false;
    names->label = names->qualified = names->brief = names->bare = text_finish(&text, arena);
    return true;
}

// A @wp.func gets the count of its earlier namesakes: fetch_0.
static void rename_function(struct arena *arena, struct names *names)
{
    const char *name = names->qualified, *number = strrchr(name, '_');
    if (strstr(name, "::") || *name == '_' || !number || !isdigit((unsigned char)number[1]) ||
        number[1 + strspn(number + 1, "0123456789")])
        return;
    const char *own = arena_string(arena, name, (size_t)(number - name));
    names->qualified = names->brief = names->bare = own ? own : name;
}

static bool layout_of_type(const struct type *type, struct array_layout *layout)
{
    const struct member *data = starts_with(type->name, "array_t<") || starts_with(type->name, "wp::array_t<")
                                    ? type_member(type, "data")
                                    : NULL;
    if (!data || data->offset || type_resolve(data->type)->kind != TYPE_POINTER)
        return false;
    *layout = array_t;
    layout->element = type_resolve(data->type)->target;
    layout->element_size = layout->element->size;
    return true;
}

// A struct may hold several.
static void find_arrays(struct launch_outline *launch, const struct written_argument *argument)
{
    struct array array;
    for (uint32_t at = argument->offset; at + array_t.size <= argument->offset + argument->size;) {
        bool is_array = at % 8 == 0 && array_read(&array_t, launch->bytes.bytes + at, &array);
        for (unsigned i = is_array ? array.rank : array_t.rank; i < array_t.rank; i++)
            is_array &= load_unsigned(launch->bytes.bytes + at + array_t.shape_at + (size_t)4 * i, 4) <= 1;
        if (is_array)
            ARRAY_ADD(&launch->descriptors, ((struct descriptor){at, array_t}));
        at += is_array ? array_t.size : 8;
    }
}

// The launch's bounds come first.
static void regroup(struct launch_outline *launch)
{
    if (launch->arguments.count == 0)
        return;
    launch->arguments.count--;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        struct written_argument *argument = &launch->arguments.items[i];
        *argument = argument[1];
        if (argument->name && starts_with(argument->name, VARIABLE_PREFIX))
            argument->name += strlen(VARIABLE_PREFIX);
        if (!argument->declared)
            find_arrays(launch, argument);
    }
}

const struct compiler_entry warp_entry = {
    .made = made,
    .switches = {"wp.config.lineinfo = True", "wp.config.mode = \"debug\""},
    .library_files = (const char *const[]){"*/warp/native/*", NULL},
    .library_functions = (const char *const[]){"wp::*", NULL},
    .add_stable_word = add_stable_word,
    .add_identity = add_name,
    .rename = rename_kernel,
    .rename_callee = rename_function,
    .variable_prefix = VARIABLE_PREFIX,
    .layout_of_type = layout_of_type,
    .regroup = regroup,
};
