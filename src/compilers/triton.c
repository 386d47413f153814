// Triton, and the kernels that PyTorch's Inductor writes in it.
#include "compilers/entry.h"
#include "cubin/terms.h"

// Inductor names a file by a hash of 51 characters, wherever its cache is.
#define HASH_PART "?????????????????"

// Nothing else makes a plain name of a Python function, but for CuTe's DSL, which says so.
static bool made(const char *symbol, const char *file)
{
    return starts_with(symbol, "triton_") ||
           (file && ends_with(file, ".py") && !starts_with(symbol, "_Z") && !strstr(symbol, "cutlass"));
}

// Inductor numbers its kernels in the order that it makes them: triton_poi_fused_add_17. Where nothing
// says what is fused, the number is all that tells two apart, and it stays.
static size_t length_without_serial(const char *name)
{
    size_t length = strlen(name);
    if (!starts_with(name, "triton_") || fnmatch("triton_*_fused_*[a-zA-Z]*_[0-9]*", name, 0) != 0)
        return length;
    for (const char *last; (last = memrchr(name, '_', length)) && isdigit((unsigned char)last[1]);)
        length = (size_t)(last - name);
    return length;
}

static bool add_stable_word(struct text *text, const char *word, bool is_scope)
{
    (void)is_scope;
    size_t length = length_without_serial(word);
    if (word[length])
        text_append(text, word, length);
    return word[length] != 0;
}

// People keep the number, by which they find the kernel in Inductor's output.
static bool rename_kernel(struct arena *arena, struct names *names)
{
    size_t length = length_without_serial(names->mangled);
    if (names->mangled[length])
        names->label = arena_string(arena, names->mangled, length);
    return names->label != NULL;
}

const struct compiler_entry triton_entry = {
    .made = made,
    .names_tell_surroundings = true,
    .switches = {.lines = "TRITON_DISABLE_LINE_INFO=0"},
    .library_files = (const char *const[]){"*/triton/language/*", "*/torch/_inductor/runtime/*", NULL},
    .generated_files = (const char *const[]){"*/torchinductor_*/*", "*/torch_compile_cache/*", "*/.triton/*",
                                             ("*/?\?/c" HASH_PART HASH_PART HASH_PART ".py"), NULL},
    .add_stable_word = add_stable_word,
    .rename = rename_kernel,
};
