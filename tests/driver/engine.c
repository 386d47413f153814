// A stand-in for the driver's debugger engine. The GPU's state is the core in STAND_IN_CORE, served by
// NVIDIA's libcudacore; this file adds what that lacks: the handshake, events, suspension, and a table of the
// oldest length.
//   STAND_IN_VERSION  "MAJOR MINOR REVISION"
//   STAND_IN_FAIL     "SLOT HOW AFTER": from call number AFTER of that slot, return the result HOW, or
//   misbehave STAND_IN_LOG      a file for what happened
#include "driver.h"

#include <cudadebugger.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

void *cuCoreOpenByName(const char *path);
CUDBGAPI cuCoreGetApi(void *core);

enum { SLOTS = 148, CRASH = -1, HANG = -2, CRAWL = -3, LATE = -4, PAGE = 4096 };
#define SLOT(name) (offsetof(struct CUDBGAPI_st, name) / sizeof(void *))
#define WORDS uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h
typedef CUDBGResult any_call(WORDS);

uint32_t cudbgApiClientPid, cudbgApiClientRevision, cudbgSessionId, cudbgDebuggerCapabilities, cudbgIpcFlag;

static CUDBGAPI core;
static any_call *behind[SLOTS];
static int channel = -1, listener, failing_slot = -1, failing_how, failing_after;
static CUDBGNotifyNewEventCallback callback;
static void *callback_data;
static _Atomic char news, awaited;
static bool is_suspended;
static unsigned long calls;
static double inside, suspended_at;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

#define LOG(...)                                                                         \
    do {                                                                                 \
        FILE *log = getenv("STAND_IN_LOG") ? fopen(getenv("STAND_IN_LOG"), "ae") : NULL; \
        if (log) {                                                                       \
            fprintf(log, __VA_ARGS__);                                                   \
            fclose(log);                                                                 \
        }                                                                                \
    } while (0)

static void read_numbers(const char *name, int *first, int *second, int *third)
{
    char *text = getenv(name);
    int *numbers[] = {first, second, third};
    for (int i = 0; text && i < 3; i++)
        *numbers[i] = (int)strtol(text, &text, 10);
}

static struct sockaddr_un address_of_client(void)
{
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "stand-in-engine-%u", cudbgApiClientPid);
    return address;
}

// The program's side. Like the driver, it waits for the debugger for ever.
bool engine_tell(char what)
{
    if (!cudbgIpcFlag)
        return false;
    if (channel < 0) {
        struct sockaddr_un address = address_of_client();
        LOG("target revision %u capabilities %u\n", cudbgApiClientRevision, cudbgDebuggerCapabilities);
        channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connect(channel, (struct sockaddr *)&address, sizeof address) != 0)
            abort();
    }
    if (send(channel, &what, 1, MSG_NOSIGNAL) != 1 || recv(channel, &what, 1, 0) != 1)
        for (;;)
            pause();
    return true;
}

static void *listen_to_program(void *unused)
{
    channel = accept(listener, NULL, NULL);
    for (char what; recv(channel, &what, 1, 0) == 1;) {
        awaited = what;
        news = what;
        callback(&(CUDBGEventCallbackData){callback_data});
    }
    return NULL;
}

static CUDBGResult initialize(void)
{
    struct sockaddr_un address = address_of_client();
    static int tries;
    if (cudbgApiClientPid != (uint32_t)getpid())
        return CUDBG_ERROR_COMMUNICATION_FAILURE;
    if (++tries == 1)
        return CUDBG_ERROR_ATTACH_NOT_POSSIBLE;
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 1) != 0)
        return CUDBG_ERROR_OS_RESOURCES;
    pthread_create(&(pthread_t){0}, NULL, listen_to_program, NULL);
    return CUDBG_SUCCESS;
}

static CUDBGResult finalize(void)
{
    LOG("finalized\n");
    return CUDBG_SUCCESS;
}

static CUDBGResult get_capabilities(CUDBGCapabilityFlags *flags)
{
    *flags = CUDBG_DEBUGGER_CAPABILITY_SUSPEND_EVENTS | CUDBG_DEBUGGER_CAPABILITY_NO_CONTEXT_PUSH_POP_EVENTS |
             CUDBG_DEBUGGER_CAPABILITY_ENABLE_CUDA_LOGS;
    return CUDBG_SUCCESS;
}

static CUDBGResult set_callback(CUDBGNotifyNewEventCallback function, void *data)
{
    callback = function;
    callback_data = data;
    return CUDBG_SUCCESS;
}

static CUDBGResult suspend(uint32_t device)
{
    if (is_suspended)
        return CUDBG_ERROR_SUSPENDED_DEVICE;
    is_suspended = true;
    suspended_at = now();
    inside = 0;
    calls = 0;
    return CUDBG_SUCCESS;
}

static void release(char what)
{
    if (awaited == what) {
        awaited = 0;
        send(channel, &what, 1, MSG_NOSIGNAL);
    }
}

static CUDBGResult resume(uint32_t device)
{
    if (is_suspended)
        LOG("resumed after %lu calls, %f s in them, %f s in all\n", calls, inside, now() - suspended_at);
    is_suspended = false;
    release(ENGINE_FAULT);
    return CUDBG_SUCCESS;
}

static CUDBGResult acknowledge(void)
{
    release(ENGINE_LOAD);
    return CUDBG_SUCCESS;
}

// Before the core's own, a module and a context come and go.
static bool next_passing_event(CUDBGEvent *event)
{
    static const CUDBGEvent events[] = {
        {CUDBG_EVENT_CTX_CREATE, {.contextCreate = {.context = 0xdead}}},
        {CUDBG_EVENT_ELF_IMAGE_LOADED, {.elfImageLoaded = {0, 0xdead, 0xd1, 100, 0xd1}}},
        {CUDBG_EVENT_CTX_DESTROY, {.contextDestroy = {.context = 0xdead}}},
        {CUDBG_EVENT_ELF_IMAGE_LOADED, {.elfImageLoaded = {0, 0x1000, 0xd2, 100, 0xe2}}},
        {CUDBG_EVENT_ELF_IMAGE_UNLOADED, {.elfImageUnloaded = {0, 0x1000, 0xd2, 100, 0xe2}}},
    };
    static size_t next;
    if (next == sizeof events / sizeof *events)
        return false;
    *event = events[next++];
    return true;
}

static CUDBGResult next_event(CUDBGEventQueueType queue, CUDBGEvent *event)
{
    if (queue != CUDBG_EVENT_QUEUE_TYPE_SYNC || !news)
        return CUDBG_ERROR_NO_EVENT_AVAILABLE;
    if (news == ENGINE_LOAD &&
        (next_passing_event(event) || core->getNextEvent(queue, event) == CUDBG_SUCCESS))
        return CUDBG_SUCCESS;
    *event = (CUDBGEvent){CUDBG_EVENT_INVALID};
    if (news == ENGINE_BREAK)
        *event = (CUDBGEvent){CUDBG_EVENT_INTERNAL_ERROR, {.internalError = {CUDBG_ERROR_INVALID_CONTEXT}}};
    if (news == ENGINE_FAULT) {
        *event = (CUDBGEvent){CUDBG_EVENT_ALL_DEVICES_SUSPENDED,
                              {.allDevicesSuspended = {.faultedDevicesMask = 1}}};
        suspend(0);
    }
    news = 0;
    return CUDBG_SUCCESS;
}

static CUDBGResult host_address(uint32_t device, uint64_t address, uint64_t *alias)
{
    *alias = address - HOST_RESIDENT + HOST_RESIDENT_ALIAS;
    return address - HOST_RESIDENT < PAGE ? CUDBG_SUCCESS : CUDBG_ERROR_INVALID_ADDRESS;
}

static CUDBGResult read_global(uint64_t address, void *bytes, uint32_t size)
{
    return address - HOST_RESIDENT < PAGE ? CUDBG_ERROR_ADDRESS_NOT_IN_DEVICE_MEM
                                          : core->readGlobalMemory(address, bytes, size);
}

static CUDBGResult generate(const char *path, CUDBGCoredumpGenerationFlags flags)
{
    char command[2 * PAGE];
    snprintf(command, sizeof command, "cp \"$STAND_IN_CORE\" '%s'", path);
    return system(command) == 0 ? CUDBG_SUCCESS : CUDBG_ERROR_OS_RESOURCES;
}

// Of skipping_clock.c, which HANG and LATE need.
__attribute__((weak)) void clock_hurry(void);
__attribute__((weak)) void clock_skip(void);

static CUDBGResult enter(int slot, WORDS)
{
    calls++;
    if (slot == failing_slot && --failing_after < 0) {
        if (failing_how == CRASH)
            raise(SIGSEGV);
        if (failing_how == HANG)
            for (clock_hurry();;)
                pause();
        if (failing_how == LATE)
            clock_skip();
        else if (failing_how == CRAWL)
            usleep(20000);
        else
            return (CUDBGResult)failing_how;
    }
    if (!is_suspended && (slot == SLOT(readWarpState) || slot == SLOT(readValidWarps)))
        return CUDBG_ERROR_RUNNING_DEVICE;
    double start = now();
    CUDBGResult result = behind[slot](a, b, c, d, e, f, g, h);
    inside += now() - start;
    return result;
}

// clang-format off
#define TEN(X, tens) X(tens##0) X(tens##1) X(tens##2) X(tens##3) X(tens##4) X(tens##5) X(tens##6) X(tens##7) X(tens##8) X(tens##9)
#define ALL_SLOTS(X) TEN(X, ) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5) TEN(X, 6) TEN(X, 7) TEN(X, 8) TEN(X, 9) \
    TEN(X, 10) TEN(X, 11) TEN(X, 12) TEN(X, 13) TEN(X, 14)
#define ENTRY(slot) static CUDBGResult entry_##slot(WORDS) { return enter(slot, a, b, c, d, e, f, g, h); }
#define ENTRY_NAME(slot) entry_##slot,
ALL_SLOTS(ENTRY)
static any_call *const entries[] = {ALL_SLOTS(ENTRY_NAME)};
// clang-format on

CUDBGResult cudbgGetAPIVersion(uint32_t *major, uint32_t *minor, uint32_t *rev)
{
    *major = 13, *minor = 0, *rev = 163;
    read_numbers("STAND_IN_VERSION", (int *)major, (int *)minor, (int *)rev);
    return CUDBG_SUCCESS;
}

CUDBGResult cudbgGetAPI(uint32_t major, uint32_t minor, uint32_t rev, CUDBGAPI *api)
{
    uint32_t own_major, own_minor, own_revision;
    cudbgGetAPIVersion(&own_major, &own_minor, &own_revision);
    LOG("client revision %u\n", rev);
    if (major != own_major || minor > own_minor || rev > own_revision || rev != cudbgApiClientRevision)
        return CUDBG_ERROR_INCOMPATIBLE_API;
    void *opened = cuCoreOpenByName(getenv("STAND_IN_CORE"));
    if (!opened)
        return CUDBG_ERROR_INITIALIZATION_FAILURE;
    core = cuCoreGetApi(opened);
    memcpy(behind, core, sizeof behind);
#define REPLACE(name, function) behind[SLOT(name)] = (any_call *)(void (*)(void))(function)
    REPLACE(initialize, initialize);
    REPLACE(finalize, finalize);
    REPLACE(getSupportedDebuggerCapabilities, get_capabilities);
    REPLACE(setNotifyNewEventCallback, set_callback);
    REPLACE(suspendDevice, suspend);
    REPLACE(resumeDevice, resume);
    REPLACE(acknowledgeSyncEvents, acknowledge);
    REPLACE(getNextEvent, next_event);
    REPLACE(getHostAddrFromDeviceAddr, host_address);
    REPLACE(readGlobalMemory, read_global);
    REPLACE(generateCoredump, generate);
    read_numbers("STAND_IN_FAIL", &failing_slot, &failing_how, &failing_after);
    // A look past the table's end is fatal.
    char *pages = mmap(NULL, (size_t)2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    *api = memcpy(pages + PAGE - sizeof behind, entries, sizeof behind);
    return CUDBG_SUCCESS;
}
