#include "cubin/names.h"

#include "base/limits.h"
#include "base/text.h"
#include "cubin/terms.h"

#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>

enum {
    BRIEF_WIDTH = 64,
    // The demangler keeps its scratch space on the stack, and recurses. Longer names get a thread whose
    // stack is sized for them.
    LONGEST_ON_OWN_STACK = 256,
    STACK_PER_BYTE = 1024,
    STACK_BASE = 1 << 20,
};

struct demangling {
    const char *mangled;
    int options;
    struct text result;
    bool succeeded, ran_out;
    jmp_buf too_long;
};

static void collect(const char *piece, size_t length, void *opaque)
{
    struct demangling *job = opaque;
    // Substitutions can make the result exponentially long. The demangler allocates nothing, so leaving is
    // safe.
    if (job->result.length + length > LIMIT_DEMANGLED_NAME)
        longjmp(job->too_long, 1);
    text_append(&job->result, piece, length);
}

static void *run_demangler(void *opaque)
{
    struct demangling *job = opaque;
    if (setjmp(job->too_long) == 0)
        job->succeeded = cplus_demangle_v3_callback(job->mangled, job->options, collect, job);
    job->ran_out = heap_ran_out();
    return NULL;
}

const char *demangle(struct arena *arena, const char *mangled, bool whole)
{
    size_t length = strlen(mangled);
    if (!starts_with(mangled, "_Z") || length > LIMIT_MANGLED_NAME)
        return NULL;
    struct demangling job = {.mangled = mangled,
                             .options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (whole ? DMGL_PARAMS : 0)};
    pthread_attr_t attributes;
    pthread_t thread;
    if (length <= LONGEST_ON_OWN_STACK) {
        run_demangler(&job);
    } else if (pthread_attr_init(&attributes) == 0) {
        if (pthread_attr_setstacksize(&attributes, STACK_BASE + length * STACK_PER_BYTE) == 0 &&
            pthread_create(&thread, &attributes, run_demangler, &job) == 0)
            pthread_join(thread, NULL);
        else
            job.ran_out = true; // there was no room for its stack
        pthread_attr_destroy(&attributes);
    }
    heap_note(job.ran_out);
    if (job.succeeded)
        return text_finish(&job.result, arena);
    text_free(&job.result);
    return NULL;
}

// nvcc wraps internal names in a namespace that holds a hash of the build.
static const char *skip_internal_namespace(const char *name, const char *at)
{
    if (*at != '_' || !starts_with(at, "_INTERNAL_") || (at > name && is_word(at[-1])))
        return at;
    const char *end = at;
    while (is_word(*end))
        end++;
    return starts_with(end, "::") ? end + 2 : at;
}

// Keeps `depth` levels of template arguments. With none kept, an enclosing function's parameters go too.
static void add_elided(struct text *text, const char *name, size_t depth, const char *elision)
{
    size_t open = 0;
    for (const char *at = name; *(at = skip_internal_namespace(name, at));) {
        size_t verbatim =
            starts_with(at, ANONYMOUS_NAMESPACE) ? strlen(ANONYMOUS_NAMESPACE) : operator_length(name, at);
        if (verbatim) {
            text_append(text, at, verbatim);
            at += verbatim;
        } else if ((*at == '<' && open == depth) || (*at == '(' && depth == 0)) {
            if (text->length && text->bytes[text->length - 1] == ' ')
                text_truncate(text, text->length - 1);
            text_add(text, *at == '<' ? elision : "");
            at = skip_group(name, at);
        } else {
            open += *at == '<';
            open -= *at == '>' && open;
            if (!(at[0] == ' ' && at[1] == '>'))
                text_append(text, at, 1);
            at++;
        }
    }
}

const char *shorten_name(struct arena *arena, const char *name, size_t width)
{
    static const size_t depths[] = {SIZE_MAX, 2, 1, 0};
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(depths) && (i == 0 || text.length > width); i++) {
        text_truncate(&text, 0);
        add_elided(&text, name, depths[i], "<...>");
    }
    // What is left is all identifiers, which say more than they cost, up to a point.
    if (text.length > 2 * width) {
        const char *shortened =
            arena_printf(arena, "%.*s...%s", (int)(width / 2), text.bytes, text.bytes + text.length - width);
        text_free(&text);
        return shortened ? shortened : name;
    }
    return text_finish(&text, arena);
}

const char *qualified_name(struct arena *arena, const char *name)
{
    struct text qualified = {0};
    add_elided(&qualified, name, 0, "");
    return text_finish(&qualified, arena);
}

// With -rdc, a static kernel is __nv_static_, a length, _, that much about its file, _, and then its name.
static const char *without_file_prefix(const char *symbol)
{
    static const char prefix[] = "__nv_static_";
    char *end = NULL;
    size_t length = starts_with(symbol, prefix) ? strtoul(symbol + strlen(prefix), &end, 10) : 0;
    return length && length < strlen(end) && end[length + 1] == '_' ? end + length + 2 : symbol;
}

struct names names_of(struct arena *arena, const char *symbol)
{
    const char *inner = symbol[0] == '$' ? strchr(symbol + 1, '$') : NULL;
    const char *mangled = inner && inner[1] ? inner + 1 : symbol;
    const char *whole = demangle(arena, without_file_prefix(mangled), true),
               *bare = whole ? demangle(arena, without_file_prefix(mangled), false) : NULL;
    if (!bare)
        return (struct names){mangled, mangled, mangled, shorten_name(arena, mangled, BRIEF_WIDTH), mangled};
    return (struct names){mangled, whole, qualified_name(arena, bare), shorten_name(arena, bare, BRIEF_WIDTH),
                          bare};
}

// The last group with that bracket that is inside no other, or NULL.
static const char *find_list(const char *demangled, char bracket)
{
    const char *list = NULL;
    for (const char *at = demangled; *at;) {
        size_t skip = operator_length(demangled, at);
        if (!skip && *at == bracket)
            list = at;
        at = skip ? at + skip : strchr("(<{[", *at) ? skip_group(demangled, at) : at + 1;
    }
    return list;
}

static int split_list(struct arena *arena, const char *demangled, char bracket, const char ***types)
{
    const char *list = find_list(demangled, bracket);
    if (!list)
        return -1;
    const char *end = skip_group(demangled, list) - 1;
    end -= end > list && end[-1] == ' ';
    size_t most = 1;
    for (const char *at = list; at < end; at++)
        most += *at == ',';
    *types = ARENA_NEW(arena, const char *, most);
    int count = 0;
    for (const char *start = list + 1, *at = start; *types && start < end; start = at += 2) {
        while (at < end && *at != ',')
            at = strchr("(<{[", *at) ? skip_group(demangled, at) : at + 1;
        (*types)[count++] = arena_string(arena, start, (size_t)(MIN(at, end) - start));
        if (at + 2 > end)
            break;
    }
    return heap_ran_out() ? -1 : count;
}

int template_texts(struct arena *arena, const char *name, const char ***texts)
{
    return split_list(arena, name, '<', texts);
}

int parameter_types(struct arena *arena, const char *demangled, const char ***types)
{
    return split_list(arena, demangled, '(', types);
}
