#include "analysis/fault/findings.h"

#include "analysis/contents.h"
#include "analysis/memory/address_map.h"
#include "analysis/memory/allocations.h"
#include "core/notes.h"

// A variable further away than this is unlikely to be what was meant.
enum { NEAR_VARIABLE = 1 << 20 };

struct account {
    struct program *program;
    const struct lane *lane;
    const struct judged_address *address;
    const struct memory_operand *operand;
    const struct place *kernel;
    struct text text;                        // the finding being written
    const struct allocation_row *allocation; // that it is about
    struct findings findings;
};

static void conclude(struct account *account, const char *kind)
{
    const char *text = text_finish(&account->text, &account->program->arena);
    account->text = (struct text){0};
    if (account->findings.count < COUNT_OF(account->findings.items))
        account->findings.items[account->findings.count++] =
            (struct finding){kind, text, account->allocation};
    account->allocation = NULL;
}

// 0 inside the range.
static uint64_t distance(uint64_t address, uint64_t start, uint64_t size)
{
    return address < start ? start - address : address - start < size ? 0 : address - start - size + 1;
}

// "20 bytes past the end of "
static void add_position(struct text *text, uint64_t address, uint64_t start, uint64_t size)
{
    text_add_size(text, address < start          ? start - address
                        : address - start < size ? address - start
                                                 : address - start - size);
    text_add(text, address < start ? " before " : address - start < size ? " into " : " past the end of ");
}

static void report_past_end(struct account *account)
{
    const struct judged_address *address = account->address;
    struct text *text = &account->text;
    enum space space = address->resolved.space;
    int32_t wrapped = (int32_t)address->resolved.offset;
    if (space != SPACE_LOCAL && wrapped < 0) {
        text_add_size(text, (uint64_t) - (int64_t)wrapped);
        text_add(text, " before the start of ");
    } else if (address_past_end(address) < 0) {
        text_add(text, "it runs over the end of ");
    } else {
        add_position(text, address->resolved.offset, 0, address->end);
    }
    if (space == SPACE_LOCAL) {
        text_add(text, "the stack");
    } else {
        if (space == SPACE_SHARED)
            text_add(text, "the block's shared memory (");
        else
            text_printf(text, "constant bank %u (", account->operand->bank);
        text_add_size(text, address->end);
        text_add(text, ")");
    }
    conclude(account, "past_end");
}

static void report_flaws(struct account *account)
{
    const struct judged_address *address = account->address;
    struct text *text = &account->text;
    if (address->flaws & FLAW_NULL) {
        int64_t offset = (int64_t)address->value;
        text_add(text, "a null pointer");
        if (offset) {
            text_add(text, offset < 0 ? " minus " : " plus ");
            text_add_size(text, (uint64_t)imaxabs(offset));
        }
        conclude(account, offset ? "near_null" : "null");
    }
    if (address->flaws & FLAW_MISALIGNED) {
        text_add(text, "misaligned: ");
        text_add_size(text, address->value % account->operand->size);
        text_printf(text, " past a multiple of %u", account->operand->size);
        conclude(account, "misaligned");
    }
    if (address->flaws & FLAW_WRONG_WINDOW) {
        text_printf(text, "wrong window: it is %s address 0x%" PRIx64 ", which %s cannot reach",
                    space_name(address->resolved.space), address->resolved.offset,
                    account->operand->space == SPACE_GLOBAL ? "a global access" : "an atomic");
        conclude(account, "wrong_window");
    }
    if (address->flaws & FLAW_PAST_END)
        report_past_end(account);
    if (address->is_remote) {
        uint32_t index[3];
        block_cluster_peer(account->program->core, account->lane->warp->block, address->rank, index);
        text_printf(text, "in the shared memory of block " XYZ_FORMAT "%s", XYZ(index),
                    address->flaws & FLAW_PEER_GONE ? ", which is not running" : "");
        conclude(account, "cluster_peer");
    }
}

// The section that holds the variables of the address's space, unless that is global memory.
static const struct image_section *variable_section(struct account *account)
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

static void report_variable(struct account *account)
{
    const struct image *image = account->kernel->binary->image;
    const struct image_section *section = variable_section(account);
    uint64_t address = account->address->resolved.offset, best_start = 0, best_distance = NEAR_VARIABLE;
    bool is_global = account->address->resolved.space == SPACE_GLOBAL;
    const struct symbol *best = NULL;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        uint64_t start = is_global ? symbol->address : symbol->offset;
        bool in_space = is_global ? symbol_is_global_object(symbol)
                                  : section && symbol->section == section && symbol->size;
        if (in_space && symbol->name[0] != '$' && distance(address, start, symbol->size) < best_distance) {
            best = symbol;
            best_start = start;
            best_distance = distance(address, start, symbol->size);
        }
    }
    const struct names *names = best ? program_names(account->program, best->name) : NULL;
    if (names) {
        add_position(&account->text, address, best_start, best->size);
        text_printf(&account->text, "variable %s (", names->qualified);
        text_add_size(&account->text, best->size);
        text_add(&account->text, ")");
        conclude(account, "variable");
    }
    // An old driver gives no size. The image still has the part that was known at compile time.
    if (section && account->address->resolved.space == SPACE_SHARED &&
        !account->lane->warp->has_shared_size && !account->address->end && address >= section->size) {
        add_position(&account->text, address, 0, section->size);
        text_add(&account->text, "the kernel's static shared memory; the dynamic size is not in this core");
        conclude(account, "static_shared");
    }
}

static void report_range(struct account *account)
{
    const range_list *layout = core_layout(account->program->core);
    uint64_t address = account->address->value;
    const struct memory_range *holder = range_holding(layout, address), *best = holder;
    for (size_t i = 0; !holder && i < layout->count; i++) {
        const struct memory_range *range = &layout->items[i];
        if (!best ||
            distance(address, range->address, range->size) < distance(address, best->address, best->size))
            best = range;
    }
    if (!best)
        return;
    add_position(&account->text, address, best->address, best->size);
    text_printf(&account->text, "the dumped range at 0x%" PRIx64 " (", best->address);
    text_add_size(&account->text, best->size);
    text_add(&account->text, ")");
    conclude(account, "range");
}

static void report_allocation(struct account *account, const struct allocation_view *view,
                              const struct allocation_row *row)
{
    struct text *text = &account->text;
    enum lifetime lifetime = allocation_lifetime(view, row);
    bool is_inside = distance(account->address->value, row->address, row->size) == 0;
    add_position(text, account->address->value, row->address, row->size);
    add_allocation(text, account->program, view->record, row);
    if (row->freed.call) {
        text_add(text, lifetime == LIFETIME_FREED ? ", and " : "; ");
        add_freeing(text, account->program, view->record, row, lifetime != LIFETIME_FREED);
        text_add(text, lifetime == LIFETIME_FREE_BEHIND   ? ", behind this kernel"
                       : lifetime == LIFETIME_FREE_QUEUED ? ", and may have run"
                                                          : "");
    }
    account->allocation = row;
    conclude(account, is_inside && lifetime == LIFETIME_FREED         ? "freed"
                      : is_inside && lifetime == LIFETIME_FREE_QUEUED ? "free_queued"
                                                                      : "allocation");
}

static void report_recorded(struct account *account, const struct allocation_view *view)
{
    const struct host_record *record = view->record;
    uint64_t address = account->address->value;
    struct translation found = address_translate(account->program->core, record, address);
    const struct allocation_row *row = found.allocation, *then = allocation_at_launch(view, address);
    if (found.mapping) {
        text_printf(&account->text, "a host pointer that %s: it lies %s",
                    allocation_holding(record, HOST_SIDE, address, true) ? "is no longer registered"
                    : address_is_forgotten(record, address)              ? "is not recorded as registered"
                                                                         : "was never registered",
                    mapping_phrase(found.mapping));
        conclude(account, "host_pointer");
        if (then)
            report_allocation(account, view, then);
        return;
    }
    if (row && address != row->address + found.offset) {
        text_add(&account->text, "the host's address of ");
        add_allocation(&account->text, account->program, record, row);
        text_printf(&account->text, "; the device's is 0x%" PRIx64, row->address + found.offset);
        account->allocation = row;
        conclude(account, "host_alias");
        return;
    }
    if ((row = then ? then : row))
        report_allocation(account, view, row);
    // An overrun can land in any freed range, so one that the kernel was not given is not the whole story.
    if (row && (allocation_lifetime(view, row) < LIFETIME_FREE_QUEUED || allocation_was_given(view, row)))
        return;
    struct neighbour near = allocation_near(view, address);
    if (near.row && near.row != row)
        report_allocation(account, view, near.row);
    if (near.is_forgotten && !row) {
        text_add(&account->text, "outside every recorded allocation, but perhaps in or near one that the "
                                 "recorder had no room to keep");
        conclude(account, "unrecorded");
    }
}

static void report_global(struct account *account, struct arguments arguments)
{
    struct core *core = account->program->core;
    struct allocation_view view = {
        core_recording(core), launch_calls_of(account->program, account->lane->warp->block->grid), arguments};
    size_t before = account->findings.count;
    if (view.record)
        report_recorded(account, &view);
    if (account->findings.count == before && core_layout(core))
        report_range(account);
    free(view.launches.list.items);
}

struct findings findings_of(struct program *program, const struct access *access, struct arguments arguments,
                            uint32_t code)
{
    if (access->confidence == CONFIDENCE_STALE)
        return (struct findings){0};
    const struct lane_access *focus = &access->lanes[access->focus];
    struct account account = {program, &focus->lane, &focus->address, &access->operand,
                              .kernel = grid_kernel(program, focus->lane.warp->block->grid)};
    unsigned flaws = focus->address.flaws;
    report_flaws(&account);
    if (code == EXCEPTION_MISALIGNED && !(flaws & FLAW_MISALIGNED)) {
        text_add(&account.text, "it is aligned, so it does not explain the exception");
        conclude(&account, "unexplained");
    }
    if (flaws & (FLAW_NULL | FLAW_WRONG_WINDOW))
        return account.findings;
    if (account.kernel->function)
        report_variable(&account);
    if (focus->address.resolved.space == SPACE_GLOBAL)
        report_global(&account, arguments);
    return account.findings;
}
