#include "eval/notation.h"

#include "eval/scalars.h"

// As in gdb: longer arrays are cut, and longer runs of one element are counted.
enum { MOST_ELEMENTS = 200, LONGEST_RUN = 10, MOST_NESTING = 20, MOST_READS = 1 << 20 };
enum { LONGEST_LISTING = 64 << 20 };

struct printer {
    struct program *program;
    const struct machine *machine;
    const struct place *place;
    struct text *text;
    size_t reads, known_reads, end;
    enum availability missing;
    unsigned depth;
    char format;
};

// A part of a value.
struct part {
    const struct value *value;
    const struct type *type; // resolved
    uint64_t offset;
    unsigned first_bit, bit_count;
};

static void print_part(struct printer *printer, struct part part);

const char *availability_words(enum availability state)
{
    static const char *const words[] = {"known", "optimized out", "not dumped", "unreadable"};
    return words[state];
}

static void print_missing(struct printer *printer, enum availability state)
{
    printer->missing = MAX(printer->missing, state);
    text_printf(printer->text, "<%s>", availability_words(state));
}

static void tell_unsupported(struct program *program, const char *construct)
{
    if (construct)
        damage_note(&program->notices, "some values are unreadable, since this version cannot follow %s",
                    construct);
}

static bool is_exhausted(const struct printer *printer)
{
    return printer->reads >= MOST_READS || printer->text->length >= printer->end;
}

static enum availability read_bytes(struct printer *printer, const struct value *value, uint64_t offset,
                                    uint64_t size, void *buffer)
{
    printer->reads++;
    return value_read(printer->machine, value, offset, size, buffer);
}

// Says so when the bits are missing.
static bool read_number(struct printer *printer, struct part part, bool is_signed, unsigned __int128 *number)
{
    uint64_t width = part.bit_count ? part.bit_count : part.type->size * 8;
    printer->reads++;
    enum availability state = part.type->size > sizeof *number
                                  ? UNREADABLE
                                  : value_read_bits(printer->machine, part.value, part.offset, part.first_bit,
                                                    width, is_signed, number);
    if (state != KNOWN) {
        print_missing(printer, state);
        return false;
    }
    printer->known_reads++;
    return true;
}

// Returns how many characters it left out.
static size_t print_characters(struct text *text, const uint8_t *characters, size_t length)
{
    bool quoted = false;
    size_t at = 0;
    for (size_t printed = 0, run; at < length && printed < MOST_ELEMENTS; at += run, printed += run) {
        for (run = 1; at + run < length && characters[at + run] == characters[at];)
            run++;
        bool counted = run > LONGEST_RUN;
        run = counted ? run : MIN(run, MOST_ELEMENTS - printed);
        if (counted || !quoted)
            text_printf(text, "%s%s%s", quoted ? "\"" : "", at ? ", " : "", counted ? "'" : "\"");
        quoted = !counted;
        for (size_t i = 0; i < (counted ? 1 : run); i++)
            add_escaped(text, characters[at], counted ? '\'' : '"');
        if (counted)
            text_printf(text, "' <repeats %zu times>", run);
    }
    text_add(text, quoted ? "\"" : length ? "" : "\"\"");
    return length - at;
}

static void print_string_at(struct printer *printer, struct address address)
{
    uint8_t characters[MOST_ELEMENTS];
    struct value string = {.address = address};
    size_t length = 0;
    enum availability state = KNOWN;
    while (length < MOST_ELEMENTS &&
           (state = read_bytes(printer, &string, length, 1, &characters[length])) == KNOWN &&
           characters[length])
        length++;
    if (state != KNOWN && length == 0)
        return;
    text_add(printer->text, " ");
    print_characters(printer->text, characters, length);
    uint8_t next = 1;
    if (length == MOST_ELEMENTS)
        read_bytes(printer, &string, length, 1, &next);
    if (state != KNOWN || (length == MOST_ELEMENTS && next))
        text_add(printer->text, "...");
}

static void print_symbol_at(struct printer *printer, uint64_t pointer)
{
    if (!printer->place->binary)
        return;
    const struct image *image = printer->place->binary->image;
    const struct symbol *symbol = image_function_at(image, pointer);
    if (!symbol)
        symbol = image_object_at(image, pointer);
    // Strings and other things that the compiler made have names that say nothing.
    const struct names *names =
        symbol && !starts_with(symbol->name, "$str") ? program_names(printer->program, symbol->name) : NULL;
    if (!names)
        return;
    text_printf(printer->text, " <%s", names->demangled);
    if (pointer != symbol->address)
        text_printf(printer->text, "+%" PRIu64, pointer - symbol->address);
    text_add(printer->text, ">");
}

static void print_pointer(struct printer *printer, const struct type *type, uint64_t pointer)
{
    const struct type *target = type_resolve(type->target);
    text_printf(printer->text, "%s0x%" PRIx64, type->kind == TYPE_REFERENCE ? "@" : "", pointer);
    if (type->kind == TYPE_REFERENCE) {
        struct value referent = {.type = target, .address = {SPACE_GENERIC, pointer}};
        // References inside a value can lead on for ever.
        if (printer->depth > 1)
            return;
        text_add(printer->text, ": ");
        // It stands for what it refers to, so it is known only if that is.
        size_t start = printer->text->length, known = --printer->known_reads;
        print_part(printer, (struct part){.value = &referent, .type = target});
        if (printer->known_reads == known && printer->missing != KNOWN) {
            text_truncate(printer->text, start);
            print_missing(printer, printer->missing);
        }
        return;
    }
    if (type->space <= SPACE_GLOBAL)
        print_symbol_at(printer, pointer);
    if (target->kind == TYPE_CHARACTER && pointer)
        print_string_at(printer, (struct address){type->space, pointer});
}

static void print_as(struct printer *printer, const struct type *type, unsigned __int128 number)
{
    if (printer->format != 'a') {
        add_formatted(printer->text, type, number, printer->format);
        return;
    }
    add_formatted(printer->text, type, number, 'x');
    print_symbol_at(printer, (uint64_t)number);
}

static void print_scalar(struct printer *printer, struct part part)
{
    const struct type *type = part.type;
    struct text *text = printer->text;
    const struct float_format *format = float_format_of(type);
    unsigned __int128 number;
    bool is_signed = type_is_signed(type);
    bool is_natural = !printer->format || printer->format == 's' || type->kind == TYPE_REFERENCE;
    if (type->kind == TYPE_FLOAT && !format)
        print_missing(printer, UNREADABLE);
    else if (!read_number(printer, part, is_signed, &number))
        return;
    else if (!is_natural)
        print_as(printer, type, number);
    else if (format)
        add_float(text, format, (uint64_t)number);
    else if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        print_pointer(printer, type, (uint64_t)number);
    else if (type->kind == TYPE_ENUM)
        add_enum(text, type, (uint64_t)number);
    else if (type->kind == TYPE_BOOL && number <= 1)
        text_add(text, number ? "true" : "false");
    else
        add_formatted(text, type, number, (char)(type->kind == TYPE_CHARACTER ? 'c' : is_signed ? 'd' : 'u'));
}

static bool print_character_array(struct printer *printer, struct part part)
{
    enum { LONGEST = 1 << 16 };
    size_t length = MIN(part.type->count, LONGEST);
    uint8_t *characters = heap_bytes(length);
    bool readable = characters && read_bytes(printer, part.value, part.offset, length, characters) == KNOWN;
    if (readable) {
        printer->known_reads++;
        bool whole = length == part.type->count;
        if (print_characters(printer->text, characters, length - (whole && characters[length - 1] == 0)) ||
            !whole)
            text_add(printer->text, "...");
    }
    free(characters);
    return readable;
}

static bool same_bytes(struct printer *printer, struct part a, uint64_t other)
{
    uint8_t left[256], right[sizeof left];
    for (uint64_t done = 0; done < a.type->size; done += sizeof left) {
        uint64_t size = MIN(sizeof left, a.type->size - done);
        enum availability state = read_bytes(printer, a.value, a.offset + done, size, left);
        if (is_exhausted(printer) || state != read_bytes(printer, a.value, other + done, size, right) ||
            (state == KNOWN ? memcmp(left, right, size) != 0 : a.type->size > sizeof(uint64_t)))
            return false;
    }
    return a.type->size != 0;
}

static void print_array(struct printer *printer, struct part array)
{
    struct part element = {.value = array.value, .type = type_resolve(array.type->target)};
    uint64_t count = array.type->count, stride = element.type->size, index = 0;
    if (count == 0) { // only its address is known
        printer->known_reads++;
        text_printf(printer->text, "0x%" PRIx64, array.value->address.offset + array.offset);
        return;
    }
    if (element.type->kind == TYPE_CHARACTER && (!printer->format || printer->format == 's') &&
        print_character_array(printer, array))
        return;
    text_add(printer->text, "{");
    for (unsigned printed = 0; index < count && printed < MOST_ELEMENTS && !is_exhausted(printer);) {
        element.offset = array.offset + index * stride;
        uint64_t run = 1;
        while (index + run < count && same_bytes(printer, element, element.offset + run * stride))
            run++;
        text_add(printer->text, index ? ", " : "");
        print_part(printer, element);
        if (run > LONGEST_RUN)
            text_printf(printer->text, " <repeats %" PRIu64 " times>", run);
        index += run > LONGEST_RUN ? run : 1;
        printed += run > LONGEST_RUN ? LONGEST_RUN : 1;
    }
    text_add(printer->text, index < count ? "...}" : "}");
}

static struct part member_part(struct part whole, const struct member *member)
{
    return (struct part){whole.value, type_resolve(member->type), whole.offset + member->offset,
                         (unsigned)member->first_bit, (unsigned)member->bit_count};
}

static bool is_placed(const struct member *member)
{
    return !member->place_unknown && member->bit_count <= 64;
}

static bool has_members(const struct type *type)
{
    return (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) && !float_format_of(type);
}

// Of a variant part, only what exists now.
static enum availability is_shown(struct printer *printer, struct part whole, const struct member *member,
                                  bool *exists)
{
    printer->reads += member->selector && !member->selected_by.present ? whole.type->member_count : 0;
    return value_has_member(printer->machine, whole.value, whole.offset, whole.type, member, exists);
}

// A variable that changes its type is just the value that it has now.
static bool print_variant(struct printer *printer, struct part whole)
{
    const struct member *members, *current = NULL;
    enum availability state = KNOWN;
    if (!type_is_variant(whole.type))
        return false;
    for (size_t i = 0, count = type_members(whole.type, &members); i < count && !is_exhausted(printer); i++) {
        bool exists = false;
        if (members[i].selector && state == KNOWN)
            state = is_shown(printer, whole, &members[i], &exists);
        if (exists && current)
            return false;
        current = exists ? &members[i] : current;
    }
    if (state == KNOWN && current && is_placed(current))
        print_part(printer, member_part(whole, current));
    else
        print_missing(printer, state == KNOWN ? UNREADABLE : state);
    return true;
}

// A format letter asks for the descriptor's own fields.
static bool print_described_array(struct printer *printer, struct part part)
{
    struct array_layout layout;
    struct array array;
    if (printer->format ||
        !value_array(printer->machine, part.value, part.offset, part.type, &layout, &array))
        return false;
    printer->known_reads++;
    add_array_type(printer->text, &array);
    text_add(printer->text, " at ");
    add_array_place(printer->text, &array);
    return true;
}

static void print_members(struct printer *printer, struct part whole)
{
    if (print_variant(printer, whole) || print_described_array(printer, whole))
        return;
    const struct member *members;
    size_t count = type_members(whole.type, &members), i = 0, shown = 0;
    bool has_fields = false, exists = true;
    uint8_t byte;
    enum availability state =
        count || !whole.type->size ? KNOWN : read_bytes(printer, whole.value, whole.offset, 1, &byte);
    if (state != KNOWN) {
        print_missing(printer, state);
        return;
    }
    text_add(printer->text, "{");
    for (; i < count && !is_exhausted(printer); i++) {
        const struct member *member = &members[i];
        if ((state = is_shown(printer, whole, member, &exists)) == KNOWN && !exists)
            continue;
        text_add(printer->text, shown++ ? ", " : "");
        has_fields |= !member->is_base;
        if (member->is_base) {
            text_add(printer->text, "<");
            type_spell(member->type, printer->text);
            text_add(printer->text, "> = ");
        } else if (member->name) {
            text_printf(printer->text, "%s = ", member->name);
        }
        if (state == KNOWN && is_placed(member))
            print_part(printer, member_part(whole, member));
        else
            print_missing(printer, state == KNOWN ? UNREADABLE : state);
    }
    text_printf(printer->text, "%s}",
                i < count    ? "..."
                : has_fields ? ""
                : shown      ? ", <No data fields>"
                             : "<No data fields>");
}

static void print_part(struct printer *printer, struct part part)
{
    enum type_kind kind = part.type->kind;
    printer->reads++;
    printer->depth++;
    tell_unsupported(printer->program, part.type->unsupported);
    if (kind == TYPE_UNKNOWN || kind == TYPE_VOID || kind == TYPE_FUNCTION || part.type->incomplete)
        print_missing(printer, UNREADABLE);
    else if (!has_members(part.type) && kind != TYPE_ARRAY)
        print_scalar(printer, part);
    else if (printer->depth > MOST_NESTING)
        text_add(printer->text, "{...}");
    else if (has_members(part.type))
        print_members(printer, part);
    else
        print_array(printer, part);
    printer->depth--;
}

enum availability value_format(struct program *program, const struct machine *machine,
                               const struct place *place, const struct value *value, char format,
                               struct text *text)
{
    tell_unsupported(program, value->unsupported);
    if (value->state != KNOWN)
        return value->state;
    size_t start = text->length;
    struct printer printer = {program,         machine, place, text, .end = start + LIMIT_VALUE_TEXT,
                              .format = format};
    print_part(&printer, (struct part){.value = value, .type = type_resolve(value->type)});
    if (printer.known_reads || printer.missing == KNOWN)
        return KNOWN;
    if (text->length > start && text->bytes[start] != '@')
        text_truncate(text, start);
    return printer.missing;
}

static bool list_part(struct printer *printer, struct part part, struct text *path, unsigned depth)
{
    const struct member *members = NULL;
    uint64_t count = part.type->kind == TYPE_ARRAY ? part.type->count
                     : has_members(part.type)      ? type_members(part.type, &members)
                                                   : 0;
    if (count == 0) {
        text_printf(printer->text, "%s = ", text_string(path));
        print_part(printer, part);
        text_add(printer->text, "\n");
    }
    bool fits = depth < LIMIT_TYPE_DEPTH && !is_exhausted(printer);
    for (uint64_t i = 0, length = path->length; fits && i < count; i++) {
        bool exists = true;
        printer->reads++;
        if (!members) {
            const struct type *element = type_resolve(part.type->target);
            text_printf(path, "[%" PRIu64 "]", i);
            fits = list_part(printer, (struct part){part.value, element, part.offset + i * element->size},
                             path, depth + 1);
        } else if (is_placed(&members[i]) && is_shown(printer, part, &members[i], &exists) == KNOWN &&
                   exists) {
            if (members[i].name && !members[i].is_base)
                text_printf(path, ".%s", members[i].name);
            fits = list_part(printer, member_part(part, &members[i]), path, depth + 1);
        }
        text_truncate(path, length);
    }
    return fits;
}

bool value_list(struct program *program, const struct machine *machine, const struct place *place,
                const struct value *value, char format, struct text *text)
{
    struct printer printer = {program,    machine,         place, text, .end = LONGEST_LISTING,
                              .depth = 1, .format = format};
    struct text path = {0};
    bool fits =
        list_part(&printer, (struct part){.value = value, .type = type_resolve(value->type)}, &path, 0) &&
        !heap_ran_out();
    text_free(&path);
    return fits;
}
