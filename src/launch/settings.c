#include "launch/settings.h"

#include "handshake.h"
#include "host/process.h"
#include "journal.h"
#include "launch/processes.h"
#include "launchers.h"
#include "view/screen.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORDER_NAME "libcudbg-core-recorder.so"
#define HOST_CORE_VARIABLE "CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION"
#define MEDIUM_FLAGS "skip_nonrelocated_elf_images,skip_global_memory"
#define LIGHT_FLAGS MEDIUM_FLAGS ",skip_shared_memory,skip_local_memory,skip_constbank_memory"

// The driver keeps 1023 bytes of a name, and ours add to the folder's.
enum { LONGEST_FOLDER = 880 };

bool make_folder(const char *name, mode_t mode)
{
    char *part = heap_checked(strdup(name));
    for (char *slash = part; slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(part, 0777);
    }
    free(part);
    return mkdir(name, mode) == 0 || errno == EEXIST;
}

mode_t job_folder_mode(void)
{
    return geteuid() == 0 ? 0711 : 0700;
}

failure *prepare_folder(const char *name, mode_t mode, char **path)
{
    struct stat status;
    if (!make_folder(name, mode) || stat(name, &status) != 0)
        return fail_errno("cannot create the folder %s", name);
    if (!S_ISDIR(status.st_mode))
        return fail(CUDBGCORE_IO, "%s is not a folder", name);
    if (!(*path = realpath(name, NULL)) || access(name, W_OK | X_OK) != 0)
        return fail_errno("cannot write to %s", name);
    if (strchr(*path, '%') || strlen(*path) > LONGEST_FOLDER)
        return fail(CUDBGCORE_INVALID, "the driver cannot write to %s: %s", *path,
                    strchr(*path, '%') ? "it would expand the % sign" : "the path is too long");
    return NULL;
}

static bool is_private(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & 077);
}

// The driver gives its files the mode that the job's umask allows.
failure *prepare_private_folder(const char *name, char **path)
{
    char inner[PATH_MAX];
    failure *error = prepare_folder(name, 0700, path);
    if (error || !*path || is_private(*path))
        return error;
    snprintf(inner, sizeof inner, "%s/cores-of-%u", *path, geteuid());
    free(*path);
    *path = NULL;
    if (make_folder(inner, 0700) && !is_private(inner))
        return fail(CUDBGCORE_IO,
                    "%s is not a folder that only you can enter, so others could read the cores", inner);
    complain("others can enter %s, so cores go to %s, where only this user can write", name, inner);
    return prepare_folder(inner, 0700, path);
}

static void set(struct settings *settings, const char *name, const char *value)
{
    settings->items[settings->count++] = (struct setting){name, value};
}

bool is_switched_on(const char *value)
{
    return value && strtol(value, NULL, 10) != 0;
}

static bool has_skip_abort(const char *flags)
{
    for (const char *flag = flags; flag; flag = strchr(flag, ','), flag += flag != NULL)
        if (same_text(flag, "skip_abort") || starts_with(flag, "skip_abort,"))
            return true;
    return false;
}

// The driver reads the older variable only where there are no flags.
bool skips_abort(struct span environment)
{
    const char *flags = environment_value(environment, FLAGS_VARIABLE);
    return flags ? has_skip_abort(flags) : same_text(environment_value(environment, HOST_CORE_VARIABLE), "0");
}

bool settings_skip_abort(void)
{
    return has_skip_abort(getenv(FLAGS_VARIABLE)) || same_text(getenv(HOST_CORE_VARIABLE), "0");
}

void settings_arm_collector(struct settings *settings, const char *socket_name)
{
    set(settings, "CUDA_ENABLE_COREDUMP_ON_EXCEPTION", NULL);
    set(settings, TRIGGER_VARIABLE, NULL);
    set(settings, "CUDA_COREDUMP_PIPE", NULL);
    set(settings, COLLECTOR_VARIABLE, socket_name);
}

failure *settings_arm_driver(struct settings *settings, const char *folder, enum core_weight weight)
{
    struct arena *arena = &settings->arena;
    bool goes_on = settings_skip_abort();
    set(settings, "CUDA_ENABLE_COREDUMP_ON_EXCEPTION", "1");
    set(settings, TRIGGER_VARIABLE, "1");
    set(settings, "CUDA_COREDUMP_FILE", arena_printf(arena, "%s/" CORE_PREFIX "%%h-%%p-%%t.core", folder));
    set(settings, "CUDA_COREDUMP_PIPE", arena_printf(arena, "%s/" PIPE_PREFIX "%%h-%%p", folder));
    if (weight == CORE_FULL)
        set(settings, FLAGS_VARIABLE, goes_on ? "skip_abort" : NULL);
    else
        set(settings, FLAGS_VARIABLE,
            arena_printf(arena, "%s%s", weight == CORE_LIGHT ? LIGHT_FLAGS : MEDIUM_FLAGS,
                         goes_on ? ",skip_abort" : ""));
    if (is_switched_on(getenv(WAITS_VARIABLE))) {
        complain("warning: unsetting " WAITS_VARIABLE ", with which the driver would neither dump nor wait");
        set(settings, WAITS_VARIABLE, NULL);
    }
    // Drivers up to r535 know no flags, and only these two.
    set(settings, "CUDA_ENABLE_LIGHTWEIGHT_COREDUMP", weight == CORE_FULL ? NULL : "1");
    if (goes_on)
        set(settings, HOST_CORE_VARIABLE, "0");
    return unless_out_of_memory(NULL);
}

static const char *own_variable(const void *context, const char *name)
{
    (void)context;
    return getenv(name);
}

bool is_one_of_several(void)
{
    struct rank rank = read_rank(own_variable, NULL);
    return rank.rank != NUMBER_UNKNOWN && rank.world_size != 1;
}

void settings_name_job(struct settings *settings)
{
    if (!getenv(JOB_VARIABLE) && !is_one_of_several())
        set(settings, JOB_VARIABLE,
            arena_printf(&settings->arena, RUN_JOB_PREFIX "%s-%d-%lld", own_host_name(), getpid(),
                         (long long)time(NULL)));
}

// Beside the command in a build, or relative to it so that an install can be moved.
static const char *find_recorder(struct arena *arena)
{
    char own[PATH_MAX] = "", found[PATH_MAX];
    if (realpath("/proc/self/exe", own))
        *strrchr(own, '/') = 0;
    const char *const places[] = {arena_printf(arena, "%s/" RECORDER_NAME, own),
                                  arena_printf(arena, "%s/../libexec/cudbg-core/" RECORDER_NAME, own),
                                  RECORDER_FOLDER "/" RECORDER_NAME};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] && realpath(places[i], found))
            return arena_string(arena, found, strlen(found));
    return NULL;
}

static void prepend(struct settings *settings, const char *name, const char *value)
{
    const char *given = getenv(name);
    set(settings, name, given && *given ? arena_printf(&settings->arena, "%s:%s", value, given) : value);
}

failure *settings_add_recorder(struct settings *settings, const char *folder)
{
    const char *recorder = find_recorder(&settings->arena);
    if (!recorder)
        return fail(CUDBGCORE_NOT_FOUND,
                    "the recorder is not in " RECORDER_FOLDER " (it is built only for x86-64 and aarch64)");
    bool has_space = strchr(recorder, ' ');
    if (strpbrk(recorder, has_space ? ":;" : ":"))
        return fail(CUDBGCORE_INVALID, "%s cannot be preloaded, since its path has a colon or a semicolon",
                    recorder);
    set(settings, JOURNAL_FOLDER_VARIABLE, folder);
    // LD_PRELOAD is split at spaces too, but the search path is not.
    if (has_space)
        prepend(settings, "LD_LIBRARY_PATH",
                arena_string(&settings->arena, recorder, strlen(recorder) - strlen("/" RECORDER_NAME)));
    prepend(settings, "LD_PRELOAD", has_space ? RECORDER_NAME : recorder);
    // A program built with ASan refuses to start behind any preloaded library.
    prepend(settings, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return unless_out_of_memory(NULL);
}

bool settings_apply(const struct settings *settings)
{
    for (const struct setting *one = settings->items; one < settings->items + settings->count; one++)
        if ((one->value ? setenv(one->name, one->value, true) : unsetenv(one->name)) != 0)
            return false;
    return true;
}
