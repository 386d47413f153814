// What the compilers' entries make of a kernel's name and its parameters.
#include "fuzz.h"

#include "eval/given_arrays.h"

// The first byte of each word says how the code uses it.
static const struct field *use_of(struct launch_outline *launch, uint32_t offset)
{
    static const struct field uses[] = {{0, 8, FIELD_POINTER, 4, 4},
                                        {0, 8, FIELD_INTEGER, .is_factor = true},
                                        {0, 4, FIELD_INTEGER},
                                        {0, 4, FIELD_FLOAT}};
    size_t choice = offset % 8 == 0 && offset < launch->bytes.size ? launch->bytes.bytes[offset] % 8 : 7;
    return choice < COUNT_OF(uses) ? &uses[choice] : NULL;
}

// A symbol and a zero; the parameters' sizes and a zero; and then their bytes.
void fuzz_launches(struct span input, const char *detail)
{
    (void)detail;
    struct arena arena = {0};
    struct text text = {0};
    const char *symbol = arena_string(&arena, (const char *)input.bytes, input.size);
    struct names names = written_names(&arena, symbol);
    add_stable_names(&text, symbol);
    add_symbol_identity(&text, symbol, true);
    struct launch_outline launch = {&arena, &names, .use_of = use_of};
    struct cursor cursor = cursor_at(input, strlen(symbol) + 1);
    uint32_t size = 0;
    for (uint8_t next; (next = cursor_u8(&cursor)); size += next)
        ARRAY_ADD(&launch.arguments, ((struct written_argument){size, next}));
    launch.bytes = cursor_take(&cursor, size);
    given_arrays arrays = {0};
    if (!cursor.overrun)
        regroup_launch(compiler_of(symbol, NULL), &launch);
    for (size_t i = 0; !cursor.overrun && i < launch.arguments.count; i++)
        find_given_arrays(&launch, i, &arrays);
    for (size_t i = 0; i < arrays.count; i++) {
        int64_t indices[MOST_RANK];
        array_find(&arrays.items[i].array, size, indices);
        add_array_place(&text, &arrays.items[i].array);
        descriptor_type(&arena, &arrays.items[i].array);
    }
    free(arrays.items);
    free(launch.arguments.items);
    free(launch.descriptors.items);
    text_free(&text);
    arena_free(&arena);
}
