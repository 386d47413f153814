#include "cubin/file_ids.h"

#include <ctype.h>

// "_b5393a78_4_k_cu__Z2goPf": the part up to "k_cu", which is returned; empty for any other text.
static struct span file_name_in(const char *id)
{
    enum { HASH_LENGTH = 8 };
    if (id[0] != '_' || strspn(id + 1, "0123456789abcdef") != HASH_LENGTH || id[1 + HASH_LENGTH] != '_')
        return (struct span){0};
    char *end = NULL;
    size_t length = strtoul(id + HASH_LENGTH + 2, &end, 10);
    return *end == '_' && length <= NAME_MAX && strnlen(end + 1, length) == length
               ? (struct span){(const uint8_t *)end + 1, length}
               : (struct span){0};
}

struct file_id {
    const char *start, *end; // with its length; NULL when there is none
    struct span file_name;
};

// "35_GLOBAL__N_ID" or "33_INTERNAL_ID". The name before it may end in digits too, so its length is the
// fewest digits that reach past the file's name.
static struct file_id namespace_at(const char *earliest, const char *at)
{
    const char *id = starts_with(at, "_GLOBAL__N_")  ? at + strlen("_GLOBAL__N_")
                     : starts_with(at, "_INTERNAL_") ? at + strlen("_INTERNAL")
                                                     : "";
    struct span name = file_name_in(id);
    for (const char *digit = at;
         name.size && digit > earliest && at - digit < 3 && isdigit((uint8_t) * --digit);) {
        size_t length = strtoul(digit, NULL, 10);
        if (strnlen(at, length) == length && at + length >= (const char *)name.bytes + name.size)
            return (struct file_id){digit, at + length, name};
    }
    return (struct file_id){0};
}

// "__nv_static_24_ID_", before a static kernel's name under -rdc.
static struct file_id prefix_at(const char *at)
{
    static const char prefix[] = "__nv_static_";
    char *id = NULL;
    size_t length = starts_with(at, prefix) ? strtoul(at + strlen(prefix), &id, 10) : 0;
    return length && length <= PATH_MAX && strnlen(id, length + 1) > length
               ? (struct file_id){at, id + length + 1, file_name_in(id + 1)}
               : (struct file_id){0};
}

void add_without_file_ids(struct text *text, const char *symbol, bool keeps_file_names)
{
    for (const char *at = symbol; (at = strchr(at, '_'));) {
        struct file_id id = at[1] == '_' ? prefix_at(at) : namespace_at(symbol, at);
        if (!id.start) {
            at++;
            continue;
        }
        text_append(text, symbol, (size_t)(id.start - symbol));
        text_printf(text, "{%.*s}", keeps_file_names ? (int)id.file_name.size : 0,
                    id.file_name.size ? (const char *)id.file_name.bytes : "");
        symbol = at = id.end;
    }
    text_add(text, symbol);
}
