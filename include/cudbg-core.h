/*
 * libcudbg-core: read GPU core dumps, and write ones that cudbg-core and cuda-gdb open.
 *
 * A function that can fail returns NULL on success, or an error that the caller frees. The library
 * never prints, exits, forks or handles signals. A handle may be used by one thread at a time.
 *
 * Each struct that is passed to a function begins with `size`: zero the struct, then set `size` to its
 * sizeof. Later releases add fields at the end, where zero keeps today's behaviour. The three that are only
 * elements of arrays (cudbgcore_bank, cudbgcore_call and cudbgcore_register) have no size, and never change.
 * Nothing passed in is kept after a call.
 */
#ifndef CUDBGCORE_H
#define CUDBGCORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The release, as "MAJOR.MINOR.PATCH". */
const char *cudbgcore_version(void);

/* Later releases may add codes. */
enum cudbgcore_code {
    CUDBGCORE_NO_MEMORY = 1,
    CUDBGCORE_IO = 2,         /* the system refused a read or a write */
    CUDBGCORE_NOT_A_CORE = 3, /* the file is something else */
    CUDBGCORE_DAMAGED = 4,    /* the file is cut or contradicts itself */
    CUDBGCORE_INVALID = 5,    /* the caller's input was refused */
    CUDBGCORE_NOT_FOUND = 6   /* no such thread, frame, symbol or image */
};

struct cudbgcore_error;
enum cudbgcore_code cudbgcore_error_code(const struct cudbgcore_error *error);
/* Valid until the error is freed. It may quote untrusted bytes from a file. */
const char *cudbgcore_error_message(const struct cudbgcore_error *error);
/* Accepts NULL. */
void cudbgcore_error_free(struct cudbgcore_error *error);

/*
 * The reader. Live threads are numbered from 0, by device, grid, block and thread; frames from the
 * innermost, inlined ones included. Set an output struct's `size` before the call. Its strings are NULL
 * when unknown, may hold any bytes, and last until a call names another thread or the core is closed.
 */
struct cudbgcore;

/* Takes a plain, packed or compressed core, or an archive that holds one. A damaged core opens too.
 * If the file is cut or rewritten while it is open, calls fail with CUDBGCORE_DAMAGED from the first that
 * needs it. */
struct cudbgcore_error *cudbgcore_open(const char *path, struct cudbgcore **out);

/* What the command's options of the same names give. NULL and 0 leave each out. */
struct cudbgcore_options {
    size_t size;
    const char *entry, *symbols, *host_core;
    const char *const *source_dirs;
    size_t source_dir_count;
};
/* `options` may be NULL. */
struct cudbgcore_error *cudbgcore_open_with(const char *path, const struct cudbgcore_options *options,
                                            struct cudbgcore **out);
/* Accepts NULL. */
void cudbgcore_close(struct cudbgcore *core);
/* The damage met so far, or NULL after the last. With any, the answers are partial. */
const char *cudbgcore_warning(const struct cudbgcore *core, size_t number);

/* The crash report, as the UTF-8 text that `cudbg-core inspect --json` prints. It lasts until the core is
 * closed. */
struct cudbgcore_error *cudbgcore_inspect(struct cudbgcore *core, const char **text);

struct cudbgcore_thread {
    size_t size;
    uint64_t grid, pc;
    uint64_t error_pc; /* of its warp; 0 for none */
    size_t frame_count;
    const char *exception_name;
    uint32_t device, sm, warp, lane;
    uint32_t block[3], thread[3];
    uint32_t exception; /* NVIDIA's code, or 0 */
    bool active;
};
size_t cudbgcore_thread_count(struct cudbgcore *core);
/* False when the GPU had threads that this core lacks: it was shrunk, is a sample, or is damaged. */
bool cudbgcore_has_all_threads(struct cudbgcore *core);
/* The thread most to blame for a fault, or else the first. */
struct cudbgcore_error *cudbgcore_focus(struct cudbgcore *core, size_t *thread);
struct cudbgcore_error *cudbgcore_get_thread(struct cudbgcore *core, size_t thread,
                                             struct cudbgcore_thread *out);

struct cudbgcore_frame {
    size_t size;
    uint64_t pc;
    uint64_t module; /* its handle; 0 when the PC is in no image */
    const char *function, *mangled, *file;
    size_t variable_count;
    uint32_t line, column; /* 0 when unknown */
    bool inlined;
};
struct cudbgcore_error *cudbgcore_get_frame(struct cudbgcore *core, size_t thread, size_t frame,
                                            struct cudbgcore_frame *out);

enum cudbgcore_state { CUDBGCORE_KNOWN, CUDBGCORE_OPTIMIZED_OUT, CUDBGCORE_NOT_DUMPED, CUDBGCORE_UNREADABLE };

struct cudbgcore_value {
    size_t size;
    const char *name, *type;
    const char *text; /* in gdb's notation; NULL unless it is known */
    enum cudbgcore_state state;
    bool is_argument;
    bool is_uncertain; /* its register is just being assigned */
};
/* Arguments come first, and then locals from the innermost scope out. */
struct cudbgcore_error *cudbgcore_get_variable(struct cudbgcore *core, size_t thread, size_t frame,
                                               size_t variable, struct cudbgcore_value *out);
/* An expression of the print command; "$R4" reads a register. */
struct cudbgcore_error *cudbgcore_evaluate(struct cudbgcore *core, size_t thread, size_t frame,
                                           const char *expression, struct cudbgcore_value *out);

enum cudbgcore_space {
    CUDBGCORE_GENERIC,
    CUDBGCORE_GLOBAL, /* managed memory too; the thread is ignored */
    CUDBGCORE_SHARED,
    CUDBGCORE_LOCAL,
    CUDBGCORE_CONSTANT, /* the bank times 2^32, plus an offset */
    CUDBGCORE_PARAMETER /* an offset in bank 0 */
};
/* CUDBGCORE_NOT_FOUND unless all of it was dumped. */
struct cudbgcore_error *cudbgcore_read(struct cudbgcore *core, size_t thread, enum cudbgcore_space space,
                                       uint64_t address, void *buffer, size_t size);

enum cudbgcore_number {
    CUDBGCORE_UNSIGNED, /* also pointers, and the bytes of what is no number */
    CUDBGCORE_SIGNED,
    CUDBGCORE_BOOLEAN,
    CUDBGCORE_IEEE_FLOAT,
    CUDBGCORE_OTHER_FLOAT, /* such as bfloat16 */
    CUDBGCORE_COMPLEX      /* two IEEE floats of that `type` */
};

struct cudbgcore_array {
    size_t size;
    uint64_t address;   /* of the first element */
    uint64_t shape[16]; /* `rank` extents; the parts of a vector are the last */
    size_t element_size;
    const char *type; /* of an element */
    uint32_t rank;
    enum cudbgcore_space space;
    enum cudbgcore_number kind;
    bool is_uncertain; /* the register of its address may hold something else */
};
/* What the mem command reads for an expression. `type` and `count` are its options; NULL and 0 leave each to
 * the expression. The elements go to `bytes` side by side, in C's order; with NULL, they are only described.
 * CUDBGCORE_NOT_FOUND unless all of them were dumped. */
struct cudbgcore_error *cudbgcore_read_array(struct cudbgcore *core, size_t thread, size_t frame,
                                             const char *expression, const char *type, uint64_t count,
                                             struct cudbgcore_array *out, void *bytes, size_t room);

/* The questions of the CUDA Debugger API's DWARF utilities. */

/* The operation, its memory operands and what it may write, cut to `room` bytes. Instructions take 16. */
struct cudbgcore_error *cudbgcore_disassemble(struct cudbgcore *core, uint32_t device, uint64_t address,
                                              char *text, size_t room);
/* The bytes last until the core is closed. */
struct cudbgcore_error *cudbgcore_get_image(struct cudbgcore *core, uint64_t module, bool relocated,
                                            const void **bytes, size_t *size);
/* For managed memory, and for what cudbg-core run saw pinned, registered or mapped. */
struct cudbgcore_error *cudbgcore_host_address(struct cudbgcore *core, uint64_t device_address,
                                               uint64_t *host_address);
bool cudbgcore_is_code(struct cudbgcore *core, uint32_t device, uint64_t address);
/* By its mangled, demangled or plain name. One that fits several is CUDBGCORE_INVALID. */
struct cudbgcore_error *cudbgcore_find_function(struct cudbgcore *core, uint32_t device, const char *name,
                                                uint64_t *address);

/* These have the values of CUDBGRegClass. */
enum cudbgcore_register_class {
    CUDBGCORE_CONDITION_CODE = 1,
    CUDBGCORE_PREDICATE = 2,
    CUDBGCORE_ADDRESS_REGISTER = 3,
    CUDBGCORE_HALF_REGISTER = 4, /* the number is twice the register, plus 1 for its upper half */
    CUDBGCORE_REGISTER = 5,
    CUDBGCORE_LOCAL_SPILL = 6, /* the number is a local address */
    CUDBGCORE_STACK_SPILL = 7, /* the number is a base register times 2^16, plus an offset */
    CUDBGCORE_UNIFORM_PREDICATE = 9,
    CUDBGCORE_UNIFORM_HALF_REGISTER = 10,
    CUDBGCORE_UNIFORM_REGISTER = 11,
    CUDBGCORE_TEMP_SPILL = 12 /* 0 is RPC.LO and 1 RPC.HI; no core holds their values */
};

struct cudbgcore_register {
    uint32_t piece; /* which 32 bits of the virtual register, from the lowest */
    uint32_t register_class, number;
    char name[20]; /* "R4", "UR5.lo", "[R1+0x10]", "RPC.LO" */
};
/* Where a PTX register such as "%rd5" is at a PC of code built with -G. `*count` is 0 when it is not live,
 * and may exceed `room`. A piece that is being moved is listed in both places. */
struct cudbgcore_error *cudbgcore_physical_registers(struct cudbgcore *core, uint32_t device, uint64_t pc,
                                                     const char *name, struct cudbgcore_register *registers,
                                                     size_t room, size_t *count);

/*
 * The writer. Add a thing after what it refers to; any such order will do. Images, registers and
 * memory go straight to the file. CUDBGCORE_INVALID leaves the writer as it was, so the caller may go
 * on; after any other error only cudbgcore_writer_destroy is of use.
 */
struct cudbgcore_writer;

/* Starts a core, with mode 0600. `path` is not touched until cudbgcore_writer_finish succeeds. That replaces
 * a file which was there at the start; if one has appeared since, it keeps the core as `path`.1 and fails. */
struct cudbgcore_error *cudbgcore_writer_create(const char *path, struct cudbgcore_writer **out);
/* Opens an existing core to add notes, and nothing else. It stays readable at every moment. */
struct cudbgcore_error *cudbgcore_writer_append(const char *path, struct cudbgcore_writer **out);
/* Writes the tables and makes the result visible. */
struct cudbgcore_error *cudbgcore_writer_finish(struct cudbgcore_writer *writer);
/* Frees the writer, and undoes its work unless it was finished. Accepts NULL. */
void cudbgcore_writer_destroy(struct cudbgcore_writer *writer);

struct cudbgcore_metadata {
    size_t size;
    const char *generator;
    uint32_t driver_major, driver_minor, cuda_major, cuda_minor;
    uint32_t flags; /* NVIDIA's generation flags: which kinds of memory were skipped */
    uint32_t time;  /* seconds since 1970 */
};
/* Optional; at most once. */
struct cudbgcore_error *cudbgcore_writer_add_metadata(struct cudbgcore_writer *writer,
                                                      const struct cudbgcore_metadata *metadata);

struct cudbgcore_device {
    size_t size;
    const char *name;            /* "NVIDIA H100 80GB HBM3" */
    const char *chip;            /* "GH100GL-A" */
    uint32_t sm_major, sm_minor; /* both 0 when unknown */
    uint32_t pci_bus, pci_device;
    uint32_t sms, warps_per_sm;
    uint32_t registers_per_lane, predicates_per_lane;
    uint32_t uniform_registers, uniform_predicates, convergence_barriers;
};
/* Devices are numbered from 0 in the order added. A core needs at least one. */
struct cudbgcore_error *cudbgcore_writer_add_device(struct cudbgcore_writer *writer,
                                                    const struct cudbgcore_device *device);

struct cudbgcore_context {
    size_t size;
    uint64_t handle; /* not 0; unique in the core */
    uint64_t shared_window, local_window, global_window;
    uint32_t device, host_thread;
};
struct cudbgcore_error *cudbgcore_writer_add_context(struct cudbgcore_writer *writer,
                                                     const struct cudbgcore_context *context);

struct cudbgcore_module {
    size_t size;
    uint64_t handle; /* not 0; unique in the core */
    uint64_t context;
    const void *relocated_image; /* the cubin as loaded; required */
    size_t relocated_size;
    const void *plain_image; /* the cubin as compiled; optional */
    size_t plain_size;
};
struct cudbgcore_error *cudbgcore_writer_add_module(struct cudbgcore_writer *writer,
                                                    const struct cudbgcore_module *module);

/* A bank's bytes are global memory: add them with cudbgcore_writer_add_memory. */
struct cudbgcore_bank {
    uint64_t address;
    uint32_t length, id;
};

struct cudbgcore_grid {
    size_t size;
    uint64_t id;     /* not 0; unique on its device */
    uint64_t module; /* decides the context and the device */
    uint64_t function, entry;
    uint64_t parent; /* the grid that launched this one, or 0 */
    uint32_t grid_dim[3], block_dim[3];
    uint32_t cluster_dim[3], preferred_cluster_dim[3];
    uint32_t registers, host_thread;
    uint32_t status; /* NVIDIA's grid status; 0 is written as active */
    bool blocking, system_kernel;
    uint64_t parameter_offset; /* where the parameters start in bank 0 */
    const void *parameters;    /* NULL when not dumped */
    size_t parameter_size;
    const struct cudbgcore_bank *banks;
    size_t bank_count;
};
struct cudbgcore_error *cudbgcore_writer_add_grid(struct cudbgcore_writer *writer,
                                                  const struct cudbgcore_grid *grid);

/* What an SM knows of an exception, which outlives the warp that raised it. */
struct cudbgcore_sm_exception {
    size_t size;
    uint32_t device, sm;
    uint32_t exception; /* NVIDIA's code; not 0 */
    bool has_error_pc, has_cluster_target;
    uint64_t error_pc;
    uint32_t cluster_target[3];
    const char *text; /* optional */
};
struct cudbgcore_error *cudbgcore_writer_add_sm_exception(struct cudbgcore_writer *writer,
                                                          const struct cudbgcore_sm_exception *exception);

#define CUDBGCORE_UNKNOWN_SIZE UINT32_MAX

struct cudbgcore_block {
    size_t size;
    uint32_t device, sm;
    uint64_t grid;
    uint32_t index[3], cluster_index[3], cluster_dim[3];
    uint32_t shared_size; /* or CUDBGCORE_UNKNOWN_SIZE */
    const void *shared;   /* shared_size bytes; NULL when not dumped */
};
struct cudbgcore_error *cudbgcore_writer_add_block(struct cudbgcore_writer *writer,
                                                   const struct cudbgcore_block *block);

struct cudbgcore_call {
    uint64_t return_address;
    uint64_t function_offset; /* the same place, from the start of the caller */
};

/* What could not be read. cuda-gdb refuses to focus on a lane that lacks either. */
enum { CUDBGCORE_NO_REGISTERS = 1, CUDBGCORE_NO_PREDICATES = 2 };

struct cudbgcore_lane {
    size_t size;
    uint32_t id, thread[3];
    uint64_t pc, function_offset;
    uint32_t exception;        /* NVIDIA's code, or 0 */
    uint32_t state;            /* NVIDIA's convergence barrier unit thread state */
    const uint32_t *registers; /* the warp's register_count of them */
    uint32_t predicates;       /* bit n is Pn */
    uint32_t call_depth, syscall_depth;
    const struct cudbgcore_call *calls; /* call_depth of them, innermost first */
    const void *local;                  /* NULL when not dumped */
    uint32_t local_address, local_size;
    uint32_t missing; /* CUDBGCORE_NO_REGISTERS, CUDBGCORE_NO_PREDICATES */
};

struct cudbgcore_warp {
    size_t size;
    uint32_t device;
    uint32_t id; /* the warp's slot in its SM */
    uint64_t grid;
    uint32_t block[3];
    uint32_t active_lanes, syscall_lanes, exited_lanes, collective_lanes;
    bool broken, has_error_pc;
    uint64_t error_pc;
    uint32_t register_count;
    uint32_t uniform_predicates;          /* bit n is UPn */
    const uint32_t *uniform_registers;    /* as many as the device has, or NULL for no uniform state */
    const uint32_t *convergence_barriers; /* as many as the device has, or NULL */
    uint32_t barrier_scope;               /* NVIDIA's code: 0 for no barrier, all ones for unknown */
    const char *barrier_text;             /* optional */
    const struct cudbgcore_lane *lanes;   /* the live lanes, in any order */
    size_t lane_count;
    uint32_t ready_lanes; /* active by the convergence barrier unit; 0 is written as active_lanes */
    uint32_t missing;     /* the same flags as a lane's, for the uniform state */
};
struct cudbgcore_error *cudbgcore_writer_add_warp(struct cudbgcore_writer *writer,
                                                  const struct cudbgcore_warp *warp);

enum cudbgcore_memory_kind { CUDBGCORE_GLOBAL_MEMORY = 1, CUDBGCORE_MANAGED_MEMORY = 2 };
/* Starts a range of device memory. NULL `bytes` stands for zeros, and takes no room on disk. */
struct cudbgcore_error *cudbgcore_writer_add_memory(struct cudbgcore_writer *writer,
                                                    enum cudbgcore_memory_kind kind, uint64_t address,
                                                    const void *bytes, uint64_t size);
/* Lengthens the range, which must be the last thing that was added. */
struct cudbgcore_error *cudbgcore_writer_extend_memory(struct cudbgcore_writer *writer, const void *bytes,
                                                       uint64_t size);

/* Adds an ELF note, in a section of its own. */
struct cudbgcore_error *cudbgcore_writer_add_note(struct cudbgcore_writer *writer, const char *owner,
                                                  uint32_t type, const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
