#include "analysis/derive/survivors.h"

#include "analysis/derive/inputs.h"
#include "analysis/derive/window.h"
#include "sass/passage.h"

struct stack_view stack_view_of(struct program *program, const struct lane *lane)
{
    struct stack_view stack = {0};
    uint64_t *pcs = heap_alloc(lane_stack_room(lane), sizeof *pcs);
    size_t count = pcs ? lane_read_stack(program->core, lane, pcs) : 0;
    for (; stack.count < MIN(count, (size_t)MOST_FRAMES); stack.count++)
        stack.places[stack.count] =
            program_place(program, grid_vantage(lane->warp->block->grid), pcs[stack.count], stack.count > 0);
    free(pcs);
    return stack;
}

void survivors_init(struct survivors *survivors, struct program *program, const struct lane *lane,
                    const struct image *image)
{
    const struct place *kernel = grid_kernel(program, lane->warp->block->grid);
    *survivors = (struct survivors){program, image, .addresses = image_data(image, ".nv.constant4"),
                                    .lane = *lane, .is_any_lane = true};
    for (size_t i = 0; kernel->function && kernel->binary->image == image && i < image->section_count; i++) {
        const struct image_section *section = &image->sections[i];
        if (section->info == kernel->function->section - image->sections &&
            starts_with(section->name, ".nv.constant2")) {
            relocations patched = image_relocations(image, section);
            survivors->table = patched.count ? (struct span){0} : section->data;
            free(patched.items);
        }
    }
}

void survivors_open(struct survivors *survivors, const struct lane *lane, const struct stack_view *stack,
                    unsigned frame)
{
    survivors->lane = *lane;
    survivors->machine = survivors->machines;
    *survivors->machine = (struct machine){survivors->program->core, &survivors->lane};
    for (unsigned i = 0; i < frame; i++) {
        survivors->machine[1] = machine_of_caller(survivors->machine, stack->places[i]);
        survivors->machine += survivors->machine[1].callee_rules != NULL;
    }
}

// Bank 4 holds the addresses of variables, which a loaded image has too if the driver patched it.
static bool read_address_bank(const struct survivors *survivors, uint64_t address, uint64_t *value)
{
    struct cursor cursor = cursor_at(survivors->addresses, (uint32_t)address & ~7U);
    uint64_t pointer = cursor_u64(&cursor);
    *value = pointer >> address % 8 * 8;
    return address >> 32 == 4 && address % 4 == 0 && image_object_at(survivors->image, pointer);
}

// Bank 2 holds the compiler's own constants, for each kernel.
static bool read_table(const struct survivors *survivors, uint64_t address, unsigned size, uint64_t *value)
{
    struct cursor cursor = cursor_at(survivors->table, (uint32_t)address);
    *value = cursor_unsigned(&cursor, size);
    return address >> 32 == 2 && !cursor.overrun;
}

bool survivors_read_bank(const struct survivors *survivors, uint64_t address, unsigned size, uint64_t *value)
{
    const struct grid_row *grid = &survivors->lane.warp->block->grid->row;
    uint64_t dimension = dimension_at(survivors->image->sm, address);
    if (dimension < 6 && volume_xyz(grid->block_dim)) {
        *value = dimension < 3 ? grid->block_dim[dimension] : grid->grid_dim[dimension - 3];
        return true;
    }
    *value = 0;
    return memory_read(survivors->program->core, &survivors->lane, (struct address){SPACE_CONSTANT, address},
                       size, value) == KNOWN ||
           read_table(survivors, address, size, value) || read_address_bank(survivors, address, value);
}

// Memory then no longer has what the load found. Every lane asks, and they stand at one place.
static bool is_stored_over(struct survivors *survivors, const struct term *leaf)
{
    enum { UNASKED, KEPT, STORED_OVER };
    uint8_t *fate = &survivors->fates[leaf->index];
    if (leaf->load.is_exact || leaf->load.is_read_only)
        return false;
    // Each round of a loop fills shared memory anew, from any of the block's threads.
    if (survivors->is_in_later_round && leaf->load.space == SPACE_SHARED && leaf->loop_depth)
        return true;
    const struct graph *graph = leaf->birth.scene->flow.graph;
    if (*fate == UNASKED)
        *fate = load_is_stored_over(graph, leaf->birth.number, graph_number(graph, survivors->lane.row.pc))
                    ? STORED_OVER
                    : KEPT;
    return *fate == STORED_OVER;
}

static bool read_load(struct survivors *survivors, const struct term *leaf, uint64_t *value)
{
    const struct load *load = &leaf->load;
    unsigned size = MIN(load->size, 4);
    uint64_t address = leaf->operands[0]->known.value + 4ULL * load->word;
    *value = 0;
    bool is_known = load->space == SPACE_CONSTANT
                        ? survivors_read_bank(survivors, ((uint64_t)load->bank << 32) + address, size, value)
                        : memory_read(survivors->program->core, &survivors->lane,
                                      (struct address){load->space, address}, size, value) == KNOWN;
    *value = load->is_signed ? (uint64_t)sign_extend(*value, size * 8) : *value & width_mask(size * 8);
    return is_known && !is_stored_over(survivors, leaf);
}

bool survivors_read(void *context, const struct term *leaf, uint64_t *value)
{
    struct survivors *survivors = context;
    if (leaf->kind == TERM_SHUFFLED || leaf->kind == TERM_SHARED)
        return !survivors->is_any_lane && neighbours_read(&survivors->neighbours, survivors->program->core,
                                                          &survivors->lane, leaf, value);
    if (survivors->is_any_lane && leaf->kind != TERM_BANK &&
        (leaf->kind == TERM_SPECIAL || leaf->load.space != SPACE_CONSTANT))
        return false;
    if (leaf->kind != TERM_SPECIAL)
        return leaf->kind == TERM_BANK ? survivors_read_bank(survivors, leaf->detail, 4, value)
                                       : read_load(survivors, leaf, value);
    *value = special_value(&survivors->lane, leaf->detail);
    return leaf->detail != SPECIAL_SHARED_WINDOW;
}

bool survivors_presume(void *context, const struct term *leaf, uint64_t *value)
{
    const struct survivors *survivors = context;
    const struct context *owner = survivors->lane.warp->block->grid->context;
    enum space space = leaf->kind == TERM_BANK ? window_at(survivors->image->sm, leaf->detail) : SPACE_SHARED;
    if (!owner || space == SPACE_GENERIC)
        return false;
    uint64_t start = space == SPACE_SHARED ? owner->row.shared_window : owner->row.local_window;
    *value = leaf->kind == TERM_SPECIAL || leaf->detail % 8 ? start >> 32 : start;
    return start != 0;
}

struct bits survivors_locate(void *context, const struct term *load)
{
    // An index that strayed beyond the arguments may have found a common number there.
    enum { SMALL = 1 << 16, LARGEST_PARAMETERS = 1 << 15 };
    const struct survivors *survivors = context;
    const struct grid *grid = survivors->lane.warp->block->grid;
    struct bits given = load->operands[0]->known, found = {0};
    uint32_t value = (uint32_t)load->known.value;
    if (load->load.bank || load->load.size < 4 || value + SMALL < 2U * SMALL)
        return found;
    uint32_t size = (uint32_t)MIN(grid->parameters.size, (uint64_t)LARGEST_PARAMETERS);
    for (uint32_t i = 0, count = 0; i + 4 <= size; i += 4) {
        uint32_t at = grid->row.parameter_offset + i - (uint32_t)(4 * load->load.word);
        uint64_t word;
        if ((at ^ given.value) & given.mask ||
            !survivors_read_bank(survivors, (uint64_t)grid->row.parameter_offset + i, 4, &word) ||
            word != value)
            continue;
        found = count++ ? (struct bits){found.value, found.mask & ~(found.value ^ at)}
                        : (struct bits){at, UINT32_MAX};
    }
    return found;
}
