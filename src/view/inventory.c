// Devices, kernels and modules.
#include "eval/arguments.h"

#include "view/code/frame_text.h"
#include "view/listings.h"
#include "view/table.h"

void devices_text(struct output *output)
{
    static const char *const headings[] = {">Device", "Name",   "Chip",   "Arch",     "PCI", ">SMs",
                                           ">Busy",   ">Grids", ">Warps", ">Threads", NULL};
    const struct core *core = output->program->core;
    struct table table;
    table_begin(&table, &output->screen, headings);
    for (size_t i = 0; i < core->devices.count; i++) {
        const struct device *device = &core->devices.items[i];
        struct device_use use = device_use(core, device);
        table_cell(&table, "%" PRIu32, device->row.id);
        table_cell(&table, "%s", device->name ? device->name : "-");
        table_cell(&table, "%s", device->chip ? device->chip : "-");
        table_cell(&table, "sm_%u", device_sm(device));
        table_cell(&table, "%02" PRIx32 ":%02" PRIx32, device->row.pci_bus, device->row.pci_device);
        uint64_t counts[] = {device->row.sms, use.sms, use.grids, use.warps, use.threads};
        for (size_t j = 0; j < COUNT_OF(counts); j++)
            table_cell(&table, "%s", count_phrase(counts[j]).text);
    }
    table_end(&table);
}

static void add_call(struct text *text, struct program *program, const struct grid *grid)
{
    enum { WIDEST_VALUE = 40 };
    struct arguments arguments = kernel_arguments(program, grid);
    bool has_value = false, is_recorded = false;
    for (size_t i = 0; i < arguments.count; i++) {
        has_value |= arguments.items[i].value != NULL;
        is_recorded |= arguments.items[i].is_recorded;
    }
    text_add(text, kernel_brief_name(program, grid));
    for (size_t i = 0; has_value && i < arguments.count; i++) {
        const char *value = arguments.items[i].value ? arguments.items[i].value : "?";
        text_printf(text, "%s%.*s%s%s", i ? ", " : "(", WIDEST_VALUE, value,
                    strlen(value) > WIDEST_VALUE ? "..." : "", i + 1 == arguments.count ? ")" : "");
    }
    text_add(text, is_recorded ? " (recorded)" : "");
}

void kernels_text(struct output *output)
{
    static const char *const headings[] = {">Device", ">Grid",    "Status", "GridDim", "BlockDim",
                                           ">Blocks", ">Threads", "Kernel", NULL};
    const struct core *core = output->program->core;
    struct table table;
    table_begin(&table, &output->screen, headings);
    for (size_t i = 0; i < core->grids.count; i++) {
        const struct grid *grid = core->grids.items[i];
        struct text call = {0};
        add_call(&call, output->program, grid);
        table_cell(&table, "%" PRIu32, grid->device->row.id);
        table_cell(&table, "%" PRIu64, grid->row.id);
        table_cell(&table, "%s", grid_status_name(grid));
        table_cell(&table, XYZ_FORMAT, XYZ(grid->row.grid_dim));
        table_cell(&table, XYZ_FORMAT, XYZ(grid->row.block_dim));
        table_cell(&table, "%s", count_phrase(grid->live_blocks).text);
        table_cell(&table, "%s", count_phrase(grid->live_threads).text);
        table_cell(&table, "%s", text_string(&call));
        text_free(&call);
    }
    table_end(&table);
}

void modules_text(struct output *output)
{
    static const char *const headings[] = {">Module", ">Device", "Arch",   ">Size", "Debug",
                                           ">Loaded", "Running", "Kernel", NULL};
    struct table table;
    table_begin(&table, &output->screen, headings);
    for (size_t i = 0; i < output->program->core->modules.count; i++) {
        struct module_summary summary = summarize_module(output->program, i);
        table_cell(&table, "%zu", i);
        table_cell(&table, output->program->core->devices.count ? "%" PRIu32 : "-",
                   summary.module->context->device->row.id);
        table_cell(&table, summary.image ? "sm_%u" : "-", summary.image ? summary.image->sm : 0);
        table_cell(&table, "%s",
                   size_phrase(summary.module->relocated.size ? summary.module->relocated.size
                                                              : summary.module->plain.size)
                       .text);
        table_cell(&table, "%s", summary.debug ? summary.debug : "-");
        table_cell(&table, "%zu", summary.loaded);
        table_cell(&table, "%s", summary.in_use ? "yes" : "no");
        table_cell(&table, "%s", summary.example ? summary.example->brief : "");
    }
    table_end(&table);
}

void dumped_sizes_text(struct output *output, struct dumped_sizes sizes)
{
    static const char *const labels[] = {"Global", "Shared", "Local", "Parameters"};
    uint64_t bytes[] = {sizes.global, sizes.shared, sizes.local, sizes.parameters};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        screen_label(&output->screen, labels[i]);
        put(&output->screen, "%s dumped", bytes[i] ? size_phrase(bytes[i]).text : "none");
        screen_break(&output->screen);
    }
}
