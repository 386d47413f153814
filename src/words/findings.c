#include "words/findings.h"

#include "base/phrase.h"
#include "core/notes.h"
#include "words/allocation.h"
#include "words/bounds.h"
#include "words/frame.h"
#include "words/lanes.h"

// "20 bytes past the end of "
static void add_bearing(struct text *text, struct bearing bearing)
{
    text_add_size(text, bearing.distance);
    text_add(text, bearing.side == SIDE_BEFORE   ? " before "
                   : bearing.side == SIDE_INSIDE ? " into "
                                                 : " past the end of ");
}

static void add_past_end(struct text *text, const struct finding *finding)
{
    if (finding->bearing.side == SIDE_INSIDE)
        text_add(text, "it runs over the end of ");
    else
        add_bearing(text, finding->bearing);
    text_add(text, finding->bearing.side == SIDE_BEFORE ? "the start of " : "");
    struct phrase size = size_phrase(finding->bearing.size);
    if (finding->past_end.space == SPACE_LOCAL)
        text_add(text, "the stack");
    else if (finding->past_end.space == SPACE_SHARED)
        text_printf(text, "the block's shared memory (%s)", size.text);
    else
        text_printf(text, "constant bank %u (%s)", finding->past_end.bank, size.text);
}

static void add_recorded(struct text *text, struct program *program, const struct finding *finding)
{
    const struct host_record *record = core_recording(program->core);
    enum lifetime lifetime = finding->lifetime;
    add_bearing(text, finding->bearing);
    add_allocation(text, program, record, finding->allocation);
    if (lifetime == LIFETIME_LIVE)
        return;
    text_add(text, lifetime == LIFETIME_FREED ? ", and " : "; ");
    add_freeing(text, program, record, finding->allocation, lifetime != LIFETIME_FREED);
    text_add(text, lifetime == LIFETIME_FREE_BEHIND   ? ", behind this kernel"
                   : lifetime == LIFETIME_FREE_QUEUED ? ", and may have run"
                                                      : "");
}

static void add_lane_mask(struct text *text, uint32_t mask, uint32_t lanes)
{
    bool are_several = lanes & (lanes - 1);
    add_lanes(text, lanes);
    text_printf(text, " %s a shuffle, vote or __syncwarp whose mask 0x%" PRIx32 " leaves %s out",
                are_several ? "run" : "runs", mask, are_several ? "them" : "it");
}

static void add_overflow(struct text *text, const struct stack_overflow *overflow)
{
    if (overflow->depth)
        text_printf(text, "stack overflow, %s deep", counted(overflow->depth, "call").text);
    else
        text_add(text, "stack overflow in the kernel itself");
    if (overflow->frame_size)
        text_printf(text, "; the last frame takes %s", size_phrase(overflow->frame_size).text);
    if (overflow->used > overflow->frame_size)
        text_printf(text, "; all of them take %s", size_phrase(overflow->used).text);
    for (size_t i = overflow->repeating.count; i-- > 0;) {
        text_add(text, i + 1 == overflow->repeating.count ? "; " : " > ");
        add_place(text, &overflow->repeating.items[i]);
    }
    if (overflow->repeating.count)
        text_printf(text, " repeats %s", counted(overflow->repeats, "time").text);
}

void add_finding(struct text *text, struct program *program, const struct finding *finding)
{
    static const char *const registrations[] = {[REGISTRATION_NEVER] = "was never registered",
                                                [REGISTRATION_ENDED] = "is no longer registered",
                                                [REGISTRATION_UNRECORDED] = "is not recorded as registered"};
    switch (finding->kind) {
    case FINDING_LANE_MASK:
        add_lane_mask(text, finding->lane_mask.mask, finding->lane_mask.lanes);
        break;
    case FINDING_STACK_OVERFLOW:
        add_overflow(text, &finding->overflow);
        break;
    case FINDING_OUT_OF_BOUNDS:
        add_bad_index(text, finding->bad_index);
        break;
    case FINDING_EMPTY_TENSOR_MAP:
        text_add(text, "the tensor map has a null address: it was never encoded, or its tensor has no data");
        break;
    case FINDING_TENSOR_RANK:
        text_printf(text, "the tensor map has %s, but the copy has %u",
                    counted(finding->ranks.map, "dimension").text, finding->ranks.instruction);
        break;
    case FINDING_TENSOR_OUTSIDE:
        text_printf(text,
                    "the tensor that the map describes %s outside all memory that we know of, at 0x%" PRIx64,
                    finding->tensor.begins_outside ? "begins" : "ends",
                    finding->tensor.address + (finding->tensor.begins_outside ? 0 : finding->tensor.size));
        break;
    case FINDING_NULL:
        text_add(text, "a null pointer");
        break;
    case FINDING_NEAR_NULL:
        text_printf(text, "a null pointer %s %s", finding->from_null < 0 ? "minus" : "plus",
                    size_phrase((uint64_t)imaxabs(finding->from_null)).text);
        break;
    case FINDING_MISALIGNED:
        text_printf(text, "misaligned: %s past a multiple of %u",
                    size_phrase(finding->misaligned.offset).text, finding->misaligned.alignment);
        break;
    case FINDING_UNEXPLAINED:
        text_add(text, "it is aligned, so it does not explain the exception");
        break;
    case FINDING_WRONG_WINDOW:
        text_printf(text, "wrong window: it is %s address 0x%" PRIx64 ", which %s cannot reach",
                    space_name(finding->wrong_window.address.space), finding->wrong_window.address.offset,
                    finding->wrong_window.is_global_access ? "a global access" : "an atomic");
        break;
    case FINDING_PAST_END:
        add_past_end(text, finding);
        break;
    case FINDING_STATIC_SHARED:
        add_bearing(text, finding->bearing);
        text_add(text, "the kernel's static shared memory; the dynamic size is not in this core");
        break;
    case FINDING_CLUSTER_PEER:
        text_printf(text, "in the shared memory of block " XYZ_FORMAT "%s", XYZ(finding->peer.block),
                    finding->peer.is_gone ? ", which is not running" : "");
        break;
    case FINDING_VARIABLE:
        add_bearing(text, finding->bearing);
        text_printf(text, "variable %s (%s)", finding->variable->qualified,
                    size_phrase(finding->bearing.size).text);
        break;
    case FINDING_RANGE:
        add_bearing(text, finding->bearing);
        text_printf(text, "the dumped range at 0x%" PRIx64 " (%s)", finding->bearing.start,
                    size_phrase(finding->bearing.size).text);
        break;
    case FINDING_ALLOCATION:
    case FINDING_FREED:
    case FINDING_FREE_QUEUED:
        add_recorded(text, program, finding);
        break;
    case FINDING_UNRECORDED:
        text_add(text,
                 "outside every recorded allocation, but perhaps in or near one that the recorder had no "
                 "room to keep");
        break;
    case FINDING_HOST_POINTER:
        text_printf(text, "a host pointer that %s: it lies %s",
                    registrations[finding->host_pointer.registration],
                    mapping_phrase(finding->host_pointer.mapping));
        break;
    case FINDING_HOST_ALIAS:
        text_add(text, "the host's address of ");
        add_allocation(text, program, core_recording(program->core), finding->allocation);
        text_printf(text, "; the device's is 0x%" PRIx64, finding->device_address);
        break;
    }
}
