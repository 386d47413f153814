#include "dwarf/scopes.h"

enum { MOST_ORIGINS = 8 };

struct function {
    struct scope scope; // first, so that the outermost scope is its function
    struct location frame_base;
    bool frame_base_read;
};

struct scopes {
    const struct image *image;
    struct die_reader *reader;
    struct span ranges;
    struct type_table types;
    struct map functions; // by start address
    uint64_t wanted_start;
    struct arena arena;
};

struct scopes *scopes_open(const struct image *image)
{
    struct die_reader *reader = die_reader_open(image);
    struct scopes *scopes = reader ? heap_alloc(1, sizeof *scopes) : NULL;
    if (scopes)
        *scopes = (struct scopes){.image = image,
                                  .reader = reader,
                                  .ranges = image_data(image, ".debug_ranges"),
                                  .types = {.reader = reader, .image = image}};
    else
        die_reader_close(reader);
    return scopes;
}

void scopes_close(struct scopes *scopes)
{
    if (!scopes)
        return;
    type_table_free(&scopes->types);
    map_free(&scopes->functions, NULL);
    arena_free(&scopes->arena);
    die_reader_close(scopes->reader);
    free(scopes);
}

// Fills in what an entry leaves to its abstract instance or declaration.
static struct die with_origins(struct scopes *scopes, struct die die)
{
    struct die origin = die;
    for (int hops = 0;
         origin.origin && hops < MOST_ORIGINS && die_read(scopes->reader, origin.origin, &origin); hops++) {
        die.name = die.name ? die.name : origin.name;
        die.linkage_name = die.linkage_name ? die.linkage_name : origin.linkage_name;
        die.type = die.type ? die.type : origin.type;
        if (!die.constant.present && !die.constant_bytes.size) {
            die.constant = origin.constant;
            die.constant_bytes = origin.constant_bytes;
        }
    }
    return die;
}

static struct scope make_scope(enum scope_kind kind, const struct die *die)
{
    return (struct scope){.kind = kind,
                          .name = die->linkage_name ? die->linkage_name : die->name,
                          .call_file = die->call_file,
                          .call_line = (uint32_t)die->call_line,
                          .call_column = (uint32_t)die->call_column,
                          .entry = die->offset,
                          .origin = die->origin,
                          .start = die->low_pc.value,
                          .end = die->high_pc.value,
                          .ranges = die->ranges};
}

static bool index_function(void *context, const struct die *die)
{
    struct scopes *scopes = context;
    uint64_t start = die->low_pc.value;
    if (!start || die->high_pc.value <= start || map_get(&scopes->functions, &start, sizeof start))
        return true;
    struct function *function = map_put_new(&scopes->functions, &start, sizeof start, sizeof *function);
    if (function)
        function->scope = make_scope(SCOPE_FUNCTION, die);
    return start != scopes->wanted_start;
}

// A walk over one scope's entries. A block without addresses adds its contents to the scope around it.
struct walk {
    struct scopes *scopes;
    struct scope *scope;
    unsigned depth;
    ARRAY(struct variable) variables;
    struct map instantiated; // the abstract variables that have an entry in this scope or its blocks
};

static bool entered_bare_block(struct walk *walk, const struct die *die, die_visitor *visit)
{
    if (die->tag != DW_TAG_lexical_block || die->low_pc.present || die->ranges.present)
        return false;
    if (walk->depth++ < LIMIT_TYPE_DEPTH)
        die_visit_children(walk->scopes->reader, die->offset, visit, walk);
    walk->depth--;
    return true;
}

static bool add_child(void *context, const struct die *die)
{
    struct walk *walk = context;
    if (entered_bare_block(walk, die, add_child) ||
        (die->tag != DW_TAG_lexical_block && die->tag != DW_TAG_inlined_subroutine))
        return true;
    struct scope *child = ARENA_NEW(&walk->scopes->arena, struct scope, 1);
    if (!child)
        return false;
    *child = make_scope(die->tag == DW_TAG_lexical_block ? SCOPE_BLOCK : SCOPE_INLINED_CALL, die);
    child->parent = walk->scope;
    child->next_sibling = walk->scope->first_child;
    walk->scope->first_child = child;
    return true;
}

// Whether the scope holds the address, and if so where that stretch of it starts.
static bool holds(const struct scopes *scopes, const struct scope *scope, uint64_t address, uint64_t *start)
{
    *start = scope->start;
    if (!scope->ranges.present)
        return address >= scope->start && address < scope->end;
    struct cursor cursor = cursor_at(scopes->ranges, scope->ranges.value);
    for (uint64_t base = 0;;) {
        uint64_t low = cursor_u64(&cursor), high = cursor_u64(&cursor);
        if (cursor.overrun || (low == 0 && high == 0))
            return false;
        *start = base + low;
        if (low == UINT64_MAX)
            base = high;
        else if (address >= base + low && address < base + high)
            return true;
    }
}

struct scope *scope_children(struct scopes *scopes, struct scope *scope)
{
    if (!scope->children_read) {
        scope->children_read = true;
        die_visit_children(scopes->reader, scope->entry, add_child,
                           &(struct walk){.scopes = scopes, .scope = scope});
    }
    return scope->first_child;
}

static struct scope *child_at(struct scopes *scopes, struct scope *scope, uint64_t address)
{
    // Siblings overlap when one's code was laid out around another's. The one that starts last is meant.
    struct scope *best = NULL;
    uint64_t best_start = 0, start;
    for (struct scope *child = scope_children(scopes, scope); child; child = child->next_sibling)
        if (holds(scopes, child, address, &start) && (!best || start > best_start)) {
            best = child;
            best_start = start;
        }
    if (best && best->kind == SCOPE_INLINED_CALL && !best->name) {
        struct die named = with_origins(scopes, (struct die){.origin = best->origin});
        best->name = named.linkage_name ? named.linkage_name : named.name;
    }
    return best;
}

struct scope *scopes_find(struct scopes *scopes, const struct symbol *function, uint64_t address)
{
    scopes->wanted_start = function->address;
    if (!map_get(&scopes->functions, &function->address, sizeof function->address))
        die_visit_subprograms(scopes->reader, index_function, scopes);
    struct scope *scope = map_get(&scopes->functions, &function->address, sizeof function->address);
    for (int depth = 0; scope && depth < LIMIT_SCOPE_DEPTH; depth++) {
        struct scope *child = child_at(scopes, scope, address);
        if (!child)
            break;
        scope = child;
    }
    return scope;
}

static bool holds_variables_unseen(unsigned tag)
{
    return tag == DW_TAG_common_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block ||
           tag == DW_TAG_with_stmt || tag == DW_TAG_GNU_formal_parameter_pack;
}

static bool add_variable(void *context, const struct die *entry)
{
    struct walk *walk = context;
    struct scopes *scopes = walk->scopes;
    if (holds_variables_unseen(entry->tag)) {
        const char *construct = construct_name(CONSTRUCT_TAG, entry->tag);
        ARRAY_ADD(&walk->variables, ((struct variable){entry->name ? entry->name : construct,
                                                       .type = type_unsupported(&scopes->types, construct)}));
    }
    if (entered_bare_block(walk, entry, add_variable) ||
        (entry->tag != DW_TAG_variable && entry->tag != DW_TAG_formal_parameter &&
         entry->tag != DW_TAG_constant))
        return true;
    struct die die = with_origins(scopes, *entry);
    if (!die.name || map_get(&walk->instantiated, &die.offset, sizeof die.offset) ||
        (die.is_declaration && !die.has_location))
        return true;
    struct variable *variable = ARRAY_PUSH(&walk->variables);
    if (!variable)
        return false;
    *variable = (struct variable){.name = die.name,
                                  .is_argument = die.tag == DW_TAG_formal_parameter,
                                  .type = type_at(&scopes->types, die.type),
                                  .address_class = die.address_class};
    if (die.has_location) {
        variable->location = die_location(scopes->reader, die.offset, DW_AT_location, &scopes->arena);
    } else if (die.constant.present) {
        variable->constant.bytes =
            arena_copy(&scopes->arena, &die.constant.value, 1, sizeof die.constant.value);
        variable->constant.size = variable->constant.bytes ? sizeof die.constant.value : 0;
    } else {
        variable->constant = die.constant_bytes;
    }
    return true;
}

static bool note_instance(void *context, const struct die *die)
{
    struct walk *walk = context;
    if (die->tag == DW_TAG_lexical_block && walk->depth < LIMIT_TYPE_DEPTH) {
        walk->depth++;
        die_visit_children(walk->scopes->reader, die->offset, note_instance, walk);
        walk->depth--;
    }
    return map_get(&walk->instantiated, &die->origin, sizeof die->origin) ||
           map_put(&walk->instantiated, &die->origin, sizeof die->origin, walk);
}

// An inlined copy of a function leaves out the variables that it has no place for.
static void inherit_variables(struct walk *walk)
{
    die_visit_children(walk->scopes->reader, walk->scope->entry, note_instance, walk);
    die_visit_children(walk->scopes->reader, walk->scope->origin, add_variable, walk);
    map_free(&walk->instantiated, NULL);
}

size_t scope_variables(struct scopes *scopes, struct scope *scope, const struct variable **variables)
{
    if (!scope->variables_read) {
        struct walk walk = {.scopes = scopes, .scope = scope};
        die_visit_children(scopes->reader, scope->entry, add_variable, &walk);
        if (scope->kind == SCOPE_INLINED_CALL && scope->origin)
            inherit_variables(&walk);
        scope->variables =
            arena_copy(&scopes->arena, walk.variables.items, walk.variables.count, sizeof **variables);
        scope->variable_count = scope->variables ? walk.variables.count : 0;
        scope->variables_read = true;
        free(walk.variables.items);
    }
    *variables = scope->variables;
    return scope->variable_count;
}

struct location scope_frame_base(struct scopes *scopes, const struct scope *scope)
{
    while (scope->parent)
        scope = scope->parent;
    struct function *function = (struct function *)scope;
    if (!function->frame_base_read)
        function->frame_base = die_location(scopes->reader, scope->entry, DW_AT_frame_base, &scopes->arena);
    function->frame_base_read = true;
    return function->frame_base;
}

void scopes_visit_units(struct scopes *scopes, die_visitor *visit, void *context)
{
    scopes->wanted_start = 0;
    die_visit_subprograms(scopes->reader, index_function, scopes);
    die_visit_units(scopes->reader, visit, context);
}

void scopes_visit_children(struct scopes *scopes, uint64_t entry, die_visitor *visit, void *context)
{
    die_visit_children(scopes->reader, entry, visit, context);
}

const struct type *scopes_type(struct scopes *scopes, uint64_t entry)
{
    return type_at(&scopes->types, entry);
}

bool scopes_variable(struct scopes *scopes, uint64_t entry, struct variable *variable)
{
    struct walk walk = {.scopes = scopes};
    struct die die;
    if (die_read(scopes->reader, entry, &die))
        add_variable(&walk, &die);
    if (walk.variables.count)
        *variable = walk.variables.items[0];
    free(walk.variables.items);
    return walk.variables.count != 0;
}
