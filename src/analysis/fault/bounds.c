// The address alone does not say which index is wrong. But the code multiplies each by other fields of the
// descriptor, so those tell which dimension a product of the formula belongs to.
#include "analysis/fault/bounds.h"

enum { DEEPEST_FORMULA = 8, MOST_STEPS = 1 << 14, ADDRESS_BITS = 48 };

// A set of fields has a bit for each, by its place in the descriptor.
typedef uint64_t field_set;

struct dimension {
    uint64_t index, constant; // the second is a part of the first
    bool is_unknown;
    bool has_own_extent; // the index depends on it
    bool has_wrap;       // the code adds the extent if the index is negative, which `index` lacks at first
    unsigned variables;  // how many of its products are not constants
    const struct input *loaded; // one of those is just this
};

// One way in which code steps through a dimension.
struct stride {
    struct dimension *dimension;
    field_set factors; // it is their product,
    int64_t unit;      // times this
};

struct indexing {
    const struct array *array;
    const struct input *base;
    struct dimension dimensions[MOST_RANK], within; // the last counts bytes inside the element
    struct stride strides[1 + 2 * MOST_RANK];
    unsigned stride_count;
    field_set all_factors;
    size_t steps_left;
    bool is_inferred;
};

// A product, with the descriptor's fields taken apart.
struct share {
    field_set fields;
    uint64_t coefficient, rest; // the rest is the product of the other factors
    bool has_rest, is_unknown;
    field_set mentioned;        // inside the other factors
    const struct input *loaded; // when it is the only other factor
};

static field_set field_at(const struct array_layout *layout, uint64_t offset)
{
    return offset < layout->size && offset % layout->width == 0 ? UINT64_C(1) << offset / layout->width % 64
                                                                : 0;
}

static field_set extent_field(const struct array_layout *layout, unsigned dimension)
{
    return layout->fixed_extents[dimension] ? 0
                                            : field_at(layout, layout->shape_at + dimension * layout->width);
}

// Without optimization, the code reads a copy of the descriptor from its stack.
static field_set field_of_input(const struct indexing *indexing, const struct input *input)
{
    const struct input *base = indexing->base;
    const struct array_layout *layout = indexing->array->layout;
    if ((input->is_wrap ? INPUT_ARGUMENT : input->kind) != base->kind || input == base)
        return 0;
    if (base->kind == INPUT_ARGUMENT)
        return field_at(layout, (uint64_t)input->parameter_offset - base->parameter_offset + layout->data_at);
    return base->has_address && input->has_address && input->space == base->space
               ? field_at(layout, input->address - base->address + layout->data_at)
               : 0;
}

static bool is_extension(const struct factor *factor)
{
    return factor->kind == FACTOR_SIGNED || factor->kind == FACTOR_UNSIGNED;
}

// The input that a factor is, as it is or extended; or NULL.
static const struct input *input_of(const struct factor *factor)
{
    const struct product *only =
        is_extension(factor) && factor->left->count == 1 ? factor->left->products : NULL;
    if (only && only->coefficient == 1 && only->factor_count == 1)
        factor = only->factors[0];
    return factor->kind == FACTOR_INPUT ? factor->input : NULL;
}

static field_set fields_in_formula(struct indexing *indexing, const struct formula *formula, unsigned depth);

static field_set fields_in(struct indexing *indexing, const struct factor *factor, unsigned depth)
{
    return factor->kind == FACTOR_INPUT ? field_of_input(indexing, factor->input)
                                        : fields_in_formula(indexing, factor->left, depth + 1) |
                                              fields_in_formula(indexing, factor->right, depth + 1);
}

static field_set fields_in_formula(struct indexing *indexing, const struct formula *formula, unsigned depth)
{
    field_set fields = 0;
    for (size_t i = 0; formula && depth < DEEPEST_FORMULA && i < formula->count && indexing->steps_left;
         i++) {
        indexing->steps_left--;
        for (unsigned j = 0; j < formula->products[i].factor_count; j++)
            fields |= fields_in(indexing, formula->products[i].factors[j], depth);
    }
    return fields;
}

static void add_stride(struct indexing *indexing, struct stride stride)
{
    indexing->strides[indexing->stride_count++] = stride;
    indexing->all_factors |= stride.factors;
}

// Code for a contiguous array multiplies by extents, and takes the stored strides only for a view of it.
static void find_strides(struct indexing *indexing, field_set mentioned)
{
    const struct array *array = indexing->array;
    const struct array_layout *layout = array->layout;
    field_set stored = 0, product = 0;
    int64_t unit = (int64_t)array->element_size;
    add_stride(indexing, (struct stride){&indexing->within, 0, 1});
    for (unsigned i = 0; layout->strides < STRIDE_OF_ROWS && i < array->rank; i++) {
        field_set field = field_at(layout, layout->strides_at + i * stride_width(layout));
        add_stride(indexing, (struct stride){&indexing->dimensions[i], field,
                                             layout->strides == STRIDES_IN_BYTES ? 1 : unit});
        stored |= field;
    }
    if (layout->order == ORDER_ANY && (mentioned & stored || !layout->flattens))
        return;
    for (unsigned step = 0; step < array->rank; step++) {
        unsigned i = layout->order == ORDER_FORTRAN ? step : array->rank - 1 - step;
        if (layout->strides == STRIDE_OF_ROWS && step && i == (layout->order == ORDER_FORTRAN)) {
            product = field_at(layout, layout->strides_at);
            unit = (int64_t)array->element_size;
        }
        add_stride(indexing, (struct stride){&indexing->dimensions[i], product, unit});
        product |= extent_field(layout, i);
        unit = (int64_t)MIN((unsigned __int128)unit * MAX(layout->fixed_extents[i], 1), INT64_MAX);
    }
}

// Of the strides whose fields it has, the longest that goes into it.
static const struct stride *stride_of(const struct indexing *indexing, const struct share *share)
{
    const struct stride *best = indexing->strides;
    int64_t coefficient = (int64_t)share->coefficient;
    for (const struct stride *one = best + 1; one < indexing->strides + indexing->stride_count; one++) {
        bool goes_in =
            share->has_rest ? coefficient % one->unit == 0 : coefficient < 0 || coefficient >= one->unit;
        int more = __builtin_popcountll(one->factors) - __builtin_popcountll(best->factors);
        if (!(one->factors & ~share->fields) && goes_in &&
            (more > 0 || (more == 0 && one->unit >= best->unit)))
            best = one;
    }
    return best;
}

// A constant may be shared among dimensions.
static void add_share(struct indexing *indexing, struct share share)
{
    const struct array *array = indexing->array;
    for (unsigned round = 0; share.coefficient && round <= array->rank; round++) {
        const struct stride *stride = stride_of(indexing, &share);
        struct dimension *dimension = stride->dimension;
        int64_t steps = (int64_t)share.coefficient / stride->unit;
        steps -= (int64_t)share.coefficient % stride->unit < 0;
        share.coefficient -= (uint64_t)steps * (uint64_t)stride->unit;
        field_set others = share.fields & ~stride->factors;
        dimension->variables += share.has_rest;
        dimension->loaded = share.loaded && steps == 1 && !others ? share.loaded : dimension->loaded;
        uint64_t value = (uint64_t)steps * share.rest;
        dimension->is_unknown |= share.is_unknown;
        // An element's size that was only inferred is wrong if the code steps by another.
        indexing->within.is_unknown |=
            array->layout->is_a_guess && share.has_rest && steps != 1 && steps != -1;
        for (unsigned i = 0; i < array->rank; i++) {
            field_set extent = extent_field(array->layout, i);
            value *= others & extent ? (uint64_t)array->shape[i] : 1;
            dimension->has_own_extent |=
                dimension == &indexing->dimensions[i] && (others | share.mentioned) & extent;
            others &= ~extent;
        }
        dimension->is_unknown |= others != 0;
        dimension->index += value;
        dimension->constant += share.has_rest ? 0 : value;
    }
}

// False unless the field is an extent.
static bool note_wrap(struct indexing *indexing, field_set field)
{
    for (unsigned i = 0; field && i < indexing->array->rank; i++)
        if (field == extent_field(indexing->array->layout, i))
            return indexing->dimensions[i].has_wrap = indexing->dimensions[i].has_own_extent = true;
    return false;
}

// Such a sum cannot overflow.
static bool is_wrapped_input(const struct formula *sum)
{
    unsigned wraps = 0;
    for (const struct product *one = sum->products; one < sum->products + sum->count; one++) {
        if (one->coefficient != 1 || one->factor_count != 1 || !one->factors[0]->input)
            return false;
        wraps += one->factors[0]->input->is_wrap;
    }
    return sum->count == 2 && wraps == 1;
}

// With 32-bit indices, the strides are inside an extension.
static void add_formula(struct indexing *indexing, const struct formula *formula, struct share outer,
                        unsigned depth)
{
    for (const struct product *product = formula->products; product < formula->products + formula->count;
         product++) {
        struct share share = outer;
        const struct formula *inner = NULL;
        share.coefficient *= (uint64_t)sign_extend((uint64_t)product->coefficient, formula->bits);
        for (unsigned i = 0; i < product->factor_count; i++) {
            const struct factor *factor = product->factors[i];
            const struct input *input = input_of(factor);
            field_set mentioned = fields_in(indexing, factor, depth);
            if (input == indexing->base || (input && input->is_wrap && note_wrap(indexing, mentioned))) {
                share.coefficient = 0;
            } else if (input && !input->is_wrap && mentioned & ~share.fields) {
                share.fields |= mentioned;
            } else if (!inner && !input && is_extension(factor) &&
                       (mentioned & indexing->all_factors || is_wrapped_input(factor->left)) &&
                       depth < DEEPEST_FORMULA) {
                inner = factor->left;
            } else {
                share.loaded = !share.has_rest && input && input->kind == INPUT_LOADED ? input : NULL;
                share.has_rest = true;
                share.rest *= (uint64_t)sign_extend((uint64_t)factor->number.value, formula->bits);
                share.is_unknown |= !number_is_known(factor->number);
                share.mentioned |= mentioned;
            }
        }
        if (inner && indexing->steps_left)
            add_formula(indexing, inner, share, depth + 1);
        else if (!inner)
            add_share(indexing, share);
    }
}

// Of several lost indices, one that was loaded is likelier to be wrong than a loop's counter. If the others
// are in bounds and make less than one step of it, the address gives it.
static bool infer_loaded(struct indexing *indexing, uint64_t *rest)
{
    const struct array *array = indexing->array;
    struct dimension *loaded = NULL;
    int64_t stride = 0, others = 0;
    for (unsigned i = 0; i < array->rank; i++) {
        struct dimension *dimension = &indexing->dimensions[i];
        if (!dimension->is_unknown)
            continue;
        if (array->strides[i] <= 0 || (loaded && dimension->loaded))
            return false;
        loaded = dimension->loaded ? dimension : loaded;
        stride = dimension->loaded ? array->strides[i] : stride;
        others += dimension->loaded ? 0 : array->strides[i] * MAX(array->shape[i] - 1, 0);
    }
    if (!loaded || others >= stride)
        return false;
    loaded->index = (uint64_t)((int64_t)*rest / stride - ((int64_t)*rest % stride < 0));
    loaded->is_unknown = false;
    *rest -= loaded->index * (uint64_t)stride;
    return indexing->is_inferred = true;
}

// The address gives the one index that is not known. False when it contradicts those that are.
static bool solve(struct indexing *indexing, uint64_t address)
{
    const struct array *array = indexing->array;
    uint64_t rest = address - array->data - indexing->within.index;
    unsigned unknowns = 0, last = array->rank - 1;
    for (unsigned i = 0; i < array->rank; i++) {
        struct dimension *dimension = &indexing->dimensions[i];
        if (dimension->has_wrap && (int64_t)dimension->index < 0)
            dimension->index += (uint64_t)array->shape[i];
        unknowns += dimension->is_unknown;
        rest -= dimension->is_unknown ? 0 : dimension->index * (uint64_t)array->strides[i];
    }
    if (indexing->within.is_unknown || indexing->within.index >= array->element_size || !indexing->steps_left)
        return false;
    unknowns -= unknowns > 1 && infer_loaded(indexing, &rest);
    while (last && !indexing->dimensions[last].is_unknown)
        last--;
    if (unknowns != 1 || !array->strides[last] || rest == UINT64_C(1) << 63)
        return unknowns || rest == 0;
    indexing->dimensions[last].index = (uint64_t)((int64_t)rest / array->strides[last]);
    indexing->dimensions[last].is_unknown = false;
    return (int64_t)rest % array->strides[last] == 0;
}

// A negative index gets its extent added. In a contiguous array that is the next dimension's stride, so the
// formula shows it there, as one more.
static void undo_wrapping(struct indexing *indexing)
{
    const struct array *array = indexing->array;
    enum array_order order = array->layout->order;
    for (unsigned step = 0; array->layout->wraps && step < array->rank; step++) {
        unsigned i = order == ORDER_FORTRAN ? step : array->rank - 1 - step;
        struct dimension *dimension = &indexing->dimensions[i],
                         *outer = order == ORDER_ANY || step + 1 == array->rank ? NULL
                                  : order == ORDER_FORTRAN                      ? dimension + 1
                                                                                : dimension - 1;
        if (dimension->is_unknown || (int64_t)dimension->index >= 0)
            continue;
        if (outer && !dimension->has_own_extent) {
            dimension->index += (uint64_t)array->shape[i];
            dimension->has_own_extent = true;
            outer->index--;
            outer->constant--;
        }
        if ((int64_t)dimension->index < 0 && dimension->has_own_extent)
            dimension->index -= (uint64_t)array->shape[i];
    }
}

// Two arguments with one pointer can be told apart only by where the code read it.
static const struct given_array *array_of_base(struct arguments arguments, const struct input *base)
{
    const struct given_array *found = NULL;
    for (const struct given_array *given = arguments.arrays;
         given && given < arguments.arrays + arguments.array_count; given++) {
        if (base->kind == INPUT_ARGUMENT
                ? base->parameter_offset != given->offset + given->array.layout->data_at
                : base->kind != INPUT_LOADED || base->space != SPACE_LOCAL ||
                      !number_is_known(base->number) || (uint64_t)base->number.value != given->array.data)
            continue;
        if (found)
            return NULL;
        found = given;
    }
    return found;
}

// The index tells what was loaded, even when that is gone from the registers.
static void find_source(const struct dimension *dimension, struct bad_index *bad)
{
    const struct input *loaded = dimension->variables == 1 ? dimension->loaded : NULL;
    if (!loaded)
        return;
    uint64_t index = dimension->index, value = index - dimension->constant;
    // Where the code is known to have added the extent, the constant may have that.
    if (number_is_known(loaded->number) || loaded->number.known_bits >= ADDRESS_BITS)
        value = index + (uint64_t)sign_extend((uint64_t)loaded->number.value - index, 8 * loaded->size);
    else if (dimension->has_own_extent && !dimension->has_wrap)
        return;
    bad->source = loaded;
    bad->loaded = (int64_t)value;
    bad->addend = (int64_t)(index - value);
}

const struct bad_index *find_bad_index(struct arena *arena, struct arguments arguments,
                                       const struct formula *formula, uint64_t address)
{
    struct bad_index bad = {formula && formula->base ? array_of_base(arguments, formula->base) : NULL};
    if (!bad.given)
        return NULL;
    const struct array *array = &bad.given->array;
    struct indexing indexing = {array, formula->base, .steps_left = MOST_STEPS};
    field_set mentioned = fields_in_formula(&indexing, formula, 0);
    find_strides(&indexing, mentioned);
    add_formula(&indexing, formula, (struct share){.coefficient = 1, .rest = 1}, 0);
    // One index needs no formula.
    if (array->rank == 1 && !array->layout->is_a_guess && array->strides[0] > 0) {
        int64_t within = (int64_t)(address - array->data) % array->strides[0];
        indexing.within =
            (struct dimension){.index = (uint64_t)(within < 0 ? within + array->strides[0] : within)};
        indexing.dimensions[0].is_unknown = true;
    }
    if (!array->rank || !solve(&indexing, address))
        return NULL;
    undo_wrapping(&indexing);
    bad.is_inferred = indexing.is_inferred || array->layout->is_a_guess;
    for (unsigned i = 0; i < array->rank; i++) {
        bad.indices[i] = (int64_t)indexing.dimensions[i].index;
        bad.is_known[i] = !indexing.dimensions[i].is_unknown;
    }
    bool is_flat = array->layout->flattens && !mentioned;
    if (is_flat)
        array_unravel(array, bad.indices[array->rank - 1], bad.indices);
    while (bad.dimension < array->rank &&
           (!bad.is_known[bad.dimension] ||
            (uint64_t)bad.indices[bad.dimension] < (uint64_t)array->shape[bad.dimension]))
        bad.dimension++;
    if (bad.dimension == array->rank)
        return NULL;
    find_source(&indexing.dimensions[is_flat ? array->rank - 1 : bad.dimension], &bad);
    return arena_copy(arena, &bad, 1, sizeof bad);
}
