#include "analysis/fault/origin.h"

#include "analysis/contents.h"
#include "core/notes.h"

// An index is out of line, whatever the sizes, if it is this large and moves the address this far; or if it
// moves it beyond the memory of any GPU.
enum { LARGE_INDEX = 1 << 24, FAR_MOVE = 1 << 28, NEAR_BASE = 1 << 21 };
static const int64_t BEYOND_ANY_GPU = INT64_C(1) << 38;

void inputs_gather(struct input_list *list, const struct formula *formula)
{
    for (size_t i = 0; formula && i < formula->count; i++)
        for (unsigned j = 0; j < formula->products[i].factor_count; j++) {
            const struct factor *factor = formula->products[i].factors[j];
            size_t at = 0;
            while (at < list->count && list->items[at] != factor->input)
                at++;
            if (factor->input && at == list->count && at < MOST_INPUTS)
                list->items[list->count++] = factor->input;
            inputs_gather(list, factor->left);
            inputs_gather(list, factor->right);
        }
}

// Looks

static bool is_sentinel(int64_t value, unsigned size)
{
    enum { IGNORED_LABEL = -100 }; // what training code marks a target with
    uint32_t low = (uint32_t)value, high = (uint32_t)((uint64_t)value >> 32);
    bool is_fill = low && (low == (low & 0xff) * 0x01010101U || low == 0xdeadbeef || low == 0xbaadf00d);
    return value == -1 || value == IGNORED_LABEL || value == INT32_MAX || value == INT32_MIN ||
           value == UINT32_MAX || value == INT64_MAX || value == INT64_MIN ||
           (is_fill && (size == 4 || high == low));
}

// From about a millionth to a million.
static bool is_everyday_float(uint32_t bits)
{
    return (bits >> 23 & 0xff) - (127U - 20) <= 40;
}

enum look look_of_number(const struct input *input)
{
    uint64_t bits = (uint64_t)input->number.value;
    if (input->number.evidence == EVIDENCE_NONE)
        return LOOK_PLAIN;
    if (is_sentinel(input->number.value, input->size))
        return LOOK_SENTINEL;
    bool is_float = input->size == 4 ? is_everyday_float((uint32_t)bits)
                                     : (bits >> 52 & 0x7ff) - (1023U - 20) <= 40 ||
                                           (is_everyday_float((uint32_t)bits) &&
                                            is_everyday_float((uint32_t)(bits >> 32)));
    return is_float && number_is_known(input->number) ? LOOK_FLOAT : LOOK_PLAIN;
}

// Where Linux puts a program's heap and its first stack, on x86-64 and on Arm.
static bool is_host_range(uint64_t address)
{
    return address >> 40 == 0x55 || address >> 40 == 0x56 || address >> 34 == 0x7ffc00000000 >> 34 ||
           (address >> 32) - 0xaaaa <= 1;
}

static enum look look_of_base(struct core *core, const struct bad_address *address, bool is_in_memory)
{
    const struct input *base = address->formula->base;
    const struct host_record *record = core_recording(core);
    uint64_t value = (uint64_t)base->number.value;
    unsigned flaws = address->judged ? address->judged->flaws : 0;
    if (flaws & FLAW_MISALIGNED && value % access_alignment(address->operand) && is_like_pointer(value))
        return LOOK_MISALIGNED;
    if (is_in_memory)
        return LOOK_PLAIN;
    if (value < NEAR_BASE)
        return value ? LOOK_SMALL_NUMBER : LOOK_NULL;
    if (look_of_number(base))
        return look_of_number(base);
    if (record ? mapping_holding(record, value) != NULL : is_host_range(value))
        return LOOK_HOST_POINTER;
    return value >> 57 ||
                   (flaws & (FLAW_UNMAPPED | FLAW_UNALLOCATED) && address->judged->value - value < NEAR_BASE)
               ? LOOK_UNMAPPED
               : LOOK_PLAIN;
}

// Overflow

// Only a word that is widened counts: hashes overflow on purpose, but are then masked or divided.
static void find_overflow(const struct formula *formula, struct overflow *overflow)
{
    for (size_t i = 0; i < formula->count; i++)
        for (unsigned j = 0; j < formula->products[i].factor_count && !overflow->formula; j++) {
            const struct factor *factor = formula->products[i].factors[j];
            __int128 exact, as_unsigned;
            if ((factor->kind == FACTOR_SIGNED || factor->kind == FACTOR_UNSIGNED) &&
                number_is_known(factor->number) && formula_exact(factor->left, true, &exact) &&
                exact != factor->number.value && formula_exact(factor->left, false, &as_unsigned) &&
                (as_unsigned != factor->number.value || exact < 0))
                *overflow = (struct overflow){factor->left, exact, factor->number.value};
        }
}

// Bounds

static struct validity bounds_of(struct core *core, const struct bad_address *address)
{
    const struct input *base = address->formula->base;
    const struct judged_address *judged = address->judged;
    if (judged && judged->flaws & FLAW_PAST_END && judged->resolved.space == SPACE_SHARED)
        return (struct validity){
            BOUNDS_SHARED, (uint64_t)address->formula->number.value - judged->resolved.offset, judged->end};
    if (!base || !number_is_known(base->number))
        return (struct validity){0};
    uint64_t pointer = (uint64_t)base->number.value;
    const struct host_record *record = core_recording(core);
    const struct allocation_row *row =
        record ? allocation_holding(record, DEVICE_SIDE, pointer, false) : NULL;
    const struct memory_range *range = core_layout(core) ? range_holding(core_layout(core), pointer) : NULL;
    return row     ? (struct validity){BOUNDS_ALLOCATION, row->address, row->size}
           : range ? (struct validity){BOUNDS_DUMPED, range->address, range->size}
                   : (struct validity){0};
}

static bool is_within(const struct validity *valid, uint64_t address, unsigned size)
{
    return address >= valid->start && range_fits(address - valid->start, size, valid->size);
}

// Of the indices from 0 up, where index 0 is at `zero` and each further one `step` later.
static bool find_valid(struct validity *valid, uint64_t zero, int64_t step, unsigned size)
{
    int64_t before = (int64_t)(valid->start - zero),
            room = (int64_t)(valid->start + valid->size - size - zero);
    if (step <= 0 || room < 0 || valid->size < size)
        return false;
    valid->first = before > 0 ? (before - 1) / step + 1 : 0;
    valid->last = room / step;
    return valid->first <= valid->last;
}

// Suspects

struct trial {
    const struct bad_address *address;
    const struct origin *origin;
    uint64_t value, base; // of the address, and where its offset counts from
};

// How surely the input is the cause; 0 for not at all. `move` is how far it takes the address.
static unsigned guilt(const struct trial *trial, const struct input *input, int64_t move, enum look *look)
{
    const struct origin *origin = trial->origin;
    int64_t value = input->number.value, offset = (int64_t)(trial->value - trial->base);
    bool is_data = input->kind == INPUT_LOADED || input->kind == INPUT_UNKNOWN,
         has_bounds = origin->valid.bounds;
    bool is_far = move >= FAR_MOVE || move <= -FAR_MOVE, goes_before = move < 0 && offset < 0;
    *look = input->kind == INPUT_ARGUMENT || is_data || input->kind == INPUT_COUNTER ? look_of_number(input)
                                                                                     : LOOK_PLAIN;
    if (!*look && input->size == 8 && input->is_pointer &&
        (is_host_range((uint64_t)value) || value >> 44 == 7))
        *look = LOOK_POINTER;
    if (!*look && value < 0 && (goes_before || is_far))
        *look = move > 0 && value > -LARGE_INDEX ? LOOK_UNSIGNED_NEGATIVE : LOOK_NEGATIVE;
    // A magic number for division, or a stride, may look like anything and be right.
    if (*look && (goes_before || is_far) && (is_data || value > -LARGE_INDEX || *look == LOOK_SENTINEL) &&
        !(input->kind == INPUT_ARGUMENT && *look == LOOK_FLOAT && origin->overflow.formula))
        return 4 + is_data;
    *look = LOOK_PLAIN;
    if (is_data && value >= LARGE_INDEX && is_far)
        return 3;
    if (origin->overflow.formula || input->kind == INPUT_ARGUMENT || input->kind == INPUT_DIMENSION)
        return 0;
    if (has_bounds ? !is_within(&origin->valid, trial->base + (uint64_t)move, 1) && move
                   : is_data && (move >= BEYOND_ANY_GPU ||
                                 (trial->address->is_apart && move >= NEAR_BASE && move > offset / 2)))
        return 1 + is_data;
    return 0;
}

static void find_suspect(const struct trial *trial, struct origin *origin)
{
    unsigned most = 0, equals = 0;
    for (size_t i = 0; i < origin->inputs.count; i++) {
        const struct input *input = origin->inputs.items[i];
        int64_t without;
        enum look look;
        if (input == origin->formula->base || input->number.evidence == EVIDENCE_NONE ||
            (input->meaning && input->kind != INPUT_COUNTER) ||
            !formula_if(origin->formula, input, 0, &without))
            continue;
        unsigned score =
            guilt(trial, input, sign_extend(trial->value - (uint64_t)without, origin->formula->bits), &look);
        equals = score > most ? 0 : equals + (score == most);
        if (score > most) {
            most = score;
            origin->suspect = input;
            origin->look = look;
        }
    }
    // Of two plain numbers that are multiplied, either may be the wrong one.
    if (equals && !origin->look)
        origin->suspect = NULL;
}

static void find_validity(const struct trial *trial, struct origin *origin)
{
    struct validity *valid = &origin->valid;
    unsigned size = trial->address->operand->size;
    int64_t at[3];
    bool is_linear = origin->suspect != NULL;
    for (int i = 0; is_linear && i < 3; i++)
        is_linear = formula_if(origin->formula, origin->suspect, i, &at[i]);
    if (is_linear && (uint64_t)at[2] - (uint64_t)at[1] == (uint64_t)at[1] - (uint64_t)at[0] &&
        find_valid(valid, (uint64_t)at[0], (int64_t)((uint64_t)at[1] - (uint64_t)at[0]), size)) {
        valid->input = origin->suspect;
        valid->actual = origin->suspect->number.value;
    } else if (origin->formula->base && (trial->value - trial->base) % size == 0 &&
               find_valid(valid, trial->base, size, size)) {
        valid->actual = (int64_t)(trial->value - trial->base) / size;
    } else {
        valid->bounds = BOUNDS_NONE;
    }
}

// A generic address of shared or local memory has the window for its high word.
static const struct formula *with_window(struct arena *arena, const struct bad_address *address)
{
    const struct formula *formula = address->formula;
    const struct judged_address *judged = address->judged;
    if (!judged || judged->resolved.space == SPACE_GLOBAL || formula->base)
        return formula;
    for (size_t i = 0; i < formula->count; i++) {
        const struct product *high = &formula->products[i];
        const struct input *word = high->factor_count == 1 ? high->factors[0]->input : NULL;
        if (high->coefficient != INT64_C(1) << 32 || !word || word->kind != INPUT_UNKNOWN ||
            !number_is_known(word->number) || (uint64_t)word->number.value != judged->value >> 32)
            continue;
        struct window {
            struct input input;
            struct factor factor;
            struct formula formula;
        } *window = ARENA_NEW(arena, struct window, 1);
        struct product *products = arena_copy(arena, formula->products, formula->count, sizeof *products);
        if (!window || !products)
            break;
        struct number start = {(int64_t)(judged->value >> 32 << 32), EVIDENCE_STATE};
        window->input = (struct input){INPUT_UNKNOWN, "window", 8, start, true, .meaning = "the window"};
        window->factor = (struct factor){FACTOR_INPUT, &window->input, .bits = 64, .number = start};
        products[i] = (struct product){1, 1, {&window->factor}};
        window->formula = (struct formula){64, products, formula->count, formula->number};
        return &window->formula;
    }
    return formula;
}

const struct origin *origin_of(struct program *program, const struct bad_address *address)
{
    const struct formula *formula = with_window(&program->arena, address);
    const struct input *base = formula->base;
    struct origin *origin = ARENA_NEW(&program->arena, struct origin, 1);
    if (!origin)
        return NULL;
    origin->formula = formula;
    inputs_gather(&origin->inputs, formula);
    bool says_something = origin->inputs.count > 1;
    for (size_t i = 0; i < origin->inputs.count; i++)
        says_something |= origin->inputs.items[i]->kind != INPUT_UNKNOWN ||
                          (origin->inputs.items[i]->meaning && origin->inputs.items[i]->place);
    if (!says_something)
        return NULL;
    find_overflow(formula, &origin->overflow);
    origin->valid = bounds_of(program->core, address);
    if (base && number_is_known(base->number) &&
        (origin->look = look_of_base(program->core, address, origin->valid.bounds)))
        origin->suspect = base;
    struct trial trial = {address, origin, (uint64_t)formula->number.value,
                          base ? (uint64_t)base->number.value : origin->valid.start};
    bool has_offset = base ? number_is_known(base->number) : origin->valid.bounds != BOUNDS_NONE;
    if (origin->suspect || !address->judged || !has_offset ||
        is_within(&origin->valid, trial.value, address->operand->size)) {
        origin->valid.bounds = BOUNDS_NONE;
        return origin;
    }
    find_suspect(&trial, origin);
    if (origin->valid.bounds)
        find_validity(&trial, origin);
    return origin;
}
