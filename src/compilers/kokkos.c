// Kokkos. Each kernel is one launcher, cuda_parallel_launch_KIND_memory<ParallelFor<Functor, Policy, Cuda>>.
// What the user wrote is the functor, and its members are the arguments.
#include "compilers/entry.h"
#include "cubin/label.h"
#include "cubin/terms.h"

enum { WORD = 8, EXTENTS_AT = 2 * WORD, HIGHEST_RANK = 8, USUAL_FUNCTOR_SIZE = 512 };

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
    if (!strstr(pattern, "Parallel"))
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

// A tracker, the data, the extents that are not in the type, and then the strides.
static struct array_layout view_of(unsigned rank, unsigned stored, enum stride_fields strides,
                                   enum array_order order)
{
    unsigned stride_count = strides == STRIDES_IN_ELEMENTS ? rank : strides == STRIDE_OF_ROWS;
    return (struct array_layout){.size = EXTENTS_AT + (stored + stride_count) * WORD,
                                 .rank = rank,
                                 .width = WORD,
                                 .data_at = WORD,
                                 .shape_at = EXTENTS_AT,
                                 .strides_at = EXTENTS_AT + stored * WORD,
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
    bool has_more = type->size > EXTENTS_AT + (uint64_t)stored * WORD;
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

// The words behind a pointer, and which of them the kernel multiplies by.
struct words {
    uint64_t values[2 * HIGHEST_RANK];
    unsigned count, factors; // of the leading ones that may be sizes; a bit for each
};

static struct words words_at(struct launch_outline *launch, uint32_t offset)
{
    struct words words = {0};
    for (; words.count < COUNT_OF(words.values) && offset + WORD <= launch->bytes.size; offset += WORD) {
        const struct field *use = launch->use_of(launch, offset);
        uint64_t value = words.values[words.count] = load_unsigned(launch->bytes.bytes + offset, WORD);
        if (value == 0 || value >> 40 || (use && use->kind == FIELD_FLOAT))
            break;
        words.factors |= (unsigned)(use && use->is_factor) << words.count++;
    }
    return words;
}

// Only the kernel's use of the words tells the rank: it multiplies by the strides, and never by the first
// extent. A square array fits both orders, and gets the one that is Kokkos's default on a GPU.
static bool guess_view(struct launch_outline *launch, uint32_t offset, struct array_layout *layout)
{
    struct words words = words_at(launch, offset + EXTENTS_AT);
    if (words.count == 0 || words.factors & 1)
        return false;
    uint64_t row = 1;
    for (unsigned rank = 2; rank <= HIGHEST_RANK && rank < words.count; rank++) {
        unsigned extents = (1U << rank) - 1;
        uint64_t stride = words.values[rank];
        row *= words.values[rank - 1];
        if ((words.factors & (extents << rank | extents)) == extents << rank)
            *layout = view_of(rank, rank, STRIDES_IN_ELEMENTS, ORDER_ANY);
        else if (words.factors >> rank & 1 && stride == words.values[0] && !(words.factors >> (rank - 1) & 1))
            *layout = view_of(rank, rank, STRIDE_OF_ROWS, ORDER_FORTRAN);
        else if (words.factors >> rank & 1 && stride == row && !(words.factors & 2))
            *layout = view_of(rank, rank, STRIDE_OF_ROWS, ORDER_C);
        else
            continue;
        return true;
    }
    // The next word must be something else: a tracker that counts nothing, or a number that is only read.
    const struct field *next = launch->use_of(launch, offset + EXTENTS_AT + WORD);
    *layout = view_of(1, 1, STRIDES_IMPLIED, ORDER_FORTRAN);
    return words.count == 1 || (words.count == 2 && !next && words.values[1] == 1 && words.values[2] >> 40) ||
           (next && (next->size < WORD || !next->is_factor) && !(words.factors >> 2));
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
