#include "words/fault.h"

#include "core/exception.h"
#include "words/findings.h"

static void add_reach(struct text *text, struct reach reach)
{
    static const char *const verbs[] = {"read from", "write to", "atomic on"};
    static const char *const manners[] = {
        [ROLE_DATA] = "", [ROLE_MULTIMEM] = "multimem ", [ROLE_BULK] = "bulk ", [ROLE_TILE] = "TMA "};
    if (reach.role == ROLE_TENSOR_MAP || reach.role == ROLE_MBARRIER) {
        text_add(text, reach.role == ROLE_MBARRIER ? ": mbarrier in shared memory" : ": tensor copy (TMA)");
        return;
    }
    text_add(text, ": ");
    if (reach.size)
        text_printf(text, "%u-byte ", reach.size);
    text_printf(text, "%s%s ", manners[reach.role], verbs[reach.kind]);
    if (reach.space == SPACE_GENERIC)
        text_add(text, "a generic address");
    else
        text_printf(text, "%s memory", space_name(reach.space));
}

void add_fault_headline(struct text *text, const struct fault *fault)
{
    if (fault->kind == VERDICT_TRAP) {
        text_add(text, "Trap");
    } else if (fault->kind == VERDICT_ASSERT) {
        text_add(text, "Assertion failed");
    } else {
        text_add(text, exception_info(fault->true_code)->name);
        if (fault->code && exception_info(fault->code) == exception_info(0))
            text_printf(text, " %" PRIu32, fault->code);
        if (fault->reach.is_known)
            add_reach(text, fault->reach);
        else if (fault->instruction.name && !exception_is(fault->true_code, EXCEPTION_STACK_OVERFLOW))
            text_printf(text, ": %s instruction", family_name(fault->instruction.family));
    }
    if (fault->kernel)
        text_printf(text, " in %s", fault->label.title);
    if (fault->assertion.text)
        text_printf(text, ": %s", fault->assertion.text);
}

void add_fault_cause(struct text *text, struct program *program, const struct fault *fault)
{
    if (fault->findings.count) {
        add_finding(text, program, fault->findings.items);
    } else if (fault->address_findings.count) {
        text_add(text, "the address is ");
        add_finding(text, program, fault->address_findings.items);
    }
}

void add_fault_meaning(struct text *text, const struct fault *fault, bool with_causes)
{
    const struct exception_info *info = exception_info(fault->true_code);
    if (fault->kind == VERDICT_TRAP)
        text_add(
            text,
            "The kernel stopped itself on purpose, with __trap() or the like. It is no fault and no hang.");
    else
        text_add(text, info->meaning);
    if (with_causes && fault->kind != VERDICT_TRAP)
        text_printf(text, " Usual causes: %s.", info->causes);
    if (fault->code && fault->code != fault->true_code)
        text_printf(text, " The driver recorded it as exception %" PRIu32 ".", fault->code);
}

static void add_stride(struct text *text, int64_t stride)
{
    text_printf(text, "%c %" PRIu64 " per lane", stride < 0 ? '-' : '+',
                stride < 0 ? -(uint64_t)stride : (uint64_t)stride);
}

void add_lane_pattern(struct text *text, const struct access *access)
{
    text_printf(text, "0x%" PRIx64 "%s", access->base, access->stride ? " " : "");
    if (access->stride)
        add_stride(text, access->stride);
}

void add_address_lanes(struct text *text, const struct fault *fault)
{
    const struct access *access = fault->access;
    if (!fault->spread.focus_leads)
        text_printf(text, "in lane %" PRIu32, access->lanes[access->focus].lane.row.id);
    else if (access->stride)
        add_stride(text, access->stride);
    else
        text_add(text, "in each lane");
}

void add_fault_address(struct text *text, const struct fault *fault)
{
    const struct access *access = fault->access;
    text_printf(text, "0x%" PRIx64 " ",
                fault->spread.focus_leads ? access->base : access->lanes[access->focus].address.value);
    add_address_lanes(text, fault);
}
