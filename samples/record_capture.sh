# shellcheck shell=bash disable=SC2154
# The stages of record.sh that try out the driver's ways of dumping, and `cudbg-core run`, with buffers.cu.
# Each experiment has its own process and time limit, and its own log, whatever its result.

tool=${CUDBG_CORE:-$here/../build/cudbg-core}
buffers=$work/bin/buffers-lineinfo

# experiment NAME COMMAND...
experiment() {
    local log=$work/cores/$1.log status=0 began=$SECONDS
    (ulimit -c 0 && cd "$work/cores" && "${@:2}") >"$log" 2>&1 || status=$?
    echo "exit status $status after $((SECONDS - began)) s" >>"$log"
    echo "$1: exit status $status"
}

limited() { timeout -k 2 "${limit:-$run_seconds}" "$@"; }
armed() { limited env CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1 CUDA_COREDUMP_SHOW_PROGRESS=1 "$@"; }

describe_core() {
    echo "$1: $(wc -c <"$1") bytes, begins with$(od -An -tx1 -N4 "$1"), e_shoff$(od -An -tu8 -j40 -N8 "$1")"
}

describe_driver() {
    local library
    cat /proc/sys/kernel/core_pattern
    PATH=$PATH:/sbin ldconfig -p | grep -E 'libcuda\.|libcudadebugger' || true
    library=$(PATH=$PATH:/sbin ldconfig -p | awk '/libcuda\.so\.1/ { print $NF; exit }')
    nm -D --defined-only "$library" | grep -i cudbg
}

dump_to_file() {
    armed CUDA_COREDUMP_FILE="$PWD/to-file.core" "$buffers" || true
    describe_core to-file.core
}

dump_to_fifo() {
    rm -f "$work/fifo" && mkfifo "$work/fifo"
    limited cat "$work/fifo" >to-fifo.core &
    armed CUDA_COREDUMP_FILE="$work/fifo" "$buffers" || true
    wait
    describe_core to-fifo.core
}

dump_to_command() {
    # shellcheck disable=SC2016
    armed CUDA_COREDUMP_FILE='| echo "parent $PPID: $(cat /proc/$PPID/comm)" >&2; cat >to-command.core' "$buffers" || true
    describe_core to-command.core
}

dump_with_flags() {
    armed CUDA_COREDUMP_FILE="$PWD/$1.core" CUDA_COREDUMP_GENERATION_FLAGS="$light_flags,$1" "$buffers" || true
    describe_core "$1.core"
}

# Does a second trigger work, and does a large write do harm?
trigger_thrice() {
    local bytes pipe=$work/trigger
    rm -f "$pipe"
    armed CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1 CUDA_COREDUMP_PIPE="$pipe" CUDA_COREDUMP_FILE="$PWD/again.core" \
        CUDA_COREDUMP_GENERATION_FLAGS="$light_flags,skip_abort" "$buffers" spin &
    for bytes in 1 1 1048576; do
        sleep $((run_seconds / 4))
        [ ! -f again.core ] || { describe_core again.core && rm again.core; }
        timeout 2 dd if=/dev/zero of="$pipe" bs="$bytes" count=1 conv=nocreat status=none || echo "writing $bytes: $?"
    done
    wait || true
    describe_core again.core
}

stage_driver() {
    experiment driver describe_driver
    experiment to-file dump_to_file
    experiment to-fifo dump_to_fifo
    experiment to-command dump_to_command
    experiment bogus-flag dump_with_flags bogus_flag
    experiment gzip dump_with_flags gzip_compress
    experiment trigger-thrice trigger_thrice
}

# captured NAME OPTION... -- PROGRAM...: keeps the cores as NAME-N.core, unless $keep is no.
captured() {
    local core number=0 folder=$work/captured
    rm -rf "$folder"
    time limited "$tool" run -o "$folder" "${@:2}" || echo "run: exit status $?"
    for core in "$folder"/*.core; do
        describe_core "$core"
        "$tool" inspect "$core" --full && "$tool" maps "$core" && "$tool" history "$core" || return
        [ "${keep:-}" = no ] || mv "$core" "$1-$((number++)).core"
    done
}

torch_script='import os, torch
cells = torch.zeros(8, device="cuda")
if os.environ.get("RANK") == "1":
    torch.cuda._sleep(10**12)
else:
    cells[torch.tensor([99], device="cuda")]
torch.cuda.synchronize()'

stage_capture() {
    local wait=$((run_seconds / 3))
    [ -x "$tool" ] || { fail "build cudbg-core first, or name it in CUDBG_CORE"; return; }
    experiment run-light captured run-light -- "$buffers"
    experiment run-full captured run-full --full -- "$work/bin/buffers-debug"
    experiment run-timeout captured run-timeout --timeout $wait -- "$buffers" spin
    experiment run-ranks captured run-ranks --timeout $wait -- \
        sh -c "RANK=0 '$buffers' & RANK=1 '$buffers' spin; wait"
    keep=no limit=90 experiment run-crowd captured run-crowd -- "$buffers" crowd
    if python3 -c 'import torch' 2>/dev/null; then
        keep=no limit=60 experiment run-torch captured run-torch -- python3 -c "$torch_script"
        keep=no limit=90 experiment run-torchrun captured run-torchrun --timeout 40 -- \
            torchrun --nproc-per-node 2 --no-python sh -c "python3 -c '$torch_script'; sleep 60"
    fi
}

# compared NAME OPTION... -- PROGRAM...: ours and the driver's core of one stop, field by field.
compared() {
    local theirs folder=$work/compared
    rm -rf "$folder"
    time limited "$tool" run --collector both -o "$folder" "${@:2}" || echo "run: exit status $?"
    theirs=$(echo "$folder"/*.driver.core)
    "$tool" inspect "${theirs%.driver.core}.core" --full || true
    python3 "$here/../tests/support/fields.py" "$theirs" "${theirs%.driver.core}.core" || true
    [ "${keep:-}" = no ] || { mv "${theirs%.driver.core}.core" "$1.core" && mv "$theirs" "$1-driver.core"; }
}

stage_collector() {
    local name
    [ -x "$tool" ] || { fail "build cudbg-core first, or name it in CUDBG_CORE"; return; }
    for name in bad_address deep_stack; do
        experiment api-$name compared api-$name --memory all -- "$work/bin/$name-debug"
    done
    experiment api-assert compared api-assert --memory none -- "$work/bin/assert-lineinfo"
    experiment api-timeout compared api-timeout --timeout $((run_seconds / 3)) -- "$buffers" spin
    experiment api-referenced captured api-referenced --collector api -- "$buffers"
    keep=no limit=180 experiment api-crowd captured api-crowd --collector api --deadline 150 -- "$buffers" crowd
}
