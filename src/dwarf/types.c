#include "dwarf/types.h"

#include "cubin/names.h"

enum { MOST_DIMENSIONS = 32, POINTER_SIZE = 8 };

static const struct type void_type = {.kind = TYPE_VOID, .name = "void"};
static const struct type unknown_type = {.kind = TYPE_UNKNOWN, .name = "<unknown type>"};

// nvcc gives nested enums, their enumerators and some structs their mangled names.
static const char *readable_name(struct type_table *table, const char *name)
{
    const char *demangled = name ? demangle(&table->arena, name, false) : NULL;
    return demangled ? demangled : name;
}

static void read_base_type(struct type *type, const struct die *die)
{
    type->is_signed = die->encoding == DW_ATE_signed || die->encoding == DW_ATE_signed_char;
    if (die->encoding == DW_ATE_boolean)
        type->kind = TYPE_BOOL;
    else if (die->encoding == DW_ATE_float)
        type->kind = TYPE_FLOAT;
    else if (die->encoding >= DW_ATE_signed && die->encoding <= DW_ATE_unsigned_char)
        type->kind = type->size == 1 ? TYPE_CHARACTER : TYPE_INTEGER;
    else if (die->encoding == DW_ATE_UTF)
        type->kind = TYPE_INTEGER;
    else
        type->unsupported = construct_name(CONSTRUCT_ENCODING, (unsigned)die->encoding);
}

struct dimensions {
    uint64_t counts[MOST_DIMENSIONS];
    size_t count;
    unsigned unsupported;
};

static bool add_dimension(void *context, const struct die *die)
{
    struct dimensions *dimensions = context;
    if (die->tag == DW_TAG_subrange_type)
        dimensions->counts[dimensions->count++] =
            die->upper_bound.present ? die->upper_bound.value + 1 - die->lower_bound.value : die->count.value;
    dimensions->unsupported = die->unsupported ? die->unsupported : dimensions->unsupported;
    return dimensions->count < MOST_DIMENSIONS;
}

static void read_array(struct type_table *table, struct type *type, const struct die *die)
{
    struct dimensions dimensions = {0};
    die_visit_children(table->reader, die->offset, add_dimension, &dimensions);
    if (dimensions.unsupported) {
        type->unsupported = construct_name(CONSTRUCT_ATTRIBUTE, dimensions.unsupported);
        return;
    }
    const struct type *element = type_at(table, die->type);
    for (size_t i = MAX(dimensions.count, 1); i-- > 0;) {
        struct type *array = i ? ARENA_NEW(&table->arena, struct type, 1) : type;
        uint64_t size;
        if (!array || __builtin_mul_overflow(dimensions.counts[i], element->size, &size))
            return;
        *array =
            (struct type){.kind = TYPE_ARRAY, .size = size, .target = element, .count = dimensions.counts[i]};
        element = array;
    }
}

static void derive(struct type_table *table, struct type *type, const struct die *die, enum type_kind kind,
                   const char *name)
{
    type->target = type_at(table, die->type);
    type->kind = kind;
    type->name = name;
    type->size = kind == TYPE_POINTER || kind == TYPE_REFERENCE ? POINTER_SIZE : type->target->size;
}

static void read_type(struct type_table *table, struct type *type, const struct die *die)
{
    *type = (struct type){.name = readable_name(table, die->name),
                          .size = die->byte_size.value,
                          .table = table,
                          .entry = die->offset};
    if (die->unsupported) {
        type->unsupported = construct_name(CONSTRUCT_ATTRIBUTE, die->unsupported);
        return;
    }
    switch (die->tag) {
    case DW_TAG_base_type:
        read_base_type(type, die);
        break;
    case DW_TAG_unspecified_type:
        type->kind = TYPE_VOID;
        break;
    case DW_TAG_enumeration_type:
        type->kind = TYPE_ENUM;
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        type->kind = die->tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
        type->incomplete = die->is_declaration && !die->byte_size.present;
        break;
    case DW_TAG_array_type:
        read_array(table, type, die);
        break;
    case DW_TAG_pointer_type:
        derive(table, type, die, TYPE_POINTER, NULL);
        break;
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        derive(table, type, die, TYPE_REFERENCE, die->tag == DW_TAG_reference_type ? "&" : "&&");
        break;
    case DW_TAG_subroutine_type:
        derive(table, type, die, TYPE_FUNCTION, NULL);
        break;
    case DW_TAG_typedef:
        derive(table, type, die, TYPE_TYPEDEF, type->name);
        break;
    case DW_TAG_const_type:
        derive(table, type, die, TYPE_QUALIFIED, "const");
        break;
    case DW_TAG_volatile_type:
        derive(table, type, die, TYPE_QUALIFIED, "volatile");
        break;
    case DW_TAG_restrict_type:
        derive(table, type, die, TYPE_QUALIFIED, "restrict");
        break;
    case DW_TAG_atomic_type:
        derive(table, type, die, TYPE_QUALIFIED, "_Atomic");
        break;
    default:
        type->unsupported = construct_name(CONSTRUCT_TAG, die->tag);
        break;
    }
}

const struct type *type_at(struct type_table *table, uint64_t entry)
{
    if (entry == 0)
        return &void_type;
    const struct type *known = map_get(&table->by_entry, &entry, sizeof entry);
    if (known)
        return known;
    if (table->depth >= LIMIT_TYPE_DEPTH) {
        image_damaged(table->image, ".debug_info", "a type is nested too deeply, or contains itself");
        return &unknown_type;
    }
    struct die die;
    struct type *type = ARENA_NEW(&table->arena, struct type, 1);
    if (!type || !die_read(table->reader, entry, &die))
        return &unknown_type;
    // A type is filed only when it is whole, so no chain of targets can form a loop.
    table->depth++;
    read_type(table, type, &die);
    table->depth--;
    if (!map_get(&table->by_entry, &entry, sizeof entry))
        map_put(&table->by_entry, &entry, sizeof entry, type);
    return type;
}

const struct type *type_unsupported(struct type_table *table, const char *construct)
{
    struct type type = {.name = unknown_type.name, .unsupported = construct};
    const struct type *copy = arena_copy(&table->arena, &type, 1, sizeof type);
    return copy ? copy : &unknown_type;
}

void type_table_free(struct type_table *table)
{
    map_free(&table->by_entry, NULL);
    arena_free(&table->arena);
}

const struct type *type_resolve(const struct type *type)
{
    while (type->kind == TYPE_TYPEDEF || type->kind == TYPE_QUALIFIED)
        type = type->target;
    return type;
}
