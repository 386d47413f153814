// Builds with libdwarf 20210528 and with 0.9 and later.
#include "dwarf/die.h"

#include "dwarf/units.h"

#include <libdwarf.h>

#ifdef DW_LIBDWARF_VERSION_MAJOR
typedef Dwarf_Unsigned section_number;
typedef Dwarf_Obj_Access_Section_a access_section;
typedef Dwarf_Obj_Access_Interface_a access_interface;
#else
typedef Dwarf_Half section_number;
typedef Dwarf_Obj_Access_Section access_section;
typedef Dwarf_Obj_Access_Interface access_interface;
#define dwarf_dealloc_loc_head_c dwarf_loc_head_c_dealloc
#endif

// libdwarf is shown these and nothing else.
static const char *const section_names[] = {"", ".debug_info", ".debug_abbrev", ".debug_loc", ".debug_str"};

enum { DEEPEST_NAMESPACE = 64 };

struct die_reader {
    const struct image *image;
    struct span sections[COUNT_OF(section_names)];
    access_interface interface;
    Dwarf_Debug debug;
    Dwarf_Error error;
    // The search for subprograms: the next entry to look at, at each level that it is inside.
    Dwarf_Die pending[DEEPEST_NAMESPACE];
    size_t pending_count;
    bool searched_all;
    uint64_t next_unit;
    ARRAY(uint64_t) units; // the offsets of their own entries
    uint8_t *own_entries;  // a copy of .debug_info, when it has several units: a damaged one is blanked in it
};

static int describe_section(void *object, section_number number, access_section *section, int *error)
{
    const struct die_reader *reader = object;
    *error = 0;
#ifdef DW_LIBDWARF_VERSION_MAJOR
    *section = (access_section){.as_name = section_names[number], .as_size = reader->sections[number].size};
#else
    *section = (access_section){.name = section_names[number], .size = reader->sections[number].size};
#endif
    return DW_DLV_OK;
}

static int load_section(void *object, section_number number, Dwarf_Small **bytes, int *error)
{
    *error = 0;
    *bytes = (Dwarf_Small *)((const struct die_reader *)object)->sections[number].bytes;
    return *bytes ? DW_DLV_OK : DW_DLV_NO_ENTRY;
}

#define CONSTANT_METHOD(type, name, value) \
    static type name(void *object)         \
    {                                      \
        (void)object;                      \
        return value;                      \
    }
CONSTANT_METHOD(Dwarf_Small, length_size, 4)
CONSTANT_METHOD(Dwarf_Small, pointer_size, 8)
CONSTANT_METHOD(Dwarf_Unsigned, section_count, COUNT_OF(section_names))

#ifdef DW_LIBDWARF_VERSION_MAJOR
CONSTANT_METHOD(Dwarf_Small, byte_order, DW_END_little)

// libdwarf refuses sections that are not smaller than this, and sizes a table by it.
static Dwarf_Unsigned file_size(void *object)
{
    const struct die_reader *reader = object;
    Dwarf_Unsigned size = 4096;
    for (size_t i = 0; i < COUNT_OF(reader->sections); i++)
        size += 2 * reader->sections[i].size;
    return size;
}

static const Dwarf_Obj_Access_Methods_a methods = {
    .om_get_section_info = describe_section,
    .om_get_byte_order = byte_order,
    .om_get_length_size = length_size,
    .om_get_pointer_size = pointer_size,
    .om_get_filesize = file_size,
    .om_get_section_count = section_count,
    .om_load_section = load_section,
};
#else
CONSTANT_METHOD(Dwarf_Endianness, byte_order, DW_OBJECT_LSB)
static const Dwarf_Obj_Access_Methods methods = {describe_section, byte_order,   length_size, pointer_size,
                                                 section_count,    load_section, NULL};
#endif

// Whether a call gave its result. An error is noted and freed.
#define OK(reader, call) (heap_watch(), take_result(reader, call))
static bool take_result(struct die_reader *reader, int result)
{
    heap_end_watch();
    if (result == DW_DLV_ERROR) {
        image_damaged(reader->image, ".debug_info", dwarf_errmsg(reader->error));
        if (reader->debug)
            dwarf_dealloc_error(reader->debug, reader->error);
        else
            dwarf_dealloc(NULL, reader->error, DW_DLA_ERROR);
        reader->error = NULL;
    }
    return result == DW_DLV_OK;
}

static void copy_if_several_units(struct die_reader *reader)
{
    struct span *entries = &reader->sections[1];
    if (unit_after(*entries, 0) == entries->size || !(reader->own_entries = heap_bytes(entries->size)))
        return;
    entries->bytes = memcpy(reader->own_entries, entries->bytes, entries->size);
}

struct die_reader *die_reader_open(const struct image *image)
{
    if (!image_data(image, ".debug_info").size)
        return NULL;
    struct die_reader *reader = heap_alloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->image = image;
    for (size_t i = 1; i < COUNT_OF(section_names); i++)
        reader->sections[i] = image_data(image, section_names[i]);
    copy_if_several_units(reader);
    reader->interface = (access_interface){reader, &methods};
    if (OK(reader, dwarf_object_init_b(&reader->interface, NULL, NULL, DW_GROUPNUMBER_ANY, &reader->debug,
                                       &reader->error)))
        return reader;
    free(reader->own_entries);
    free(reader);
    return NULL;
}

void die_reader_close(struct die_reader *reader)
{
    if (!reader)
        return;
#ifdef DW_LIBDWARF_VERSION_MAJOR
    dwarf_object_finish(reader->debug);
#else
    dwarf_object_finish(reader->debug, &reader->error);
#endif
    free(reader->units.items);
    free(reader->own_entries);
    free(reader);
}

static bool is_block(Dwarf_Half form)
{
    return form == DW_FORM_block || form == DW_FORM_block1 || form == DW_FORM_block2 ||
           form == DW_FORM_block4;
}

static struct span read_block(struct die_reader *reader, Dwarf_Attribute attribute)
{
    Dwarf_Block *block;
    if (!OK(reader, dwarf_formblock(attribute, &block, &reader->error)))
        return (struct span){0};
    struct span bytes = {block->bl_data, block->bl_len};
    dwarf_dealloc(reader->debug, block, DW_DLA_BLOCK);
    return bytes;
}

static struct optional read_number(struct die_reader *reader, Dwarf_Attribute attribute, Dwarf_Half form)
{
    Dwarf_Unsigned value = 0;
    Dwarf_Signed signed_value = 0;
    Dwarf_Bool flag = 0;
    int result = DW_DLV_NO_ENTRY;
    heap_watch();
    if (form == DW_FORM_addr)
        result = dwarf_formaddr(attribute, &value, &reader->error);
    else if (form == DW_FORM_sdata)
        result = dwarf_formsdata(attribute, &signed_value, &reader->error);
    else if (form == DW_FORM_flag || form == DW_FORM_flag_present)
        result = dwarf_formflag(attribute, &flag, &reader->error);
    else if (form == DW_FORM_udata || form == DW_FORM_data1 ||
             (form >= DW_FORM_data2 && form <= DW_FORM_data8))
        result = dwarf_formudata(attribute, &value, &reader->error);
    else if (form == DW_FORM_sec_offset || (form >= DW_FORM_ref_addr && form <= DW_FORM_ref_udata))
        result = dwarf_global_formref(attribute, &value, &reader->error);
    return (struct optional){take_result(reader, result), value | (uint64_t)signed_value | (flag != 0)};
}

static const char *read_string(struct die_reader *reader, Dwarf_Attribute attribute)
{
    char *string;
    return OK(reader, dwarf_formstring(attribute, &string, &reader->error)) ? string : NULL;
}

// Absent for a virtual base, whose place takes an expression that reads the object.
static struct optional read_member_offset(struct die_reader *reader, Dwarf_Attribute attribute)
{
    struct cursor cursor = cursor_at(read_block(reader, attribute), 0);
    bool simple = cursor_u8(&cursor) == DW_OP_plus_uconst;
    uint64_t offset = cursor_uleb(&cursor);
    return (struct optional){simple && !cursor.overrun && !cursor_left(&cursor), offset};
}

static void store_number(struct die *die, Dwarf_Half name, struct optional number)
{
    static const struct {
        Dwarf_Half name;
        size_t field;
    } optional_fields[] =
        {
            {DW_AT_low_pc, offsetof(struct die, low_pc)},
            {DW_AT_high_pc, offsetof(struct die, high_pc)},
            {DW_AT_ranges, offsetof(struct die, ranges)},
            {DW_AT_byte_size, offsetof(struct die, byte_size)},
            {DW_AT_bit_size, offsetof(struct die, bit_size)},
            {DW_AT_bit_offset, offsetof(struct die, bit_offset)},
            {DW_AT_data_bit_offset, offsetof(struct die, data_bit_offset)},
            {DW_AT_data_member_location, offsetof(struct die, member_offset)},
            {DW_AT_count, offsetof(struct die, count)},
            {DW_AT_lower_bound, offsetof(struct die, lower_bound)},
            {DW_AT_discr_value, offsetof(struct die, discriminant)},
            {DW_AT_upper_bound, offsetof(struct die, upper_bound)},
            {DW_AT_const_value, offsetof(struct die, constant)},
        },
      plain_fields[] = {
          {DW_AT_type, offsetof(struct die, type)},
          {DW_AT_abstract_origin, offsetof(struct die, origin)},
          {DW_AT_specification, offsetof(struct die, origin)},
          {DW_AT_discr, offsetof(struct die, selector)},
          {DW_AT_encoding, offsetof(struct die, encoding)},
          {DW_AT_address_class, offsetof(struct die, address_class)},
          {DW_AT_call_file, offsetof(struct die, call_file)},
          {DW_AT_call_line, offsetof(struct die, call_line)},
          {DW_AT_call_column, offsetof(struct die, call_column)},
      };
    for (size_t i = 0; i < COUNT_OF(optional_fields); i++)
        if (optional_fields[i].name == name)
            memcpy((char *)die + optional_fields[i].field, &number, sizeof number);
    for (size_t i = 0; i < COUNT_OF(plain_fields); i++)
        if (plain_fields[i].name == name)
            memcpy((char *)die + plain_fields[i].field, &number.value, sizeof number.value);
    die->is_declaration |= name == DW_AT_declaration && number.value;
    die->is_artificial |= name == DW_AT_artificial && number.value;
}

// A size or a bound may be an expression, or refer to a variable.
static bool is_unsupported(Dwarf_Half name, Dwarf_Half form)
{
    if (name == DW_AT_count || name == DW_AT_lower_bound || name == DW_AT_upper_bound ||
        name == DW_AT_byte_size)
        return is_block(form) || form == DW_FORM_exprloc ||
               (form >= DW_FORM_ref_addr && form <= DW_FORM_ref_udata);
    return name == DW_AT_data_location || name == DW_AT_byte_stride || name == DW_AT_bit_stride ||
           name == DW_AT_discr_list || name == DW_AT_ordering || name == DW_AT_endianity;
}

static void read_attribute(struct die_reader *reader, Dwarf_Attribute attribute, struct die *die,
                           bool *high_is_size)
{
    Dwarf_Half name, form;
    if (!OK(reader, dwarf_whatattr(attribute, &name, &reader->error)) ||
        !OK(reader, dwarf_whatform(attribute, &form, &reader->error)))
        return;
    *high_is_size |= name == DW_AT_high_pc && form != DW_FORM_addr;
    if (name == DW_AT_name)
        die->name = read_string(reader, attribute);
    else if (name == DW_AT_MIPS_linkage_name || name == DW_AT_linkage_name)
        die->linkage_name = read_string(reader, attribute);
    else if (name == DW_AT_location)
        die->has_location = true;
    else if (is_unsupported(name, form))
        die->unsupported = name;
    else if (name == DW_AT_const_value && is_block(form))
        die->constant_bytes = read_block(reader, attribute);
    else if (name == DW_AT_data_member_location && is_block(form))
        die->member_offset = read_member_offset(reader, attribute);
    else if (name != DW_AT_decl_file && name != DW_AT_decl_line)
        store_number(die, name, read_number(reader, attribute, form));
    if (name == DW_AT_data_member_location && !die->member_offset.present && die->tag == DW_TAG_member)
        die->unsupported = name;
}

static bool read_entry(struct die_reader *reader, Dwarf_Die entry, struct die *die)
{
    Dwarf_Half tag;
    Dwarf_Off offset;
    if (!OK(reader, dwarf_tag(entry, &tag, &reader->error)) ||
        !OK(reader, dwarf_dieoffset(entry, &offset, &reader->error)))
        return false;
    *die = (struct die){.offset = offset, .tag = tag};
    Dwarf_Attribute *attributes;
    Dwarf_Signed count;
    bool high_is_size = false;
    heap_watch();
    int result = dwarf_attrlist(entry, &attributes, &count, &reader->error);
    if (!take_result(reader, result))
        return result == DW_DLV_NO_ENTRY;
    for (Dwarf_Signed i = 0; i < count; i++) {
        read_attribute(reader, attributes[i], die, &high_is_size);
        dwarf_dealloc_attribute(attributes[i]);
    }
    dwarf_dealloc(reader->debug, attributes, DW_DLA_LIST);
    if (high_is_size)
        die->high_pc.value += die->low_pc.value;
    return true;
}

static Dwarf_Die entry_at(struct die_reader *reader, uint64_t offset)
{
    Dwarf_Die entry;
    if (offset >= reader->sections[1].size) {
        image_damaged(reader->image, ".debug_info", "an entry refers to one outside the section");
        return NULL;
    }
    return OK(reader, dwarf_offdie_b(reader->debug, offset, true, &entry, &reader->error)) ? entry : NULL;
}

static Dwarf_Die first_child(struct die_reader *reader, Dwarf_Die entry)
{
    Dwarf_Die child;
    return OK(reader, dwarf_child(entry, &child, &reader->error)) ? child : NULL;
}

// Frees `entry`. From NULL it gives the current unit's own entry.
static Dwarf_Die step_to_sibling(struct die_reader *reader, Dwarf_Die entry)
{
    Dwarf_Die sibling;
    bool found = OK(reader, dwarf_siblingof_b(reader->debug, entry, true, &sibling, &reader->error));
    if (entry)
        dwarf_dealloc_die(entry);
    return found ? sibling : NULL;
}

bool die_read(struct die_reader *reader, uint64_t offset, struct die *die)
{
    Dwarf_Die entry = entry_at(reader, offset);
    if (!entry)
        return false;
    bool read = read_entry(reader, entry, die);
    dwarf_dealloc_die(entry);
    return read;
}

void die_visit_children(struct die_reader *reader, uint64_t offset, die_visitor *visit, void *context)
{
    Dwarf_Die parent = entry_at(reader, offset);
    if (!parent)
        return;
    Dwarf_Die child = first_child(reader, parent);
    dwarf_dealloc_die(parent);
    for (struct die die; child; child = step_to_sibling(reader, child))
        if (read_entry(reader, child, &die) && !visit(context, &die)) {
            dwarf_dealloc_die(child);
            return;
        }
}

static void search_inside(struct die_reader *reader, Dwarf_Die entry)
{
    Dwarf_Die child = reader->pending_count < DEEPEST_NAMESPACE ? first_child(reader, entry) : NULL;
    if (child)
        reader->pending[reader->pending_count++] = child;
}

static int read_unit_header(struct die_reader *reader)
{
    Dwarf_Unsigned next = reader->next_unit;
    Dwarf_Half type;
    heap_watch();
    int result = dwarf_next_cu_header_d(reader->debug, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                        &next, &type, &reader->error);
    if (take_result(reader, result))
        reader->next_unit = next;
    return result;
}

// libdwarf cannot step over a unit that it rejects.
static void search_next_unit(struct die_reader *reader)
{
    int result = read_unit_header(reader);
    if (result == DW_DLV_ERROR && reader->own_entries &&
        unit_blank(reader->own_entries, reader->sections[1].size, reader->next_unit))
        result = read_unit_header(reader);
    reader->searched_all = result != DW_DLV_OK;
    Dwarf_Die unit = reader->searched_all ? NULL : step_to_sibling(reader, NULL);
    Dwarf_Off offset;
    if (unit) {
        if (OK(reader, dwarf_dieoffset(unit, &offset, &reader->error)))
            ARRAY_ADD(&reader->units, offset);
        search_inside(reader, unit);
        dwarf_dealloc_die(unit);
    }
}

void die_visit_subprograms(struct die_reader *reader, die_visitor *visit, void *context)
{
    for (bool go_on = true; go_on && !reader->searched_all;) {
        if (reader->pending_count == 0) {
            search_next_unit(reader);
            continue;
        }
        size_t level = reader->pending_count - 1;
        Dwarf_Die entry = reader->pending[level];
        if (!entry) {
            reader->pending_count--;
            continue;
        }
        Dwarf_Half tag = 0;
        struct die die;
        OK(reader, dwarf_tag(entry, &tag, &reader->error));
        if (tag == DW_TAG_subprogram && read_entry(reader, entry, &die))
            go_on = visit(context, &die);
        else if (tag == DW_TAG_namespace || tag == DW_TAG_module)
            search_inside(reader, entry);
        reader->pending[level] = step_to_sibling(reader, entry);
    }
}

void die_visit_units(struct die_reader *reader, die_visitor *visit, void *context)
{
    for (size_t i = 0; i < reader->units.count; i++)
        die_visit_children(reader, reader->units.items[i], visit, context);
}

static bool read_operations(struct die_reader *reader, Dwarf_Locdesc_c description,
                            struct located_range *range, struct arena *arena)
{
    struct operation *operations = ARENA_NEW(arena, struct operation, range->operation_count);
    range->operations = operations;
    for (size_t i = 0; operations && i < range->operation_count; i++) {
        Dwarf_Unsigned first, second, third, offset;
        if (!OK(reader, dwarf_get_location_op_value_c(description, i, &operations[i].code, &first, &second,
                                                      &third, &offset, &reader->error)))
            return false;
        operations[i].operands[0] = first;
        operations[i].operands[1] = second;
    }
    return operations != NULL;
}

static bool read_range(struct die_reader *reader, Dwarf_Loc_Head_c head, size_t number,
                       struct located_range *range, struct arena *arena)
{
    Dwarf_Small kind, source;
    Dwarf_Unsigned raw_low, raw_high, count, expression_offset, entry_offset;
    Dwarf_Addr low, high;
    Dwarf_Bool no_addresses;
    Dwarf_Locdesc_c description;
    if (!OK(reader, dwarf_get_locdesc_entry_d(head, number, &kind, &raw_low, &raw_high, &no_addresses, &low,
                                              &high, &count, &description, &source, &expression_offset,
                                              &entry_offset, &reader->error)))
        return false;
    if (source == DW_LKIND_expression)
        *range = (struct located_range){0, UINT64_MAX, NULL, count};
    else if (kind != DW_LLE_end_of_list && kind != DW_LLE_base_address && !no_addresses)
        *range = (struct located_range){low, high, NULL, count};
    return read_operations(reader, description, range, arena);
}

struct location die_location(struct die_reader *reader, uint64_t offset, unsigned attribute,
                             struct arena *arena)
{
    Dwarf_Die entry = entry_at(reader, offset);
    if (!entry)
        return (struct location){.damaged = true};
    struct location location = {0};
    Dwarf_Attribute found;
    if (OK(reader, dwarf_attr(entry, (Dwarf_Half)attribute, &found, &reader->error))) {
        Dwarf_Loc_Head_c head;
        Dwarf_Unsigned count;
        heap_watch();
        int result = dwarf_get_loclist_c(found, &head, &count, &reader->error);
        location.damaged = result == DW_DLV_ERROR;
        if (take_result(reader, result)) {
            struct located_range *ranges = ARENA_NEW(arena, struct located_range, count);
            while (ranges && location.range_count < count &&
                   read_range(reader, head, location.range_count, &ranges[location.range_count], arena))
                location.range_count++;
            location.ranges = ranges;
            location.damaged = location.range_count < count;
            dwarf_dealloc_loc_head_c(head);
        }
        dwarf_dealloc_attribute(found);
    }
    dwarf_dealloc_die(entry);
    return location;
}

const char *construct_name(enum construct kind, unsigned code)
{
    static int (*const lookups[])(unsigned, const char **) = {dwarf_get_TAG_name, dwarf_get_AT_name,
                                                              dwarf_get_OP_name, dwarf_get_ATE_name};
    const char *name = NULL;
    return lookups[kind](code, &name) == DW_DLV_OK ? name : "a vendor's extension of DWARF";
}
