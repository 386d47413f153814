// The members of a type, which are read on first use.
#include "cubin/names.h"
#include "dwarf/types.h"

struct member_list {
    struct type_table *table;
    ARRAY(struct member) members;
    // Inside a variant part.
    const struct member *selector;
    struct optional selected_by;
};

static void place_bit_field(struct member *member, const struct die *die)
{
    member->bit_count = die->bit_size.value;
    if (die->data_bit_offset.present) {
        member->first_bit = die->data_bit_offset.value;
    } else if (die->bit_offset.present) {
        // Counted from the storage unit's most significant bit.
        uint64_t unit = die->byte_size.present ? die->byte_size.value : member->type->size;
        member->first_bit = unit * 8 - die->bit_offset.value - member->bit_count;
    }
    member->first_bit += member->offset * 8;
    member->offset = member->first_bit / 8;
    member->first_bit %= 8;
}

static struct member member_of(struct type_table *table, const struct die *die)
{
    const char *demangled =
        die->tag == DW_TAG_enumerator && die->name ? demangle(&table->arena, die->name, false) : NULL;
    struct member member = {
        .name = demangled ? demangled : die->name,
        .type = die->unsupported
                    ? type_unsupported(table, construct_name(CONSTRUCT_ATTRIBUTE, die->unsupported))
                    : type_at(table, die->type),
        .offset = die->tag == DW_TAG_enumerator ? die->constant.value : die->member_offset.value,
        .is_base = die->tag == DW_TAG_inheritance,
        .place_unknown = die->tag == DW_TAG_inheritance && !die->member_offset.present,
        .is_artificial = die->is_artificial};
    if (die->bit_size.value)
        place_bit_field(&member, die);
    return member;
}

static void add_unsupported(struct member_list *list, enum construct kind, unsigned code)
{
    ARRAY_ADD(&list->members,
              ((struct member){.type = type_unsupported(list->table, construct_name(kind, code))}));
}

static bool add_member(void *context, const struct die *die);

static bool add_variant(void *context, const struct die *die)
{
    struct member_list *list = context;
    list->selected_by = die->discriminant;
    if (die->tag == DW_TAG_variant && die->unsupported)
        add_unsupported(list, CONSTRUCT_ATTRIBUTE, die->unsupported);
    else if (die->tag == DW_TAG_variant)
        die_visit_children(list->table->reader, die->offset, add_member, list);
    return true;
}

// The selector is a member of the struct, or of the part.
static void add_variant_part(struct member_list *list, const struct die *part)
{
    struct die die;
    if (list->selector || !part->selector || !die_read(list->table->reader, part->selector, &die)) {
        add_unsupported(list, CONSTRUCT_TAG, part->tag);
        return;
    }
    struct member selector = member_of(list->table, &die);
    if ((list->selector = arena_copy(&list->table->arena, &selector, 1, sizeof selector)))
        die_visit_children(list->table->reader, part->offset, add_variant, list);
    list->selector = NULL;
}

static bool add_member(void *context, const struct die *die)
{
    struct member_list *list = context;
    bool is_padding = die->bit_size.present && die->bit_size.value == 0;
    if (die->tag == DW_TAG_variant_part) {
        add_variant_part(list, die);
    } else if ((die->tag == DW_TAG_member && !die->is_declaration && !is_padding) ||
               die->tag == DW_TAG_inheritance || die->tag == DW_TAG_enumerator ||
               die->tag == DW_TAG_formal_parameter) {
        struct member member = member_of(list->table, die);
        member.selector = list->selector;
        member.selected_by = list->selected_by;
        ARRAY_ADD(&list->members, member);
    } else if (die->member_offset.present && die->tag != DW_TAG_member) {
        add_unsupported(list, CONSTRUCT_TAG, die->tag);
    }
    return !heap_ran_out();
}

size_t type_members(const struct type *type, const struct member **members)
{
    if (!type->members && type->table) {
        struct member_list list = {.table = type->table};
        die_visit_children(type->table->reader, type->entry, add_member, &list);
        struct type *cache = (struct type *)type;
        cache->members =
            arena_copy(&type->table->arena, list.members.items, list.members.count, sizeof **members);
        cache->member_count = cache->members ? list.members.count : 0;
        free(list.members.items);
    }
    *members = type->members;
    return type->member_count;
}

const struct member *type_member(const struct type *type, const char *name)
{
    const struct member *members = NULL;
    for (size_t i = 0, count = type->kind == TYPE_STRUCT ? type_members(type, &members) : 0; i < count; i++)
        if (same_text(members[i].name, name))
            return &members[i];
    return NULL;
}

// An empty base shares its byte with another member.
const struct member *type_member_at(const struct type *type, uint64_t offset)
{
    const struct member *members = NULL, *largest = NULL;
    size_t count = type->kind == TYPE_STRUCT ? type_members(type, &members) : 0;
    for (const struct member *one = members; one && one < members + count; one++)
        if (offset - one->offset < one->type->size && !one->bit_count && !one->place_unknown &&
            !one->selector && (!largest || one->type->size >= largest->type->size))
            largest = one;
    return largest;
}

bool type_is_variant(const struct type *type)
{
    const struct member *members = NULL;
    size_t count = type->kind == TYPE_STRUCT ? type_members(type, &members) : 0, variants = 0;
    for (size_t i = 0; i < count; i++) {
        if (!members[i].selector && !members[i].is_artificial)
            return false;
        variants += members[i].selector != NULL;
    }
    return variants != 0;
}
