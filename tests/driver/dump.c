// Core dumps as NVIDIA documents them: the variables, the templates, the trigger pipe, a sequential write and
// the abort. The core itself is the file in STAND_IN_CORE, in which marks become this launch's values.
//   STAND_IN_KERNEL   fault, hang, or break for a failure of the debugger engine; else kernels succeed
//   STAND_IN_OFFSET   from the first parameter to the address that faults
//   STAND_IN_HALFWAY  a shell command to run in the middle of the dump
//   STAND_IN_FIRST    one to run before the dump's file appears
//   STAND_IN_SWALLOW  if set, a fault that does not abort is never reported: the kernel succeeds, or if it is
//                     "slowly", runs for ever
#include "driver.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { ILLEGAL_ADDRESS = 700, LARGEST_CORE = 16 << 20 };

static const uint64_t first_mark = 0x5eed00005eed0000;
static uint64_t marked[3];
static bool is_launched;
static int trigger_pipe;
static char core_path[1024];

static const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value ? value : fallback;
}

static void expand(const char *template, char *path, size_t room)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    FILE *text = fmemopen(path, room, "w");
    for (const char *at = template; *at; at++) {
        if (*at != '%')
            fputc(*at, text);
        else if (*++at == 'h')
            fputs(host, text);
        else
            fprintf(text, "%ld", *at == 'p' ? (long)getpid() : (long)time(NULL));
    }
    fclose(text);
}

static bool has_flag(const char *flag)
{
    const char *flags = setting("CUDA_COREDUMP_GENERATION_FLAGS", ""), *found = strstr(flags, flag);
    return found && (found == flags || found[-1] == ',');
}

static void run_step(const char *variable)
{
    if (getenv(variable) && system(getenv(variable)) != 0)
        abort();
}

static void dump(void)
{
    static char core[LARGEST_CORE];
    char command[2 * sizeof core_path] = "";
    FILE *source = fopen(setting("STAND_IN_CORE", ""), "re");
    size_t size = source ? fread(core, 1, sizeof core, source) : 0;
    for (uint64_t i = 0, mark = first_mark; i < 3; i++, mark++)
        for (char *at; (at = memmem(core, size, &mark, sizeof mark));)
            memcpy(at, &marked[i], sizeof mark);
    if (*core_path == '|')
        snprintf(command, sizeof command, "%s", getenv("CUDA_COREDUMP_FILE") + 1);
    else if (has_flag("gzip_compress"))
        snprintf(command, sizeof command, "gzip >'%s.gz'", core_path);
    run_step("STAND_IN_FIRST");
    FILE *target = *command ? popen(command, "we") : fopen(core_path, "we");
    if (target) {
        fwrite(core, 1, size / 2, target);
        fflush(target);
        run_step("STAND_IN_HALFWAY");
        fwrite(core + size / 2, 1, size - size / 2, target);
        (*command ? pclose : fclose)(target);
    }
    if (source)
        fclose(source);
    // As in the real one, any flags override the older variable.
    if (getenv("CUDA_COREDUMP_GENERATION_FLAGS")
            ? !has_flag("skip_abort")
            : strcmp(setting("CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION", ""), "0") != 0)
        abort();
}

static bool is_armed(const char *variable)
{
    return getenv(variable) && !getenv("CUDA_DEVICE_WAITS_ON_EXCEPTION") && !getenv("CUDA_INJECTION64_PATH");
}

static void *await_triggers(void *unused)
{
    for (char bytes[4096]; read(trigger_pipe, bytes, sizeof bytes) > 0;)
        dump();
    return NULL;
}

void dumps_arm(void)
{
    char path[1024];
    pthread_t thread;
    if (!*core_path)
        expand(setting("CUDA_COREDUMP_FILE", "core_%t_%h_%p.nvcudmp"), core_path, sizeof core_path);
    if (trigger_pipe || !is_armed("CUDA_ENABLE_USER_TRIGGERED_COREDUMP"))
        return;
    expand(setting("CUDA_COREDUMP_PIPE", "corepipe_%h_%p"), path, sizeof path);
    mkfifo(path, 0666);
    trigger_pipe = open(path, O_RDWR | O_CLOEXEC);
    pthread_create(&thread, NULL, await_triggers, NULL);
}

void dumps_note_launch(void *const *parameters)
{
    static _Thread_local bool is_idle;
    if (is_idle || (is_idle = !getenv("STAND_IN_KERNEL")))
        return;
    memcpy(&marked[0], parameters[0], sizeof *marked);
    memcpy(&marked[1], parameters[1], sizeof *marked);
    marked[2] = marked[0] + (uint64_t)strtoll(setting("STAND_IN_OFFSET", "0"), NULL, 0);
    is_launched = true;
}

int dumps_wait_for_kernel(void)
{
    const char *outcome = is_launched ? setting("STAND_IN_KERNEL", "") : "";
    while (strcmp(outcome, "hang") == 0)
        pause();
    if (engine_tell && strcmp(outcome, "break") == 0)
        engine_tell(ENGINE_BREAK);
    if (strcmp(outcome, "fault") != 0)
        return 0;
    if (engine_tell)
        engine_tell(ENGINE_FAULT);
    if (is_armed("CUDA_ENABLE_COREDUMP_ON_EXCEPTION"))
        dump();
    else
        run_step("STAND_IN_FIRST");
    while (strcmp(setting("STAND_IN_SWALLOW", ""), "slowly") == 0)
        pause();
    return getenv("STAND_IN_SWALLOW") ? 0 : ILLEGAL_ADDRESS;
}
