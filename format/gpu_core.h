// The on-disk layout of a GPU core. core.md is the specification.
#ifndef FORMAT_GPU_CORE_H
#define FORMAT_GPU_CORE_H

#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Rows are copied to and from these structs as they are, which needs a little-endian host."
#endif

enum { GPU_CORE_OSABI = 0x33, GPU_CORE_ABI_VERSION = 7, GPU_MACHINE = 190 };
enum { WARP_LANES = 32, SM_WARPS = 64 };

// A section's sh_type is SECTION_TYPE_BASE plus its kind.
#define SECTION_TYPE_BASE 0x80000000U
enum section_kind {
    SECTION_MANAGED = 1,
    SECTION_GLOBAL,
    SECTION_LOCAL,
    SECTION_SHARED,
    SECTION_REGISTERS,
    SECTION_PLAIN_IMAGE,
    SECTION_RELOCATED_IMAGE,
    SECTION_CALL_STACK,
    SECTION_DEVICES,
    SECTION_CONTEXTS,
    SECTION_SMS,
    SECTION_GRIDS,
    SECTION_BLOCKS,
    SECTION_WARPS,
    SECTION_LANES,
    SECTION_MODULES,
    SECTION_PREDICATES,
    SECTION_PARAMETERS,
    SECTION_UNIFORM_REGISTERS,
    SECTION_UNIFORM_PREDICATES,
    SECTION_CONSTANT_BANKS,
    SECTION_METADATA,
    SECTION_CONVERGENCE_BARRIERS,
    SECTION_KIND_END
};

// Rows only grow. Each ROW_BASE_* is the first version's size; a reader zeroes what a row lacks.

struct device_row {
    uint64_t name, chip, isa; // offsets into .strtab
    uint32_t id, pci_bus, pci_device;
    uint32_t sms, warps_per_sm, lanes_per_warp, registers_per_lane, predicates_per_lane;
    uint32_t sm_major, sm_minor, instruction_size, status;
    uint32_t uniform_registers, uniform_predicates; // r400
    uint32_t convergence_barriers, padding;         // r575
};
#define ROW_BASE_DEVICE offsetof(struct device_row, uniform_registers)

struct context_row {
    uint64_t handle, shared_window, local_window, global_window;
    uint32_t device, host_thread;
};

struct module_row {
    uint64_t handle;
};

struct grid_row {
    uint64_t id, context, function, entry, module, parent, parameter_offset;
    uint32_t kernel_type, origin, status, registers;
    uint32_t grid_dim[3], block_dim[3];
    uint32_t blocking, host_thread;
    uint32_t cluster_dim[3], padding0;           // r525
    uint32_t preferred_cluster_dim[3], padding1; // r565
};
#define ROW_BASE_GRID offsetof(struct grid_row, cluster_dim)

struct bank_row {
    uint64_t address;
    uint32_t size, id;
};

struct sm_row {
    uint32_t id, padding;
    uint32_t exception, error_pc_valid; // r555
    uint64_t error_pc;
    uint32_t cluster_target_valid, cluster_target[3]; // r565
    uint64_t exception_text;                          // r580; an offset into .strtab
};
#define ROW_BASE_SM offsetof(struct sm_row, exception)

struct block_row {
    uint64_t grid;
    uint32_t index[3], padding0;
    uint32_t cluster_index[3], padding1; // r525
    uint32_t cluster_dim[3], padding2;   // r565
};
#define ROW_BASE_BLOCK offsetof(struct block_row, cluster_index)

struct warp_row {
    uint64_t error_pc;
    uint32_t id, valid_lanes, active_lanes, broken, error_pc_valid, padding0;
    uint32_t registers, padding1;                                        // r525
    uint32_t shared_size, padding2;                                      // r570
    uint32_t syscall_lanes, ready_lanes, exited_lanes, collective_lanes; // r575
    uint32_t barrier_scope, padding3;                                    // r590
    uint64_t barrier_text;                                               // an offset into .strtab
};
#define ROW_BASE_WARP offsetof(struct warp_row, registers)

struct lane_row {
    uint64_t pc, function_offset;
    uint32_t id, thread[3];
    uint32_t exception, call_depth, syscall_depth, condition_codes;
    uint32_t state, padding; // r575
};
#define ROW_BASE_LANE offsetof(struct lane_row, state)

struct call_row {
    uint64_t function_offset, return_address;
    uint32_t level, padding;
};

struct metadata_row {
    uint64_t generator; // an offset into .strtab
    uint32_t driver_major, driver_minor, cuda_major, cuda_minor, flags, time;
};

_Static_assert(sizeof(struct device_row) == 88 && sizeof(struct context_row) == 40, "layout");
_Static_assert(sizeof(struct grid_row) == 136 && sizeof(struct sm_row) == 48, "layout");
_Static_assert(sizeof(struct block_row) == 56 && sizeof(struct warp_row) == 80, "layout");
_Static_assert(sizeof(struct lane_row) == 56 && sizeof(struct call_row) == 24, "layout");

// metadata_row.flags: what the dump was told to leave out.
enum {
    SKIP_PLAIN_IMAGES = 1,
    SKIP_GLOBAL = 2,
    SKIP_SHARED = 4,
    SKIP_LOCAL = 8,
    SKIP_CONSTANT = 32,
};

enum { KERNEL_SYSTEM = 1, KERNEL_APPLICATION = 2 };

enum { GRID_INVALID, GRID_PENDING, GRID_ACTIVE, GRID_SLEEPING, GRID_TERMINATED, GRID_UNDETERMINED };

enum { BARRIER_NONE, BARRIER_WARP, BARRIER_WARP_GROUP, BARRIER_BLOCK, BARRIER_CLUSTER, BARRIER_GRID };

// The exception codes that get special treatment. core.md lists them all.
enum {
    EXCEPTION_NONE = 0,
    EXCEPTION_OUT_OF_RANGE = 5,
    EXCEPTION_MISALIGNED = 6,
    EXCEPTION_ADDRESS_SPACE = 7,
    EXCEPTION_LANE_MISALIGNED = 11,
    EXCEPTION_ASSERT = 12,
    EXCEPTION_CLUSTER_OUT_OF_RANGE = 17,
    EXCEPTION_CLUSTER_BLOCK_GONE = 18,
    EXCEPTION_BLOCK_GONE = 34,
};

// The length of the shared and the local window of the generic address space.
#define WINDOW_SIZE (UINT64_C(16) << 20)

#endif
