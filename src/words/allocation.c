#include "words/allocation.h"

// "384-byte", "4 MiB", "1.5 GiB"
static void add_size_adjective(struct text *text, uint64_t size)
{
    const char *unit = "KMGTPE";
    uint64_t whole = size;
    for (; whole % (1 << 20) == 0 && whole; whole >>= 10)
        unit++;
    if (whole && whole % 1024 == 0 && whole < 1 << 20) {
        text_printf(text, "%" PRIu64 " %ciB", whole >> 10, *unit);
    } else if (size < 100000) {
        text_add_count(text, size);
        text_add(text, "-byte");
    } else {
        text_add_size(text, size);
    }
}

void add_allocation(struct text *text, struct program *program, const struct host_record *record,
                    const struct allocation_row *allocation)
{
    struct host_trace trace = host_trace(program, record, allocation->made.stack, 0);
    struct text size = {0};
    add_size_adjective(&size, allocation->size);
    const char *spoken = text_string(&size);
    bool vowel = spoken[0] == '8' || (strspn(spoken, "0123456789") == 2 &&
                                      (starts_with(spoken, "11") || starts_with(spoken, "18")));
    text_printf(text, "%s %s %s%s", vowel ? "an" : "a", spoken,
                allocation->made.call ? host_trace_call(trace, record, allocation->made.function)
                                      : "dumped range",
                trace.user < trace.count ? " made" : "");
    add_host_site(text, trace);
    text_free(&size);
}

void add_freeing(struct text *text, struct program *program, const struct host_record *record,
                 const struct allocation_row *allocation, bool is_queued)
{
    struct host_trace trace = host_trace(program, record, allocation->freed.stack, 0);
    const char *call = host_trace_call(trace, record, allocation->freed.function);
    text_add(text, is_queued ? "its free was queued" : "freed");
    add_host_site(text, trace);
    text_printf(text, " by %s", call);
}

const char *mapping_phrase(const struct mapping_row *mapping)
{
    return mapping->kind == MAPPING_HEAP    ? "on the heap"
           : mapping->kind == MAPPING_STACK ? "on the main thread's stack"
           : mapping->kind == MAPPING_FILE
               ? "in a global variable or a mapped file"
               : "in anonymous memory, such as a large malloc or a thread's stack";
}
