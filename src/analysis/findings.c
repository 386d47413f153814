#include "analysis/findings.h"

#include "analysis/address_map.h"
#include "analysis/contents.h"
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

// Indices are seldom negative, so the nearest pointer below the address is taken over a nearer one above,
// unless that is very near.
static uint64_t pointer_cost(uint64_t address, uint64_t pointer)
{
    enum { VERY_NEAR = 4096 };
    if (pointer <= address)
        return address - pointer;
    return pointer - address + (pointer - address < VERY_NEAR ? 0 : UINT64_C(1) << 62);
}

static void report_allocation(struct account *account, const struct allocation_row *row, const char *kind)
{
    const struct host_record *record = core_recording(account->program->core);
    add_position(&account->text, account->address->value, row->address, row->size);
    add_allocation(&account->text, account->program, record, row);
    if (row->freed.call) {
        text_add(&account->text, ", and ");
        add_freeing(&account->text, account->program, record, row);
    }
    account->allocation = row;
    conclude(account, kind);
}

static bool is_pointed_to(const struct allocation_row *row, struct arguments arguments)
{
    for (const struct argument *one = arguments.items; one < arguments.items + arguments.count; one++)
        for (size_t at = -one->offset % 8; one->may_hold_pointers && at + 8 <= one->size; at += 8)
            if (load_unsigned(one->bytes + at, 8) - row->address < row->size)
                return true;
    return false;
}

// One that the kernel was given is taken over a nearer one that it was not.
static const struct allocation_row *nearest_allocation(const struct host_record *record, uint64_t address,
                                                       struct arguments arguments)
{
    const struct allocation_row *best = NULL;
    uint64_t best_cost = UINT64_MAX;
    for (size_t i = 0; i < record->allocations.count; i++) {
        const struct allocation_row *row = &record->allocations.items[i];
        uint64_t cost =
            pointer_cost(address, address < row->address ? row->address : row->address + row->size) / 2;
        if (!is_pointed_to(row, arguments))
            cost = row->freed.call ? UINT64_MAX : cost + (UINT64_C(1) << 63);
        if (cost < best_cost) {
            best = row;
            best_cost = cost;
        }
    }
    return best;
}

// Returns whether it is a host address, whose distance from device memory says nothing.
static bool report_recorded(struct account *account, const struct host_record *record,
                            struct arguments arguments)
{
    uint64_t address = account->address->value;
    struct translation found = address_translate(account->program->core, record, address);
    const struct allocation_row *row = found.allocation;
    if (found.mapping) {
        text_printf(&account->text, "a host pointer that %s: it lies %s",
                    allocation_holding(record, HOST_SIDE, address, true) ? "is no longer registered"
                    : record->process.items->allocations_lost            ? "is not recorded as registered"
                                                                         : "was never registered",
                    mapping_phrase(found.mapping));
        conclude(account, "host_pointer");
        if ((row = allocation_holding(record, DEVICE_SIDE, address, true)))
            report_allocation(account, row, "freed");
        return true;
    }
    if (row && address != row->address + found.offset) {
        text_add(&account->text, "the host's address of ");
        add_allocation(&account->text, account->program, record, row);
        text_printf(&account->text, "; the device's is 0x%" PRIx64, row->address + found.offset);
        account->allocation = row;
        conclude(account, "host_alias");
        return true;
    }
    if (row)
        report_allocation(account, row, row->freed.call ? "freed" : "allocation");
    // An overrun can land in any freed range, so one that the kernel was not given is not the whole story.
    if (!row || (row->freed.call && !is_pointed_to(row, arguments)))
        if ((row = nearest_allocation(record, address, arguments)))
            report_allocation(account, row, "allocation");
    return false;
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
    if (focus->address.resolved.space == SPACE_GLOBAL) {
        const struct host_record *record = core_recording(program->core);
        if (record && report_recorded(&account, record, arguments))
            return account.findings;
        if (core_layout(program->core) && !(record && record->allocations.count))
            report_range(&account);
    }
    return account.findings;
}
