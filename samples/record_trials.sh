#!/usr/bin/env bash
# record_trials.sh FUNCTION ARGUMENT...: one trial of record.sh, which sets name, log, tool, bin and sources.
# A trial fails by its exit status, leaves the cores to keep in the current folder, and says what it found with `found`.
# shellcheck disable=SC2154
set -uo pipefail
ulimit -c 0
unset "${!CUDA_COREDUMP_@}" "${!CUDA_ENABLE_@}"

here=$(cd "$(dirname "$0")" && pwd)
light=skip_nonrelocated_elf_images,skip_global_memory,skip_shared_memory,skip_local_memory,skip_constbank_memory
buffers=$bin/buffers-lineinfo
export CUDA_COREDUMP_SHOW_PROGRESS=1 TRITON_CACHE_DIR=$bin/triton
shopt -s nullglob

found() { printf '\n>>> %s\n' "$*"; }
joined() { paste -sd ' '; }

# within SECONDS COMMAND...: whether the command comes true in that time.
within() {
    local end=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < end)) || return
        sleep 0.1
    done
}

has_ended() { ! kill -0 "$1" 2>/dev/null; }
launches() { grep -ao launched "$log" | wc -l; }
# is_written FILE PID
is_written() { [ -s "$1" ] && [ -z "$(find -L "/proc/$2/fd" -maxdepth 1 -samefile "$1" 2>/dev/null)" ]; }

# start LAUNCHES COMMAND...: sets `job`, and returns once its kernels run.
start() {
    "${@:2}" &
    job=$!
    until (($(launches) >= $1)); do
        ! has_ended $job || { found "the program ended before its kernel ran" && return 1; }
        sleep 0.1
    done
    sleep 1
}

# arm FLAGS: the driver writes this trial's core.
arm() {
    export CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1 CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1 \
        CUDA_COREDUMP_FILE=$PWD/$name.core CUDA_COREDUMP_PIPE=$PWD/pipe
    [ -z "$1" ] || export CUDA_COREDUMP_GENERATION_FLAGS=$1
}

pull_trigger() { timeout --foreground 3 dd if=/dev/zero of=pipe bs="$1" count=1 conv=nocreat status=none; }

describe() {
    [ -s "$1" ] || { found "no core" && return 1; }
    echo "$1: $(wc -c <"$1") bytes, begins with$(od -An -tx1 -N4 "$1"), e_shoff$(od -An -tu8 -j40 -N8 "$1")"
}

# examine VERDICTS CORE...: the cores must be whole, and have these verdicts, in alphabetical order.
examine() {
    local core verdicts status=0
    (($# > 1)) || { found "no core" && return 1; }
    for core in "${@:2}"; do
        describe "$core" || return
        "$tool" inspect "$core" --full --source-dir "$sources" || { found "inspect ended with status $?" && status=1; }
        "$tool" shrink "$core" -o "$core.shrunk" || { found "shrink ended with status $?" && status=1; }
    done
    verdicts=$(for core in "${@:2}"; do "$tool" inspect "$core" --json; done |
        grep -oE '"verdict": ?"\w+"' | cut -d'"' -f4 | sort | joined)
    [ "$verdicts" = "$1" ] || { found "expected $1, and got ${verdicts:-no verdict}" && status=1; }
    return $status
}

# Gives what run wrote this trial's name. It is done at any end, since half a core teaches something too.
gather() {
    local core number=0
    for core in cores/*.core cores/.incoming-*/*.core; do
        if [[ $core == *.driver.core ]]; then mv "$core" "$name-driver.core"; else mv "$core" "$name-$((number++)).core"; fi
    done
}

run() {
    trap gather EXIT
    time "$tool" run -o cores "$@"
    local status=$?
    echo "run ended with status $status"
    gather
    return $status
}

describe_machine() {
    local library
    uname -srm
    cat /proc/sys/kernel/core_pattern
    nvcc --version
    found "$(nvidia-smi --query-gpu=name,driver_version,compute_cap --format=csv,noheader 2>&1)"
    for library in $(PATH=$PATH:/sbin ldconfig -p | grep -oE '/.*/libcuda(debugger)?\.so\.1$'); do
        echo "$library: $(grep -aoE '\bcudbg[A-Z]\w+' "$library" | sort -u | joined)"
    done
    ldd "$tool"
    "$tool" --version || { found "$tool does not start, so only the driver's own cores will be recorded" && return 1; }
}

build_samples() {
    local sample build status=0
    local -A flags=([debug]=-G [lineinfo]=-lineinfo [bare]=-O3) pids=()
    mkdir -p "$bin" "$sources" && cp "$here"/{sample.h,*.cu,*.py} "$sources" && cd "$sources" || return
    for build in lineinfo debug bare; do
        for sample; do
            nvcc -g -arch="${RECORD_ARCH:-native}" "${flags[$build]}" -o "$bin/$sample-$build" "$sample.cu" &
            pids[$sample]=$!
        done
        for sample; do
            wait "${pids[$sample]}" || { found "$sample-$build did not compile" && status=1; }
        done
    done
    return $status
}

# plain PROGRAM light|full VERDICT: the driver alone.
plain() {
    if [ "$2" = light ]; then arm $light; else arm ''; fi
    if [ "$3" = no_fault ]; then
        start 1 "$bin/$1" && pull_trigger 1 || return
        wait $job
    else
        "$bin/$1"
    fi
    echo "the program ended with status $?"
    examine "$3" "$name.core"
}

# captured VERDICTS OPTION... -- PROGRAM...: through run, whose notes must hold the launch.
captured() {
    local core
    run "${@:2}"
    examine "$1" ./*.core || return
    for core in *.core; do
        "$tool" maps "$core" && "$tool" history "$core" | tee calls
        grep -qs '<<<' calls || { found "our notes in $core have no launch" && return 1; }
        rm calls
        "$tool" report "$core" -o "$core.html" || { found "report ended with status $?" && return 1; }
    done
}

# observed PROGRAM...: where having no core is an answer too.
observed() {
    run -- "$@"
    local status=$? cores=(*.core)
    ((status)) || { found "the program did not fail" && return 1; }
    found "status $status, ${#cores[@]} cores; run said: $(grep -a '^cudbg-core' "$log" | head -n 2 | joined)"
    ((${#cores[@]})) || grep -aq 'device-side assert' "$log"
}

# triggered RANKS PROGRAM...: trigger must refuse to end the job, and then dump every rank when told to.
triggered() {
    trap gather EXIT
    start "$1" "$tool" run -o cores -- "${@:2}" || return
    if "$tool" trigger $job || has_ended $job; then
        found "trigger did not refuse to end the job"
        return 1
    fi
    "$tool" trigger --end-job $job || found "trigger --end-job ended with status $?"
    wait $job
    gather
    examine "$(for _ in $(seq "$1"); do echo no_fault; done | joined)" ./*.core
}

# compared OPTION... -- PROGRAM...: our collector's core and the driver's of one stop, field by field.
compared() {
    run --collector both "$@"
    describe "$name-driver.core" && describe "$name-0.core" && "$tool" inspect "$name-0.core" --full || return
    python3 "$fields" "$name-driver.core" "$name-0.core" | tee differences
    found "$(head -n 1 differences)"
    grep -q 'fields, of which' differences
}

fault_without_abort() {
    arm $light,skip_abort
    "$@"
    local status=$?
    describe "$name.core" || return
    case $status in
    0) found "with skip_abort the fault is SWALLOWED: there is a core, and the program saw no error" ;;
    134) found "with skip_abort the program is aborted all the same" ;;
    *) found "with skip_abort the program sees the fault, and ends with status $status" ;;
    esac
}

triggers_without_abort() {
    local bytes number=0
    arm $light,skip_abort
    start 1 "$buffers" spin || return
    for bytes in 1 1 1048576; do
        number=$((number + 1))
        pull_trigger $bytes || found "trigger $number: writing $bytes bytes failed"
        if within 10 is_written "$name.core" $job; then
            mv "$name.core" "$name-$number.core"
            found "trigger $number, of $bytes bytes: a core, under the same name"
        else
            found "trigger $number, of $bytes bytes: no core in 10 s; the folder has $(echo *)"
        fi
        sleep 1
        ! has_ended $job || break
    done
    if has_ended $job; then
        wait $job
        found "with skip_abort a trigger ENDS the program, with status $?"
    elif kill -USR1 $job && within 10 has_ended $job; then
        wait $job
        found "with skip_abort the program lives on; once released, it ends with status $? (0: the kernel ran on)"
    else
        found "with skip_abort the program lives on, but its kernel does NOT finish once released"
        kill -KILL $job
    fi
    rm -f "$name.core"
    examine no_fault "$name-1.core"
}

run_ends_a_fault_without_abort() {
    CUDA_COREDUMP_GENERATION_FLAGS=skip_abort run -- sh -c "\"\$0\"" "$bin/bad_address-lineinfo" &&
        { found "the job ended with status 0 after a fault" && return 1; }
    examine fault ./*.core
}

dump_to_fifo() {
    arm $light
    mkfifo fifo
    cat fifo >"$name.core" &
    CUDA_COREDUMP_FILE=$PWD/fifo "$buffers"
    wait $!
    examine fault "$name.core"
}

dump_to_command() {
    arm $light
    CUDA_COREDUMP_FILE="| cat /proc/\$PPID/comm >parent; cat >partial; mv partial $name.core" "$buffers"
    within 10 test -f "$name.core"
    found "the command's parent is $(cat parent)"
    examine fault "$name.core"
}

dump_to_missing_folder() {
    arm $light
    CUDA_COREDUMP_FILE=$PWD/missing/core CUDA_COREDUMP_PIPE=$PWD/missing/pipe "$buffers"
    local status=$? files=(*)
    found "status $status; kernels launched: $(launches); files: ${files[*]:-none}"
    ((status != 127))
}

dump_with_flag() {
    arm "$light,$1"
    "$buffers"
    local written=("$name".core*)
    found "with $1 the driver wrote: ${written[*]:-nothing}"
    [ -f "$name.core" ] || mv "${written[0]:-}" "$name.core"
    examine fault "$name.core"
}

fields=$here/fields.py
[ -f "$fields" ] || fields=$here/../tests/support/fields.py
"$@"
