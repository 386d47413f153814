#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// The library has a function of this name.
#undef fail

// Each returns how many of its tests failed.
int run_line_tests(void);
int run_name_tests(void);
int run_scalar_tests(void);

#endif
