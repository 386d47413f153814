// Core dumps as NVIDIA documents them: the variables, the templates, the trigger pipe, a sequential write and
// the abort. The core itself is the file in STAND_IN_CORE, in which marks become this launch's values.
//   STAND_IN_KERNEL   fault, hang, or break for a failure of the debugger engine; else kernels succeed
//   STAND_IN_OFFSET   from the first parameter to the address that faults
//   STAND_IN_HALFWAY  a shell command to run in the middle of the dump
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

static void dump(void)
{
    static char core[LARGEST_CORE];
    char path[1024];
    FILE *source = fopen(setting("STAND_IN_CORE", ""), "re");
    size_t size = source ? fread(core, 1, sizeof core, source) : 0;
    for (uint64_t i = 0, mark = first_mark; i < 3; i++, mark++)
        for (char *at; (at = memmem(core, size, &mark, sizeof mark));)
            memcpy(at, &marked[i], sizeof mark);
    const char *template = setting("CUDA_COREDUMP_FILE", "core_%t_%h_%p.nvcudmp");
    expand(template, path, sizeof path);
    FILE *target = *template == '|' ? popen(template + 1, "w") : fopen(path, "we");
    if (target) {
        fwrite(core, 1, size / 2, target);
        fflush(target);
        if (getenv("STAND_IN_HALFWAY") && system(getenv("STAND_IN_HALFWAY")) != 0)
            abort();
        fwrite(core + size / 2, 1, size - size / 2, target);
        (*template == '|' ? pclose : fclose)(target);
    }
    if (source)
        fclose(source);
    if (!strstr(setting("CUDA_COREDUMP_GENERATION_FLAGS", ""), "skip_abort"))
        abort();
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
    if (trigger_pipe || !getenv("CUDA_ENABLE_USER_TRIGGERED_COREDUMP"))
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
    if (getenv("CUDA_ENABLE_COREDUMP_ON_EXCEPTION"))
        dump();
    return ILLEGAL_ADDRESS;
}
