// One hooked call. It is written down before the driver gets it, since the driver may never return.
#include "recorder/recorder.h"

#include <errno.h>
#include <string.h>
#include <time.h>

enum { MOST_DEVICES = 256 };

// The driver may call its own exports, and another preloaded library may call ours.
static PER_THREAD bool inside;
static word primary_contexts[MOST_DEVICES];

static struct {
    bool found;
    int (*current_context)(word *context);
    int (*current_device)(int32_t *device);
    int (*device_pointer)(word *device_address, word host_address, unsigned flags);
    int (*is_capturing)(word stream, int *status);
    int (*address_range)(word *base, size_t *size, word address);
} driver;

static void find_driver(void)
{
    STORE((void **)&driver.current_context, driver_symbol("cuCtxGetCurrent"));
    STORE((void **)&driver.current_device, driver_symbol("cuCtxGetDevice"));
    STORE((void **)&driver.device_pointer, driver_symbol("cuMemHostGetDevicePointer_v2"));
    STORE((void **)&driver.address_range, driver_symbol("cuMemGetAddressRange_v2"));
    STORE((void **)&driver.is_capturing, driver_symbol("cuStreamIsCapturing"));
    STORE(&driver.found, true);
}

static word argument(const word *arguments, unsigned position)
{
    return position ? arguments[position - 1] : 0;
}

// What the driver stored through an argument.
static word outcome(const word *arguments, unsigned position)
{
    const word *place = word_pointer(argument(arguments, position));
    return place ? *place : 0;
}

static void describe_launch(struct recording *recording, const struct call *call, const word *arguments,
                            struct api_call_row *row)
{
    struct configuration {
        uint32_t dimensions[6], shared_size;
        word stream;
    } launch = {.stream = row->stream};
    const struct configuration *given = word_pointer(argument(arguments, call->configuration));
    if (given) {
        launch = *given;
    } else if (!call->configuration) {
        for (int i = 0; i < 6; i++)
            launch.dimensions[i] = (uint32_t)arguments[1 + i];
        launch.shared_size = (uint32_t)arguments[7];
    }
    memcpy(row->grid_dim, launch.dimensions, sizeof row->grid_dim);
    memcpy(row->block_dim, launch.dimensions + 3, sizeof row->block_dim);
    row->shared_size = launch.shared_size;
    row->stream = launch.stream;
    kernels_describe_launch(recording, arguments[call->configuration ? 1 : 0],
                            (struct launch_values){word_pointer(argument(arguments, call->parameters)),
                                                   word_pointer(argument(arguments, call->options))},
                            row);
}

// The legacy stream is never captured, and to ask about it can be an error.
static void describe_stream(struct variant variant, struct api_call_row *row)
{
    int status = 0;
    if (!row->stream && variant.is_per_thread)
        row->stream = PER_THREAD_STREAM;
    if (row->stream > LEGACY_STREAM && row->kind != API_WAIT_STREAM && driver.is_capturing &&
        driver.is_capturing(row->stream, &status) == DRIVER_SUCCESS && status)
        row->flags |= CALL_CAPTURED;
}

static void describe(struct recording *recording, struct variant variant, const word *arguments,
                     struct api_call_row *row)
{
    const struct call *call = variant.call;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *row = (struct api_call_row){
        .time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
        .stream = argument(arguments, call->stream),
        .address = argument(arguments, call->address),
        .source = argument(arguments, call->source),
        .size = argument(arguments, call->size),
        .kind = call->kind,
        .thread = thread_id(),
        .device = NUMBER_UNKNOWN,
        .function = recording->call_names[call - calls],
        .stack = stacks_record(recording),
    };
    if (!LOAD(&driver.found))
        find_driver();
    if (call->device) {
        row->device = (int32_t)argument(arguments, call->device);
        row->context = (uint32_t)row->device < MOST_DEVICES ? LOAD(&primary_contexts[row->device]) : 0;
    } else if (argument(arguments, call->context)) {
        row->context = argument(arguments, call->context);
    } else if (call->kind != API_OTHER && driver.current_context && driver.current_device &&
               driver.current_context(&row->context) == DRIVER_SUCCESS && row->context) {
        driver.current_device(&row->device);
    }
    if (call->kind == API_LAUNCH)
        describe_launch(recording, call, arguments, row);
    if (call->stream || call->configuration)
        describe_stream(variant, row);
}

static void add_allocation(struct recording *recording, const struct call *call, struct api_call_row *row)
{
    struct allocation_row allocation = {row->address, row->size,
                                        .made = {row->number, row->function, row->stack},
                                        .kind = call->allocation, .device = row->device};
    word alias = 0;
    bool is_host = call->allocation == ALLOCATION_PINNED || call->allocation == ALLOCATION_REGISTERED;
    if (is_host || call->allocation == ALLOCATION_MANAGED)
        allocation.host_address = row->address;
    if (is_host && driver.device_pointer && driver.device_pointer(&alias, row->address, 0) == DRIVER_SUCCESS)
        allocation.address = alias;
    if (call->allocation == ALLOCATION_IMPORTED && driver.address_range)
        driver.address_range(&allocation.address, &allocation.size, row->address);
    row->size = allocation.size;
    // Pools and mappings belong to a device, and outlive any context.
    bool has_context = call->allocation != ALLOCATION_POOLED && call->allocation != ALLOCATION_MAPPED;
    if (allocation.size)
        allocations_add(recording, &allocation, row->address, has_context ? row->context : 0);
}

static void apply(struct recording *recording, const struct call *call, const word *arguments,
                  struct api_call_row *row)
{
    struct allocation_event event = {row->number, row->function, row->stack};
    if (call->made)
        row->address = outcome(arguments, call->made);
    if (call->pitch)
        row->size = outcome(arguments, call->pitch) * argument(arguments, call->rows);
    if (call->kind == API_ALLOCATE)
        add_allocation(recording, call, row);
    if (call->kind == API_FREE && !(row->flags & CALL_CAPTURED)) {
        // One cuMemUnmap can end several mappings.
        uint64_t freed = 0, part;
        do {
            part = allocations_free(recording, row->address + freed,
                                    call->allocation == ALLOCATION_REGISTERED, event);
            freed += part;
        } while (part && freed < row->size);
        row->size = freed;
    }
    if (call->kind == API_RESET)
        allocations_free_context(recording, row->context, event);
    if (call->kind == API_RESET || call->kind == API_UNLOAD)
        kernels_doubt(recording);
}

static void learn(const struct call *call, const word *arguments)
{
    if (call->lesson == LESSON_LOOKUP) {
        void **found = word_pointer(arguments[1]);
        if (found && arguments[0])
            *found =
                hook_for(call_by_name(word_pointer(arguments[0]), (int)arguments[2], arguments[3]), *found);
    } else if (call->lesson == LESSON_PRIMARY) {
        if ((uint32_t)arguments[1] < MOST_DEVICES)
            STORE(&primary_contexts[(uint32_t)arguments[1]], outcome(arguments, 1));
    } else if (call->lesson == LESSON_LOG) {
        parameters_spare_log();
    } else if (call->lesson != LESSON_RESULT && recording_get()) {
        kernels_learn(recording_get(), outcome(arguments, 1),
                      call->lesson == LESSON_ALIAS ? NULL : word_pointer(arguments[2]), arguments[1],
                      call->lesson != LESSON_KERNEL);
    }
}

static void note_fault(int result)
{
    enum {
        ILLEGAL_ADDRESS = 700,
        TIMEOUT = 702,
        ASSERT = 710,
        STACK_ERROR = 714,
        LAUNCH_FAILED = 719,
        TENSOR_MEMORY_LEAK = 721
    };
    bool is_fault = result == ILLEGAL_ADDRESS || result == TIMEOUT || result == ASSERT ||
                    (result >= STACK_ERROR && result <= LAUNCH_FAILED) || result == TENSOR_MEMORY_LEAK;
    if (is_fault && recording_get())
        __atomic_compare_exchange_n(&recording_get()->journal->fault, &(uint32_t){0}, (uint32_t)result, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static int pass_on(driver_function *real, const word *w)
{
    return real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
}

int observe(struct variant variant, driver_function *real, const word *arguments)
{
    const struct call *call = variant.call;
    if (inside)
        return pass_on(real, arguments);
    inside = true;
    int saved_errno = errno;
    struct recording *recording = call->lesson ? NULL : recording_get();
    struct api_call_row row;
    if (recording) {
        describe(recording, variant, arguments, &row);
        history_begin(recording, &row);
    }
    if (call == &calls[CALL_cuInit])
        meet_collector();
    errno = saved_errno;
    int result = pass_on(real, arguments);
    saved_errno = errno;
    note_fault(result);
    if (call->lesson && result == DRIVER_SUCCESS)
        learn(call, arguments);
    if (recording) {
        row.result = (uint32_t)result;
        if (result == DRIVER_SUCCESS)
            apply(recording, call, arguments, &row);
        history_end(recording, &row);
    }
    errno = saved_errno;
    inside = false;
    return result;
}
