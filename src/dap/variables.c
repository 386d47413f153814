#include "dap/variables.h"

#include "analysis/threads/registers.h"
#include "analysis/watch/outline.h"
#include "dap/memory.h"
#include "dap/threads.h"
#include "eval/arguments.h"
#include "eval/notation.h"
#include "words/frame.h"

enum { MOST_ELEMENTS = 10000, MOST_NESTED_BASES = 200 };

// One frame of one thread, during one request.
struct looking {
    struct adapter *adapter;
    size_t thread;
    const struct lane *lane; // may be NULL
    struct viewpoint viewpoint;
    char format;
};

static struct looking look_at(struct adapter *adapter, size_t thread, size_t frame, json *arguments)
{
    struct looking looking = {
        adapter, thread,
        .format = flag_at(json_object_object_get(arguments, "format"), "hex", false) ? 'x' : 0};
    looking.viewpoint = adapter_viewpoint(adapter, thread, frame, &looking.lane);
    return looking;
}

static json *new_reference(struct adapter *adapter, struct holder holder)
{
    ARRAY_ADD(&adapter->holders, holder);
    return json_count(adapter->holders.count);
}

static bool points_to_value(const struct type *type)
{
    enum type_kind target = type->kind == TYPE_POINTER ? type_resolve(type->target)->kind : TYPE_VOID;
    return target != TYPE_VOID && target != TYPE_FUNCTION && target != TYPE_UNKNOWN;
}

// What lets the editor open a value, and see its bytes.
static void set_parts(const struct looking *looking, json *record, const char *expression,
                      const struct value *value)
{
    struct adapter *adapter = looking->adapter;
    const struct type *type = type_resolve(value->type);
    unsigned __int128 bits = 0;
    bool is_pointer =
        type->kind == TYPE_POINTER &&
        value_number(&(struct machine){adapter->program->core, looking->lane}, value, &bits) == KNOWN && bits;
    bool has_parts = value->state == KNOWN &&
                     ((is_pointer && points_to_value(type)) || (type->kind == TYPE_ARRAY && type->count) ||
                      ((type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) && type_outline(type).count));
    json_set(record, "variablesReference",
             has_parts
                 ? new_reference(
                       adapter, (struct holder){HOLDS_PARTS, looking->thread, looking->viewpoint.frame,
                                                arena_string(&adapter->kept, expression, strlen(expression))})
                 : json_count(0));
    if (has_parts && type->kind == TYPE_ARRAY)
        json_set(record, "indexedVariables", json_count(MIN(type->count, (uint64_t)INT32_MAX)));
    if (is_pointer || (value->kind == VALUE_IN_MEMORY && value->state == KNOWN))
        json_set(
            record, "memoryReference",
            memory_reference(looking->thread, looking->lane,
                             is_pointer ? (struct address){type->space, (uint64_t)bits} : value->address));
}

static json *value_record(const char *value, enum availability state, bool is_uncertain)
{
    struct text text = {0};
    add_value(&text, value, state);
    text_add(&text, is_uncertain ? " (uncertain)" : "");
    return take_shown_text(&text);
}

// `key` is the member that gets the value. Nothing is set after a failure.
static failure *set_evaluated(const struct looking *looking, json *record, const char *key, const char *text)
{
    struct expression expression;
    struct value value;
    if (!text)
        return fail_memory();
    failure *error = expression_compile(text, &looking->viewpoint, &expression);
    if (error || (error = expression_evaluate(&expression, looking->lane, &value)))
        return error;
    struct text content = {0}, type = {0};
    enum availability state =
        expression_format(&expression, looking->lane, &value, looking->format, &content);
    json_set(record, key,
             value_record(content.length ? text_string(&content) : NULL, state, value.is_uncertain));
    text_free(&content);
    type_spell(value.type, &type);
    json_set(record, "type", take_shown_text(&type));
    set_parts(looking, record, text, &value);
    return NULL;
}

static json *named_record(json *list, const char *name)
{
    json *record = json_record();
    json_set(record, "name", shown_text(name));
    json_append(list, json_object_get(record));
    json_object_put(record);
    return heap_ran_out() ? NULL : record;
}

// Consumes the value.
static void set_plain(json *record, json *value)
{
    json_set(record, "value", value);
    json_set(record, "variablesReference", json_count(0));
}

// `known` is the value to show if the expression cannot be evaluated, or NULL to show why. It is consumed.
static void add_evaluated(const struct looking *looking, json *list, const char *name, const char *expression,
                          json *known)
{
    json *record = named_record(list, name);
    failure *error = set_evaluated(looking, record, "value", expression);
    if (!error)
        json_set(record, "evaluateName", json_text(expression));
    else
        set_plain(record, known
                              ? json_object_get(known)
                              : shown_text(arena_printf(&looking->adapter->scratch, "<%s>", error->message)));
    json_object_put(known);
    failure_free(error);
}

static void add_locals(const struct looking *looking, json *list)
{
    struct frames frames = looking->viewpoint.frames;
    size_t number = looking->viewpoint.frame;
    frames_read_variables(looking->adapter->program, looking->lane, frames, number, number);
    for (size_t i = 0; number < frames.count && i < frames.items[number].variable_count; i++) {
        const struct shown_variable *variable = &frames.items[number].variables[i];
        json *known = value_record(variable->value, variable->state, variable->is_uncertain);
        // The name of a shadowed variable means another, and so does each later one of a pack.
        bool is_hidden = variable->is_shadowed;
        for (size_t j = 0; j < i && !is_hidden; j++)
            is_hidden = !frames.items[number].variables[j].is_shadowed &&
                        same_text(frames.items[number].variables[j].name, variable->name);
        if (is_hidden)
            set_plain(named_record(list, variable->is_shadowed
                                             ? arena_printf(frames.arena, "%s (shadowed)", variable->name)
                                             : variable->name),
                      known);
        else
            add_evaluated(looking, list, variable->name, variable->name, known);
    }
}

static void add_kernel_arguments(const struct looking *looking, json *list)
{
    struct arguments arguments = kernel_arguments(looking->adapter->program, looking->viewpoint.grid);
    for (size_t i = 0; i < arguments.count; i++) {
        const struct argument *argument = &arguments.items[i];
        const char *expression = arena_printf(&looking->adapter->scratch, "$arg%zu", i);
        add_evaluated(looking, list, argument->name ? argument->name : expression, expression,
                      value_record(argument->value, argument->state, false));
    }
}

static void add_coordinates(const struct looking *looking, json *list)
{
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_evaluated(looking, list, names[i], names[i], NULL);
}

static failure *add_registers(const struct looking *looking, json *list)
{
    struct frames frames = looking->viewpoint.frames;
    size_t number = looking->viewpoint.frame;
    if (number >= frames.count)
        return fail_memory();
    struct register_listing listing = {0};
    failure *error = registers_list(frames_unwind(looking->adapter->program, looking->lane, frames, number),
                                    frames.items[number].place->address, NULL, &listing);
    if (!error && listing.state != KNOWN)
        set_plain(named_record(list, "R"), value_record(NULL, listing.state, false));
    for (size_t i = 0; i < listing.registers.count; i++) {
        const struct named_register *one = &listing.registers.items[i];
        const char *digits = arena_printf(
            frames.arena, is_predicate_bank(one->bank) ? "%" PRIu32 : "0x%08" PRIx32, one->word.value);
        json *record = named_record(list, one->name.text);
        set_plain(record, value_record(one->word.state == KNOWN ? digits : NULL, one->word.state, false));
        if (one->bank != BANK_CONVERGENCE_BARRIERS)
            json_set(record, "evaluateName", json_text(arena_printf(frames.arena, "$%s", one->name.text)));
    }
    free(listing.registers.items);
    return error;
}

// The members of bases and of unnamed members are the whole's own, as they are in an expression.
static void add_members(const struct looking *looking, json *list, const char *whole, const struct type *type,
                        struct map *seen, size_t *steps_left)
{
    struct outline outline = type_outline(type);
    for (size_t i = 0; i < outline.count; i++) {
        const struct member *member = &outline.members[i];
        if (member_is_merged(member) || map_get(seen, member->name, strlen(member->name)))
            continue;
        map_put(seen, member->name, strlen(member->name), seen);
        add_evaluated(looking, list, member->name,
                      arena_printf(&looking->adapter->scratch, "%s.%s", whole, member->name), NULL);
    }
    for (size_t i = 0; i < outline.count && *steps_left; i++) {
        enum type_kind kind = type_resolve(outline.members[i].type)->kind;
        if (member_is_merged(&outline.members[i]) && (kind == TYPE_STRUCT || kind == TYPE_UNION)) {
            --*steps_left;
            add_members(looking, list, whole, outline.members[i].type, seen, steps_left);
        }
    }
}

static void add_elements(const struct looking *looking, json *list, const char *whole, uint64_t count,
                         json *arguments)
{
    struct arena *arena = &looking->adapter->scratch;
    uint64_t first = MIN((uint64_t)MAX(number_at(arguments, "start", 0), 0), count);
    int64_t asked = number_at(arguments, "count", 0);
    uint64_t wanted = asked > 0 ? MIN((uint64_t)asked, count - first) : count - first;
    for (uint64_t i = first; i < first + MIN(wanted, (uint64_t)MOST_ELEMENTS); i++)
        add_evaluated(looking, list, arena_printf(arena, "[%" PRIu64 "]", i),
                      arena_printf(arena, "%s[%" PRIu64 "]", whole, i), NULL);
    if (wanted > MOST_ELEMENTS)
        set_plain(named_record(list, "..."),
                  shown_text(counted(wanted - MOST_ELEMENTS, "more element").text));
}

static failure *add_parts(const struct looking *looking, json *list, const char *text, json *arguments)
{
    struct arena *arena = &looking->adapter->scratch;
    bool needs_parentheses =
        text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.[]")] != 0;
    const char *whole = needs_parentheses ? arena_printf(arena, "(%s)", text) : text;
    struct expression expression;
    failure *error = whole ? expression_compile(text, &looking->viewpoint, &expression) : fail_memory();
    if (error || !whole)
        return error;
    const struct type *type = type_resolve(expression.type),
                      *owner = type->kind == TYPE_POINTER ? type_resolve(type->target) : type;
    if (same_text(json_text_at(arguments, "filter"), type->kind == TYPE_ARRAY ? "named" : "indexed"))
        return NULL;
    if (type->kind == TYPE_ARRAY) {
        add_elements(looking, list, whole, type->count, arguments);
    } else if (owner->kind == TYPE_STRUCT || owner->kind == TYPE_UNION) {
        struct map seen = {0};
        add_members(looking, list, whole, owner, &seen, &(size_t){MOST_NESTED_BASES});
        map_free(&seen, NULL);
    } else {
        add_evaluated(looking, list, "*", arena_printf(arena, "*%s", whole), NULL);
    }
    return NULL;
}

failure *answer_variables(struct adapter *adapter, json *arguments, json *body)
{
    int64_t reference = number_at(arguments, "variablesReference", 0);
    if (reference < 1 || (uint64_t)reference > adapter->holders.count)
        return fail(CUDBGCORE_NOT_FOUND, "there are no variables with the reference %" PRId64, reference);
    struct holder holder = adapter->holders.items[reference - 1];
    struct looking looking = look_at(adapter, holder.thread, holder.frame, arguments);
    json *list = json_list();
    failure *error = NULL;
    if (holder.kind == HOLDS_LOCALS)
        add_locals(&looking, list);
    else if (holder.kind == HOLDS_KERNEL_ARGUMENTS)
        add_kernel_arguments(&looking, list);
    else if (holder.kind == HOLDS_COORDINATES)
        add_coordinates(&looking, list);
    else if (holder.kind == HOLDS_REGISTERS)
        error = add_registers(&looking, list);
    else
        error = add_parts(&looking, list, holder.expression, arguments);
    json_set(body, "variables", list);
    return error;
}

static void add_scope(struct adapter *adapter, json *list, const char *name, const char *hint,
                      struct holder holder)
{
    json *record = named_record(list, name);
    json_set(record, "variablesReference", new_reference(adapter, holder));
    json_set(record, "expensive", json_flag(false));
    if (hint)
        json_set(record, "presentationHint", json_text(hint));
}

failure *answer_scopes(struct adapter *adapter, json *arguments, json *body)
{
    size_t thread = 0, frame = 0;
    bool is_live = false;
    failure *error =
        threads_find_frame(adapter, number_at(arguments, "frameId", 0), &thread, &frame, &is_live);
    if (error)
        return error;
    struct looking looking = look_at(adapter, thread, frame, arguments);
    json *list = json_list();
    if (is_live && frame < looking.viewpoint.frames.count &&
        looking.viewpoint.frames.items[frame].site->scope)
        add_scope(adapter, list, "Locals", "locals", (struct holder){HOLDS_LOCALS, thread, frame});
    if (looking.lane) {
        add_scope(adapter, list, "Kernel arguments", "arguments",
                  (struct holder){HOLDS_KERNEL_ARGUMENTS, thread, frame});
        add_scope(adapter, list, "Thread", NULL, (struct holder){HOLDS_COORDINATES, thread, frame});
        add_scope(adapter, list, is_live ? "Registers" : "Registers, where the thread stopped", "registers",
                  (struct holder){HOLDS_REGISTERS, thread, frame});
    }
    json_set(body, "scopes", list);
    return NULL;
}

// Consumes `no_expression`, which stands unless the line is a command.
static failure *run_command(const struct looking *looking, const char *line, failure *no_expression,
                            json *body)
{
    struct adapter *adapter = looking->adapter;
    struct lane before = adapter->threads.items[looking->thread].lane;
    struct console_focus focus = {before, looking->viewpoint.frame};
    struct text printed = {0};
    bool has_failed = false;
    if (!adapter->host->run_command ||
        !adapter->host->run_command(adapter->host->context, line, &focus, &printed, &has_failed))
        return no_expression;
    failure_free(no_expression);
    if (printed.length && printed.bytes[printed.length - 1] == '\n')
        text_truncate(&printed, printed.length - 1);
    failure *error = has_failed ? fail(CUDBGCORE_INVALID, "%.*s", (int)strcspn(text_string(&printed), "\n"),
                                       text_string(&printed))
                                : NULL;
    json_set(body, "result", json_take_text(&printed));
    json_set(body, "variablesReference", json_count(0));
    bool has_moved =
        focus.lane.warp && (focus.lane.warp != before.warp || focus.lane.row.id != before.row.id);
    return !error && has_moved ? threads_show(adapter, &focus.lane) : error;
}

failure *answer_evaluate(struct adapter *adapter, json *arguments, json *body)
{
    const char *text = json_text_at(arguments, "expression");
    if (!text)
        return fail(CUDBGCORE_INVALID, "evaluate needs an expression");
    size_t thread = adapter->latest_thread, frame = 0;
    bool is_live = true;
    int64_t id = number_at(arguments, "frameId", 0);
    failure *error = id ? threads_find_frame(adapter, id, &thread, &frame, &is_live) : NULL;
    if (error)
        return error;
    struct looking looking = look_at(adapter, thread, frame, arguments);
    // There, a name in the source may mean another variable than it does where the thread stopped.
    if (!is_live && same_text(json_text_at(arguments, "context"), "hover"))
        return fail(CUDBGCORE_NOT_FOUND, "the thread ran on from here; variables are known where it stopped");
    error = set_evaluated(&looking, body, "result", text);
    return error && same_text(json_text_at(arguments, "context"), "repl")
               ? run_command(&looking, text, error, body)
               : error;
}
