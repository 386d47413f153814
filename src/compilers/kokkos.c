// Kokkos. Each kernel is one launcher, cuda_parallel_launch_KIND_memory<ParallelFor<Functor, Policy, Cuda>>.
// What the user wrote is the functor, and its members are the arguments.
#include "compilers/entry.h"
#include "cubin/label.h"
#include "cubin/terms.h"

enum { WORD = 8, EXTENTS_AT = 2 * WORD, NARROW_FROM = 3, HIGHEST_RANK = 8, USUAL_FUNCTOR_SIZE = 512 };

static bool made(const char *symbol, const char *file)
{
    (void)file;
    return strstr(symbol, "cuda_parallel_launch_") != NULL;
}

static const char *stable_name(struct arena *arena, const char *type)
{
    const char *qualified = qualified_name(arena, type);
    return label_of(arena, &(struct names){type, type, qualified, qualified, type}).qualified;
}

// "parallel_for[relax::{lambda#2}]". A policy's tag chooses among the functor's operators.
static bool rename_launcher(struct arena *arena, struct names *names)
{
    const char **launcher = NULL, **parts = NULL, **inner = NULL;
    int count = made(names->qualified, NULL) && template_texts(arena, names->bare, &launcher) > 0
                    ? template_texts(arena, launcher[0], &parts)
                    : 0;
    const char *pattern = count > 0 ? qualified_name(arena, launcher[0]) : "";
    if (count <= 0 || !strstr(pattern, "Parallel"))
        return false;
    const char *functor = parts[0];
    if (ends_with(qualified_name(arena, functor), "CombinedFunctorReducer") &&
        template_texts(arena, functor, &inner) > 0)
        functor = inner[0];
    struct text text = {0};
    text_printf(&text, "parallel_%s[%s",
                strstr(pattern, "Reduce") ? "reduce"
                : strstr(pattern, "Scan") ? "scan"
                                          : "for",
                stable_name(arena, functor));
    for (int i = 0, traits = count > 1 ? template_texts(arena, parts[1], &inner) : 0; i < traits; i++)
        if (*inner[i] && !starts_with(inner[i], "Kokkos::") && !type_plain(inner[i]))
            text_printf(&text, ", %s", stable_name(arena, inner[i]));
    text_add(&text, "]");
    names->label = names->brief = text_finish(&text, arena);
    return true;
}

// Three extents or more have 32 bits each.
static unsigned extent_width(unsigned stored)
{
    return stored < NARROW_FROM ? WORD : sizeof(uint32_t);
}

static uint32_t strides_offset(unsigned stored)
{
    return EXTENTS_AT + roundup(stored * extent_width(stored), WORD);
}

// A tracker, the data, the extents that are not in the type, and then the strides.
static struct array_layout view_of(unsigned rank, unsigned stored, enum stride_fields strides,
                                   enum array_order order)
{
    unsigned stride_count = strides == STRIDES_IN_ELEMENTS ? rank : strides == STRIDE_OF_ROWS;
    return (struct array_layout){.size = strides_offset(stored) + stride_count * WORD,
                                 .rank = rank,
                                 .width = extent_width(stored),
                                 .has_wide_strides = true,
                                 .data_at = WORD,
                                 .shape_at = EXTENTS_AT,
                                 .strides_at = strides_offset(stored),
                                 .strides = strides,
                                 .order = order};
}

// The innermost type that begins at an offset. `mention` becomes the text at a word, if a name on the way
// has it.
static const struct type *descend(const struct type *type, uint64_t offset, const char *word,
                                  const char **mention)
{
    for (unsigned depth = 0; depth < LIMIT_TYPE_DEPTH; depth++) {
        type = type_resolve(type);
        if (!*mention && type->name)
            *mention = strstr(type->name, word);
        const struct member *member = type_member_at(type, offset);
        if (!member)
            break;
        type = member->type;
        offset -= member->offset;
    }
    return type;
}

// View<double **[3], LayoutRight>. From Kokkos 4.7 it may be a BasicView, whose fields are in another order.
static bool layout_of_type(const struct type *type, struct array_layout *layout)
{
    if (!starts_with(type->name, "View<") && !starts_with(type->name, "Kokkos::View<"))
        return false;
    const char *basic = NULL, *order = NULL, *at = strchr(type->name, '<') + 1;
    const struct type *data = descend(type, WORD, "BasicView", &basic);
    descend(type, EXTENTS_AT, "Layout", &order);
    unsigned stored = 0, rank = 0;
    uint32_t fixed[HIGHEST_RANK] = {0};
    for (; *at && *at != ',' && *at != '>' && rank < HIGHEST_RANK;
         at = *at == '<' ? skip_group(at, at) : at + 1) {
        stored += *at == '*';
        if (*at == '*' || *at == '[')
            fixed[rank++] = (uint32_t)strtoul(at + 1, NULL, 10);
    }
    if (basic || data->kind != TYPE_POINTER ||
        (order && !starts_with(order, "LayoutLeft") && !starts_with(order, "LayoutRight") &&
         !starts_with(order, "LayoutStride")))
        return false;
    bool has_more = type->size > strides_offset(stored);
    *layout = order && starts_with(order, "LayoutStride")
                  ? view_of(rank, stored, STRIDES_IN_ELEMENTS, ORDER_ANY)
                  : view_of(rank, stored, has_more && stored && rank > 1 ? STRIDE_OF_ROWS : STRIDES_IMPLIED,
                            order && starts_with(order, "LayoutRight") ? ORDER_C : ORDER_FORTRAN);
    // Without extents, their empty struct still takes a word.
    layout->size += !stored && layout->strides == STRIDES_IMPLIED && has_more ? WORD : 0;
    memcpy(layout->fixed_extents, fixed, sizeof fixed);
    layout->element = data->target;
    layout->element_size = data->target->size;
    for (unsigned i = 0; i < rank; i++)
        if ((i < stored) != !fixed[i])
            return false;
    return layout->element_size != 0;
}

static const struct symbol *argument_buffer(const struct image *image, const struct names *kernel)
{
    for (size_t i = 0; ends_with(kernel->qualified, "constant_memory") && i < image->symbol_count; i++)
        if (strstr(image->symbols[i].name, "constant_memory_buffer") && image->symbols[i].section)
            return &image->symbols[i];
    return NULL;
}

// A reduction's functor is inside a pair with its reducer.
static void split_by_members(struct launch_outline *launch, struct written_argument driver)
{
    const struct member *functor = type_member_at(type_resolve(driver.declared), 0), *members = NULL;
    if (functor && same_text(functor->name, "m_functor_reducer"))
        functor = type_member_at(type_resolve(functor->type), 0);
    const struct type *type = functor ? type_resolve(functor->type) : NULL;
    size_t count = type && type->kind == TYPE_STRUCT ? type_members(type, &members) : 0;
    launch->arguments.count = 0;
    for (const struct member *member = members; member && member < members + count; member++)
        if (member->name && !member->bit_count && member->type->size &&
            range_fits(member->offset, member->type->size, driver.size))
            ARRAY_ADD(&launch->arguments,
                      ((struct written_argument){
                          driver.offset + (uint32_t)member->offset, (uint32_t)member->type->size,
                          member_is_merged(member) ? NULL : member->name, .declared = member->type}));
    if (launch->arguments.count == 0)
        ARRAY_ADD(&launch->arguments, driver);
}

// A field that may be an extent or a stride.
struct size {
    uint64_t value; // 0 when it cannot be one
    bool is_factor;
};

static struct size size_at(struct launch_outline *launch, uint32_t offset, unsigned width)
{
    if (!range_fits(offset, width, launch->bytes.size))
        return (struct size){0};
    const struct field *use = launch->use_of(launch, offset);
    uint64_t value = load_unsigned(launch->bytes.bytes + offset, width);
    bool is_size = !(value >> (width == WORD ? 40 : 31)) && !(use && use->kind == FIELD_FLOAT);
    return (struct size){is_size ? value : 0, use && use->is_factor};
}

// The kernel multiplies by the strides, and never by the first extent. A square array fits both orders, and
// gets the one that is Kokkos's default on a GPU.
static bool guess_of_rank(struct launch_outline *launch, uint32_t offset, unsigned rank,
                          struct array_layout *layout)
{
    struct size extents[HIGHEST_RANK], stride = size_at(launch, offset + strides_offset(rank), WORD);
    uint64_t row = 1;
    bool is_strided = true;
    for (unsigned i = 0; i < rank; i++) {
        extents[i] = size_at(launch, offset + EXTENTS_AT + i * extent_width(rank), extent_width(rank));
        struct size own = size_at(launch, offset + strides_offset(rank) + i * WORD, WORD);
        if (!extents[i].value || extents[i].value > UINT32_MAX || extents[0].is_factor)
            return false;
        row *= i ? extents[i].value : 1;
        is_strided &= !extents[i].is_factor && own.value && own.is_factor;
    }
    if (stride.is_factor && stride.value == extents[0].value && !extents[rank - 1].is_factor)
        *layout = view_of(rank, rank, STRIDE_OF_ROWS, ORDER_FORTRAN);
    else if (stride.is_factor && stride.value == row && !extents[1].is_factor)
        *layout = view_of(rank, rank, STRIDE_OF_ROWS, ORDER_C);
    else if (is_strided)
        *layout = view_of(rank, rank, STRIDES_IN_ELEMENTS, ORDER_ANY);
    else
        return false;
    return true;
}

// Only the kernel's use of the words behind the pointer tells the rank.
static bool guess_view(struct launch_outline *launch, uint32_t offset, struct array_layout *layout)
{
    for (unsigned rank = 2; rank <= HIGHEST_RANK; rank++)
        if (guess_of_rank(launch, offset, rank, layout))
            return true;
    uint32_t at = offset + EXTENTS_AT;
    struct size extent = size_at(launch, at, WORD), second = size_at(launch, at + WORD, WORD),
                third = size_at(launch, at + 2 * WORD, WORD);
    const struct field *next = second.value ? launch->use_of(launch, at + WORD) : NULL;
    *layout = view_of(1, 1, STRIDES_IMPLIED, ORDER_FORTRAN);
    // The next word must be something else: a tracker, which may count nothing, or a number that is no
    // stride.
    return extent.value && extent.value <= UINT32_MAX && !extent.is_factor &&
           (!second.value || (!next && second.value == 1 && !third.value) ||
            (next && (next->size < WORD || !next->is_factor) && !(third.value && third.is_factor)));
}

static void add_piece(struct launch_outline *launch, uint32_t start, uint32_t end)
{
    if (start < end)
        ARRAY_ADD(&launch->arguments, ((struct written_argument){start, end - start}));
}

// The views are the arguments, and so is each run of bytes between them.
static void split_by_use(struct launch_outline *launch, struct written_argument driver, bool is_sized)
{
    uint32_t done = driver.offset, end = driver.offset + driver.size, last_use = 0;
    launch->arguments.count = 0;
    for (uint32_t at = driver.offset; at < end; at++) {
        const struct field *use = launch->use_of(launch, at);
        struct descriptor view = {at - WORD};
        last_use = use ? at + use->size : last_use;
        if (!use || use->kind != FIELD_POINTER || !use->element_size || at < done + WORD ||
            launch->use_of(launch, view.offset) || !guess_view(launch, view.offset, &view.layout))
            continue;
        view.layout.element_size = use->element_size;
        view.layout.is_a_guess = true;
        ARRAY_ADD(&launch->descriptors, view);
        add_piece(launch, done, view.offset);
        add_piece(launch, view.offset, done = view.offset + view.layout.size);
    }
    if (!is_sized)
        end = MIN(end, last_use ? roundup(last_use, WORD) : USUAL_FUNCTOR_SIZE);
    if (launch->arguments.count)
        add_piece(launch, done, end);
    else
        ARRAY_ADD(&launch->arguments, ((struct written_argument){done, end - done, .type = driver.type}));
}

// The largest functors are in global memory, and their pointer stays as it is.
static void regroup(struct launch_outline *launch)
{
    if (launch->arguments.count != 1 || ends_with(launch->kernel->qualified, "global_memory"))
        return;
    struct written_argument driver = launch->arguments.items[0];
    if (driver.declared)
        split_by_members(launch, driver);
    else
        split_by_use(launch, driver, !ends_with(launch->kernel->qualified, "constant_memory"));
}

const struct compiler_entry kokkos_entry = {
    .made = made,
    .switches = {"-lineinfo", "-G"},
    .library_files = (const char *const[]){"Kokkos_*.hpp", "KokkosExp_*.hpp", "KokkosBlas*.hpp",
                                           "KokkosSparse_*.hpp", "KokkosBatched_*.hpp", "KokkosKernels_*.hpp",
                                           "*/desul/atomics/*", "*/experimental/__p*_bits/*", NULL},
    .library_functions = (const char *const[]){"Kokkos::*", "desul::*", NULL},
    .rename = rename_launcher,
    .layout_of_type = layout_of_type,
    .argument_buffer = argument_buffer,
    .regroup = regroup,
};
