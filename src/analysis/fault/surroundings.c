// What is wrong with the address of the lane most to blame, and what lies near it.
#include "analysis/contents.h"
#include "analysis/fault/fault.h"
#include "analysis/memory/address_map.h"
#include "core/notes.h"

// A variable further away than this is unlikely to be what was meant.
enum { NEAR_VARIABLE = 1 << 20 };

struct account {
    struct program *program;
    const struct lane *lane;
    const struct judged_address *address;
    const struct memory_operand *operand;
    const struct place *kernel;
    struct findings *findings;
    uint64_t base; // the pointer that the address was made from; 0 when that is not known
};

// 0 inside the range.
static uint64_t remoteness(struct bearing bearing)
{
    return bearing.side == SIDE_INSIDE ? 0 : bearing.distance + (bearing.side == SIDE_PAST_END);
}

static void report_past_end(const struct account *account)
{
    struct address at = account->address->resolved;
    struct finding finding = {FINDING_PAST_END, bearing_of(at.offset, 0, account->address->end),
                              .past_end = {at.space, account->operand->bank}};
    int32_t wrapped = (int32_t)at.offset;
    if (at.space != SPACE_LOCAL && wrapped < 0) {
        finding.bearing.side = SIDE_BEFORE;
        finding.bearing.distance = (uint64_t)imaxabs(wrapped);
    }
    findings_add(account->findings, finding);
}

static void report_flaws(const struct account *account)
{
    const struct judged_address *address = account->address;
    struct findings *findings = account->findings;
    unsigned size = access_alignment(account->operand);
    if (address->flaws & FLAW_NULL)
        findings_add(findings, (struct finding){address->value ? FINDING_NEAR_NULL : FINDING_NULL,
                                                .from_null = (int64_t)address->value});
    if (address->flaws & FLAW_MISALIGNED)
        findings_add(findings, (struct finding){FINDING_MISALIGNED,
                                                .misaligned = {size, (unsigned)(address->value % size)}});
    if (address->flaws & FLAW_WRONG_WINDOW)
        findings_add(findings, (struct finding){FINDING_WRONG_WINDOW,
                                                .wrong_window = {address->resolved,
                                                                 account->operand->space == SPACE_GLOBAL}});
    if (address->flaws & FLAW_PAST_END)
        report_past_end(account);
    if (address->is_remote) {
        struct finding finding = {FINDING_CLUSTER_PEER, .peer.is_gone = address->flaws & FLAW_PEER_GONE};
        block_cluster_peer(account->program->core, account->lane->warp->block, address->rank,
                           finding.peer.block);
        findings_add(findings, finding);
    }
}

// The section that holds the variables of the address's space, unless that is global memory.
static const struct image_section *variable_section(const struct account *account)
{
    struct text name = {0};
    if (account->address->resolved.space == SPACE_SHARED)
        text_printf(&name, ".nv.shared.%s", account->kernel->function->name);
    else if (account->address->resolved.space == SPACE_CONSTANT)
        text_printf(&name, ".nv.constant%u", account->operand->bank);
    const struct image_section *section =
        name.length ? image_section(account->kernel->binary->image, text_string(&name)) : NULL;
    text_free(&name);
    return section;
}

static void report_variable(const struct account *account)
{
    const struct image *image = account->kernel->binary->image;
    const struct image_section *section = variable_section(account);
    uint64_t address = account->address->resolved.offset;
    bool is_global = account->address->resolved.space == SPACE_GLOBAL;
    const struct symbol *best = NULL;
    struct bearing nearest = {SIDE_BEFORE, NEAR_VARIABLE};
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        struct bearing bearing =
            bearing_of(address, is_global ? symbol->address : symbol->offset, symbol->size);
        bool in_space = is_global ? symbol_is_global_object(symbol)
                                  : section && symbol->section == section && symbol->size;
        if (in_space && symbol->name[0] != '$' && remoteness(bearing) < remoteness(nearest)) {
            best = symbol;
            nearest = bearing;
        }
    }
    const struct names *names = best ? program_names(account->program, best->name) : NULL;
    if (names)
        findings_add(account->findings, (struct finding){FINDING_VARIABLE, nearest, .variable = names});
    // An old driver gives no size. The image still has the part that was known at compile time.
    if (section && account->address->resolved.space == SPACE_SHARED &&
        !account->lane->warp->has_shared_size && !account->address->end && address >= section->size)
        findings_add(account->findings,
                     (struct finding){FINDING_STATIC_SHARED, bearing_of(address, 0, section->size)});
}

static void report_range(const struct account *account)
{
    const range_list *layout = core_layout(account->program->core);
    uint64_t address = account->address->value;
    const struct memory_range *holder = range_holding(layout, address);
    if (!holder && account->base)
        holder = range_holding(layout, account->base);
    struct bearing nearest =
        holder ? bearing_of(address, holder->address, holder->size) : (struct bearing){0};
    for (size_t i = 0; !holder && i < layout->count; i++) {
        struct bearing bearing = bearing_of(address, layout->items[i].address, layout->items[i].size);
        if (!nearest.side || remoteness(bearing) < remoteness(nearest))
            nearest = bearing;
    }
    if (nearest.side)
        findings_add(account->findings, (struct finding){FINDING_RANGE, nearest});
}

static void report_allocation(const struct account *account, const struct allocation_view *view,
                              const struct allocation_row *row)
{
    struct finding finding = {FINDING_ALLOCATION,
                              bearing_of(account->address->value, row->address, row->size), row,
                              .lifetime = allocation_lifetime(view, row)};
    if (finding.bearing.side == SIDE_INSIDE && finding.lifetime >= LIFETIME_FREE_QUEUED)
        finding.kind = finding.lifetime == LIFETIME_FREED ? FINDING_FREED : FINDING_FREE_QUEUED;
    findings_add(account->findings, finding);
}

static void report_recorded(const struct account *account, const struct allocation_view *view)
{
    const struct host_record *record = view->record;
    uint64_t address = account->address->value;
    struct translation found = address_translate(account->program->core, record, address);
    const struct allocation_row *row = found.allocation, *then = allocation_at_launch(view, address);
    if (found.mapping) {
        enum registration registration = allocation_holding(record, HOST_SIDE, address, true)
                                             ? REGISTRATION_ENDED
                                         : address_is_forgotten(record, address) ? REGISTRATION_UNRECORDED
                                                                                 : REGISTRATION_NEVER;
        findings_add(account->findings,
                     (struct finding){FINDING_HOST_POINTER, .host_pointer = {found.mapping, registration}});
        if (then)
            report_allocation(account, view, then);
        return;
    }
    if (row && address != row->address + found.offset) {
        findings_add(account->findings, (struct finding){FINDING_HOST_ALIAS, .allocation = row,
                                                         .device_address = row->address + found.offset});
        return;
    }
    if ((row = then ? then : row))
        report_allocation(account, view, row);
    // An overrun can land in any freed range, so one that the kernel was not given is not the whole story.
    if (row && (allocation_lifetime(view, row) < LIFETIME_FREE_QUEUED || allocation_was_given(view, row)))
        return;
    struct neighbour near = {account->base ? allocation_at_launch(view, account->base) : NULL};
    if (!near.row)
        near = allocation_near(view, address);
    if (near.row && near.row != row)
        report_allocation(account, view, near.row);
    if (near.is_forgotten && !row)
        findings_add(account->findings, (struct finding){FINDING_UNRECORDED});
}

static void report_global(const struct account *account, struct arguments arguments)
{
    struct core *core = account->program->core;
    struct allocation_view view = {
        core_recording(core), launch_calls_of(account->program, account->lane->warp->block->grid), arguments};
    size_t before = account->findings->count;
    if (view.record)
        report_recorded(account, &view);
    if (account->findings->count == before && core_layout(core))
        report_range(account);
    free(view.launches.list.items);
}

void find_surroundings(struct program *program, struct fault *fault)
{
    const struct access *access = fault->access;
    if (!access || access->confidence == CONFIDENCE_STALE)
        return;
    const struct lane_access *focus = &access->lanes[access->focus];
    const struct input *base = access->origin ? access->origin->formula->base : NULL;
    const struct account account = {program,
                                    &focus->lane,
                                    &focus->address,
                                    &access->operand,
                                    grid_kernel(program, focus->lane.warp->block->grid),
                                    &fault->address_findings,
                                    base && number_is_known(base->number) ? (uint64_t)base->number.value : 0};
    unsigned flaws = focus->address.flaws;
    if (base && (fault->bad_index = find_bad_index(&program->arena, fault->arguments, access->origin->formula,
                                                   focus->address.value)))
        findings_add(&fault->findings,
                     (struct finding){FINDING_OUT_OF_BOUNDS, .bad_index = fault->bad_index});
    report_flaws(&account);
    if (fault->code == EXCEPTION_MISALIGNED && !(flaws & FLAW_MISALIGNED))
        findings_add(account.findings, (struct finding){FINDING_UNEXPLAINED});
    // The last two lie apart from what the core lists, so their neighbours would mean nothing.
    if (flaws & (FLAW_NULL | FLAW_WRONG_WINDOW) || access->operand.role == ROLE_MULTIMEM ||
        (access->operand.role == ROLE_TENSOR_MAP && (fault->transfer.map_is_constant || !flaws)))
        return;
    if (account.kernel->function)
        report_variable(&account);
    if (focus->address.resolved.space == SPACE_GLOBAL)
        report_global(&account, fault->arguments);
}
