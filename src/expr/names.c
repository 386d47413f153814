// What a name means: a frame's variable, a member of `this`, a built-in, or something of an image.
#include "expr/tree.h"

struct viewpoint viewpoint_of(struct program *program, struct arena *arena, const struct lane *lane)
{
    const struct core *core = program->core;
    if (lane)
        return (struct viewpoint){program, lane->warp->block->grid, frames_of_lane(program, arena, lane)};
    return (struct viewpoint){
        program, core->grids.count == 1 ? core->grids.items[0] : NULL, {.arena = arena}};
}

static const struct node *find_local(struct compiler *compiler, size_t number, const char *name, size_t at)
{
    const struct frame *frame = &compiler->viewpoint->frames.items[number];
    const struct variable *variables;
    for (struct scope *scope = frame->site->scope; scope; scope = enclosing_scope(scope))
        for (size_t i = 0, count = scope_variables(binary_scopes(frame->place->binary), scope, &variables);
             i < count; i++)
            if (same_text(variables[i].name, name))
                return make_node(compiler,
                                 (struct node){NODE_VARIABLE, variables[i].type, at,
                                               .space = variable_space(&variables[i]), .frame = number,
                                               .scope = scope, .variable = &variables[i]});
    return NULL;
}

static const struct node *find_in_frame(struct compiler *compiler, size_t number, const char *name, size_t at)
{
    struct binary *binary = compiler->viewpoint->frames.items[number].place->binary;
    const char *prefix = binary ? binary_compiler(binary)->variable_prefix : NULL;
    // The user's name comes before a generated one that happens to be the same.
    const char *prefixed = prefix ? arena_printf(compiler->arena, "%s%s", prefix, name) : NULL;
    const struct node *local = prefixed ? find_local(compiler, number, prefixed, at) : NULL;
    local = local ? local : find_local(compiler, number, name, at);
    const struct node *self = local ? NULL : find_local(compiler, number, "this", at);
    if (self && node_class(self) == TYPE_POINTER &&
        type_resolve(type_resolve(self->type)->target)->kind == TYPE_STRUCT)
        return find_member(compiler, make_dereference(compiler, self, at), name, at);
    return local;
}

// From frame `*number` on, which it leaves at the one that has the name. A recursion repeats its sites
// thousands of times, and each is searched once.
static const struct node *search_frames(struct compiler *compiler, size_t *number, size_t end,
                                        const char *name, size_t at)
{
    const struct node *node = NULL;
    struct map searched = {0};
    for (; *number < end; ++*number) {
        uintptr_t site = (uintptr_t)compiler->viewpoint->frames.items[*number].site;
        if (map_get(&searched, &site, sizeof site))
            continue;
        if ((node = find_in_frame(compiler, *number, name, at)))
            break;
        map_put(&searched, &site, sizeof site, compiler);
    }
    map_free(&searched, NULL);
    return node;
}

static const struct node *find_in_frames(struct compiler *compiler, const char *name, size_t at)
{
    const struct viewpoint *viewpoint = compiler->viewpoint;
    size_t number = viewpoint->frame, count = viewpoint->frames.count;
    const struct node *node =
        search_frames(compiler, &number, viewpoint->looks_outward ? count : MIN(number + 1, count), name, at);
    if (node)
        compiler->expression->outermost_frame = MAX(compiler->expression->outermost_frame, number);
    return node;
}

bool is_local_name(struct compiler *compiler, const char *name)
{
    return find_in_frames(compiler, name, 0) || find_builtin(compiler, name, 0);
}

// The frame's own image, then the kernel's; without threads, all of them. Gives false after the last.
static bool image_in_view(const struct viewpoint *viewpoint, size_t number, struct binary **binary)
{
    const struct core *core = viewpoint->program->core;
    if (viewpoint->frames.count == 0) {
        *binary = number < core->modules.count
                      ? program_binary(viewpoint->program, &core->modules.items[number])
                      : NULL;
        return number < core->modules.count;
    }
    *binary = number ? grid_kernel(viewpoint->program, viewpoint->grid)->binary
                     : viewpoint->frames.items[viewpoint->frame].place->binary;
    return number < 2;
}

// A function's static and __shared__ variables are mangled as _ZZ, the function, and E.
static bool owner_is_on_stack(const struct viewpoint *viewpoint, const char *mangled)
{
    for (size_t i = 0; i < viewpoint->frames.count; i++) {
        const struct frame *frame = &viewpoint->frames.items[i];
        const struct names *names = frame->place->function ? frame->site->names : NULL;
        bool is_cxx = names && starts_with(names->mangled, "_Z");
        const char *owner = mangled + strlen("_ZZ"),
                   *function = names ? names->mangled + (is_cxx ? 2 : 0) : NULL;
        owner += is_cxx ? 0 : strspn(owner, "0123456789");
        if (function && starts_with(owner, function) && owner[strlen(function)] == 'E')
            return true;
    }
    return false;
}

enum fit { FIT_NONE, FIT_IN_A_NAMESPACE, FIT_EXACT, FIT_OF_THIS_STACK };

static enum fit fit_of(const struct viewpoint *viewpoint, const char *wanted, const char *name,
                       const char *mangled)
{
    if (starts_with(wanted, "::"))
        return same_text(wanted + 2, name) ? FIT_EXACT : FIT_NONE;
    if (same_text(wanted, name))
        return FIT_EXACT;
    size_t length = strlen(name), tail = strlen(wanted) + strlen("::");
    if (length < tail || !starts_with(name + length - tail, "::") ||
        !same_text(name + length - tail + 2, wanted))
        return FIT_NONE;
    if (starts_with(mangled, "_ZZ"))
        return owner_is_on_stack(viewpoint, mangled) ? FIT_OF_THIS_STACK : FIT_NONE;
    return FIT_IN_A_NAMESPACE;
}

// The best fit so far, and another name that fits as well.
struct contest {
    enum fit fit;
    const char *name, *rival;
};

static bool takes_the_lead(struct contest *contest, enum fit fit, const char *name)
{
    if (fit && fit == contest->fit && !same_text(name, contest->name))
        contest->rival = name;
    if (fit <= contest->fit)
        return false;
    *contest = (struct contest){fit, name};
    return true;
}

static bool has_winner(struct compiler *compiler, const struct contest *contest, size_t at)
{
    if (contest->rival)
        refuse(compiler, at, "this may be %s or %s", contest->name, contest->rival);
    return contest->fit && !contest->rival;
}

static const struct global *find_global(struct compiler *compiler, struct binary *binary, const char *name,
                                        bool is_type, size_t at)
{
    struct contest contest = {0};
    const struct global *best = NULL;
    for (const struct global *one = globals_named(binary_globals(binary), name); one; one = one->namesake) {
        enum fit fit = fit_of(compiler->viewpoint, name, one->name, one->mangled);
        // nvcc leaves the namespace out of a struct's name.
        if (!fit && is_type && same_text(one->name, last_name(name)))
            fit = FIT_IN_A_NAMESPACE;
        if ((one->kind == GLOBAL_TYPE) == is_type && takes_the_lead(&contest, fit, one->name))
            best = one;
    }
    return has_winner(compiler, &contest, at) ? best : NULL;
}

static const struct node *global_node(struct compiler *compiler, struct binary *binary,
                                      const struct global *global, size_t at)
{
    if (global->kind == GLOBAL_ENUMERATOR)
        return make_number(compiler, scopes_type(binary->scopes, global->entry), global->value, at);
    struct variable variable;
    if (!scopes_variable(binary->scopes, global->entry, &variable))
        return refuse(compiler, at, "the debug information of %s is damaged", global->name);
    struct value value = value_of_variable(&(struct machine){compiler->viewpoint->program->core},
                                           &(struct place){.binary = binary}, NULL, &variable);
    return make_node(compiler, (struct node){NODE_CONSTANT, variable.type, at, .space = value.address.space,
                                             .constant = value});
}

static bool symbol_address(const struct symbol *symbol, struct address *address)
{
    uint64_t bank = 0;
    const struct image_section *section = symbol->section;
    if (!section || !symbol->size || symbol->type == STT_SECTION)
        return false;
    *address = (struct address){SPACE_GLOBAL, symbol->address};
    if (!section->address && section_bank(section, &bank))
        *address = (struct address){SPACE_CONSTANT, bank << 32 | symbol->offset};
    return section->address || address->space == SPACE_CONSTANT;
}

static const struct node *find_symbol(struct compiler *compiler, const struct image *image, const char *name,
                                      size_t at)
{
    struct contest contest = {0};
    const struct symbol *best = NULL;
    struct address address;
    for (const struct symbol *symbol = image->symbols; symbol < image->symbols + image->symbol_count;
         symbol++) {
        const struct names *names = strstr(symbol->name, last_name(name)) && symbol_address(symbol, &address)
                                        ? program_names(compiler->viewpoint->program, symbol->name)
                                        : NULL;
        if (!names)
            continue;
        const char *whole = symbol->type == STT_FUNC ? names->qualified : names->demangled;
        enum fit fit = same_text(name, symbol->name) ? FIT_EXACT
                                                     : fit_of(compiler->viewpoint, name, whole, symbol->name);
        if (takes_the_lead(&contest, fit, names->demangled))
            best = symbol;
    }
    if (!has_winner(compiler, &contest, at) || !best || !symbol_address(best, &address))
        return NULL;
    return best->type == STT_FUNC
               ? code_pointer(compiler, best->address, at)
               : untyped_node(compiler, (struct value){.address = address}, best->size, at);
}

// A kernel's argument, unless a frame has a variable of that name, which may have changed since.
static const struct node *last_resort(struct compiler *compiler, const char *name, size_t at)
{
    const struct frames *frames = &compiler->viewpoint->frames;
    size_t number = 0;
    if (search_frames(compiler, &number, frames->count, name, at))
        return refuse_as_absent(compiler, at, "%s is not in this frame, but frame %zu has it", name, number);
    bool has_variables = false;
    for (size_t i = 0; i < frames->count; i++)
        has_variables |= frames->items[i].site->scope != NULL;
    const struct node *argument = find_argument(compiler, name, at);
    if (argument || has_variables)
        return argument ? argument : refuse_as_absent(compiler, at, "nothing is named %s here", name);
    const char *needed = variables_switch(compiler->viewpoint);
    return refuse_as_absent(compiler, at, "nothing is named %s here (%s%s; $arg0, $R4 and casts %s)", name,
                            needed ? "variables need " : "this compiler describes no variables",
                            needed ? needed : "", needed ? "do not" : "work");
}

const struct node *name_node(struct compiler *compiler, const char *name, size_t at)
{
    const struct node *node = find_in_frames(compiler, name, at);
    node = node ? node : find_builtin(compiler, name, at);
    struct binary *binary;
    for (size_t i = 0; !node && !compiler->error && image_in_view(compiler->viewpoint, i, &binary); i++) {
        const struct global *global = binary ? find_global(compiler, binary, name, false, at) : NULL;
        if (binary)
            node = global ? global_node(compiler, binary, global, at)
                          : find_symbol(compiler, binary->image, name, at);
    }
    return node ? node : last_resort(compiler, name, at);
}

const struct type *find_type(struct compiler *compiler, const char *name)
{
    const struct type *plain = type_plain(name);
    struct binary *binary;
    for (size_t i = 0; !plain && image_in_view(compiler->viewpoint, i, &binary); i++) {
        const struct global *global =
            binary ? find_global(compiler, binary, name, true, compiler->token.at) : NULL;
        if (global)
            return scopes_type(binary->scopes, global->entry);
    }
    return plain ? plain : type_by_alias(name, compiler->arena);
}
