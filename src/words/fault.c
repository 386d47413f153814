#include "words/fault.h"
#include "analysis/code/library.h"
#include "core/exception.h"

static void add_access(struct text *text, const struct memory_operand *operand, enum space space)
{
    static const char *const verbs[] = {"read from", "write to", "atomic on"};
    text_printf(text, ": %u-byte %s ", operand->size, verbs[operand->kind]);
    if (space == SPACE_GENERIC)
        text_add(text, "a generic address");
    else
        text_printf(text, "%s memory", space_name(space));
}

static enum space space_reached(const struct access *access)
{
    bool resolves = access->operand.space == SPACE_GENERIC && access->confidence != CONFIDENCE_STALE &&
                    !access->lanes[access->focus].address.is_unplaced;
    return resolves ? access->lanes[access->focus].address.resolved.space : access->operand.space;
}

void add_fault_headline(struct text *text, const struct fault *fault)
{
    if (fault->kind == VERDICT_TRAP) {
        text_add(text, "Trap");
    } else if (fault->kind == VERDICT_ASSERT) {
        text_add(text, "Assertion failed");
    } else {
        text_add(text, exception_info(fault->code)->name);
        if (fault->code && exception_info(fault->code) == exception_info(0))
            text_printf(text, " %" PRIu32, fault->code);
        if (fault->access)
            add_access(text, &fault->access->operand, space_reached(fault->access));
        else if (fault->is_decoded && exception_info(fault->code)->about_address &&
                 fault->instruction.access_count == 1)
            add_access(text, fault->instruction.accesses, fault->instruction.accesses->space);
        else if (fault->is_decoded && fault->instruction.name)
            text_printf(text, ": %s instruction", family_name(fault->instruction.family));
    }
    if (fault->kernel)
        text_printf(text, " in %s", fault->label.title);
    if (fault->assertion.text)
        text_printf(text, ": %s", fault->assertion.text);
}

const struct frame *fault_frame(const struct fault *fault)
{
    struct frames frames = fault->location.count ? fault->location : fault->frames;
    return frames.count ? &frames.items[first_user_frame(frames) % frames.count] : NULL;
}

void add_fault_cause(struct text *text, struct program *program, const struct fault *fault)
{
    (void)program;
    if (fault->findings.count)
        text_printf(text, "the address is %s", fault->findings.items[0].text);
}
