// Devices, kernels and modules.
#include "eval/arguments.h"
#include "eval/missing_code.h"
#include "view/code/frame_text.h"
#include "view/listings.h"
#include "view/table.h"
#include "json/records.h"

struct device_use {
    uint64_t sms, warps, threads, grids;
};

static struct device_use device_use(const struct core *core, const struct device *device)
{
    struct device_use use = {0};
    for (size_t i = 0; i < core->blocks.count; i++) {
        const struct block *block = &core->blocks.items[i];
        if (block->sm->device == device) {
            use.sms += i == 0 || block[-1].sm != block->sm;
            use.warps += block->warp_count;
        }
    }
    for (size_t i = 0; i < core->grids.count; i++)
        if (core->grids.items[i]->device == device) {
            use.grids++;
            use.threads += core->grids.items[i]->live_threads;
        }
    return use;
}

static json *device_record(const struct device *device, struct device_use use)
{
    json *record = json_record();
    json_set(record, "device", json_count(device->row.id));
    json_set(record, "name", json_text(device->name));
    json_set(record, "chip", json_text(device->chip));
    json_set(record, "architecture", json_text(device->isa));
    json_set(record, "pci_bus", json_count(device->row.pci_bus));
    json_set(record, "pci_device", json_count(device->row.pci_device));
    json_set(record, "sms", json_count(device->row.sms));
    json_set(record, "warps_per_sm", json_count(device->row.warps_per_sm));
    json_set(record, "registers_per_lane", json_count(device->row.registers_per_lane));
    json_set(record, "busy_sms", json_count(use.sms));
    json_set(record, "grids", json_count(use.grids));
    json_set(record, "warps", json_count(use.warps));
    json_set(record, "threads", json_count(use.threads));
    return record;
}

void show_devices(struct output *output)
{
    static const char *const headings[] = {">Device", "Name",   "Chip",   "Arch",     "PCI", ">SMs",
                                           ">Busy",   ">Grids", ">Warps", ">Threads", NULL};
    const struct core *core = output->program->core;
    struct table table;
    begin_listing(output, "devices", &table, headings);
    for (size_t i = 0; i < core->devices.count; i++) {
        const struct device *device = &core->devices.items[i];
        struct device_use use = device_use(core, device);
        if (output->is_json) {
            document_add_item(&output->document, device_record(device, use));
            continue;
        }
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

static const char *status_name(const struct grid *grid)
{
    static const char *const names[] = {"invalid",  "pending",    "active",
                                        "sleeping", "terminated", "undetermined"};
    return grid->row.status < COUNT_OF(names) ? names[grid->row.status] : "unknown";
}

static json *kernel_record(struct program *program, const struct grid *grid)
{
    const struct names *names = place_names(grid_kernel(program, grid));
    json *record = json_record();
    json_set(record, "device", json_count(grid->device->row.id));
    json_set(record, "grid", json_count(grid->row.id));
    json_set(record, "parent", grid->row.parent ? json_count(grid->row.parent) : NULL);
    json_set(record, "kernel", kernel_name_record(program, grid));
    json_set(record, "demangled", names ? json_text(names->demangled) : NULL);
    json_set(record, "mangled", names ? json_text(names->mangled) : NULL);
    json_set(record, "entry", json_address(grid->row.entry));
    json_set(record, "module",
             grid->module ? json_count((uint64_t)(grid->module - program->core->modules.items)) : NULL);
    json_set(record, "status", json_text(status_name(grid)));
    json_set(record, "grid_dim", json_xyz(grid->row.grid_dim));
    json_set(record, "block_dim", json_xyz(grid->row.block_dim));
    json_set(record, "cluster_dim",
             volume_xyz(grid->row.cluster_dim) ? json_xyz(grid->row.cluster_dim) : NULL);
    json_set(record, "registers", json_count(grid->row.registers));
    json_set(record, "host_thread", json_count(grid->row.host_thread));
    json_set(record, "live_blocks", json_count(grid->live_blocks));
    json_set(record, "threads", json_count(grid->live_threads));
    json_set(record, "arguments", arguments_record(kernel_arguments(program, grid)));
    return record;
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

void show_kernels(struct output *output)
{
    static const char *const headings[] = {">Device", ">Grid",    "Status", "GridDim", "BlockDim",
                                           ">Blocks", ">Threads", "Kernel", NULL};
    const struct core *core = output->program->core;
    struct table table;
    begin_listing(output, "kernels", &table, headings);
    for (size_t i = 0; i < core->grids.count; i++) {
        const struct grid *grid = core->grids.items[i];
        if (output->is_json) {
            document_add_item(&output->document, kernel_record(output->program, grid));
            continue;
        }
        struct text call = {0};
        add_call(&call, output->program, grid);
        table_cell(&table, "%" PRIu32, grid->device->row.id);
        table_cell(&table, "%" PRIu64, grid->row.id);
        table_cell(&table, "%s", status_name(grid));
        table_cell(&table, XYZ_FORMAT, XYZ(grid->row.grid_dim));
        table_cell(&table, XYZ_FORMAT, XYZ(grid->row.block_dim));
        table_cell(&table, "%s", count_phrase(grid->live_blocks).text);
        table_cell(&table, "%s", count_phrase(grid->live_threads).text);
        table_cell(&table, "%s", text_string(&call));
        text_free(&call);
    }
    table_end(&table);
}

struct module_summary {
    size_t number, loaded;
    const struct module *module;
    const struct image *image; // NULL when there is none to read
    const char *debug;
    const struct names *example; // a running kernel, or else the first that is loaded
    bool in_use;
};

static struct module_summary summarize_module(struct program *program, size_t number)
{

    const struct core *core = program->core;
    struct module_summary summary = {.number = number, .module = &core->modules.items[number]};
    const struct binary *binary = program_binary(program, summary.module);
    for (size_t i = 0; i < core->grids.count && !summary.in_use; i++)
        if ((summary.in_use = core->grids.items[i]->module == summary.module))
            summary.example = place_names(grid_kernel(program, core->grids.items[i]));
    if (!binary)
        return summary;
    summary.image = binary->image;
    summary.loaded = binary->image->functions.count;
    summary.debug = debug_level_name(image_debug_level(binary->image));
    for (size_t i = 0; i < summary.loaded && !summary.example; i++)
        if (binary->image->functions.items[i].symbol->is_kernel)
            summary.example = program_names(program, binary->image->functions.items[i].symbol->name);
    return summary;
}

static json *module_record(const struct module_summary *summary)
{
    const struct module *module = summary->module;
    json *record = json_record();
    json_set(record, "module", json_count(summary->number));
    bool is_salvaged = module->context->row.handle == 0 && module->handle == 0;
    json_set(record, "handle", is_salvaged ? NULL : json_address(module->handle));
    json_set(record, "device", is_salvaged ? NULL : json_count(module->context->device->row.id));
    json_set(record, "context", is_salvaged ? NULL : json_address(module->context->row.handle));
    json_set(record, "size", module->relocated.size ? json_count(module->relocated.size) : NULL);
    json_set(record, "plain_size", module->plain.size ? json_count(module->plain.size) : NULL);
    json_set(record, "sm", summary->image ? json_count(summary->image->sm) : NULL);
    json_set(record, "debug", json_text(summary->debug));
    json_set(record, "loaded_functions", summary->image ? json_count(summary->loaded) : NULL);
    json_set(record, "functions_left_out",
             summary->image ? json_count(count_left_out_functions(summary->image)) : NULL);
    json_set(record, "in_use", json_flag(summary->in_use));
    json_set(record, "kernel", summary->example ? json_text(summary->example->qualified) : NULL);
    return record;
}

void show_modules(struct output *output)
{
    static const char *const headings[] = {">Module", ">Device", "Arch",   ">Size", "Debug",
                                           ">Loaded", "Running", "Kernel", NULL};
    struct table table;
    begin_listing(output, "modules", &table, headings);
    for (size_t i = 0; i < output->program->core->modules.count; i++) {
        struct module_summary summary = summarize_module(output->program, i);
        if (output->is_json) {
            document_add_item(&output->document, module_record(&summary));
            continue;
        }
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
