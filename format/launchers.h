// What schedulers and launchers tell a process of itself. These are the only variables that are ever
// recorded.
#ifndef FORMAT_LAUNCHERS_H
#define FORMAT_LAUNCHERS_H

#include "our_notes.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Names a job that no scheduler or launcher names. A value that `run` made up begins with the prefix.
#define JOB_VARIABLE "CUDBG_CORE_JOB"
#define RUN_JOB_PREFIX "run "

typedef const char *variable_reader(const void *context, const char *name);

struct rank {
    int32_t rank, local_rank, world_size;
    const char *variable; // that held the rank; NULL when none did
};

struct job_name {
    char text[256]; // empty when unknown
};

static inline int32_t read_number(variable_reader *read, const void *context, const char *name)
{
    const char *text = name ? read(context, name) : NULL;
    char *end = NULL;
    long value = text ? strtol(text, &end, 10) : -1;
    return value >= 0 && value <= INT32_MAX && end != text && !*end ? (int32_t)value : NUMBER_UNKNOWN;
}

// Launchers nest, so the innermost comes first. An outer one counts only where it gave the same rank.
static inline struct rank read_rank(variable_reader *read, const void *context)
{
    static const struct {
        const char *rank, *local_rank, *world_size;
    } launchers[] = {{"RANK", "LOCAL_RANK", "WORLD_SIZE"},
                     {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_SIZE"},
                     {"PMIX_RANK"},
                     {"PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE"},
                     {"SLURM_PROCID", "SLURM_LOCALID", "SLURM_NTASKS"}};
    struct rank found = {NUMBER_UNKNOWN, NUMBER_UNKNOWN, NUMBER_UNKNOWN};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        int32_t rank = read_number(read, context, launchers[i].rank);
        if (!found.variable && rank != NUMBER_UNKNOWN) {
            found.rank = rank;
            found.variable = launchers[i].rank;
        }
        if (rank != found.rank && rank != NUMBER_UNKNOWN)
            continue;
        if (found.local_rank == NUMBER_UNKNOWN)
            found.local_rank = read_number(read, context, launchers[i].local_rank);
        if (found.world_size == NUMBER_UNKNOWN)
            found.world_size = read_number(read, context, launchers[i].world_size);
    }
    return found;
}

static inline bool add_to_job(struct job_name *job, const char *before, const char *value)
{
    // torchrun's id is "none" unless it was given one.
    if (!value || !*value || strcmp(value, "none") == 0)
        return false;
    size_t length = strlen(job->text);
    snprintf(job->text + length, sizeof job->text - length, "%s%s", before + (!length && *before == ' '),
             value);
    return true;
}

// The same in every rank of a job: "slurm 812_3.0", "pbs 17.head torchrun 5f0c".
static inline struct job_name read_job(variable_reader *read, const void *context)
{
    static const struct {
        const char *before, *variable, *unless;
    } parts[] = {{" slurm ", "SLURM_JOB_ID"},
                 {"_", "SLURM_ARRAY_TASK_ID"},
                 // mpirun starts the ranks of other nodes in a step, and those of its own node in none.
                 {".", "SLURM_STEP_ID", "PMIX_NAMESPACE"},
                 {" restart ", "SLURM_RESTART_COUNT"},
                 {" pbs ", "PBS_JOBID"},
                 {" lsf ", "LSB_JOBID"},
                 {"_", "LSB_JOBINDEX"},
                 {" flux ", "FLUX_JOB_ID"},
                 {" pals ", "PALS_APID"},
                 {" pmix ", "PMIX_NAMESPACE"},
                 {" torchrun ", "TORCHELASTIC_RUN_ID"}};
    struct job_name job = {""};
    // Slurm shows a task of an array by the array's id.
    for (size_t i = add_to_job(&job, parts[0].before, read(context, "SLURM_ARRAY_JOB_ID"));
         i < sizeof parts / sizeof *parts; i++)
        if (!parts[i].unless || !read(context, parts[i].unless))
            add_to_job(&job, parts[i].before, read(context, parts[i].variable));
    if (!job.text[0])
        add_to_job(&job, "", read(context, JOB_VARIABLE));
    return job;
}

#endif
