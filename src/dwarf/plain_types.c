// The types that C and CUDA have without any debug information.
#include "dwarf/types.h"

static const struct type types[] = {
    {.name = "int", .kind = TYPE_INTEGER, .size = 4, .is_signed = true},
    {.name = "unsigned int", .kind = TYPE_INTEGER, .size = 4},
    {.name = "long", .kind = TYPE_INTEGER, .size = 8, .is_signed = true},
    {.name = "unsigned long", .kind = TYPE_INTEGER, .size = 8},
    {.name = "bool", .kind = TYPE_BOOL, .size = 1},
    {.name = "char", .kind = TYPE_CHARACTER, .size = 1, .is_signed = true},
    {.name = "signed char", .kind = TYPE_CHARACTER, .size = 1, .is_signed = true},
    {.name = "unsigned char", .kind = TYPE_CHARACTER, .size = 1},
    {.name = "short", .kind = TYPE_INTEGER, .size = 2, .is_signed = true},
    {.name = "unsigned short", .kind = TYPE_INTEGER, .size = 2},
    {.name = "long long", .kind = TYPE_INTEGER, .size = 8, .is_signed = true},
    {.name = "unsigned long long", .kind = TYPE_INTEGER, .size = 8},
    {.name = "__int128", .kind = TYPE_INTEGER, .size = 16, .is_signed = true},
    {.name = "unsigned __int128", .kind = TYPE_INTEGER, .size = 16},
    {.name = "float", .kind = TYPE_FLOAT, .size = 4},
    {.name = "double", .kind = TYPE_FLOAT, .size = 8},
    {.name = "__half", .kind = TYPE_STRUCT, .size = 2},
    {.name = "__nv_bfloat16", .kind = TYPE_STRUCT, .size = 2},
    {.name = "__nv_fp8_e4m3", .kind = TYPE_STRUCT, .size = 1},
    {.name = "__nv_fp8_e5m2", .kind = TYPE_STRUCT, .size = 1},
    {.name = "void", .kind = TYPE_VOID},
};

const struct type *type_plain(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (same_text(types[i].name, name))
            return &types[i];
    return NULL;
}

// "float4": one of CUDA's vector types.
static const struct type *vector_type(const char *name, struct arena *arena)
{
    static const char *const elements[][2] = {{"char", "signed char"},
                                              {"uchar", "unsigned char"},
                                              {"short", "short"},
                                              {"ushort", "unsigned short"},
                                              {"int", "int"},
                                              {"uint", "unsigned int"},
                                              {"dim", "unsigned int"},
                                              {"long", "long"},
                                              {"ulong", "unsigned long"},
                                              {"longlong", "long long"},
                                              {"ulonglong", "unsigned long long"},
                                              {"float", "float"},
                                              {"double", "double"},
                                              {"half", "__half"},
                                              {"__half", "__half"},
                                              {"__nv_bfloat16", "__nv_bfloat16"}};
    static const char *const axes[] = {"x", "y", "z", "w"};
    size_t length = strlen(name), count = length ? (size_t)(name[length - 1] - '0') : 0;
    for (size_t i = 0; count - 1 < COUNT_OF(axes) && i < COUNT_OF(elements); i++) {
        if (strlen(elements[i][0]) != length - 1 || !starts_with(name, elements[i][0]))
            continue;
        const struct type *element = type_plain(elements[i][1]);
        struct member *members = ARENA_NEW(arena, struct member, count);
        for (size_t axis = 0; members && axis < count; axis++)
            members[axis] = (struct member){axes[axis], element, axis * element->size};
        struct type vector = {TYPE_STRUCT, .name = name, .size = count * element->size, .members = members,
                              .member_count = count};
        return members ? arena_copy(arena, &vector, 1, sizeof vector) : NULL;
    }
    return NULL;
}

const struct type *type_by_alias(const char *name, struct arena *arena)
{
    static const char *const aliases[][2] = {{"int8_t", "signed char"},
                                             {"uint8_t", "unsigned char"},
                                             {"int16_t", "short"},
                                             {"uint16_t", "unsigned short"},
                                             {"int32_t", "int"},
                                             {"uint32_t", "unsigned int"},
                                             {"int64_t", "long"},
                                             {"uint64_t", "unsigned long"},
                                             {"size_t", "unsigned long"},
                                             {"ptrdiff_t", "long"},
                                             {"intptr_t", "long"},
                                             {"uintptr_t", "unsigned long"},
                                             {"uint", "unsigned int"},
                                             {"half", "__half"},
                                             {"bfloat16", "__nv_bfloat16"},
                                             {"nv_bfloat16", "__nv_bfloat16"},
                                             {"c10::Half", "__half"},
                                             {"c10::BFloat16", "__nv_bfloat16"},
                                             {"cutlass::half_t", "__half"},
                                             {"cutlass::bfloat16_t", "__nv_bfloat16"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (same_text(aliases[i][0], name)) {
            const struct type *target = type_plain(aliases[i][1]);
            struct type alias = {TYPE_TYPEDEF, .name = aliases[i][0], .size = target->size, .target = target};
            return arena_copy(arena, &alias, 1, sizeof alias);
        }
    return vector_type(name, arena);
}
