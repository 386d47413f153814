#include "analysis/contents.h"

#include "core/memory.h"

static bool has_constant_bank(const struct core *core)
{
    for (size_t i = 0; i < core->grids.count; i++)
        for (size_t j = 0; j < core->grids.items[i]->bank_count; j++)
            if (range_holding(&core->ranges, core->grids.items[i]->banks[j].address))
                return true;
    return false;
}

static bool has_parameters(const struct core *core)
{
    for (size_t i = 0; i < core->grids.count; i++)
        if (core->grids.items[i]->parameters.presence != ABSENT)
            return true;
    return core->grids.count == 0;
}

unsigned core_omissions(const struct core *core)
{
    uint32_t flags = core->metadata.flags;
    // Constant banks are written as global memory, and can be all there is of it.
    // Of a core that knows where the memory lay, shrink may have needed no byte.
    bool no_global = flags & SKIP_GLOBAL || (core->ranges.count == 0 && core->coverage.ranges.count == 0);
    // A kernel need not have shared or local memory, so their absence from a full core means nothing.
    bool no_shared = !core->section_counts[SECTION_SHARED] && (flags & SKIP_SHARED || no_global);
    bool no_local = !core->section_counts[SECTION_LOCAL] && (flags & SKIP_LOCAL || no_global);
    bool no_constant = (flags & SKIP_CONSTANT || no_global) && !has_constant_bank(core);
    return no_global * OMITTED_GLOBAL + no_shared * OMITTED_SHARED + no_local * OMITTED_LOCAL +
           no_constant * OMITTED_CONSTANT + !has_parameters(core) * OMITTED_PARAMETERS;
}

const char *omission_name(enum omission omission)
{
    static const char *const names[] = {"global", "shared", "local", "constant", "parameters"};
    return names[__builtin_ctz(omission)];
}

bool core_has_all_memory(const struct core *core)
{
    return !(core_omissions(core) & OMITTED_GLOBAL) && !(core->coverage.flags & COVERS_SOME_MEMORY);
}

const range_list *core_layout(const struct core *core)
{
    return core_has_all_memory(core)     ? &core->ranges
           : core->coverage.ranges.count ? &core->coverage.ranges
                                         : NULL;
}

const char *origin_name(const struct core *core)
{
    static const char *const names[] = {"driver", "collected", "shrunk"};
    return core->coverage.origin < COUNT_OF(names) ? names[core->coverage.origin] : "other";
}
