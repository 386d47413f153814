#include "collector_process/engine.h"

#include "base/clock.h"

#include <dlfcn.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { ATTACH_SECONDS = 5, RETRY_MICROSECONDS = 100000 };

failure *engine_load(struct engine *engine)
{
    engine->driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!engine->driver)
        return fail(CUDBGCORE_NOT_FOUND, "the collector needs NVIDIA's driver: %s", dlerror());
    __typeof__(cudbgGetAPIVersion) *get_version = dlsym(engine->driver, "cudbgGetAPIVersion");
    uint32_t major, minor, revision;
    if (!get_version || !dlsym(engine->driver, "cudbgGetAPI") ||
        get_version(&major, &minor, &revision) != CUDBG_SUCCESS)
        return fail(CUDBGCORE_NOT_FOUND,
                    "this libcuda.so.1 has no Debugger API; --collector driver does without");
    if (major != API_MAJOR || revision < API_OLDEST_REVISION)
        return fail(CUDBGCORE_INVALID,
                    "the driver's Debugger API is %" PRIu32 ".%" PRIu32 " revision %" PRIu32
                    ", and the collector needs 13.x (driver 580 or later); --collector driver does without",
                    major, minor, revision);
    bool is_older = revision < CUDBG_API_VERSION_REVISION;
    engine->minor = is_older ? minor : CUDBG_API_VERSION_MINOR;
    engine->revision = is_older ? revision : CUDBG_API_VERSION_REVISION;
    engine->driver_minor = minor;
    return NULL;
}

static void set_variable(const struct engine *engine, const char *name, uint32_t value)
{
    uint32_t *variable = dlsym(engine->driver, name);
    if (variable)
        *variable = value;
}

// On a thread of the engine's, which may not call the API.
static void announce_event(CUDBGEventCallbackData *data)
{
    eventfd_write(*(const int *)data->userData, 1);
}

static failure *check(const char *call, CUDBGResult result)
{
    return result == CUDBG_SUCCESS ? NULL
                                   : fail(CUDBGCORE_IO, "%s gave %s", call, cudbgGetErrorString(result));
}

static failure *initialize(CUDBGAPI api)
{
    CUDBGResult result;
    for (double end = seconds_now() + ATTACH_SECONDS;; usleep(RETRY_MICROSECONDS)) {
        result = API_CALL(api, initialize);
        if ((result != CUDBG_ERROR_ATTACH_NOT_POSSIBLE && result != CUDBG_ERROR_UNINITIALIZED) ||
            seconds_now() > end)
            break;
    }
    // A device that drives a display is left out, and the others can be used.
    return result == CUDBG_ERROR_SOME_DEVICES_WATCHDOGGED ? NULL : check("initialize", result);
}

failure *engine_start(struct engine *engine, int *wakeup, uint32_t *capabilities)
{
    set_variable(engine, "cudbgApiClientPid", (uint32_t)getpid());
    set_variable(engine, "cudbgApiClientRevision", engine->revision);
    set_variable(engine, "cudbgSessionId", 0);
    __typeof__(cudbgGetAPI) *get_api = dlsym(engine->driver, "cudbgGetAPI");
    failure *error = check("cudbgGetAPI", get_api(API_MAJOR, engine->minor, engine->revision, &engine->api));
    if (error || (error = initialize(engine->api)))
        return error;
    CUDBGCapabilityFlags supported;
    if (API_CALL(engine->api, getSupportedDebuggerCapabilities, &supported) != CUDBG_SUCCESS)
        supported =
            CUDBG_DEBUGGER_CAPABILITY_SUSPEND_EVENTS | CUDBG_DEBUGGER_CAPABILITY_NO_CONTEXT_PUSH_POP_EVENTS;
    *capabilities = supported & ENGINE_CAPABILITIES;
    if (!(supported & CUDBG_DEBUGGER_CAPABILITY_SUSPEND_EVENTS))
        error = fail(CUDBGCORE_IO, "the driver does not announce faults");
    else if ((*wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        error = fail_errno("cannot wait for events");
    else
        error = check("setNotifyNewEventCallback",
                      API_CALL(engine->api, setNotifyNewEventCallback, announce_event, wakeup));
    if (error)
        API_CALL(engine->api, finalize);
    return error;
}
