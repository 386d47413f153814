// Types, read from their entries on first use. A type that cannot be read is TYPE_UNKNOWN, never NULL.
#ifndef DWARF_TYPES_H
#define DWARF_TYPES_H

#include "base/map.h"
#include "base/text.h"
#include "core/memory.h"
#include "dwarf/die.h"

enum type_kind {
    TYPE_UNKNOWN,
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_CHARACTER,
    TYPE_FLOAT,
    TYPE_ENUM,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_FUNCTION,
    TYPE_TYPEDEF,
    TYPE_QUALIFIED, // the name is "const", "volatile" or "restrict"
};

// A field, a base class, an enumerator or a function's parameter.
struct member {
    const char *name; // NULL when it has none
    const struct type *type;
    uint64_t offset;               // in bytes; for an enumerator, its value
    uint64_t first_bit, bit_count; // for a bit field, counted from the offset
    bool is_base, place_unknown, is_artificial;
    // Of one in a variant part, which exists only while that member has that value. Without a value, it is
    // the default.
    const struct member *selector;
    struct optional selected_by;
};

// A base class, which nvcc lists as a member named __b_*, or a member without a name.
static inline bool member_is_merged(const struct member *member)
{
    return !member->name || member->is_base || starts_with(member->name, "__b_");
}

struct type {
    enum type_kind kind;
    bool is_signed, incomplete;
    const char *name; // NULL when it has none; for a reference, "&" or "&&"
    uint64_t size;
    const struct type *target; // what it points to, holds, returns or stands for
    uint64_t count;            // of an array's elements; 0 when unknown
    enum space space;          // that a pointer points into
    const char
        *unsupported; // of an unknown one: the construct that we cannot read, such as "DW_TAG_set_type"
    const struct array_layout *layout; // of one that is made up for an array

    // Members are read when type_members is first called, which keeps pointers from pulling in every type.
    struct type_table *table;
    uint64_t entry;
    const struct member *members;
    size_t member_count;
};

struct type_table {
    struct die_reader *reader;
    const struct image *image;
    struct map by_entry;
    struct arena arena;
    unsigned depth;
};

// Entry 0 is void.
const struct type *type_at(struct type_table *table, uint64_t entry);
void type_table_free(struct type_table *table);

// By its usual spelling: "unsigned long", "__half". NULL for any that takes debug information.
const struct type *type_plain(const char *name);
// "uint32_t", "half", "float4", or NULL. The name must outlive the type.
const struct type *type_by_alias(const char *name, struct arena *arena);
size_t type_members(const struct type *type, const struct member **members);
// A struct's own member of that name, or the one that holds a byte. NULL when there is none.
const struct member *type_member(const struct type *type, const char *name);
const struct member *type_member_at(const struct type *type, uint64_t offset);
// Whether a resolved type is nothing but a variant part and what selects from it.
bool type_is_variant(const struct type *type);
// A type that stands for a construct that we cannot read.
const struct type *type_unsupported(struct type_table *table, const char *construct);
// Without typedefs and qualifiers.
const struct type *type_resolve(const struct type *type);
// As C++ spells it: "const float (*)[3]".
void type_spell(const struct type *type, struct text *text);
// "const float (*name)[3]". The name may be NULL.
void type_declare(const struct type *type, const char *name, struct text *text);

#endif
