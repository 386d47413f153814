#include "unit.h"

int main(void)
{
    return run_line_tests() + run_name_tests() + run_scalar_tests() != 0;
}
