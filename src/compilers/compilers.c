#include "compilers/compilers.h"

#include "cubin/file_ids.h"
#include "cubin/label.h"
#include "cubin/terms.h"

extern const struct compiler_entry numba_entry, warp_entry, openmp_entry, kokkos_entry, cupy_entry,
    triton_entry, nvcc_entry;

// Those with the plainest marks come first. The last takes what is left.
static const struct compiler_entry *const entries[] = {
    &numba_entry, &warp_entry, &openmp_entry, &kokkos_entry, &cupy_entry, &triton_entry, &nvcc_entry};

const struct compiler_entry *compiler_of(const char *symbol, const char *file)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(entries) && !entries[i]->made(symbol, file))
        i++;
    return entries[i];
}

struct names written_names(struct arena *arena, const char *symbol)
{
    struct names names = names_of(arena, symbol);
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (entries[i]->rename && entries[i]->rename(arena, &names))
            break;
    return names;
}

static bool add_stable_word(struct text *text, const char *word, bool is_scope)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (entries[i]->add_stable_word && entries[i]->add_stable_word(text, word, is_scope))
            return true;
    return false;
}

void add_stable_names(struct text *text, const char *words)
{
    struct text plain = {0}, word = {0};
    while (*words) {
        size_t length = 0, start = plain.length;
        while (is_word(words[length]))
            length++;
        bool is_scope = starts_with(words + length, "::");
        text_truncate(&word, 0);
        text_append(&word, words, length);
        if (!length || !add_stable_word(&plain, text_string(&word), is_scope))
            text_append(&plain, words, length = MAX(length, 1));
        words += length + (is_scope && plain.length == start ? strlen("::") : 0);
    }
    add_stable_words(text, text_string(&plain));
    text_free(&plain);
    text_free(&word);
}

void add_symbol_identity(struct text *text, const char *symbol, bool keeps_file_names)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (entries[i]->add_identity && entries[i]->add_identity(text, symbol))
            return;
    add_without_file_ids(text, symbol, keeps_file_names);
}

bool file_is_compilers(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (matches_any(path, entries[i]->library_files))
            return true;
    return false;
}

bool file_is_generated(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (matches_any(path, entries[i]->generated_files))
            return true;
    return false;
}

bool function_is_compilers(const char *qualified)
{
    bool is_library = false, is_users = false;
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        is_library |= matches_any(qualified, entries[i]->library_functions);
        is_users |= matches_any(qualified, entries[i]->user_functions);
    }
    return is_library && !is_users;
}

bool array_layout_of(const struct type *type, struct array_layout *layout)
{
    type = type_resolve(type);
    if (type->layout) {
        *layout = *type->layout;
        return true;
    }
    for (size_t i = 0; type->kind == TYPE_STRUCT && type->name && i < COUNT_OF(entries); i++)
        if (entries[i]->layout_of_type && entries[i]->layout_of_type(type, layout))
            return layout->size == type->size && layout->rank <= MOST_RANK;
    return false;
}

const struct compiler_entry *regroup_launch(const struct compiler_entry *compiler,
                                            struct launch_outline *launch)
{
    if (compiler->regroup)
        compiler->regroup(launch);
    if (compiler != &nvcc_entry || starts_with(launch->kernel->mangled, "_Z"))
        return compiler;
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (entries[i]->leaves_no_mark)
            entries[i]->regroup(launch);
        if (launch->descriptors.count)
            return entries[i];
    }
    return compiler;
}
