#include "analysis/derive/inputs.h"

#include "analysis/derive/idioms.h"
#include "analysis/derive/pointers.h"
#include "analysis/derive/values.h"
#include "analysis/derive/variables.h"
#include "analysis/derive/window.h"

// An operation that takes more factors than these to write becomes an input.
enum { LARGEST_PART = 8, LARGEST_PART_WITH_LOAD = 40, LARGEST_WORD = 120, DEEPEST_SOURCE = 3 };

struct number number_of(struct bits bits, unsigned width, bool is_signed, bool is_from_memory)
{
    enum { FEWEST_USEFUL = 20 };
    unsigned known = MIN(low_bits_known(bits), width);
    if (known == width)
        return (struct number){is_signed ? sign_extend(bits.value, width) : (int64_t)bits.value,
                               is_from_memory ? EVIDENCE_MEMORY : EVIDENCE_STATE};
    return known < FEWEST_USEFUL + (width - 32)
               ? (struct number){0, EVIDENCE_NONE}
               : (struct number){sign_extend(bits.value, known), EVIDENCE_PARTIAL, known};
}

uint64_t dimension_at(unsigned sm, uint64_t address)
{
    uint64_t word = address % 4 ? UINT64_MAX : (address - (sm >= 100 ? 0x360 : 0)) / 4;
    // From sm_100, another word lies between the block's and the grid's.
    return sm < 100 || word < 3 ? word : word == 3 ? UINT64_MAX : word - 1;
}

static const char *printed(struct exposition *exposition, const char *format, ...) PRINTF_LIKE(2, 3);
static const char *printed(struct exposition *exposition, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_finish(&text, &exposition->program->arena);
}

static void describe_special(struct exposition *exposition, struct input *input, uint64_t number)
{
    static const char *const masks[] = {"eq", "lt", "le", "gt", "ge"};
    input->kind = number - SPECIAL_BLOCK < 3 || number == SPECIAL_CLUSTER_RANK ? INPUT_BLOCK : INPUT_THREAD;
    input->name =
        number - SPECIAL_THREAD < 3  ? printed(exposition, "threadIdx.%c", "xyz"[number - SPECIAL_THREAD])
        : number - SPECIAL_BLOCK < 3 ? printed(exposition, "blockIdx.%c", "xyz"[number - SPECIAL_BLOCK])
        : number - SPECIAL_LANE_MASKS < 5
            ? printed(exposition, "lanemask_%s", masks[number - SPECIAL_LANE_MASKS])
        : number == SPECIAL_LANE ? "laneid"
                                 : "cluster_rank";
}

static void describe_bank(struct exposition *exposition, struct input *input, uint64_t address)
{
    const struct image *image = exposition->scene->place->binary->image;
    unsigned bank = (unsigned)(address >> 32);
    uint64_t dimension = dimension_at(image->sm, address);
    struct argument_part part =
        argument_part_at(exposition->program, exposition->arguments, bank, (uint32_t)address, input->size);
    const struct symbol *object = input->size == 8 && number_is_known(input->number)
                                      ? image_object_at(image, (uint64_t)input->number.value)
                                      : NULL;
    const struct names *names = object && object->address == (uint64_t)input->number.value
                                    ? program_names(exposition->program, object->name)
                                    : NULL;
    if (dimension < 6 && input->size == 4) {
        input->kind = INPUT_DIMENSION;
        input->name = printed(exposition, "%sDim.%c", dimension < 3 ? "block" : "grid", "xyz"[dimension % 3]);
    } else if (input->size == 8 && window_at(image->sm, address) != SPACE_GENERIC) {
        input->kind = INPUT_UNKNOWN;
        input->name = "window";
        input->meaning = "the window";
    } else if (input->size == 4 && address == stack_word(image->sm)) {
        input->kind = INPUT_UNKNOWN;
        input->is_pointer = true;
        input->name = "stack";
        input->meaning = "the top of the stack";
    } else if (part.argument) {
        input->kind = INPUT_ARGUMENT;
        input->name = part.name;
        input->argument = (uint32_t)part.number;
        input->offset = part.offset;
        input->parameter_offset = part.argument->offset + part.offset;
        input->array = part.array;
    } else {
        // The rest of bank 0 is the driver's.
        input->kind = bank ? INPUT_LOADED : INPUT_UNKNOWN;
        input->space = SPACE_CONSTANT;
        input->name = part.name ? part.name
                      : names   ? names->qualified
                                : printed(exposition, "c[%u][0x%" PRIx32 "]", bank, (uint32_t)address);
    }
}

// "ids[1]"
static const char *name_of_element(struct exposition *exposition, const struct input *input, unsigned size)
{
    const struct input *base = input->source ? input->source->base : NULL;
    if (!base || base->is_nameless || !input->has_address || !number_is_known(base->number))
        return NULL;
    const char *given = given_element_name(exposition->program, base->array, input->address);
    int64_t offset = (int64_t)(input->address - (uint64_t)base->number.value);
    bool is_sum = strchr(base->name, '+');
    return given           ? given
           : offset % size ? NULL
                           : printed(exposition, is_sum ? "(%s)[%" PRId64 "]" : "%s[%" PRId64 "]", base->name,
                                     offset / size);
}

static void describe_load(struct exposition *exposition, struct input *input, const struct term *word)
{
    struct term *address = word->operands[0];
    input->kind = INPUT_LOADED;
    input->space = word->load.space;
    input->size = MIN(input->size, word->load.size);
    input->has_address = term_is_known(address) && address->loop_depth <= exposition->steady_depth;
    input->address = address->known.value + 4ULL * word->load.word;
    if (input->space == SPACE_CONSTANT && input->has_address) {
        input->has_address = false;
        describe_bank(exposition, input, ((uint64_t)word->load.bank << 32) + input->address);
        return;
    }
    if (input->space == SPACE_CONSTANT && !word->load.bank) {
        input->kind = INPUT_UNKNOWN;
        input->meaning = "some argument, read by a lost index";
    }
    if (exposition->depth < DEEPEST_SOURCE && address->width == 64) {
        exposition->depth++;
        input->source = formula_of(exposition, address, false);
        exposition->depth--;
    }
    input->element = name_of_element(exposition, input, input->size);
}

static void describe_other(struct input *input, const struct atom *atom, const struct term *word)
{
    static const char *const names[] = {
        [ATOM_ROUNDS] = "rounds", [ATOM_ADVANCE] = "advance", [ATOM_REST] = "rest"};
    static const char *const meanings[] = {[ATOM_ROUNDS] = "the rounds done of the loop",
                                           [ATOM_ADVANCE] = "the bytes added by the loop",
                                           [ATOM_REST] = "the bytes added in ways that we do not follow"};
    bool is_carried =
        word->kind == TERM_CARRIED && (word == atom->term || term_is_pair_of(atom->term, TERM_CARRIED));
    input->kind = is_carried && atom->role != ATOM_REST ? INPUT_COUNTER : INPUT_UNKNOWN;
    input->name = names[atom->role];
    input->meaning = meanings[atom->role];
}

// A second one of a kind gets a number.
static void make_up_name(struct exposition *exposition, struct input *input)
{
    const char *stem = input->name                    ? input->name
                       : input->kind == INPUT_LOADED  ? "value"
                       : input->kind == INPUT_COUNTER ? "counter"
                                                      : "unknown";
    unsigned i = 0;
    while (i + 1 < MOST_STEMS && exposition->stems[i].text && strcmp(exposition->stems[i].text, stem) != 0)
        i++;
    exposition->stems[i].text = stem;
    unsigned number = ++exposition->stems[i].uses;
    input->is_nameless = true;
    input->name = number > 1 ? printed(exposition, "%s%u", stem, number) : stem;
}

// One name stands for one value. Two may have a claim to it: a variable's values at two times, or elements
// of two sizes behind one pointer.
static bool take_name(struct exposition *exposition, struct input *input, const char *name)
{
    if (!name || exposition->named_count == MOST_NAMED)
        return false;
    for (unsigned i = 0; i < exposition->named_count; i++) {
        const struct input *other = exposition->named[i];
        if (strcmp(other->name, name) == 0 &&
            (other->address != input->address || other->number.value != input->number.value ||
             other->number.evidence != input->number.evidence))
            return false;
    }
    input->name = name;
    exposition->named[exposition->named_count++] = input;
    return true;
}

// Code may use a wide argument, and its low word too.
static void tell_halves_apart(struct exposition *exposition, struct input *input)
{
    for (unsigned i = 0; i < exposition->named_count; i++) {
        struct input *other = exposition->named[i], *narrow = other->size < input->size ? other : input;
        if (strcmp(other->name, input->name) == 0 && other->number.value != input->number.value)
            narrow->name = printed(exposition, "low(%s)", narrow->name);
    }
    if (exposition->named_count < MOST_NAMED)
        exposition->named[exposition->named_count++] = input;
}

// NULL unless the atom is what a negative index into one of the kernel's arrays gets added.
static const struct input *wrap_of(struct exposition *exposition, const struct atom *atom,
                                   struct number number)
{
    const struct term *word = atom->term && atom->role == ATOM_PLAIN ? idiom_wrap(atom->term) : NULL;
    struct input extent = {.size = atom->factor.bits / 8};
    if (word && word->kind == TERM_BANK)
        describe_bank(exposition, &extent, word->detail);
    if (!extent.array || !extent.array->array.layout->wraps)
        return NULL;
    struct input wrap = {INPUT_UNKNOWN,  printed(exposition, "wrap(%s)", extent.name), extent.size,
                         number,         .parameter_offset = extent.parameter_offset,  .array = extent.array,
                         .is_wrap = true};
    return arena_copy(&exposition->program->arena, &wrap, 1, sizeof wrap);
}

static const struct input *input_of(struct exposition *exposition, const struct atom *atom,
                                    struct number number)
{
    struct input *input = ARENA_NEW(&exposition->program->arena, struct input, 1);
    if (!input)
        return NULL;
    struct term *term = atom->term && atom->factor.kind == FACTOR_INPUT ? atom->term
                                                                        : &exposition->algebra.terms->nothing,
                *word = term->kind == TERM_PAIR ? term->operands[0] : term;
    *input = (struct input){.size = atom->factor.bits / 8, .number = number};
    input->is_pointer =
        number_is_known(number) && is_like_pointer((uint64_t)number.value) && atom->role == ATOM_PLAIN;
    if (word->birth.scene && atom->role != ATOM_REST)
        input->place = program_place_in(exposition->program, word->birth.scene->place->binary,
                                        word->birth.scene->flow.graph->code.address +
                                            (uint64_t)word->birth.number * INSTRUCTION_SIZE);
    bool is_plain = atom->role == ATOM_PLAIN;
    if (is_plain && term->kind == TERM_SPECIAL && term->detail != SPECIAL_SHARED_WINDOW)
        describe_special(exposition, input, term->detail);
    else if (is_plain && (term->kind == TERM_BANK || term_is_pair_of(term, TERM_BANK)))
        describe_bank(exposition, input, word->detail);
    else if (is_plain && (term->kind == TERM_LOADED || term_is_pair_of(term, TERM_LOADED)))
        describe_load(exposition, input, word);
    else
        describe_other(input, atom, word);
    if (input->kind == INPUT_ARGUMENT)
        input->place = NULL;
    if (input->kind == INPUT_ARGUMENT)
        tell_halves_apart(exposition, input);
    if (input->name && !input->meaning)
        return input;
    const struct variable *variable =
        input->meaning
            ? NULL
            : variable_holding(exposition->program, &exposition->lane, exposition->scene,
                               exposition->position,
                               word == &exposition->algebra.terms->nothing && atom->term ? atom->term : word);
    const struct type *type = variable ? type_resolve(variable->type) : NULL;
    input->is_unsigned = type && type->kind == TYPE_INTEGER && !type->is_signed && type->size == input->size;
    if (input->is_unsigned && input->size == 4 && number_is_known(number))
        input->number.value = (uint32_t)number.value;
    if (!take_name(exposition, input, variable ? variable->name : input->element))
        make_up_name(exposition, input);
    return input;
}

static struct formula *export(struct exposition *exposition, const struct formula *sum);

static const struct factor *export_atom(struct exposition *exposition, struct atom *atom)
{
    if (atom->exported)
        return atom->exported;
    enum factor_kind kind = atom->factor.kind;
    bool extends = kind == FACTOR_SIGNED || kind == FACTOR_UNSIGNED;
    struct atom *inner = extends ? only_atom(atom->factor.left) : NULL;
    struct number number = number_of(atom->known, atom->factor.bits, true, atom->is_from_memory);
    if (atom->term ? atom->term->loop_depth > exposition->steady_depth
                   : exposition->steady_depth != UINT32_MAX)
        number = (struct number){0, EVIDENCE_NONE};
    // Every word is shown with its sign, so only a negative one that loses it needs saying so.
    if (inner && (kind == FACTOR_SIGNED || (number_is_known(number) && number.value <= INT32_MAX)))
        return atom->exported = export_atom(exposition, inner);
    struct factor *factor = arena_copy(&exposition->program->arena, &atom->factor, 1, sizeof *factor);
    if (!factor)
        return NULL;
    factor->number = number;
    const struct input *wrap = extends ? NULL : wrap_of(exposition, atom, number);
    if (wrap || kind == FACTOR_INPUT ||
        atom->size > (extends          ? LARGEST_WORD
                      : atom->has_load ? LARGEST_PART_WITH_LOAD
                                       : LARGEST_PART)) {
        *factor = (struct factor){FACTOR_INPUT, wrap ? wrap : input_of(exposition, atom, number),
                                  .bits = factor->bits, .number = number};
        return atom->exported = factor->input ? factor : NULL;
    }
    factor->left = export(exposition, factor->left);
    factor->right = factor->right ? export(exposition, factor->right) : NULL;
    return atom->exported = factor->left && (extends || factor->right) ? factor : NULL;
}

static bool is_stride(const struct factor *factor)
{
    return factor->input && (factor->input->kind == INPUT_ARGUMENT || factor->input->kind == INPUT_DIMENSION);
}

static bool goes_before(const struct product *a, const struct product *b)
{
    return a->factor_count != b->factor_count ? a->factor_count > b->factor_count
                                              : a->coefficient > b->coefficient;
}

// As people write it: an index before its stride, and outer dimensions first.
static void put_in_order(struct product *products, size_t last)
{
    struct product product = products[last];
    for (unsigned i = 1; i < product.factor_count; i++)
        for (unsigned j = i; j && is_stride(product.factors[j - 1]) && !is_stride(product.factors[j]); j--) {
            const struct factor *stride = product.factors[j - 1];
            product.factors[j - 1] = product.factors[j];
            product.factors[j] = stride;
        }
    for (; last && goes_before(&product, &products[last - 1]); last--)
        products[last] = products[last - 1];
    products[last] = product;
}

static struct formula *export(struct exposition *exposition, const struct formula *sum)
{
    struct arena *arena = &exposition->program->arena;
    struct formula *formula = ARENA_NEW(arena, struct formula, 1);
    struct product *products = ARENA_NEW(arena, struct product, sum->count + 1);
    if (!formula || !products)
        return NULL;
    *formula = (struct formula){sum->bits, products, 0, number_of(values_sum(sum), sum->bits, true, false)};
    for (size_t i = 0; i < sum->count; i++) {
        struct product product = sum->products[i];
        bool is_idle = false;
        for (unsigned j = 0; j < product.factor_count; j++) {
            const struct factor *factor = export_atom(exposition, atom_of(product.factors[j]));
            if (!(product.factors[j] = factor))
                return NULL;
            is_idle |= factor->input && factor->input->is_wrap && number_is_known(factor->number) &&
                       !factor->number.value;
        }
        products[formula->count] = product;
        if (!is_idle)
            put_in_order(products, formula->count++);
    }
    return formula;
}

const struct formula *formula_of(struct exposition *exposition, struct term *term, bool is_signed)
{
    struct algebra *algebra = &exposition->algebra;
    const struct formula *sum = pointers_traced(algebra, term);
    struct bits total = term->known;
    struct formula *formula = sum && values_solve(&algebra->ring, sum, &total, term->is_from_memory)
                                  ? export(exposition, sum)
                                  : NULL;
    if (!formula)
        return NULL;
    formula->number = number_of(total, sum->bits, is_signed, term->is_from_memory);
    struct atom *base = pointer_base(sum);
    struct input *input = base ? (struct input *)base->exported->input : NULL;
    // A small number is an offset, if something else brings the sum to where pointers are.
    if (input && input->kind != INPUT_UNKNOWN &&
        !(number_is_known(input->number) && !input->is_pointer && !(input->number.value >> 32) &&
          is_like_pointer(total.value))) {
        input->is_pointer |= !is_signed;
        formula->base = is_signed ? NULL : input;
    }
    return formula;
}
