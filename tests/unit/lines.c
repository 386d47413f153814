#include "unit.h"

#include "base/text.h"
#include "cubin/lines.h"

#include <dwarf.h>

enum { SET_CONTEXT = 0x90 };

struct row {
    uint8_t address, line, context, name;
};

struct fixture {
    struct text bytes;
    struct damage damage;
    struct line_table *table;
};

// One unit with one sequence, as ptxas lays it out. Addresses and lines are small enough for one byte.
static void build(struct fixture *fixture, const struct row *rows, size_t count, uint8_t end, size_t cut)
{
    static const char header[] = "\1\1\373\16\12\0\1\1\1\1\0\0\0\1src\0\0a.cu\0\1\0\0\0\0\0\0";
    static const char strings[] = "\0outer\0inner";
    struct text *bytes = &fixture->bytes;
    text_append(bytes, (const char[]){0, 0, 0, 0, 2, 0, sizeof header, 0, 0, 0}, 10);
    text_append(bytes, header, sizeof header);
    text_append(bytes, (const char[]){0, 9, DW_LNE_set_address, (char)rows->address, 0, 0, 0, 0, 0, 0, 0},
                11);
    struct row state = {rows->address, 1, 0, 0};
    for (size_t i = 0; i < count; state = rows[i++]) {
        text_append(bytes, (const char[]){0, 3, (char)SET_CONTEXT, (char)rows[i].context, (char)rows[i].name},
                    5);
        text_append(bytes,
                    (const char[]){DW_LNS_advance_pc, (char)(rows[i].address - state.address),
                                   DW_LNS_advance_line, (char)((rows[i].line - state.line) & 0x7f),
                                   DW_LNS_copy},
                    5);
    }
    text_append(bytes,
                (const char[]){DW_LNS_advance_pc, (char)(end - state.address), 0, 1, DW_LNE_end_sequence}, 5);
    bytes->bytes[0] = (char)(bytes->length - 4);
    fixture->table =
        line_table_open((struct span){(const uint8_t *)bytes->bytes, bytes->length - cut},
                        (struct span){(const uint8_t *)strings, sizeof strings}, "test", &fixture->damage);
}

static void release(struct fixture *fixture)
{
    line_table_close(fixture->table);
    text_free(&fixture->bytes);
}

static unsigned line_at(struct fixture *fixture, uint64_t address)
{
    const struct line_row *row = line_table_find(fixture->table, address);
    return row ? row->line : 0;
}

static const struct row plain_rows[] = {{0x38, 2}, {0x3e, 3}, {0x4c, 5}, {0x54, 6}, {0x60, 5}, {0x67, 8}};

static void an_address_between_rows_belongs_to_the_earlier(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    build(&fixture, plain_rows, COUNT_OF(plain_rows), 0x8e, 0);
    assert_int_equal(line_at(&fixture, 0x44), 3);
    assert_int_equal(line_at(&fixture, 0x60), 5);
    assert_int_equal(line_at(&fixture, 0x8e), 0);
    assert_int_equal(line_at(&fixture, 0x37), 0);
    assert_int_equal(line_at(&fixture, 0x38), 2);
    assert_int_equal(line_at(&fixture, 0x8d), 8);
    assert_string_equal(line_table_find(fixture.table, 0x44)->file->path, "src/a.cu");
    assert_int_equal(fixture.damage.count, 0);
    release(&fixture);
}

// From sm_90, ptxas leaves a row out of its numbering for each function placed inside a kernel.
static void contexts_that_drift_still_find_their_call_site(void **state)
{
    (void)state;
    static const struct row rows[] = {{0x10, 20},      {0x20, 30},      {0x30, 12},
                                      {0x30, 5, 2, 1}, {0x30, 2, 3, 7}, {0x40, 6, 2, 1}};
    struct fixture fixture = {0};
    build(&fixture, rows, COUNT_OF(rows), 0x50, 0);
    const struct line_row *row = line_table_find(fixture.table, 0x30);
    assert_int_equal(row->line, 2);
    assert_string_equal(row->inlined_name, "inner");
    assert_int_equal(row->call_site->line, 5);
    assert_string_equal(row->call_site->inlined_name, "outer");
    assert_int_equal(row->call_site->call_site->line, 12);
    assert_null(row->call_site->call_site->call_site);
    assert_int_equal(line_table_find(fixture.table, 0x40)->call_site->line, 12);
    release(&fixture);
}

static void a_cut_table_is_damage(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    build(&fixture, plain_rows, COUNT_OF(plain_rows), 0x8e, 9);
    assert_int_equal(line_at(&fixture, 0x70), 0);
    assert_int_not_equal(fixture.damage.count, 0);
    release(&fixture);
}

int run_line_tests(void)
{
    const struct CMUnitTest lines[] = {
        cmocka_unit_test(an_address_between_rows_belongs_to_the_earlier),
        cmocka_unit_test(contexts_that_drift_still_find_their_call_site),
        cmocka_unit_test(a_cut_table_is_damage),
    };
    return cmocka_run_group_tests(lines, NULL, NULL);
}
