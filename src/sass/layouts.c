#include "sass/layouts.h"

// clang-format off
#define FORM(number) (1 << (number))
enum {
    FORMS_B = FORM(1) | FORM(4) | FORM(5) | FORM(6), // B may be of any kind
    FORMS_C = FORM(2) | FORM(3) | FORM(7),           // C may
    FORMS_ALL = FORMS_B | FORMS_C,
};

#define A(flags) {SOURCE_A, flags}
#define B(flags) {SOURCE_B, flags}
#define C(flags) {SOURCE_C, flags}
#define REGISTER(first) {SOURCE_REGISTER, 0, first}
#define DATA(first) {SOURCE_DATA, 0, first}
#define NUMBER(first, count) {SOURCE_NUMBER, 0, first, count}
#define SKIP(first, count) {SOURCE_NUMBER, SKIPPED, first, count}
#define PREDICATE(first) {SOURCE_PREDICATE, 0, first}

#define MODIFIERS(...) (const struct modifier_field[]){__VA_ARGS__, {0}}
#define ALWAYS(name) {MODIFIER_##name}
#define IF_SET(bit, name) {MODIFIER_##name, bit, 1, 1}
#define IF_CLEAR(bit, name) {MODIFIER_##name, bit, 1, 0}
#define IF(first, count, value, name) {MODIFIER_##name, first, count, value}

// For `ones` and `ignored`.
#define BITS(first, last) ((UINT64_C(2) << ((last) - 64)) - (UINT64_C(1) << ((first) - 64)))
#define BIT(number) BITS(number, number)
#define TRUE_AT(first) BITS(first, (first) + 2)
#define FALSE_AT(first) BITS(first, (first) + 3)

// Moves

const struct layout layouts_mov[] = {
    {OPERATION_MOVE, FORMS_B, {B(0)}, .ones = BITS(72, 75)},
    {OPERATION_MOVE, FORM(1) | FORM(6), {B(PAIR)}, {MODIFIERS(ALWAYS(64))}, BITS(72, 75) | BIT(80), .first_sm = 120},
    {OPERATION_MOVE, FORM(2), {{SOURCE_NUMBER, PAIR, 24, 64}}, {MODIFIERS(ALWAYS(64))}, .first_sm = 120},
    {0}};
const struct layout layouts_umov[] = {
    {OPERATION_MOVE, FORM(4) | FORM(6), {B(0)}},
    {OPERATION_MOVE, FORM(6), {B(PAIR)}, {MODIFIERS(ALWAYS(64))}, BIT(80), .first_sm = 120},
    {OPERATION_MOVE, FORM(2), {{SOURCE_NUMBER, PAIR, 24, 64}}, {MODIFIERS(ALWAYS(64))}, .first_sm = 120},
    {0}};
// -0 * 0 + C, in both halves: how compilers load some constants.
const struct layout layouts_hfma2[] = {
    {OPERATION_MOVE, FORM(2), {A(UNUSED), B(UNUSED), C(0)}, .ones = BIT(72)},
    {0}};
const struct layout layouts_r2ur[] = {{OPERATION_MOVE, FORM(1), {A(0)}, .ones = TRUE_AT(81)}, {0}};
const struct layout layouts_s2r[] = {{OPERATION_MOVE, FORM(4), {{SOURCE_SPECIAL}}}, {0}};
const struct layout layouts_cs2r[] = {
    {OPERATION_MOVE, FORM(4), {{SOURCE_SPECIAL, PAIR}}, {MODIFIERS(IF_SET(80, 64))}},
    {0}};
#define SELECT_64(form, ...) \
    {OPERATION_SELECT, FORM(form), {A(PAIR), __VA_ARGS__, PREDICATE(87)}, {MODIFIERS(ALWAYS(64))}, .first_sm = 120}
const struct layout layouts_sel[] = {
    {OPERATION_SELECT, FORMS_B, {A(0), B(0), PREDICATE(87)}},
    SELECT_64(2, {SOURCE_NUMBER, PAIR, 32, 31}),
    SELECT_64(3, {SOURCE_REGISTER, PAIR, 32}),
    {0}};
const struct layout layouts_usel[] = {
    {OPERATION_SELECT, FORM(1) | FORM(4), {A(0), B(0), PREDICATE(87)}},
    SELECT_64(2, {SOURCE_NUMBER, PAIR, 32, 31}),
    SELECT_64(6, {SOURCE_REGISTER, PAIR, 32}),
    {0}};

// Arithmetic

const struct layout layouts_iadd3[] = {
    {OPERATION_ADD, FORMS_B, {A(NEGATABLE), B(NEGATABLE), C(NEGATABLE)}, .ones = FALSE_AT(77) | FALSE_AT(87)},
    {OPERATION_ADD, FORMS_B, {A(NEGATABLE), B(NEGATABLE), C(NEGATABLE), PREDICATE(87), PREDICATE(77)},
     {MODIFIERS(ALWAYS(CARRY))}, BIT(74)},
    {0}};
const struct layout layouts_uiadd3_64[] = {
    {OPERATION_ADD, FORM(1) | FORM(4),
     {A(NEGATABLE | PAIR), B(NEGATABLE | PAIR | SIGNED_IMMEDIATE), C(NEGATABLE | PAIR)},
     {MODIFIERS(ALWAYS(64))}, FALSE_AT(77) | FALSE_AT(87)},
    {0}};
const struct layout layouts_iadd[] = {
    {OPERATION_ADD, FORMS_B, {A(NEGATABLE | PAIR), B(NEGATABLE | PAIR | SIGNED_IMMEDIATE)},
     {MODIFIERS(IF_SET(73, 64))}, FALSE_AT(87)},
    {OPERATION_ADD, FORMS_B, {A(NEGATABLE | PAIR), B(NEGATABLE | PAIR | SIGNED_IMMEDIATE), PREDICATE(87)},
     {MODIFIERS(IF_SET(73, 64), ALWAYS(CARRY))}, BIT(74)},
    {0}};
const struct layout layouts_viadd[] = {{OPERATION_ADD, FORMS_B, {A(0), B(NEGATABLE)}}, {0}};

#define MULTIPLY_ADD(c_flags, must_be_set, ...)                                                       \
    {{OPERATION_MULTIPLY_ADD, FORMS_ALL, {A(0), B(0), C(NEGATABLE | (c_flags))},                      \
      {MODIFIERS(IF_SET(73, SIGNED), __VA_ARGS__)}, (must_be_set) | FALSE_AT(87)},                    \
     {OPERATION_MULTIPLY_ADD, FORMS_ALL, {A(0), B(0), C(NEGATABLE | (c_flags)), PREDICATE(87)},       \
      {MODIFIERS(IF_SET(73, SIGNED), ALWAYS(CARRY), __VA_ARGS__)}, (must_be_set) | BIT(74)},          \
     {0}}
const struct layout layouts_imad[] = MULTIPLY_ADD(0, TRUE_AT(81), {0});
const struct layout layouts_imad_wide[] = MULTIPLY_ADD(ALWAYS_PAIR, 0, ALWAYS(64));
const struct layout layouts_imad_high[] = MULTIPLY_ADD(ALWAYS_PAIR, 0, ALWAYS(HIGH));

const struct layout layouts_lea[] = {
    {OPERATION_SHIFT_ADD, FORMS_B, {A(NEGATABLE), B(NEGATABLE), C(UNUSED), NUMBER(75, 5)}, .ones = FALSE_AT(87)},
    {OPERATION_SHIFT_ADD, FORMS_B | FORM(2), {A(NEGATABLE), B(0), C(0), NUMBER(75, 5)},
     {MODIFIERS(ALWAYS(HIGH))}, BIT(80) | FALSE_AT(87)},
    {OPERATION_SHIFT_ADD, FORMS_B | FORM(2), {A(NEGATABLE), B(0), C(0), NUMBER(75, 5), PREDICATE(87)},
     {MODIFIERS(ALWAYS(HIGH), ALWAYS(CARRY))}, BIT(80) | BIT(74)},
    {OPERATION_SHIFT_ADD, FORMS_B, {A(NEGATABLE), B(NEGATABLE), C(0), NUMBER(75, 5)},
     {MODIFIERS(ALWAYS(HIGH))}, BIT(80) | FALSE_AT(87)},
    {OPERATION_SHIFT_ADD, FORMS_B, {A(NEGATABLE), B(NEGATABLE), C(0), NUMBER(75, 5), PREDICATE(87)},
     {MODIFIERS(ALWAYS(HIGH), ALWAYS(CARRY))}, BIT(80) | BIT(74)},
    {OPERATION_SHIFT_ADD, FORMS_B, {A(NEGATABLE), B(NEGATABLE), C(UNUSED), NUMBER(75, 5)},
     {MODIFIERS(ALWAYS(HIGH), ALWAYS(SIGN_EXTEND))}, BIT(80) | BIT(73) | FALSE_AT(87)},
    {OPERATION_SHIFT_ADD, FORMS_B, {A(NEGATABLE), B(NEGATABLE), C(UNUSED), NUMBER(75, 5), PREDICATE(87)},
     {MODIFIERS(ALWAYS(HIGH), ALWAYS(SIGN_EXTEND), ALWAYS(CARRY))}, BIT(80) | BITS(73, 74)},
    {0}};
const struct layout layouts_imnmx[] = {
    {OPERATION_MIN_MAX, FORMS_B, {A(0), B(0), PREDICATE(87)}, {MODIFIERS(IF_SET(73, SIGNED))}, .last_sm = 110},
    {OPERATION_MIN_MAX, FORMS_B, {A(PAIR), B(PAIR), PREDICATE(87)}, {MODIFIERS(IF_SET(73, SIGNED), IF_SET(74, 64))},
     FALSE_AT(77) | TRUE_AT(81) | TRUE_AT(84), .first_sm = 120},
    {0}};
const struct layout layouts_vimnmx[] = {
    {OPERATION_MIN_MAX, FORMS_B, {A(0), B(0), PREDICATE(87)}, {MODIFIERS(IF_SET(72, SIGNED))},
     TRUE_AT(81) | TRUE_AT(84)},
    {0}};
const struct layout layouts_vimnmx3[] = {
    {OPERATION_MIN_MAX, FORMS_B, {A(0), B(0), C(0), PREDICATE(87)}, {MODIFIERS(IF_SET(72, SIGNED))}},
    {0}};
const struct layout layouts_viaddmnmx[] = {
    {OPERATION_ADD_MIN_MAX, FORMS_ALL, {A(0), B(NEGATABLE), C(0), PREDICATE(87)}, {MODIFIERS(IF_SET(72, SIGNED))}},
    {0}};
const struct layout layouts_iabs[] = {{OPERATION_ABSOLUTE, FORMS_B, {B(0)}}, {0}};

// Bits

const struct layout layouts_lop3[] = {
    {OPERATION_LOGIC, FORMS_B, {A(0), B(0), C(0), NUMBER(72, 8), PREDICATE(87)}},
    {0}};
const struct layout layouts_shf[] = {
    {OPERATION_SHIFT, FORMS_ALL, {A(0), B(0), C(0)},
     {MODIFIERS(IF_CLEAR(73, SIGNED), IF_CLEAR(74, 64), IF_SET(75, WRAP), IF_CLEAR(76, LEFT), IF_SET(76, RIGHT),
                IF_SET(80, HIGH))}},
    {0}};
const struct layout layouts_prmt[] = {{OPERATION_PERMUTE, FORMS_ALL, {A(0), B(0), C(0)}}, {0}};
const struct layout layouts_sgxt[] = {
    {OPERATION_EXTEND, FORMS_B, {A(0), B(0)}, {MODIFIERS(IF_SET(73, SIGNED), IF_SET(75, WRAP))}},
    {0}};
const struct layout layouts_bmsk[] = {{OPERATION_BIT_MASK, FORMS_B, {A(0), B(0)}, {MODIFIERS(IF_SET(75, WRAP))}}, {0}};
const struct layout layouts_popc[] = {{OPERATION_COUNT_BITS, FORMS_B, {B(INVERTIBLE)}}, {0}};
const struct layout layouts_flo[] = {
    {OPERATION_FIND_BIT, FORMS_B, {B(INVERTIBLE)}, {MODIFIERS(IF_SET(73, SIGNED), IF_SET(74, FROM_TOP))}, TRUE_AT(81)},
    {0}};
const struct layout layouts_brev[] = {{OPERATION_REVERSE_BITS, FORMS_B, {B(0)}}, {0}};

// Predicates, and other lanes

static const struct modifier_field comparisons[] = {
    IF(76, 3, 1, LT), IF(76, 3, 2, EQ), IF(76, 3, 3, LE), IF(76, 3, 4, GT), IF(76, 3, 5, NE), IF(76, 3, 6, GE),
    IF(76, 3, 0, FALSE), IF(76, 3, 7, TRUE),
    IF(74, 2, 0, AND), IF(74, 2, 1, OR), IF(74, 2, 2, XOR), {0}};
const struct layout layouts_isetp[] = {
    {OPERATION_COMPARE, FORMS_B, {A(0), B(0), PREDICATE(87)}, {comparisons, MODIFIERS(IF_SET(73, SIGNED))}, TRUE_AT(68)},
    {OPERATION_COMPARE, FORMS_B, {A(0), B(0), PREDICATE(87), PREDICATE(68)},
     {comparisons, MODIFIERS(IF_SET(73, SIGNED), ALWAYS(CARRY))}, BIT(72)},
    {OPERATION_COMPARE, FORMS_B, {A(PAIR), B(PAIR | SIGNED_IMMEDIATE), PREDICATE(87)},
     {comparisons, MODIFIERS(IF_SET(73, SIGNED), ALWAYS(64))}, TRUE_AT(68) | BIT(80), .first_sm = 120},
    {0}};
const struct layout layouts_plop3[] = {
    {OPERATION_PREDICATE_LOGIC, FORM(4),
     {PREDICATE(87), PREDICATE(77), {SOURCE_EITHER_PREDICATE, 0, 68}, {SOURCE_SPLIT_TABLE}, NUMBER(16, 8)}},
    {0}};
static const struct modifier_field bytes[] = {IF(76, 2, 1, BYTE_1), IF(76, 2, 2, BYTE_2), IF(76, 2, 3, BYTE_3), {0}};
const struct layout layouts_p2r[] = {
    {OPERATION_PACK_PREDICATES, FORMS_B, {{SOURCE_ALL_PREDICATES}, A(0), B(0)}, {bytes}},
    {0}};
const struct layout layouts_r2p[] = {{OPERATION_UNPACK_PREDICATES, FORMS_B, {A(0), B(0)}, {bytes}}, {0}};
const struct layout layouts_vote[] = {
    {OPERATION_VOTE, FORM(4), {PREDICATE(87)}, {MODIFIERS(IF(72, 2, 0, ALL), IF(72, 2, 1, ANY), IF(72, 2, 2, EQ))}},
    {0}};
static const struct modifier_field shuffles[] = {
    IF(58, 2, 0, INDEX), IF(58, 2, 1, UP), IF(58, 2, 2, DOWN), IF(58, 2, 3, BUTTERFLY), {0}};
const struct layout layouts_shfl[] = {
    {OPERATION_SHUFFLE, FORM(1), {A(0), REGISTER(32), REGISTER(64)}, {shuffles}},
    {OPERATION_SHUFFLE, FORM(2), {A(0), REGISTER(32), NUMBER(40, 13)}, {shuffles}},
    {OPERATION_SHUFFLE, FORM(4), {A(0), NUMBER(53, 5), REGISTER(64)}, {shuffles}},
    {OPERATION_SHUFFLE, FORM(7), {A(0), NUMBER(53, 5), NUMBER(40, 13)}, {shuffles}},
    {0}};
const struct layout layouts_match[] = {
    {OPERATION_MATCH, FORM(1), {A(PAIR)}, {MODIFIERS(IF_SET(73, 64), ALWAYS(ALL))}},
    {OPERATION_MATCH, FORM(1), {A(PAIR)}, {MODIFIERS(IF_SET(73, 64), ALWAYS(ANY))}, BIT(79) | TRUE_AT(81)},
    {0}};
const struct layout layouts_redux[] = {
    {OPERATION_REDUCE, FORM(1), {A(0)},
     {MODIFIERS(IF_SET(73, SIGNED), IF(78, 3, 0, AND), IF(78, 3, 1, OR), IF(78, 3, 2, XOR), IF(78, 3, 3, ADD),
                IF(78, 3, 4, MIN), IF(78, 3, 5, MAX))}},
    {0}};

// Branching and waiting

#define TARGET SKIP(16, 8), SKIP(34, 48)
const struct layout layouts_bra[] = {
    {OPERATION_BRANCH, FORM(4), {TARGET}, .ones = TRUE_AT(87)},
    {OPERATION_BRANCH, FORM(4), {TARGET, PREDICATE(87)}},
    {OPERATION_BRANCH, FORM(2), {TARGET, SKIP(32, 1), {SOURCE_UNIFORM_PREDICATE, 0, 24}},
     .ones = TRUE_AT(87) | BIT(BIT_UNIFORM), .first_sm = 90},
    {0}};
const struct layout layouts_exit[] = {
    {OPERATION_BRANCH, FORM(4), .ones = TRUE_AT(87)},
    {OPERATION_BRANCH, FORM(4), {PREDICATE(87)}},
    {0}};
const struct layout layouts_nanosleep[] = {
    {OPERATION_SLEEP, FORMS_B, {B(0)}, .ones = TRUE_AT(87), .ignored = BITS(84, 86)},
    {0}};
const struct layout layouts_warpsync[] = {
    {OPERATION_WARP_SYNC, FORMS_B, {B(0)}, .ones = TRUE_AT(87), .ignored = BIT(86), .last_sm = 89},
    {OPERATION_WARP_SYNC, FORM(1), {A(0)}, .ones = TRUE_AT(87), .ignored = BIT(85), .first_sm = 90},
    {OPERATION_WARP_SYNC, FORM(4), {{SOURCE_ALL_LANES}}, .ones = TRUE_AT(87), .first_sm = 90},
    {OPERATION_WARP_SYNC, FORM(1), {A(0), TARGET}, .ones = BIT(86) | TRUE_AT(87), .first_sm = 90},
    {0}};
#define BARRIER(form, ...)                                                                                  \
    {OPERATION_BARRIER, FORM(form), {__VA_ARGS__}, {MODIFIERS(IF_SET(77, ARRIVE))}, .ignored = BIT(80)},    \
    {OPERATION_BARRIER, FORM(form), {__VA_ARGS__, PREDICATE(87)},                                           \
     {MODIFIERS(IF(74, 2, 0, ADD), IF(74, 2, 1, AND), IF(74, 2, 2, OR))}, BIT(78), BIT(80)}
const struct layout layouts_bar[] = {
    BARRIER(1, REGISTER(32), REGISTER(32)),
    BARRIER(2, REGISTER(32), NUMBER(42, 12)),
    BARRIER(4, NUMBER(54, 4), REGISTER(32)),
    BARRIER(5, NUMBER(54, 4), NUMBER(42, 12)),
    {0}};
const struct layout layouts_syncs[] = {
    {OPERATION_ARRIVE, FORM(4), {REGISTER(32)}, .ignored = BITS(73, 75) | BITS(84, 86)},
    {OPERATION_TEST_PHASE, FORM(2), {REGISTER(32)}, .ones = BIT(70), .ignored = BIT(72), .last_sm = 90},
    {OPERATION_TEST_PHASE, FORM(2), {REGISTER(32)}, .ones = BIT(76), .ignored = BIT(72), .first_sm = 100},
    {0}};
const struct layout layouts_syncs_exchange[] = {
    {OPERATION_ATOMIC, FORM(2), {DATA(32)}, {MODIFIERS(ALWAYS(EXCHANGE))}, BIT(72)},
    {0}};
const struct layout layouts_utcatomsws[] = {
    {OPERATION_ALLOCATE_COLUMNS, FORM(2), {REGISTER(32)}, .ignored = BIT(75) | BIT(85)},
    {0}};

// Floats

#define DOUBLE (FLOATING | ALWAYS_PAIR)
#define ROUNDING (BITS(76, 80))
static const struct modifier_field float_comparisons[] = {IF_SET(79, UNORDERED), IF_SET(80, FLUSH), {0}};
const struct layout layouts_fsetp[] = {
    {OPERATION_COMPARE_FLOATS, FORMS_B, {A(FLOATING), B(FLOATING), PREDICATE(87)}, {comparisons, float_comparisons}},
    {0}};
const struct layout layouts_dsetp[] = {
    {OPERATION_FLOAT, FORM(1), {A(DOUBLE), B(DOUBLE), PREDICATE(87)}, .ignored = BITS(74, 79)},
    {OPERATION_FLOAT, FORMS_C, {A(DOUBLE), C(DOUBLE), PREDICATE(87)}, .ignored = BITS(74, 79)},
    {0}};
const struct layout layouts_fsel[] = {
    {OPERATION_SELECT, FORMS_B, {A(0), B(0), PREDICATE(87)}},
    {OPERATION_FLOAT, FORMS_B, {A(FLOATING), B(FLOATING), PREDICATE(87)}, .ignored = BIT(80)},
    {0}};
const struct layout layouts_fmnmx[] = {
    {OPERATION_FLOAT, FORMS_B, {A(FLOATING), B(FLOATING), PREDICATE(87)}, .ignored = BITS(80, 82)},
    {0}};
const struct layout layouts_fadd[] = {
    {OPERATION_FLOAT, FORM(1), {A(FLOATING), B(FLOATING)}, .ignored = ROUNDING},
    {OPERATION_FLOAT, FORMS_C, {A(FLOATING), C(FLOATING)}, .ignored = ROUNDING},
    {0}};
const struct layout layouts_ufadd[] = {
    {OPERATION_FLOAT, FORM(1) | FORM(2), {A(FLOATING), C(FLOATING)}, .ignored = ROUNDING},
    {0}};
const struct layout layouts_fmul[] = {
    {OPERATION_FLOAT, FORMS_B, {A(FLOATING), B(FLOATING)}, .ignored = ROUNDING | BITS(84, 86)},
    {0}};
const struct layout layouts_ffma[] = {
    {OPERATION_FLOAT, FORMS_ALL, {A(FLOATING), B(FLOATING), C(FLOATING)}, .ignored = ROUNDING},
    {0}};
const struct layout layouts_dadd[] = {
    {OPERATION_FLOAT, FORM(1) | FORMS_C, {A(DOUBLE), C(DOUBLE)}, .ignored = ROUNDING},
    {0}};
const struct layout layouts_dmul[] = {{OPERATION_FLOAT, FORMS_B, {A(DOUBLE), B(DOUBLE)}, .ignored = ROUNDING}, {0}};
const struct layout layouts_dfma[] = {
    {OPERATION_FLOAT, FORMS_ALL, {A(DOUBLE), B(DOUBLE), C(DOUBLE)}, .ignored = ROUNDING},
    {0}};
// Compilers divide integers with the first layout of each of these.
const struct layout layouts_i2f[] = {
    {OPERATION_TO_FLOAT, FORMS_B, {B(0)}, {MODIFIERS(IF_SET(74, SIGNED))}, BIT(76) | BIT(79) | BIT(85)},
    {0}};
const struct layout layouts_i2f_wide[] = {
    {OPERATION_TO_FLOAT, FORMS_B, {B(PAIR)}, {MODIFIERS(IF_SET(74, SIGNED), ALWAYS(64))},
     BIT(76) | BIT(79) | BITS(84, 85)},
    {0}};
const struct layout layouts_mufu[] = {
    {OPERATION_RECIPROCAL, FORMS_B, {B(0)}, .ones = BIT(76)},
    {OPERATION_FLOAT, FORMS_B, {B(FLOATING)}, .ignored = BITS(74, 75)},
    {OPERATION_FLOAT, FORMS_B, {B(FLOATING)}, .ones = BIT(76), .ignored = BIT(74)},
    {OPERATION_FLOAT, FORMS_B, {B(FLOATING)}, .ones = BIT(77), .ignored = BIT(74)},
    {0}};
#define TRUNCATING (BITS(78, 79) | BIT(76) | BIT(85))
const struct layout layouts_f2i[] = {
    {OPERATION_TO_INTEGER, FORMS_B, {B(0)}, {MODIFIERS(IF_SET(72, SIGNED))}, TRUNCATING, BIT(77) | BIT(80)},
    {0}};
const struct layout layouts_f2i_wide[] = {
    {OPERATION_TO_INTEGER, FORMS_B, {B(0)}, {MODIFIERS(IF_SET(72, SIGNED), ALWAYS(64))}, TRUNCATING | BIT(75),
     BIT(77) | BIT(80)},
    {0}};

// Memory

#define CACHING (BITS(68, 71) | BITS(76, 80) | BITS(84, 86))
static const struct modifier_field loaded_types[] = {
    IF(73, 3, 1, SIGNED), IF(73, 3, 2, NONE), IF(73, 3, 3, SIGNED), IF(73, 3, 4, NONE), IF(73, 3, 5, NONE),
    IF(73, 3, 6, NONE), IF(73, 3, 7, NONE), {0}};
const struct layout layouts_load[] = {
    {OPERATION_LOAD, FORM(1) | FORM(4), .modifiers = {loaded_types}, .ignored = CACHING},
    {0}};
const struct layout layouts_load_constant[] = {{OPERATION_LOAD, FORM(3) | FORM(5), .modifiers = {loaded_types}}, {0}};
const struct layout layouts_store[] = {
    {OPERATION_STORE, FORM(1) | FORM(4), {DATA(32)}, .ignored = BITS(73, 75) | CACHING},
    {0}};
const struct layout layouts_store_generic[] = {
    {OPERATION_STORE, FORM(1), {DATA(64)}, .ignored = BITS(73, 75) | CACHING},
    {OPERATION_STORE, FORM(4), {DATA(32)}, .ignored = BITS(73, 75) | CACHING},
    {0}};
const struct layout layouts_ldsm[] = {{OPERATION_LOAD_MATRIX, FORM(4), .ignored = BIT(78)}, {0}};
const struct layout layouts_stsm[] = {
    {OPERATION_STORE_MATRIX, FORM(4), {{SOURCE_MATRIX_DATA, 0, 32}}, .ignored = BIT(78)},
    {0}};
const struct layout layouts_ldgsts[] = {{OPERATION_COPY, FORM(6) | FORM(7), .ignored = BITS(70, 86)}, {0}};

static const struct modifier_field atomics[] = {
    IF(87, 3, 0, ADD), IF(87, 3, 1, MIN), IF(87, 3, 2, MAX), IF(87, 3, 3, INC), IF(87, 3, 4, DEC),
    IF(87, 3, 5, AND), IF(87, 3, 6, OR), IF(87, 3, 7, XOR), {0}};
static const struct modifier_field early_types[] = {
    IF(73, 3, 1, SIGNED), IF(73, 3, 2, NONE), IF(73, 3, 3, FLOAT), IF(73, 3, 4, FLOAT), IF(73, 3, 5, SIGNED),
    IF(73, 3, 6, FLOAT), {0}};
static const struct modifier_field integer_types[] = {
    IF(73, 3, 1, SIGNED), IF(73, 3, 2, NONE), IF(73, 3, 3, SIGNED), IF(73, 3, 4, NONE), {0}};
#define ORDER (BITS(77, 80) | BITS(84, 86))
#define ATOMIC(kinds, must_be_set)                                                                          \
    {OPERATION_ATOMIC, FORMS_ALL, {DATA(32)}, {kinds, early_types}, must_be_set, ORDER | BITS(64, 71), 0, 89}, \
    {OPERATION_ATOMIC, FORMS_ALL, {DATA(32)}, {kinds, integer_types}, must_be_set, ORDER | BITS(64, 71), 90}
const struct layout layouts_atomic[] = {ATOMIC(atomics, 0), ATOMIC(MODIFIERS(ALWAYS(EXCHANGE)), BIT(90)), {0}};
const struct layout layouts_reduction[] = {ATOMIC(atomics, 0), {0}};
const struct layout layouts_atomic_shared[] = {
    {OPERATION_ATOMIC, FORM(1) | FORM(4), {DATA(32)}, {atomics, MODIFIERS(IF(73, 2, 1, SIGNED), IF(73, 2, 2, NONE))},
     .ignored = BITS(64, 71)},
    {OPERATION_ATOMIC, FORM(1) | FORM(4), {DATA(32)}, {MODIFIERS(ALWAYS(EXCHANGE))}, BIT(90), BITS(64, 71) | BIT(74)},
    {0}};
const struct layout layouts_atomic_float[] = {
    {OPERATION_ATOMIC, FORMS_ALL, {DATA(32)},
     {MODIFIERS(ALWAYS(FLOAT), IF(88, 2, 0, ADD), IF(88, 2, 1, MIN), IF(88, 2, 2, MAX))}, .ignored = ORDER | BITS(73, 76)},
    {0}};
const struct layout layouts_compare_and_swap[] = {
    {OPERATION_ATOMIC, FORM(1), {DATA(32), DATA(64)}, {MODIFIERS(ALWAYS(COMPARE_AND_SWAP))},
     .ignored = ORDER | BITS(74, 75)},
    {0}};

// Their other uniform registers hold a cache policy, the blocks of a multicast, and the offsets of im2col.
#define POLICY SKIP(40, 8)
const struct layout layouts_ublkcp[] = {
    {OPERATION_BULK_COPY, FORM(1), {REGISTER(64), POLICY}, .ignored = BITS(75, 84) | BITS(87, 89)},
    {0}};
#define TENSOR_COPY(skipped, modes)                                                              \
    {{OPERATION_TENSOR_COPY, FORM(1) | FORM(2), {{SOURCE_COORDINATES, 0, skipped}, POLICY},      \
      .ignored = BITS(64, 71) | BITS(75, 76) | BIT(82) | (modes)},                               \
     {0}}
const struct layout layouts_utmaldg[] = TENSOR_COPY(2, BIT(85));
const struct layout layouts_utmastg[] = TENSOR_COPY(1, BITS(87, 89));
const struct layout layouts_utmapf[] = TENSOR_COPY(0, 0);
const struct layout layouts_ldgmc[] = {{OPERATION_LOAD, FORM(4), .ignored = BITS(73, 80) | BITS(87, 90)}, {0}};

#define PLAIN_FLAGS {76, 76}, {90, 90}
#define ATOMIC_FLAGS {71, 76}, {70, 63}
#define FLOAT_ATOMIC_FLAGS {71, 90}, {70, 63}
#define REDUCTION_FLAGS {71, 81}, {90, 90}
const struct addressing
    addressing_ld = {ADDRESS_WIDE, SPACE_GENERIC, SIZE_PLAIN, PLAIN_FLAGS, .condition = 64, .has_long_offset = true,
                     .has_order = true},
    addressing_ldg = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_PLAIN, PLAIN_FLAGS, .condition = 64, .has_order = true},
    addressing_st = {ADDRESS_WIDE, SPACE_GENERIC, SIZE_PLAIN, PLAIN_FLAGS, .has_long_offset = true},
    addressing_stg = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_PLAIN, PLAIN_FLAGS},
    addressing_ldg_256 = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_32, {76, 76}, {75, 75}, .condition = 87, .offset_bits = 17},
    addressing_stg_256 = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_32, {76, 76}, {75, 75}, .offset_bits = 19},
    addressing_atom = {ADDRESS_WIDE, SPACE_GENERIC, SIZE_ATOMIC, ATOMIC_FLAGS},
    addressing_atomg = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_ATOMIC, ATOMIC_FLAGS},
    addressing_red = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_ATOMIC, REDUCTION_FLAGS},
    addressing_atom_float = {ADDRESS_WIDE, SPACE_GENERIC, SIZE_FLOAT_ATOMIC, FLOAT_ATOMIC_FLAGS},
    addressing_atomg_float = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_FLOAT_ATOMIC, FLOAT_ATOMIC_FLAGS},
    addressing_red_float = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_FLOAT_ATOMIC, REDUCTION_FLAGS},
    addressing_ldgsts = {ADDRESS_COPY, SPACE_GLOBAL, SIZE_COPY, {76, 76}, {70, 83}},
    addressing_local = {ADDRESS_NARROW, SPACE_LOCAL, SIZE_PLAIN, {76, 76}},
    addressing_shared = {ADDRESS_NARROW, SPACE_SHARED, SIZE_PLAIN},
    addressing_atoms = {ADDRESS_NARROW, SPACE_SHARED, SIZE_SHARED_ATOMIC},
    addressing_matrix = {ADDRESS_MATRIX, SPACE_SHARED, SIZE_16},
    addressing_ldc = {ADDRESS_CONSTANT, SPACE_CONSTANT, SIZE_PLAIN, .offset_bits = 16, .forms = FORM(5)},
    addressing_uldc_indexed = {ADDRESS_CONSTANT, SPACE_CONSTANT, SIZE_PLAIN, .offset_bits = 16, .forms = FORMS_ALL,
                               .has_uniform_index = true},
    addressing_ldcu = {ADDRESS_CONSTANT, SPACE_CONSTANT, SIZE_PLAIN, .offset_bits = 17, .forms = FORM(3),
                       .has_uniform_index = true},
    addressing_ldgmc = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_ATOMIC, {71, 82}, {70, 81}, .role = ROLE_MULTIMEM},
    addressing_ldgmc_float = {ADDRESS_WIDE, SPACE_GLOBAL, SIZE_FLOAT_ATOMIC, {71, 82}, {70, 81}, .role = ROLE_MULTIMEM},
    addressing_mbarrier = {ADDRESS_MBARRIER, SPACE_SHARED, SIZE_8, .role = ROLE_MBARRIER},
    addressing_remote = {ADDRESS_REMOTE, SPACE_SHARED, SIZE_REMOTE},
    addressing_bulk = {ADDRESS_BULK, SPACE_GLOBAL, SIZE_16, .role = ROLE_BULK},
    addressing_bulk_prefetch = {ADDRESS_BULK_PREFETCH, SPACE_GLOBAL, SIZE_16, .role = ROLE_BULK},
    addressing_tensor_map = {ADDRESS_TENSOR_MAP, SPACE_GENERIC, SIZE_128, .role = ROLE_TENSOR_MAP},
    addressing_tensor_load = {ADDRESS_TENSOR_LOAD, SPACE_GENERIC, SIZE_128, .role = ROLE_TENSOR_MAP},
    addressing_tensor_store = {ADDRESS_TENSOR_STORE, SPACE_GENERIC, SIZE_128, .role = ROLE_TENSOR_MAP},
    addressing_uldc_unknown = {ADDRESS_CONSTANT, SPACE_CONSTANT, SIZE_PLAIN, .offset_bits = 16};
