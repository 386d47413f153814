#!/usr/bin/env bash
# Runs a program on every task with core dumps armed. If it fails, each node reads its own cores, and their
# records are merged into triage-JOB.md. The cores stay on the nodes.
#     sbatch --nodes 2 --ntasks-per-node 8 triage.sbatch python train.py
# HANG_AFTER=30m also dumps a job that is still running then. CORES names a folder on each node's own disk.
set -uo pipefail
export CORES=${CORES:-/tmp}/cores-$SLURM_JOB_ID

# Inside srun, so that each node has its own collector. No task is killed while another is still dumping.
# shellcheck disable=SC2016 # the node's shell expands these
srun --kill-on-bad-exit=0 --wait=0 sh -c \
    'exec cudbg-core run -o "$CORES/$SLURMD_NODENAME" ${HANG_AFTER:+--timeout "$HANG_AFTER"} -- "$@"' run "$@"
status=$?
((status)) || exit 0

# A file for each node keeps their lines from mixing.
mkdir -p "records-$SLURM_JOB_ID"
# shellcheck disable=SC2016
srun --ntasks "$SLURM_JOB_NUM_NODES" --ntasks-per-node 1 --kill-on-bad-exit=0 --output "records-%j/%n.jsonl" \
    --error "records-%j/%n.log" sh -c 'exec cudbg-core triage --jsonl "$CORES/$SLURMD_NODENAME"'
cudbg-core triage --merge "records-$SLURM_JOB_ID" --markdown >"triage-$SLURM_JOB_ID.md"
exit $status
