#include "dwarf/globals.h"

#include "cubin/names.h"

struct reading {
    struct globals *globals;
    struct scopes *scopes;
    const char *prefix; // "geometry::"
    uint64_t enumeration;
    unsigned depth;
};

struct namesakes {
    const struct global *first;
};

const char *last_name(const char *name)
{
    const char *last = name;
    for (int depth = 0; *name; name++) {
        depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
        if (depth == 0 && starts_with(name, "::"))
            last = name + 2;
    }
    return last;
}

static void add(struct reading *reading, enum global_kind kind, const struct die *die)
{
    struct globals *globals = reading->globals;
    const char *mangled = die->linkage_name ? die->linkage_name : die->name;
    const char *name = demangle(&globals->arena, mangled, true);
    name = name ? name : arena_printf(&globals->arena, "%s%s", reading->prefix, die->name);
    struct global *global = ARENA_NEW(&globals->arena, struct global, 1);
    if (!name || !global)
        return;
    const char *key = last_name(name);
    struct namesakes *namesakes = map_get(&globals->by_last_name, key, strlen(key));
    if (!namesakes && !(namesakes = map_put_new(&globals->by_last_name, key, strlen(key), sizeof *namesakes)))
        return;
    uint64_t entry = kind == GLOBAL_ENUMERATOR ? reading->enumeration : die->offset;
    *global = (struct global){kind, name, mangled, entry, die->constant.value, namesakes->first};
    namesakes->first = global;
}

static bool visit(void *context, const struct die *die)
{
    struct reading *reading = context, inner = *reading;
    bool is_type = die->tag == DW_TAG_structure_type || die->tag == DW_TAG_class_type ||
                   die->tag == DW_TAG_union_type || die->tag == DW_TAG_enumeration_type ||
                   die->tag == DW_TAG_typedef || die->tag == DW_TAG_base_type;
    if (die->name && is_type && !die->is_declaration)
        add(reading, GLOBAL_TYPE, die);
    else if (die->name && die->tag == DW_TAG_enumerator)
        add(reading, GLOBAL_ENUMERATOR, die);
    else if (die->name && die->tag == DW_TAG_variable && (die->has_location || !die->is_declaration))
        add(reading, GLOBAL_VARIABLE, die);
    if (die->tag == DW_TAG_namespace && die->name)
        inner.prefix = arena_printf(&reading->globals->arena, "%.1000s%s::", reading->prefix, die->name);
    inner.enumeration = die->offset;
    if ((die->tag == DW_TAG_namespace || die->tag == DW_TAG_enumeration_type || die->tag == DW_TAG_module) &&
        inner.prefix && inner.depth++ < LIMIT_TYPE_DEPTH)
        scopes_visit_children(reading->scopes, die->offset, visit, &inner);
    return true;
}

void globals_read(struct globals *globals, struct scopes *scopes)
{
    scopes_visit_units(scopes, visit, &(struct reading){globals, scopes, ""});
}

void globals_free(struct globals *globals)
{
    map_free(&globals->by_last_name, NULL);
    arena_free(&globals->arena);
}

const struct global *globals_named(const struct globals *globals, const char *name)
{
    const char *key = last_name(name);
    const struct namesakes *namesakes = map_get(&globals->by_last_name, key, strlen(key));
    return namesakes ? namesakes->first : NULL;
}
