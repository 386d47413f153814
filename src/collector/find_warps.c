// Finds every live warp, and collects those that explain the stop.
#include "collector/collection.h"

enum { MOST_SAMPLES = 64 };

struct sm_sighting {
    struct cudbgcore_sm_exception fault;
    uint64_t broken;
    bool is_known;
};

static bool has_exception(const CUDBGWarpState *state, uint32_t *lane)
{
    for (*lane = 0; *lane < WARP_LANES; ++*lane)
        if (state->validLanes >> *lane & 1 && state->lane[*lane].exception != CUDBG_EXCEPTION_NONE)
            return true;
    return false;
}

static void read_sm(struct collection *collection, struct sm_sighting *sm)
{
    struct cudbgcore_sm_exception *fault = &sm->fault;
    CUDBGException_t code;
    sm->is_known = NEED(collection, "sm_exceptions", readSmException, fault->device, fault->sm, &code,
                        &fault->error_pc, &fault->has_error_pc);
    fault->exception = sm->is_known ? code : 0;
    if (!NEED(collection, "broken_warps", readBrokenWarps, fault->device, fault->sm, &sm->broken)) {
        sm->broken = 0;
        sm->is_known = false;
    }
}

// The text and the cluster's target are the SM's, but can be asked only of a warp.
static void collect_exception(struct collection *collection, struct cudbgcore_sm_exception fault,
                              size_t first_warp)
{
    char text[1024] = "";
    uint32_t lane, length;
    for (size_t i = first_warp; i < collection->warps.count; i++) {
        const struct sighting *warp = &collection->warps.items[i];
        if (!has_exception(&warp->state, &lane))
            continue;
        if (NEED(collection, "exception_texts", getCudaExceptionString, AT(warp), lane, text, sizeof text - 1,
                 &length) &&
            text[0])
            fault.text = text;
        fault.has_cluster_target = warp->state.clusterExceptionTargetBlockIdxValid;
        memcpy(fault.cluster_target, &warp->state.clusterExceptionTargetBlockIdx,
               sizeof fault.cluster_target);
        break;
    }
    written(collection, "sm_exceptions", cudbgcore_writer_add_sm_exception(collection->writer, &fault));
}

// Returns whether all its warps were seen, and those at fault collected.
static bool find_warps_on_sm(struct collection *collection, const struct sm_sighting *sm)
{
    size_t first = collection->warps.count;
    uint64_t valid;
    bool is_whole = may_add(collection, "sms", 0) &&
                    NEED(collection, "sms", readValidWarps, sm->fault.device, sm->fault.sm, &valid);
    for (valid = is_whole ? valid : 0; valid; valid &= valid - 1) {
        struct sighting seen = {sm->fault.device, sm->fault.sm, (uint32_t)__builtin_ctzll(valid)},
                        *warp = NULL;
        uint32_t lane;
        if (!NEED(collection, "warps", readWarpState, AT(&seen), &seen.state) ||
            (seen.state.validLanes && !(warp = ARRAY_PUSH(&collection->warps))))
            is_whole = false;
        if (!warp)
            continue;
        seen.is_broken = sm->broken >> seen.id & 1;
        seen.is_telling = seen.is_broken || seen.state.errorPCValid || has_exception(&seen.state, &lane);
        *warp = seen;
        collection->coverage.original_threads += (unsigned)__builtin_popcount(seen.state.validLanes);
    }
    if (sm->fault.exception)
        collect_exception(collection, sm->fault, first);
    for (size_t i = first; i < collection->warps.count; i++) {
        struct sighting *warp = &collection->warps.items[i];
        if (warp->is_telling)
            collect_warp(collection, warp);
        is_whole &= warp->is_written == warp->is_telling;
    }
    return is_whole && sm->is_known;
}

// With no warp at fault, the first at each place speaks for the others.
static void sample_warps(struct collection *collection)
{
    uint64_t places[MOST_SAMPLES][2];
    size_t count = 0;
    for (size_t i = 0; i < collection->warps.count; i++)
        if (collection->warps.items[i].is_telling)
            return;
    for (size_t i = 0; i < collection->warps.count && count < MOST_SAMPLES; i++) {
        struct sighting *warp = &collection->warps.items[i];
        uint32_t active = warp->state.activeLanes & warp->state.validLanes;
        places[count][0] = warp->state.gridId;
        places[count][1] =
            warp->state.lane[__builtin_ctz(active ? active : warp->state.validLanes)].virtualPC;
        size_t same = 0;
        while (memcmp(places[same], places[count], sizeof places[0]) != 0)
            same++;
        warp->is_telling = same == count;
        count += warp->is_telling;
    }
    for (size_t i = 0; i < collection->warps.count; i++)
        if (collection->warps.items[i].is_telling)
            collect_warp(collection, &collection->warps.items[i]);
}

void find_warps(struct collection *collection)
{
    ARRAY(struct sm_sighting) sms = {0};
    bool is_whole = true;
    // A device that the process does not use may belong to another, and was not suspended.
    for (uint32_t device = 0; device < collection->devices.count; device++)
        for (uint32_t id = 0; inventory_context(collection->plan->inventory, device) &&
                              id < collection->devices.items[device].sms;
             id++) {
            struct sm_sighting sm = {{.size = sizeof sm.fault, .device = device, .sm = id}};
            if (may_add(collection, "sm_exceptions", 0))
                read_sm(collection, &sm);
            if (sm.fault.exception || sm.broken)
                is_whole &= find_warps_on_sm(collection, &sm);
            else if (ARRAY_PUSH(&sms))
                sms.items[sms.count - 1] = sm;
            else
                is_whole = false;
        }
    for (size_t i = 0; i < sms.count; i++)
        is_whole &= find_warps_on_sm(collection, &sms.items[i]);
    free(sms.items);
    if (is_whole)
        collection->coverage.flags &= ~(uint32_t)COVERAGE_LOST_THREADS;
    sample_warps(collection);
}
