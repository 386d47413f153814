#include "unit.h"

#include "eval/scalars.h"

static void floating_point(void **state)
{
    (void)state;
    static const struct {
        const char *type;
        uint64_t bits;
        const char *text;
    } cases[] = {
        {"float", 0x3dcccccd, "0.100000001"},
        {"float", 0x80000000, "-0"},
        {"float", 0x00000001, "1.40129846e-45"},
        {"float", 0xff800000, "-inf"},
        {"float", 0x7fc00000, "nan(0x400000)"},
        {"double", 0x3fb999999999999a, "0.10000000000000001"},
        {"__half", 0x7bff, "65504"},
        {"__nv_bfloat16", 0x3f81, "1.008"},
        {"__nv_fp8_e4m3", 0x78, "256"}, // this format has no infinity
        {"__nv_fp8_e4m3", 0x7f, "nan(0x7)"},
        {"__nv_fp8_e5m2", 0x7c, "inf"},
        {"__nv_fp8_e5m2", 0x58, "128"},
        {"__nv_fp8_e5m2", 0x3d, "1.25"},
        {"__nv_bfloat16", 0x4780, "65536"},
        {"__nv_bfloat16", 0x7f7f, "3.39e+38"},
        {"__nv_fp4_e2m1", 0x0f, "-6"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text text = {0};
        add_float(&text, float_format_named(cases[i].type), cases[i].bits);
        assert_string_equal(text_string(&text), cases[i].text);
        text_free(&text);
    }
}

static void integers_of_128_bits(void **state)
{
    (void)state;
    struct text text = {0};
    add_integer(&text, (unsigned __int128)1 << 127, true);
    add_integer(&text, (unsigned __int128)UINT64_C(1000000000000000000) * 1000 + 1, false);
    assert_string_equal(text_string(&text), "-170141183460469231731687303715884105728"
                                            "1000000000000000000001");
    text_free(&text);
}

int run_scalar_tests(void)
{
    const struct CMUnitTest scalars[] = {cmocka_unit_test(floating_point),
                                         cmocka_unit_test(integers_of_128_bits)};
    return cmocka_run_group_tests(scalars, NULL, NULL);
}
