#include "analysis/fault/transfer.h"

#include "core/exception.h"
#include "sass/passage.h"

enum { BULK_UNIT = 16 };

struct inquiry {
    struct program *program;
    const struct lane *lane;
    const struct place *error;
    uint32_t code;
    struct instruction instruction;
};

static bool is_known(const struct access *access)
{
    return access->confidence != CONFIDENCE_STALE;
}

static const struct judged_address *address_of(const struct access *access)
{
    return &access->lanes[access->focus].address;
}

static bool find_in_constants(const struct inquiry *inquiry, const struct access *access, struct address *at)
{
    const struct grid *grid = inquiry->lane->warp->block->grid;
    if (access->is_in_parameters) {
        *at = (struct address){SPACE_CONSTANT, access->bank_offset};
        return true;
    }
    for (size_t i = 0; is_known(access) && i < grid->bank_count; i++) {
        const struct bank_row *bank = &grid->banks[i];
        *at = (struct address){SPACE_CONSTANT,
                               (uint64_t)bank->id << 32 | (address_of(access)->value - bank->address)};
        if (address_of(access)->value - bank->address < bank->size)
            return true;
    }
    return false;
}

static void read_map(const struct inquiry *inquiry, struct access *access, struct transfer *transfer)
{
    struct program *program = inquiry->program;
    struct address at;
    uint8_t buffer[TENSOR_MAP_SIZE];
    const uint8_t *bytes = NULL;
    transfer->map_is_constant = find_in_constants(inquiry, access, &at);
    if (transfer->map_is_constant) {
        // The ranges of global memory say nothing of these.
        for (unsigned i = 0; i < access->lane_count; i++)
            access->lanes[i].address.flaws &= FLAW_MISALIGNED;
        struct argument_part part =
            argument_part_at(program, kernel_arguments(program, inquiry->lane->warp->block->grid),
                             (unsigned)(at.offset >> 32), (uint32_t)at.offset, sizeof buffer);
        transfer->map_argument = part.argument ? part.name : NULL;
        if (part.argument && part.argument->bytes &&
            range_fits(part.offset, sizeof buffer, part.argument->size))
            bytes = part.argument->bytes + part.offset;
    } else if (is_known(access) && !address_of(access)->flaws) {
        at = address_of(access)->resolved;
    } else {
        return;
    }
    if (!bytes && memory_read(program->core, inquiry->lane, at, sizeof buffer, buffer) == KNOWN)
        bytes = buffer;
    struct tensor_map *map = bytes ? ARENA_NEW(&program->arena, struct tensor_map, 1) : NULL;
    transfer->map = map && tensor_map_decode(bytes, map) ? map : NULL;
}

static bool read_source(const struct inquiry *inquiry, unsigned part, uint32_t *value)
{
    const struct operand *source = inquiry->instruction.sources;
    return source->kind == OPERAND_REGISTER &&
           register_at_fault(inquiry->program, inquiry->lane, inquiry->error, source->slot + part, value);
}

static void read_sources(const struct inquiry *inquiry, struct transfer *transfer)
{
    uint32_t value = 0;
    // The upper half names the blocks of a multicast.
    if (inquiry->instruction.operation == OPERATION_BULK_COPY && read_source(inquiry, 0, &value))
        transfer->size = (uint64_t)(uint16_t)value * BULK_UNIT;
    if (inquiry->instruction.operation != OPERATION_TENSOR_COPY)
        return;
    transfer->rank = inquiry->instruction.sources->count;
    transfer->has_coordinates = true;
    for (unsigned i = 0; i < transfer->rank; i++) {
        transfer->has_coordinates &= read_source(inquiry, i, &value);
        transfer->coordinates[i] = (int32_t)value;
    }
}

enum suspicion { SEEMS_SOUND, UNCHECKED, FLAWED, FITS_CODE };

static unsigned suspicion(const struct transfer *transfer, const struct access *access, uint32_t code)
{
    bool is_shared = access->operand.space == SPACE_SHARED;
    bool wants_shared = code == EXCEPTION_OUT_OF_RANGE || code == EXCEPTION_CLUSTER_OUT_OF_RANGE ||
                        exception_is(code, EXCEPTION_CLUSTER_BLOCK_GONE);
    bool fits_code = exception_is(code, EXCEPTION_ILLEGAL_ADDRESS) ? !is_shared : !wants_shared || is_shared;
    unsigned flaws = address_of(access)->flaws;
    if (!exception_info(code)->about_address)
        return flaws ? FLAWED : SEEMS_SOUND;
    bool lacks_end = wants_shared && !transfer->size &&
                     (access->operand.role == ROLE_BULK || access->operand.role == ROLE_TILE);
    return fits_code * FITS_CODE + (flaws_explain(flaws, code)       ? FLAWED
                                    : !is_known(access) || lacks_end ? UNCHECKED
                                                                     : SEEMS_SOUND);
}

static void choose_blamed(struct transfer *transfer, uint32_t code)
{
    unsigned most = 0;
    for (unsigned i = 0; i < transfer->count; i++) {
        unsigned own = suspicion(transfer, transfer->parts[i], code);
        if (!i || own > most) {
            transfer->blamed = transfer->parts[i];
            most = own;
        } else if (own == most && own % FITS_CODE == UNCHECKED) {
            transfer->blamed->has_rival = true;
        }
    }
}

struct transfer transfer_find(struct program *program, const struct lane *lane, const struct place *error,
                              uint32_t code)
{
    struct inquiry inquiry = {program, lane, error, code};
    struct transfer transfer = {0};
    struct code function = place_code(error);
    if (!instruction_at(&function, error->pc, &inquiry.instruction))
        return transfer;
    read_sources(&inquiry, &transfer);
    for (unsigned i = 0; i < inquiry.instruction.access_count; i++) {
        struct memory_operand operand = inquiry.instruction.accesses[i];
        if ((operand.role == ROLE_BULK || operand.role == ROLE_TILE) && transfer.size)
            operand.size = (unsigned)MIN(transfer.size, UINT32_MAX);
        struct access *access = access_examine(program, lane, error, code, &operand);
        if (!access)
            return (struct transfer){0};
        transfer.parts[transfer.count++] = access;
        transfer.is_copy |= operand.role == ROLE_BULK || operand.role == ROLE_TENSOR_MAP ||
                            (operand.role == ROLE_MBARRIER && i);
        if (operand.role == ROLE_TENSOR_MAP)
            read_map(&inquiry, access, &transfer);
        if (transfer.map && transfer.map->address && transfer.map->rank == transfer.rank)
            transfer.size = tensor_box_size(transfer.map);
    }
    choose_blamed(&transfer, code);
    return transfer;
}

static bool is_outside(struct program *program, const struct lane *lane, uint64_t address)
{
    const struct memory_operand byte = {.space = SPACE_GLOBAL, .size = 1};
    return address_judge(program, lane, &byte, address).flaws != 0;
}

void transfer_check_map(struct program *program, const struct transfer *transfer, uint32_t code,
                        struct findings *findings)
{
    const struct tensor_map *map = transfer->map;
    if (!map || !transfer->blamed->lane_count)
        return;
    if (!map->address) {
        findings_add(findings, (struct finding){FINDING_EMPTY_TENSOR_MAP});
    } else if (transfer->rank && transfer->rank != map->rank) {
        findings_add(findings, (struct finding){FINDING_TENSOR_RANK, .ranks = {map->rank, transfer->rank}});
    } else if (exception_is(code, EXCEPTION_ILLEGAL_ADDRESS)) {
        const struct lane *lane = &transfer->blamed->lanes[0].lane;
        uint64_t span = tensor_span(map);
        bool begins_outside = is_outside(program, lane, map->address);
        if (begins_outside || (span && is_outside(program, lane, map->address + span - 1)))
            findings_add(findings, (struct finding){FINDING_TENSOR_OUTSIDE,
                                                    .tensor = {map->address, span, begins_outside}});
    }
}
