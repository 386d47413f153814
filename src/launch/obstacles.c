#include "launch/obstacles.h"

#include "handshake.h"
#include "host/process.h"
#include "launch/settings.h"

#define LIKELY "The likely cause: "

static const char *value_of(struct span environment, const char *name)
{
    return environment.size ? environment_value(environment, name) : getenv(name);
}

static bool is_disarmed(const struct spool *spool, struct span environment)
{
    const char *file = environment_value(environment, "CUDA_COREDUMP_FILE");
    return environment.size && !environment_value(environment, COLLECTOR_VARIABLE) &&
           !(same_text(environment_value(environment, "CUDA_ENABLE_COREDUMP_ON_EXCEPTION"), "1") && file &&
             starts_with(file, spool->inbox));
}

const char *likely_obstacle(const struct spool *spool, struct span environment)
{
    const char *flags = environment_value(environment, FLAGS_VARIABLE);
    if (is_switched_on(environment_value(environment, WAITS_VARIABLE)))
        return LIKELY "the job sets " WAITS_VARIABLE ", which turns core dumps off.";
    if (value_of(environment, "CUDA_INJECTION64_PATH"))
        return LIKELY
            "a profiler or sanitizer is attached (CUDA_INJECTION64_PATH), which turns core dumps off.";
    if (is_disarmed(spool, environment) || (flags && strstr(flags, "log_only")))
        return LIKELY "the job changes CUDA_ENABLE_COREDUMP_ON_EXCEPTION, CUDA_COREDUMP_FILE or its flags.";
    if (spool->was_removed)
        return LIKELY "the job removed the output folder, or all that was in it.";
    if (value_of(environment, "CUDA_MPS_PIPE_DIRECTORY"))
        return LIKELY "it ran under MPS (CUDA_MPS_PIPE_DIRECTORY), where one client's fault stops all.";
    return "Common causes: a profiler or CUPTI (torch.profiler too), " WAITS_VARIABLE
           ", MPS, a vGPU without debugging enabled, a container without libcudadebugger.so, or an output "
           "folder "
           "that the job's user cannot reach.";
}
