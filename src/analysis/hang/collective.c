#include "analysis/hang/collective.h"

#include "compilers/compilers.h"
#include <ctype.h>

enum { LONGEST_NCCL_NAME = 200 };

// Whether the word is in a list with a space before and after each.
static bool is_among(const char *word, const char *list)
{
    for (const char *at = list; *word && (at = strstr(at, word)); at++)
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}

// Ignoring case and underscores.
static bool mentions(const char *name, const char *word)
{
    for (; *name; name++) {
        const char *at = name, *letter = word;
        for (; *letter && ((*at == '_' && at > name) || tolower((unsigned char)*at) == *letter); at++)
            letter += *at != '_';
        if (!*letter)
            return true;
    }
    return false;
}

static bool is_pairwise(const char *name)
{
    return mentions(name, "sendrecv") || mentions(name, "alltoall") || mentions(name, "all2all");
}

bool is_nccl_function(const char *name)
{
    return starts_with(name, "ncclDevFunc_") || starts_with(name, "ncclFunction_");
}

static bool is_nccl(const char *name)
{
    return is_nccl_function(name) || (starts_with(name, "nccl") && strstr(name, "Kernel"));
}

// cross_device_reduce is vLLM's.
bool launches_collective(const char *name)
{
    return is_nccl(name) ||
           (!compiler_of(name, NULL)->names_tell_surroundings &&
            (mentions(name, "allreduce") || mentions(name, "allgather") || mentions(name, "reducescatter") ||
             mentions(name, "crossdevicereduce") || is_pairwise(name)));
}

static enum collective_part part_of_word(const char *word)
{
    if (is_among(word, " Sum Prod Min Max MinMax Avg PreMulSum SumPostDiv sum avg "))
        return PART_REDUCTION;
    if (is_among(word, " LL LL128 SIMPLE "))
        return PART_PROTOCOL;
    if (islower((unsigned char)*word))
        return same_text(word, "profile") ? COLLECTIVE_PARTS : PART_TYPE;
    return PART_ALGORITHM;
}

// As in ncclDevFunc_AllReduce_Sum_f32_COLLNET_DIRECT_SIMPLE. Releases differ in the order after the first
// two.
static void read_nccl_name(struct arena *arena, const char *name, struct collective *collective)
{
    char *rest = arena_string(arena, name, MIN(strcspn(name, "[<( "), (size_t)LONGEST_NCCL_NAME));
    const char *prefix = strsep(&rest, "_"), *operation = strsep(&rest, "_");
    if (same_text(operation, "Generic"))
        return;
    collective->parts[PART_OPERATION] = operation ? operation : prefix;
    for (const char *word; (word = strsep(&rest, "_"));) {
        enum collective_part part = part_of_word(word);
        if (part < COLLECTIVE_PARTS)
            collective->parts[part] =
                collective->parts[part] ? arena_printf(arena, "%s_%s", collective->parts[part], word) : word;
    }
}

struct collective collective_named(struct arena *arena, const char *name, const char *type)
{
    struct collective collective = {.is_nccl = is_nccl(name), .is_pairwise = is_pairwise(name)};
    // Many kernels that only compute have that word too, but they do not poll.
    collective.is_named = launches_collective(name) || mentions(name, "broadcast");
    if (collective.is_nccl) {
        read_nccl_name(arena, name, &collective);
    } else {
        collective.parts[PART_OPERATION] = arena_string(arena, name, strcspn(name, "["));
        collective.parts[PART_VARIANT] = strchr(name, '[');
        collective.parts[PART_TYPE] = type;
    }
    return collective;
}

const char *collective_part_name(enum collective_part part)
{
    static const char *const names[COLLECTIVE_PARTS] = {"operation", "variant",   "type",
                                                        "reduction", "algorithm", "protocol"};
    return names[part];
}
