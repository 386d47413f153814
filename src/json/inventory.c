// Devices, kernels and modules.
#include "eval/missing_code.h"
#include "json/listings.h"
#include "json/records.h"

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
    json_set(record, "status", json_text(grid_status_name(grid)));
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

void devices_json(struct document *document)
{
    const struct core *core = document->program->core;
    document_begin_list(document, "devices");
    for (size_t i = 0; i < core->devices.count; i++)
        document_add_item(document,
                          device_record(&core->devices.items[i], device_use(core, &core->devices.items[i])));
}

void kernels_json(struct document *document)
{
    const struct core *core = document->program->core;
    document_begin_list(document, "kernels");
    for (size_t i = 0; i < core->grids.count; i++)
        document_add_item(document, kernel_record(document->program, core->grids.items[i]));
}

void modules_json(struct document *document)
{
    document_begin_list(document, "modules");
    for (size_t i = 0; i < document->program->core->modules.count; i++) {
        struct module_summary summary = summarize_module(document->program, i);
        document_add_item(document, module_record(&summary));
    }
}

void dumped_sizes_json(struct document *document, struct dumped_sizes sizes)
{
    json *record = json_record();
    json_set(record, "global", json_count(sizes.global));
    json_set(record, "shared", json_count(sizes.shared));
    json_set(record, "local", json_count(sizes.local));
    json_set(record, "parameters", json_count(sizes.parameters));
    document_add(document, "dumped_bytes", record);
}
