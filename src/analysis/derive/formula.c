#include "analysis/derive/formula.h"

static int64_t as_taken(int64_t value, unsigned bits, bool is_signed)
{
    return bits == 64 ? value : is_signed ? (int32_t)value : (int64_t)(uint32_t)value;
}

static uint64_t apply(const struct factor *factor, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    switch (factor->kind) {
    case FACTOR_DIVIDE:
        return !factor->is_signed ? x / y : b == -1 ? -x : (uint64_t)(a / b);
    case FACTOR_SHIFT_LEFT:
        return y < 64 ? x << y : 0;
    case FACTOR_SHIFT_RIGHT:
        return factor->is_signed ? (uint64_t)(a >> MIN(y, 63)) : y < 64 ? x >> y : 0;
    case FACTOR_AND:
        return x & y;
    case FACTOR_OR:
        return x | y;
    case FACTOR_XOR:
        return x ^ y;
    case FACTOR_MIN:
    case FACTOR_MAX:
        return (factor->is_signed ? a < b : x < y) == (factor->kind == FACTOR_MIN) ? x : y;
    default:
        return x;
    }
}

bool factor_apply(const struct factor *factor, int64_t left, int64_t right, int64_t *result)
{
    right = factor->right ? as_taken(right, factor->right->bits, factor->is_signed) : 1;
    if (factor->kind == FACTOR_DIVIDE && right == 0)
        return false;
    *result = sign_extend(apply(factor, as_taken(left, factor->left->bits, factor->is_signed), right),
                          factor->bits);
    return true;
}

bool factor_ignores_sign(const struct factor *factor)
{
    // The upper word of a wide value has the same bits either way.
    return !factor->is_signed && factor->left->bits <= factor->bits &&
           (factor->kind == FACTOR_UNSIGNED || factor->kind == FACTOR_DIVIDE ||
            factor->kind == FACTOR_SHIFT_RIGHT || factor->kind >= FACTOR_MIN);
}

bool factor_wraps(const struct factor *factor)
{
    struct number left = factor->left->number, right = factor->right->number, result = factor->number;
    if (!number_is_known(left) || !number_is_known(right) || !number_is_known(result))
        return false;
    if (factor->kind == FACTOR_SHIFT_LEFT)
        return (uint64_t)right.value > 63 ||
               (__int128)left.value * ((__int128)1 << right.value) != result.value;
    if (factor->kind == FACTOR_SHIFT_RIGHT && factor->left->bits > factor->bits)
        return left.value >> MIN((uint64_t)right.value, 63) != result.value;
    return factor_ignores_sign(factor) && result.value < 0;
}

static bool factor_if(const struct factor *factor, const struct input *input, int64_t value, int64_t *result)
{
    int64_t left, right = 0;
    if (factor->kind != FACTOR_INPUT && formula_if(factor->left, input, value, &left) &&
        (!factor->right || formula_if(factor->right, input, value, &right)))
        return factor_apply(factor, left, right, result);
    *result = factor->input == input ? value : factor->number.value;
    return factor->kind == FACTOR_INPUT &&
           (factor->input == input || factor->number.evidence != EVIDENCE_NONE);
}

bool formula_if(const struct formula *formula, const struct input *input, int64_t value, int64_t *result)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < formula->count; i++) {
        uint64_t product = (uint64_t)formula->products[i].coefficient;
        for (unsigned j = 0; j < formula->products[i].factor_count; j++) {
            if (!factor_if(formula->products[i].factors[j], input, value, result))
                return false;
            product *= (uint64_t)*result;
        }
        sum += product;
    }
    *result = sign_extend(sum, formula->bits);
    return true;
}

bool formula_exact(const struct formula *formula, bool is_signed, __int128 *sum)
{
    *sum = 0;
    for (size_t i = 0; i < formula->count; i++) {
        __int128 product = formula->products[i].coefficient;
        for (unsigned j = 0; j < formula->products[i].factor_count; j++) {
            struct number number = formula->products[i].factors[j]->number;
            if (!number_is_known(number) ||
                __builtin_mul_overflow(product, is_signed ? number.value : (uint32_t)number.value, &product))
                return false;
        }
        if (__builtin_add_overflow(*sum, product, sum))
            return false;
    }
    return true;
}
