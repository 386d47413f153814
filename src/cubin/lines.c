#include "cubin/lines.h"

#include <dwarf.h>

enum { LNE_INLINED_CALL = 0x90, LNE_FUNCTION_NAME = 0x91 };

struct line_unit {
    struct span program;
    uint8_t instruction_length, line_range, opcode_base;
    int8_t line_base;
    struct span operand_counts;
    ARRAY(struct source_file) files;
    uint64_t names_base; // in .debug_str
    uint64_t last_name;  // the highest name offset in use
    bool has_names, names_lost;
};

struct sequence {
    uint64_t start, end;
    size_t unit, program_offset, row_count;
    struct line_row *rows;
};

struct line_table {
    struct span strings;
    const char *label;
    struct damage *damage;
    struct arena arena;
    ARRAY(struct line_unit) units;
    ARRAY(struct sequence) sequences; // by start
};

struct machine {
    const struct line_unit *unit;
    struct cursor cursor;
    uint64_t address, file, line, column, context, name;
};

enum step { STEP_NOTHING, STEP_ROW, STEP_END_OF_SEQUENCE, STEP_STOP };

static void note_damage(struct line_table *table, const char *problem)
{
    damage_note(table->damage, "%s: .debug_line: %s", table->label, problem);
}

static struct machine start_machine(const struct line_unit *unit, size_t offset)
{
    return (struct machine){.unit = unit, .cursor = cursor_at(unit->program, offset), .file = 1, .line = 1};
}

static enum step run_extended(struct machine *machine)
{
    struct cursor operands = cursor_at(cursor_take(&machine->cursor, cursor_uleb(&machine->cursor)), 0);
    switch (cursor_u8(&operands)) {
    case DW_LNE_end_sequence:
        return STEP_END_OF_SEQUENCE;
    case DW_LNE_set_address:
        machine->address = cursor_unsigned(&operands, cursor_left(&operands));
        break;
    case LNE_INLINED_CALL:
        machine->context = cursor_uleb(&operands);
        machine->name = cursor_uleb(&operands);
        break;
    case LNE_FUNCTION_NAME:
        machine->name = cursor_uleb(&operands);
        break;
    default:
        break;
    }
    return STEP_NOTHING;
}

static enum step run_opcode(struct machine *machine)
{
    const struct line_unit *unit = machine->unit;
    struct cursor *cursor = &machine->cursor;
    uint8_t opcode = cursor_u8(cursor);
    if (opcode >= unit->opcode_base) {
        int special = opcode - unit->opcode_base;
        machine->address += (uint64_t)(special / unit->line_range) * unit->instruction_length;
        machine->line += (uint64_t)(unit->line_base + special % unit->line_range);
        return STEP_ROW;
    }
    switch (opcode) {
    case 0:
        return run_extended(machine);
    case DW_LNS_copy:
        return STEP_ROW;
    case DW_LNS_advance_pc:
        machine->address += cursor_uleb(cursor) * unit->instruction_length;
        break;
    case DW_LNS_advance_line:
        machine->line += cursor_sleb(cursor);
        break;
    case DW_LNS_set_file:
        machine->file = cursor_uleb(cursor);
        break;
    case DW_LNS_set_column:
        machine->column = cursor_uleb(cursor);
        break;
    case DW_LNS_const_add_pc:
        machine->address +=
            (uint64_t)((UINT8_MAX - unit->opcode_base) / unit->line_range) * unit->instruction_length;
        break;
    case DW_LNS_fixed_advance_pc:
        machine->address += cursor_u16(cursor);
        break;
    default:
        for (unsigned i = 0; i < unit->operand_counts.bytes[opcode - 1]; i++)
            cursor_uleb(cursor);
    }
    return STEP_NOTHING;
}

static enum step run_to_row(struct machine *machine)
{
    enum step step = STEP_NOTHING;
    while (step == STEP_NOTHING && cursor_left(&machine->cursor))
        step = run_opcode(machine);
    return step == STEP_NOTHING || machine->cursor.overrun ? STEP_STOP : step;
}

static bool read_files(struct line_table *table, struct line_unit *unit, struct cursor *header)
{
    ARRAY(const char *) directories = {0};
    const char *name;
    bool enough_memory = true;
    while (enough_memory && *(name = cursor_string(header))) {
        const char **slot = ARRAY_PUSH(&directories);
        if (slot)
            *slot = name;
        enough_memory = slot != NULL;
    }
    while (enough_memory && *(name = cursor_string(header))) {
        uint64_t directory = cursor_uleb(header), time = cursor_uleb(header);
        if (directory - 1 < directories.count && name[0] != '/')
            name = arena_printf(&table->arena, "%.*s/%s", PATH_MAX, directories.items[directory - 1], name);
        struct source_file *file = name ? ARRAY_PUSH(&unit->files) : NULL;
        if (file)
            *file = (struct source_file){name, cursor_uleb(header), time};
        enough_memory = file != NULL;
    }
    free(directories.items);
    return enough_memory;
}

// NULL, or what is wrong.
static const char *read_header(struct line_table *table, struct line_unit *unit, struct cursor body,
                               size_t offset_size)
{
    uint16_t version = cursor_u16(&body);
    if (version < 2 || version > 4)
        return "a unit is not DWARF 2, 3 or 4";
    struct cursor header = cursor_at(cursor_take(&body, cursor_unsigned(&body, offset_size)), 0);
    unit->instruction_length = cursor_u8(&header);
    cursor_take(&header, version >= 4 ? 2 : 1); // operations per instruction, and is_stmt
    unit->line_base = (int8_t)cursor_u8(&header);
    unit->line_range = cursor_u8(&header);
    unit->opcode_base = cursor_u8(&header);
    unit->operand_counts = cursor_take(&header, unit->opcode_base - 1U);
    if (!read_files(table, unit, &header))
        return "out of memory";
    if (header.overrun || unit->line_range == 0)
        return "a unit's header is damaged";
    unit->names_base = cursor_left(&header) >= sizeof(uint32_t) ? cursor_u32(&header) : 0;
    unit->program = cursor_take(&body, cursor_left(&body));
    return NULL;
}

static const char *index_sequences(struct line_table *table, struct line_unit *unit)
{
    struct machine machine = start_machine(unit, 0);
    struct sequence found = {.unit = (size_t)(unit - table->units.items)};
    for (enum step step; (step = run_to_row(&machine)) != STEP_STOP;) {
        if (step == STEP_ROW) {
            if (found.row_count++ == 0)
                found.start = machine.address;
            unit->has_names |= machine.context != 0;
            unit->last_name = MAX(unit->last_name, machine.name);
            continue;
        }
        found.end = machine.address;
        if (found.row_count && found.end > found.start) {
            struct sequence *sequence = ARRAY_PUSH(&table->sequences);
            if (!sequence)
                return "out of memory";
            *sequence = found;
        }
        found = (struct sequence){.unit = found.unit, .program_offset = machine.cursor.at};
        machine = start_machine(unit, machine.cursor.at);
    }
    return found.row_count || machine.cursor.overrun ? "a sequence is cut" : NULL;
}

// nvlink joins the objects' .debug_str sections and leaves every unit's base at 0. Each unit's names end
// where the next unit's begin, so the bases can be worked out, and checked against the section's size.
static void repair_name_bases(struct line_table *table)
{
    size_t users = 0;
    for (size_t i = 0; i < table->units.count; i++) {
        if (table->units.items[i].names_base)
            return;
        users += table->units.items[i].has_names;
    }
    if (users < 2)
        return;
    uint64_t base = 0;
    for (size_t i = 0; i < table->units.count; i++) {
        struct line_unit *unit = &table->units.items[i];
        if (!unit->has_names)
            continue;
        const char *last = span_string(table->strings, base + unit->last_name);
        unit->names_base = base;
        base = last ? base + unit->last_name + strlen(last) + 1 : UINT32_MAX;
    }
    for (size_t i = 0; i < table->units.count; i++)
        table->units.items[i].names_lost = base != table->strings.size && table->units.items[i].names_base;
}

struct line_table *line_table_open(struct span lines, struct span strings, const char *label,
                                   struct damage *damage)
{
    struct line_table *table = heap_alloc(1, sizeof *table);
    if (!table)
        return NULL;
    *table = (struct line_table){.strings = strings, .label = label, .damage = damage};
    for (struct cursor cursor = cursor_at(lines, 0); cursor_left(&cursor);) {
        size_t offset_size;
        struct cursor body = cursor_take_unit(&cursor, &offset_size);
        if (cursor.overrun)
            note_damage(table, "a unit is cut");
        if (!cursor_left(&body))
            continue;
        struct line_unit *unit = ARRAY_PUSH(&table->units);
        if (!unit)
            break;
        const char *problem = read_header(table, unit, body, offset_size);
        if (problem || (problem = index_sequences(table, unit)))
            note_damage(table, problem);
    }
    ARRAY_SORT(&table->sequences, compare_leading_u64);
    repair_name_bases(table);
    return table;
}

void line_table_close(struct line_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->units.count; i++)
        free(table->units.items[i].files.items);
    free(table->units.items);
    free(table->sequences.items);
    arena_free(&table->arena);
    free(table);
}

static const struct source_file *unit_file(const struct line_unit *unit, uint64_t number)
{
    return number - 1 < unit->files.count ? &unit->files.items[number - 1] : NULL;
}

static void decode_rows(struct line_table *table, struct sequence *sequence)
{
    const struct line_unit *unit = &table->units.items[sequence->unit];
    struct line_row *rows = ARENA_NEW(&table->arena, struct line_row, sequence->row_count);
    size_t *row_of_context = heap_alloc(sequence->row_count, sizeof *row_of_context);
    struct machine machine = start_machine(unit, sequence->program_offset);
    for (size_t i = 0; rows && row_of_context && i < sequence->row_count; i++) {
        run_to_row(&machine);
        rows[i] = (struct line_row){machine.address,
                                    unit_file(unit, machine.file),
                                    (uint32_t)machine.line,
                                    (uint32_t)machine.column,
                                    NULL,
                                    NULL};
        if (machine.context > i)
            note_damage(table, "a row is inlined into a later one");
        if (machine.context == 0 || machine.context > i)
            continue;
        // A context should be the call site's row number, but drifts on sm_90 and later. The call site is
        // always the row before the first use.
        if (!row_of_context[machine.context])
            row_of_context[machine.context] = i;
        rows[i].call_site = &rows[row_of_context[machine.context] - 1];
        rows[i].inlined_name =
            unit->names_lost ? NULL : span_string(table->strings, unit->names_base + machine.name);
    }
    sequence->rows = row_of_context ? rows : NULL;
    free(row_of_context);
}

static struct sequence *find_sequence(struct line_table *table, uint64_t address)
{
    size_t rank = ARRAY_RANK(&table->sequences, start, address);
    return rank && address < table->sequences.items[rank - 1].end ? &table->sequences.items[rank - 1] : NULL;
}

const struct line_row *line_table_find(struct line_table *table, uint64_t address)
{
    struct sequence *sequence = find_sequence(table, address);
    if (sequence && !sequence->rows)
        decode_rows(table, sequence);
    if (!sequence || !sequence->rows)
        return NULL;
    size_t rank = array_rank(sequence->rows, sequence->row_count, sizeof *sequence->rows,
                             offsetof(struct line_row, address), address);
    return rank ? &sequence->rows[rank - 1] : NULL;
}

const struct source_file *line_table_file(struct line_table *table, uint64_t address, uint64_t number)
{
    const struct sequence *sequence = find_sequence(table, address);
    return sequence ? unit_file(&table->units.items[sequence->unit], number) : NULL;
}
