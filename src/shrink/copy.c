#include "shrink/copy.h"

#include "shrink/thin_image.h"
#include "writer/writer.h"

struct copier {
    const struct choice *choice;
    struct program *program;
    struct core *core;
    struct cudbgcore_writer *writer;
    struct shrink_summary *summary;
    struct text *words;
    // The core's lists are in the order of their parents, so each is walked once.
    size_t next_context, next_module, next_grid, next_sm, next_block;
};

// The table is begun with its first row.
static struct parent_row add_row(struct copier *copier, struct open_table **table, enum section_kind kind,
                                 const struct parent_row *parent, const void *row, const char *label)
{
    if (!*table)
        *table = writer_table(copier->writer, kind, parent);
    return *table ? table_add_row(*table, row, parent, label) : (struct parent_row){0};
}

static void add_section(struct copier *copier, enum section_kind kind, const struct parent_row *parent,
                        uint64_t address, const void *bytes, uint64_t size)
{
    writer_section(copier->writer, kind, parent, &(Elf64_Shdr){.sh_addr = address, .sh_size = size}, bytes);
    if (kind == SECTION_PARAMETERS || kind == SECTION_REGISTERS || kind == SECTION_UNIFORM_REGISTERS ||
        kind == SECTION_LOCAL)
        text_append(copier->words, bytes, size / sizeof(uint64_t) * sizeof(uint64_t));
}

// Returns how many bytes it kept. Those that cannot be read are in the damage log.
static uint64_t copy_extent(struct copier *copier, enum section_kind kind, const struct parent_row *parent,
                            uint64_t address, struct extent extent)
{
    if (extent.presence != PRESENT)
        return 0;
    void *bytes = heap_bytes(extent.size + 1);
    bool is_read = bytes && store_read(copier->core->store, extent.offset, extent.size, bytes);
    if (is_read)
        add_section(copier, kind, parent, address, bytes, extent.size);
    free(bytes);
    return is_read ? extent.size : 0;
}

static void copy_bank(struct copier *copier, enum section_kind kind, const struct parent_row *parent,
                      const struct lane *lane, enum bank_kind bank_kind)
{
    struct register_bank bank;
    lane_read_bank(copier->core, lane, bank_kind, &bank);
    if (bank.count)
        add_section(copier, kind, parent, 0, bank.words, bank.count * sizeof *bank.words);
}

static void copy_image(struct copier *copier, const struct module *module, const struct parent_row *parent)
{
    struct binary *binary = program_binary(copier->program, module);
    struct shrink_summary *summary = copier->summary;
    struct span bytes = empty_cubin();
    struct text thin = {0};
    if (binary) {
        bytes =
            (struct span){store_pin(copier->core->store, module->relocated.offset, module->relocated.size),
                          module->relocated.size};
        uint64_t left_out = bytes.bytes ? thin_image(binary, bytes, copier->choice, &thin) : 0;

        bytes = thin.length ? text_span(&thin) : bytes;
        summary->images++;
        summary->image_bytes += bytes.size;
        summary->functions_left_out += left_out;
        summary->debug = MAX(summary->debug, image_debug_level(binary->image));
    }
    if (module->relocated.size || module->relocated.presence == DAMAGED)
        add_section(copier, SECTION_RELOCATED_IMAGE, parent, 0, bytes.bytes, bytes.size);
    text_free(&thin);
}

static void copy_modules(struct copier *copier, const struct context *context,
                         const struct parent_row *parent)
{
    struct open_table *table = NULL;
    for (; copier->next_module < copier->core->modules.count; copier->next_module++) {
        const struct module *module = &copier->core->modules.items[copier->next_module];
        if (module->context > context)
            break;
        if (!is_kept(copier->choice, module))
            continue;
        struct parent_row self =
            add_row(copier, &table, SECTION_MODULES, parent, &(struct module_row){module->handle}, "mod");
        copy_image(copier, module, &self);
    }
}

static void copy_contexts(struct copier *copier, const struct device *device, const struct parent_row *parent)
{
    struct open_table *table = NULL;
    for (; copier->next_context < copier->core->contexts.count; copier->next_context++) {
        const struct context *context = &copier->core->contexts.items[copier->next_context];
        if (context->device != device)
            break;
        if (!is_kept(copier->choice, context))
            continue;
        struct parent_row self = add_row(copier, &table, SECTION_CONTEXTS, parent, &context->row, "ctx");
        copy_modules(copier, context, &self);
    }
}

static void copy_grids(struct copier *copier, const struct device *device, const struct parent_row *parent)
{
    struct open_table *table = NULL;
    for (; copier->next_grid < copier->core->grids.count; copier->next_grid++) {
        const struct grid *grid = copier->core->grids.items[copier->next_grid];
        if (grid->device != device)
            break;
        if (!is_kept(copier->choice, grid))
            continue;
        struct parent_row self = add_row(copier, &table, SECTION_GRIDS, parent, &grid->row, "grid");
        copier->summary->parameter_bytes +=
            copy_extent(copier, SECTION_PARAMETERS, &self, 0, grid->parameters);
        if (grid->bank_count)
            add_section(copier, SECTION_CONSTANT_BANKS, &self, 0, grid->banks,
                        grid->bank_count * sizeof *grid->banks);
    }
}

// Returns how many calls could be read.
static uint32_t copy_calls(struct copier *copier, const struct lane *lane, const struct parent_row *parent)
{
    uint64_t *pcs = heap_alloc(lane_stack_room(lane), sizeof *pcs);
    struct call_row *calls = heap_alloc(lane_stack_room(lane), sizeof *calls);
    uint32_t depth = pcs && calls ? (uint32_t)lane_read_stack(copier->core, lane, pcs) - 1 : 0;
    for (uint32_t level = 0; level < depth; level++) {
        uint64_t pc = pcs[1 + level];
        const struct place *place =
            program_place(copier->program, grid_vantage(lane->warp->block->grid), pc, true);
        calls[level] = (struct call_row){place->function ? pc - place->function->address : 0, pc, level};
    }
    add_section(copier, SECTION_CALL_STACK, parent, 0, calls, depth * sizeof *calls);
    free(pcs);
    free(calls);
    return depth;
}

static void copy_lanes(struct copier *copier, const struct lane *lanes, unsigned count,
                       const struct parent_row *parent)
{
    struct open_table *table = writer_table(copier->writer, SECTION_LANES, parent);
    for (unsigned i = 0; table && i < count; i++) {
        struct parent_row self = child_row(parent, table->section, i, "ln");
        uint64_t address;
        struct extent stack = kept_stack(copier->choice, &lanes[i], &address);
        copier->summary->local_bytes += copy_extent(copier, SECTION_LOCAL, &self, address, stack);
        copy_bank(copier, SECTION_REGISTERS, &self, &lanes[i], BANK_REGISTERS);
        copy_bank(copier, SECTION_PREDICATES, &self, &lanes[i], BANK_PREDICATES);
        struct lane_row row = lanes[i].row;
        row.call_depth = copy_calls(copier, &lanes[i], &self);
        row.padding = 0;
        table_add_row(table, &row, parent, "ln");
    }
    copier->summary->threads += count;
}

// A row of an older driver grows to today's length, so the fields that it lacked need their true values.
static struct warp_row warp_row_of(struct copier *copier, const struct lane *lanes, unsigned count)
{
    const struct warp *warp = lanes->warp;
    struct warp_row row = warp->row;
    struct register_bank bank;
    lane_read_bank(copier->core, lanes, BANK_REGISTERS, &bank);
    row.registers = row.registers ? row.registers : bank.count;
    if (!warp->has_shared_size)
        row.shared_size =
            warp->block->shared.size ? (uint32_t)warp->block->shared.size : CUDBGCORE_UNKNOWN_SIZE;
    row.barrier_scope = warp->has_barrier_scope ? row.barrier_scope : UINT32_MAX;
    row.barrier_text = writer_string(copier->writer, warp->barrier_text);
    // cuda-gdb refuses a core whose mask names a lane that is not there.
    row.valid_lanes = 0;
    for (unsigned i = 0; i < count; i++)
        row.valid_lanes |= 1U << lanes[i].row.id;
    row.active_lanes &= row.valid_lanes;
    row.ready_lanes = row.ready_lanes ? row.ready_lanes : row.active_lanes;
    return row;
}

static void copy_warps(struct copier *copier, const struct block *block, const struct parent_row *parent)
{
    struct open_table *table = NULL;
    for (size_t i = 0; i < block->warp_count; i++) {
        const struct warp *warp = &copier->core->warps.items[block->first_warp + i];
        struct lane lanes[WARP_LANES];
        unsigned count = is_kept(copier->choice, warp) ? warp_read_lanes(copier->core, warp, lanes) : 0;
        if (count == 0)
            continue;
        struct warp_row row = warp_row_of(copier, lanes, count);
        struct parent_row self = add_row(copier, &table, SECTION_WARPS, parent, &row, "wp");
        copy_bank(copier, SECTION_UNIFORM_REGISTERS, &self, lanes, BANK_UNIFORM_REGISTERS);
        copy_bank(copier, SECTION_UNIFORM_PREDICATES, &self, lanes, BANK_UNIFORM_PREDICATES);
        copy_bank(copier, SECTION_CONVERGENCE_BARRIERS, &self, lanes, BANK_CONVERGENCE_BARRIERS);
        copy_lanes(copier, lanes, count, &self);
    }
}

static void copy_blocks(struct copier *copier, const struct sm *sm, const struct parent_row *parent)
{
    struct open_table *table = NULL;
    for (; copier->next_block < copier->core->blocks.count; copier->next_block++) {
        const struct block *block = &copier->core->blocks.items[copier->next_block];
        if (block->sm != sm)
            break;
        if (!is_kept(copier->choice, block))
            continue;
        struct parent_row self = add_row(copier, &table, SECTION_BLOCKS, parent, &block->row, "cta");
        if (copier->choice->with_memory)
            copier->summary->shared_bytes += copy_extent(copier, SECTION_SHARED, &self, 0, block->shared);
        copier->summary->blocks++;
        copy_warps(copier, block, &self);
    }
}

// An exception without its warps would read as that of a warp that has exited.
static void copy_sms(struct copier *copier, const struct device *device, const struct parent_row *parent)
{
    struct open_table *table = NULL;
    for (; copier->next_sm < copier->core->sms.count; copier->next_sm++) {
        const struct sm *sm = &copier->core->sms.items[copier->next_sm];
        if (sm->device != device)
            break;
        struct sm_row row = {.id = sm->row.id};
        if (is_kept(copier->choice, sm)) {
            row = sm->row;
            row.exception_text = writer_string(copier->writer, sm->exception_text);
        }
        struct parent_row self = add_row(copier, &table, SECTION_SMS, parent, &row, "sm");
        copy_blocks(copier, sm, &self);
    }
}

static void copy_device(struct copier *copier, const struct device *device)
{
    struct device_row row = device->row;
    row.name = writer_string(copier->writer, device->name);
    row.chip = writer_string(copier->writer, device->chip);
    row.isa = writer_string(copier->writer, device->isa);
    struct parent_row self =
        add_row(copier, &copier->writer->device_table, SECTION_DEVICES, NULL, &row, "dev");
    copy_contexts(copier, device, &self);
    copy_grids(copier, device, &self);
    copy_sms(copier, device, &self);
}

failure *copy_choice(const struct choice *choice, struct cudbgcore_writer *writer,
                     struct shrink_summary *summary, struct text *words)
{
    struct core *core = choice->program->core;
    struct copier copier = {choice, choice->program, core, writer, summary, words};
    struct metadata_row metadata = core->metadata;
    metadata.generator = writer_string(writer, core->generator);
    metadata.flags |= SKIP_PLAIN_IMAGES |
                      (choice->with_memory ? 0 : SKIP_GLOBAL | SKIP_SHARED | SKIP_LOCAL | SKIP_CONSTANT);
    add_section(&copier, SECTION_METADATA, NULL, 0, &metadata, sizeof metadata);
    for (size_t i = 0; i < core->devices.count; i++)
        copy_device(&copier, &core->devices.items[i]);
    return writer_status(writer);
}
