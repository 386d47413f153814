#include "words/formula.h"

#include "analysis/code/library.h"

// What stands around a formula, and so whether it needs parentheses.
enum setting { SETTING_FREE, SETTING_SUM, SETTING_PRODUCT, SETTING_OPERATION, SETTING_CAST };

static void add_sum(struct text *text, const struct formula *formula, enum setting setting);

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static void add_magnitude(struct text *text, uint64_t value)
{
    text_printf(text, value >> 24 ? "0x%" PRIx64 : "%" PRIu64, value);
}

// Values are shown with their sign, which some operations do not see; and a reader's sums do not wrap.
static void add_side(struct text *text, const struct factor *factor, const struct formula *side,
                     enum setting setting)
{
    bool loses_sign = factor_ignores_sign(factor) && number_is_known(side->number) && side->number.value < 0;
    __int128 exact;
    bool wraps =
        number_is_known(side->number) && formula_exact(side, true, &exact) && exact != side->number.value;
    static const char *const casts[2][2] = {{"(int)", "(unsigned)"}, {"(int64_t)", "(uint64_t)"}};
    text_add(text, loses_sign || wraps ? casts[side->bits == 64][loses_sign] : "");
    add_sum(text, side, loses_sign || wraps ? SETTING_CAST : MIN(setting, SETTING_OPERATION));
}

static void add_factor(struct text *text, const struct factor *factor, enum setting setting)
{
    static const char *const signs[] = {
        [FACTOR_DIVIDE] = " / ", [FACTOR_SHIFT_LEFT] = " << ", [FACTOR_SHIFT_RIGHT] = " >> ",
        [FACTOR_AND] = " & ",    [FACTOR_OR] = " | ",          [FACTOR_XOR] = " ^ ",
        [FACTOR_MIN] = ", ",     [FACTOR_MAX] = ", "};
    if (factor->kind == FACTOR_INPUT) {
        text_printf(text,
                    setting != SETTING_FREE && !strchr(factor->input->name, '(') &&
                            strchr(factor->input->name, '+')
                        ? "(%s)"
                        : "%s",
                    factor->input->name);
    } else if (!factor->right) {
        add_side(text, factor, factor->left, setting);
    } else {
        bool is_call = factor->kind >= FACTOR_MIN;
        if (setting != SETTING_CAST && factor_wraps(factor)) {
            text_add(text, factor->bits == 64 ? "(int64_t)" : "(int)");
            setting = SETTING_OPERATION;
        }
        text_add(text, is_call ? factor->kind == FACTOR_MIN ? "min(" : "max(" : setting ? "(" : "");
        add_side(text, factor, factor->left, is_call ? SETTING_FREE : SETTING_OPERATION);
        text_add(text, signs[factor->kind]);
        add_side(text, factor, factor->right, is_call ? SETTING_FREE : SETTING_OPERATION);
        text_add(text, is_call || setting ? ")" : "");
    }
}

// Without its sign.
static void add_product(struct text *text, const struct product *product, uint64_t divisor,
                        enum setting setting)
{
    uint64_t coefficient = magnitude(product->coefficient) / divisor;
    if (product->factor_count > 1 || coefficient != 1 || product->coefficient < 0)
        setting = SETTING_PRODUCT;
    for (unsigned i = 0; i < product->factor_count; i++) {
        text_add(text, i ? " * " : "");
        add_factor(text, product->factors[i], setting);
    }
    if (coefficient != 1 || !product->factor_count) {
        text_add(text, product->factor_count ? " * " : "");
        add_magnitude(text, coefficient);
    }
}

static bool is_base(const struct formula *formula, const struct product *product)
{
    return formula->base && product->coefficient == 1 && product->factor_count == 1 &&
           product->factors[0]->input == formula->base;
}

// The products but the base, those that add first. With `divisor` above 1, only those that it divides.
static void add_products(struct text *text, const struct formula *formula, uint64_t divisor,
                         enum setting setting)
{
    bool is_first = true;
    for (size_t i = 0; i < 2 * formula->count; i++) {
        const struct product *product = &formula->products[i % formula->count];
        bool subtracts = product->coefficient < 0;
        if (is_base(formula, product) || (subtracts || !product->factor_count) != (i >= formula->count) ||
            magnitude(product->coefficient) % divisor)
            continue;
        text_add(text, subtracts ? is_first ? "-" : " - " : is_first ? "" : " + ");
        add_product(text, product, divisor, setting);
        is_first = false;
    }
}

static void add_sum(struct text *text, const struct formula *formula, enum setting setting)
{
    const struct product *first = formula->products;
    bool is_simple = formula->count == 1 &&
                     (first->factor_count == 0 || (first->coefficient == 1 && first->factor_count == 1)),
         is_enclosed = formula->count > 1 ? setting >= SETTING_PRODUCT
                                          : formula->count && !is_simple && setting >= SETTING_OPERATION;
    text_add(text, formula->count == 0 ? "0" : is_enclosed ? "(" : "");
    add_products(text, formula, 1, is_simple ? setting : SETTING_SUM);
    text_add(text, is_enclosed ? ")" : "");
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

// An offset is written as a size times an index.
void add_formula(struct text *text, const struct formula *formula)
{
    enum { LARGEST_ELEMENT = 16 };
    if (!formula->base) {
        add_sum(text, formula, SETTING_FREE);
        return;
    }
    uint64_t size = 0;
    size_t varying = 0;
    for (size_t i = 0; i < formula->count; i++)
        if (!is_base(formula, &formula->products[i]) && formula->products[i].factor_count) {
            size = common_divisor(size, magnitude(formula->products[i].coefficient));
            varying++;
        }
    const struct product *last = &formula->products[formula->count - 1];
    int64_t constant = last->factor_count ? 0 : last->coefficient;
    size = varying > 1 && size > LARGEST_ELEMENT && size % LARGEST_ELEMENT == 0 ? LARGEST_ELEMENT : size;
    bool is_inside = size && magnitude(constant) % size == 0,
         is_enclosed = size > 1 && varying + (constant && is_inside) > 1;
    text_add(text, formula->base->name);
    if (size) {
        text_printf(text, size > 1 ? " + %" PRIu64 " * %s" : " + ", size, is_enclosed ? "(" : "");
        add_products(text, formula, size, size > 1 && !is_enclosed ? SETTING_PRODUCT : SETTING_SUM);
        text_add(text, is_enclosed ? ")" : "");
    }
    if (constant && !is_inside) {
        text_add(text, constant < 0 ? " - " : " + ");
        add_magnitude(text, magnitude(constant));
    }
}

void add_input_value(struct text *text, const struct input *input)
{
    if (input->is_pointer)
        text_printf(text, "0x%" PRIx64, (uint64_t)input->number.value);
    else if (input->is_unsigned)
        text_printf(text, "%" PRIu64, (uint64_t)input->number.value);
    else
        text_printf(text, "%" PRId64, input->number.value);
}

bool input_has_history(const struct input *input)
{
    return input->place || input->number.evidence != EVIDENCE_STATE;
}

void add_input_place(struct text *text, const struct input *input)
{
    const struct place *place = input->place;
    const struct site *site = place->sites;
    while (site->inlined && frame_is_library(&(struct frame){place, site}))
        site++;
    site = frame_is_library(&(struct frame){place, site}) ? place->sites : site;
    if (site->file && site->line) {
        const char *slash = strrchr(site->file->path, '/');
        text_printf(text, " at %s:%" PRIu32, slash ? slash + 1 : site->file->path, site->line);
    } else if (place->function) {
        text_printf(text, " at +0x%" PRIx64, place->pc - place->function->address);
    }
}

static void add_source(struct text *text, const struct input *input)
{
    text_add(text, ", loaded");
    if (input->element && input->element != input->name) {
        text_printf(text, " from %s", input->element);
    } else if (input->has_address) {
        bool is_plain = input->space == SPACE_GLOBAL || input->space == SPACE_GENERIC;
        text_printf(text, " from %s%s0x%" PRIx64, is_plain ? "" : space_name(input->space),
                    is_plain ? "" : " ", input->address);
    } else if (input->source && input->source->base && !input->source->base->is_nameless) {
        text_add(text, " from ");
        add_formula(text, input->source);
    }
}

void add_input(struct text *text, const struct input *input)
{
    text_printf(text,
                input->number.evidence == EVIDENCE_NONE ? "%s is not in this core" : "%s = ", input->name);
    if (input->number.evidence != EVIDENCE_NONE)
        add_input_value(text, input);
    if (input->number.evidence == EVIDENCE_PARTIAL)
        text_printf(text, " (in its low %u bits; the rest are lost)", input->number.known_bits);
    else if (input->number.evidence == EVIDENCE_MEMORY)
        text_add(text, " (by what memory holds now)");
    if (!input->place)
        return;
    if (input->kind == INPUT_LOADED)
        add_source(text, input);
    else
        text_printf(text, ", %s",
                    input->meaning                 ? input->meaning
                    : input->kind == INPUT_COUNTER ? "carried by the loop"
                                                   : "made");
    add_input_place(text, input);
}

const char *input_kind_name(enum input_kind kind)
{
    static const char *const names[] = {"argument",  "loaded",  "thread", "block",
                                        "dimension", "counter", "unknown"};
    return names[kind];
}

const struct input *formula_input(const struct formula *formula)
{
    const struct product *only = formula->products;
    return formula->count == 1 && only->coefficient == 1 && only->factor_count == 1 ? only->factors[0]->input
                                                                                    : NULL;
}
