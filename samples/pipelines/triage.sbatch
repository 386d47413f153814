#!/usr/bin/env bash
# Runs a program on every task with core dumps armed. Each node then reads its own cores, and their records are
# merged into triage-JOB.md. For a task of an array, JOB is such as 812_3.
#     sbatch --nodes 2 --ntasks-per-node 8 triage.sbatch python train.py
# CORES        where cores-JOB goes (default: here). It may be on each node's own disk, if that outlives the job.
# HANG_AFTER   such as 30m: dump and end a job that is still running then.
# DUMP_BEFORE  the same, so many seconds before the time limit (default 60, or a tenth of a short job); 0 for never.
set -uo pipefail
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
export CORES=${CORES:-$PWD}/cores-$job

# One task on each node, whatever the job asked for its own tasks.
on_each_node() (
    unset "${!SLURM_NTASKS_PER_@}" "${!SLURM_GPUS@}" SLURM_GPU_BIND SLURM_TRES_PER_TASK SLURM_DISTRIBUTION
    srun --overlap --gres none --ntasks "$SLURM_JOB_NUM_NODES" --ntasks-per-node 1 --kill-on-bad-exit=0 "$@"
)

# Asked anew each time, since a limit can be raised. Without an answer, it is an hour.
seconds_left() {
    local end
    end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs "$job" --format %e)
    [[ $end =~ ^[0-9]+$ ]] && echo $((end - $(date +%s))) || echo 3600
}

step_ends_within() {
    timeout "$1" tail --pid "$step" -f /dev/null
}

# Inside srun, so that every node is looked after. No task is killed while another is still dumping.
# shellcheck disable=SC2016 # the node's shell expands these
srun --kill-on-bad-exit=0 --wait=0 sh -c \
    'exec cudbg-core run -o "$CORES/$SLURMD_NODENAME" ${HANG_AFTER:+--timeout "$HANG_AFTER"} -- "$@"' run "$@" &
step=$!

# At the limit Slurm signals every process at once, which is too late for a dump.
left=$(seconds_left)
margin=${DUMP_BEFORE:-$((left < 600 ? left / 10 : 60))}
while ((margin)) && kill -0 $step 2>/dev/null; do
    if ((left <= margin)); then
        # shellcheck disable=SC2016
        dumps=$(on_each_node sh -c 'pgrep -f "^cudbg-core run -o .*/${CORES##*/}/$SLURMD_NODENAME " |
            xargs -r -n 1 -P 0 cudbg-core trigger --end-job')
        if [ -n "$dumps" ]; then
            echo "The time limit is near, so the job was dumped and is being ended." >&2
            step_ends_within 10 || scancel --quiet --signal TERM "$job.0"
        fi
        break
    fi
    step_ends_within $((left - margin < 600 ? left - margin : 600)) && break
    left=$(seconds_left)
done
wait $step
status=$?

# A file for each node keeps their lines from mixing. A job that succeeded may still have left cores.
mkdir -p "records-$job"
# shellcheck disable=SC2016
on_each_node --output "records-$job/%n.jsonl" --error "records-$job/%n.log" \
    sh -c 'rmdir "$CORES/$SLURMD_NODENAME" 2>/dev/null || exec cudbg-core triage --jsonl "$CORES/$SLURMD_NODENAME"'
rmdir "$CORES" 2>/dev/null
if ((status)) || [ -n "$(find "records-$job" -type f -size +0)" ]; then
    cudbg-core triage --merge "records-$job" --markdown >"triage-$job.md"
else
    rm -r "records-$job"
fi
exit $status
