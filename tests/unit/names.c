#include "unit.h"

#include "base/text.h"
#include "cubin/names.h"

static void each_form_of_a_name(void **state)
{
    (void)state;
    static const struct names cases[] = {
        {"_Z6lookupILi2EEvP6float4", "void lookup<2>(float4*)", "lookup", "lookup<2>"},
        {"_ZNK4math3SumIfEclEf", "math::Sum<float>::operator()(float) const", "math::Sum::operator()",
         "math::Sum<float>::operator()"},
        {"_ZN1AltERKS_", "A::operator<(A const&)", "A::operator<", "A::operator<"},
        {"_ZN12_GLOBAL__N_14leafEv", "(anonymous namespace)::leaf()", "(anonymous namespace)::leaf",
         "(anonymous namespace)::leaf"},
        {"plain_c", "plain_c", "plain_c", "plain_c"},
        {"_Znonsense", "_Znonsense", "_Znonsense", "_Znonsense"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct names names = names_of(&arena, cases[i].mangled);
        assert_string_equal(names.demangled, cases[i].demangled);
        assert_string_equal(names.qualified, cases[i].qualified);
        assert_string_equal(names.brief, cases[i].brief);
    }
    assert_string_equal(names_of(&arena, "$_Z4kernv$_Z4leafi").demangled, "leaf(int)");
    arena_free(&arena);
}

static void a_name_of_twenty_thousand_bytes(void **state)
{
    (void)state;
    enum { ARGUMENTS = 500 };
    struct text mangled = {0};
    text_add(&mangled, "_Z4gemmI");
    for (int i = 0; i < ARGUMENTS; i++)
        text_printf(&mangled, "38Type%034d", i);
    text_add(&mangled, "Evi");
    struct arena arena = {0};
    struct names names = names_of(&arena, text_string(&mangled));
    assert_non_null(strstr(names.demangled, "0499>(int)"));
    assert_string_equal(names.brief, "gemm<...>");
    arena_free(&arena);
    text_free(&mangled);
}

static void parameter_lists(void **state)
{
    (void)state;
    struct arena arena = {0};
    const char **types;
    assert_int_equal(
        parameter_types(&arena, "void f<g(int)>(Pair<int, char>, void (*)(int, int), long)", &types), 3);
    assert_string_equal(types[0], "Pair<int, char>");
    assert_string_equal(types[1], "void (*)(int, int)");
    assert_string_equal(types[2], "long");
    assert_int_equal(parameter_types(&arena, "f()", &types), 0);
    assert_int_equal(parameter_types(&arena, "plain_c", &types), -1);
    arena_free(&arena);
}

int run_name_tests(void)
{
    const struct CMUnitTest names[] = {
        cmocka_unit_test(each_form_of_a_name),
        cmocka_unit_test(a_name_of_twenty_thousand_bytes),
        cmocka_unit_test(parameter_lists),
    };
    return cmocka_run_group_tests(names, NULL, NULL);
}
