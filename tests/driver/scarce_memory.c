// Preloaded, it fails allocations. They are numbered from 1, across threads and forked children.
//   SCARCE_FIRST, SCARCE_LAST   the ones to fail
//   SCARCE_LOG                  a file that gets a line for each: its number, and a hash of its callers
// It passes the rest on to the next allocator, which may be a sanitizer's.
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEPTH = 7 };

static atomic_ulong *count;
static unsigned long first, last;
static int log_file = -1;
static _Thread_local bool is_paused __attribute__((tls_model("initial-exec")));

static unsigned long setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtoul(value, NULL, 10) : 0;
}

__attribute__((constructor)) static void start(void)
{
    first = setting("SCARCE_FIRST");
    last = setting("SCARCE_LAST");
    const char *path = getenv("SCARCE_LOG");
    if (path) {
        log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        backtrace(&(void *){NULL}, 1); // the first one allocates
    }
    // Programs that this one starts are spared.
    unsetenv("SCARCE_LAST");
    unsetenv("SCARCE_LOG");
    count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void log_callers(unsigned long number)
{
    void *callers[DEPTH];
    uint64_t hash = 0;
    for (int i = backtrace(callers, DEPTH); i--;)
        hash = hash * 1000003 + (uintptr_t)callers[i];
    char line[64];
    if (write(log_file, line, (size_t)snprintf(line, sizeof line, "%lu %lx\n", number, hash)) < 0)
        abort();
}

static bool fails(void)
{
    if (!count || is_paused)
        return false;
    unsigned long number = ++*count;
    is_paused = true;
    if (log_file >= 0)
        log_callers(number);
    is_paused = false;
    if (number < first || number > last)
        return false;
    errno = ENOMEM;
    return true;
}

#define PASS_ON(name, ...)              \
    static __typeof__(name) *next;      \
    if (!next)                          \
        next = dlsym(RTLD_NEXT, #name); \
    return fails() ? NULL : next(__VA_ARGS__)

void *malloc(size_t size)
{
    PASS_ON(malloc, size);
}

void *calloc(size_t nmemb, size_t size)
{
    PASS_ON(calloc, nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    PASS_ON(realloc, ptr, size);
}

void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    PASS_ON(reallocarray, ptr, nmemb, size);
}

// These do not survive a failure, so heap_has_room comes before them and fails in their place.
#define SPARE(type, name, parameters, ...)                \
    type name parameters;                                 \
    type name parameters                                  \
    {                                                     \
        is_paused = true;                                 \
        __typeof__(name) *next = dlsym(RTLD_NEXT, #name); \
        type result = next(__VA_ARGS__);                  \
        is_paused = false;                                \
        return result;                                    \
    }

SPARE(void *, json_tokener_parse_ex, (void *tokener, const char *text, int length), tokener, text, length)
SPARE(void *, fts64_open, (void *paths, int options, void *compare), paths, options, compare)
SPARE(int, archive_read_open1, (void *archive), archive)
SPARE(int, regcomp, (void *compiled, const char *pattern, int flags), compiled, pattern, flags)
// Nor does ASan, when it starts a thread.
SPARE(int, pthread_getattr_np, (pthread_t th, pthread_attr_t *attr), th, attr)
