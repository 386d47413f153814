#!/usr/bin/env bash
# Has a real driver write cores of the sample programs. See samples/README.md.
set -euo pipefail

usage() {
    cat <<'END'
Usage: samples/record.sh [-o DIR] [STAGE...]

With a GPU (all of them when no stage is named; none uses the network):
  build        compile each sample with -G, with -lineinfo and with neither
  light        record cores without memory
  full         record cores with memory
  driver       try the driver's destinations, flags and trigger
  capture      try cudbg-core run: faults, a hang, two ranks, a full GPU, PyTorch
  collector    compare run --collector api with the driver's generateCoredump
  pack         put the cores and logs into at most four archives of 15 MiB

Afterwards, with cuda-gdb and no GPU:
  transcripts  unpack the archives in DIR and write NAME.txt beside each NAME.core

DIR defaults to $OUT, or else ./recording. Programs and unpacked cores are kept in
$RECORD_WORK (default /tmp/cudbg-core-record). $RECORD_ARCH is nvcc's -arch (default native),
$RECORD_SECONDS the limit of one run (default 18), and $CUDBG_CORE the command (default build/cudbg-core).
END
}

here=$(cd "$(dirname "$0")" && pwd)
out=${OUT:-recording}
work=${RECORD_WORK:-/tmp/cudbg-core-record}
samples=(bad_address misaligned shared_overflow assert trap hang deep_stack)
builds=(debug lineinfo bare)
declare -A build_flags=([debug]=-G [lineinfo]=-lineinfo [bare]=-O3)
light_flags=skip_nonrelocated_elf_images,skip_global_memory,skip_shared_memory,skip_local_memory
light_flags+=,skip_constbank_memory
# 21 runs of at most 18 + 2 seconds keep a stage under 8 minutes.
run_seconds=${RECORD_SECONDS:-18}
archive_limit=$((15 * 1024 * 1024))
failures=0

fail() {
    echo "record.sh: $*" >&2
    failures=$((failures + 1))
}

stage_build() {
    local sample build pids
    # Compiled from a copy, so that the debug information names no private folder.
    mkdir -p "$work/samples" "$work/bin"
    cp "$here"/*.cu "$here/sample.h" "$work/samples"
    for sample in "${samples[@]}" buffers; do
        pids=()
        for build in "${builds[@]}"; do
            (cd "$work/samples" && timeout 60 nvcc -g -arch="${RECORD_ARCH:-native}" \
                "${build_flags[$build]}" -o "../bin/$sample-$build" "$sample.cu") &
            pids+=($!)
        done
        for build in "${!pids[@]}"; do
            wait "${pids[$build]}" || fail "$sample-${builds[$build]} did not compile"
        done
    done
    {
        nvcc --version
        nvidia-smi --query-gpu=name,driver_version,compute_cap --format=csv || true
    } >"$work/cores/versions.log" 2>&1
}

# Writes to the driver's pipe once the program has launched its kernel.
trigger_dump() {
    local log=$1 pipe=$2
    for _ in $(seq 100); do
        if [ -p "$pipe" ] && grep -q launched "$log"; then
            sleep 1
            echo 1 | timeout 2 dd of="$pipe" conv=nocreat status=none
            return
        fi
        sleep 0.1
    done
    return 1
}

record_one() {
    local program=$1 kind=$2 flags=$3 status=0
    local name=$work/cores/$program-$kind pipe=$work/trigger
    local settings=(CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1 CUDA_COREDUMP_SHOW_PROGRESS=1
        CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1 "CUDA_COREDUMP_PIPE=$pipe" "CUDA_COREDUMP_FILE=$name.core")
    [ -z "$flags" ] || settings+=("CUDA_COREDUMP_GENERATION_FLAGS=$flags")
    rm -f "$name.core" "$pipe"
    : >"$name.log"
    (
        ulimit -c 0
        exec timeout -k 2 "$run_seconds" env -u CUDA_COREDUMP_GENERATION_FLAGS "${settings[@]}" \
            "$work/bin/$program"
    ) >>"$name.log" 2>&1 &
    local pid=$!
    if [[ $program == hang-* ]]; then
        trigger_dump "$name.log" "$pipe" || fail "$program-$kind: could not trigger a dump"
    fi
    wait "$pid" 2>/dev/null || status=$?
    echo "exit status $status" >>"$name.log"
    if [ -s "$name.core" ]; then
        echo "$program-$kind: $(wc -c <"$name.core") bytes"
    else
        fail "$program-$kind: no core; see $name.log"
    fi
}

record_all() {
    local sample build
    [ -d "$work/bin" ] || { fail "run the build stage first"; return; }
    for sample in "${samples[@]}"; do
        for build in "${builds[@]}"; do
            record_one "$sample-$build" "$1" "$2"
        done
    done
}

stage_light() { record_all light "$light_flags"; }
stage_full() { record_all full ""; }

# Each file is compressed alone, smallest first, so that a huge core costs only its own place.
stage_pack() {
    local file size archive=1 used=0 deadline=$((SECONDS + 420)) packed=$work/packed
    rm -rf "$packed" "$out"/cores-[1-4].tar
    mkdir "$packed"
    while read -r _ file; do
        if ((SECONDS >= deadline)) ||
            ! timeout $((deadline - SECONDS)) gzip -c "$work/cores/$file" >"$packed/$file.gz"; then
            fail "$file left out: no time to compress it"
            continue
        fi
        size=$(($(wc -c <"$packed/$file.gz") + 1024))
        if ((used + size + 10240 > archive_limit)); then
            if ((archive == 4 || size + 10240 > archive_limit)); then
                fail "$file left out: no room for its $size compressed bytes"
                continue
            fi
            archive=$((archive + 1)) used=0
        fi
        tar -rf "$out/cores-$archive.tar" --owner=0 --group=0 -C "$packed" "$file.gz"
        used=$((used + size))
    done < <(find "$work/cores" -type f -printf '%s %f\n' | sort -n)
}

stage_transcripts() {
    local archive core
    for archive in "$out"/cores-[1-4].tar; do
        [ ! -f "$archive" ] || tar -xf "$archive" -C "$out"
    done
    find "$out" -maxdepth 1 \( -name '*.core.gz' -o -name '*.log.gz' \) -exec gunzip -f {} +
    for core in "$out"/*.core; do
        [ -f "$core" ] || { fail "no cores in $out"; return; }
        (cd "$out" && timeout 60 cuda-gdb -q -nx -batch -ex "target cudacore ${core##*/}" \
            -ex 'bt full' -ex 'info cuda kernels' -ex 'info cuda warps' -ex 'info cuda threads' \
            -ex 'info registers') >"${core%.core}.txt" 2>&1 || fail "cuda-gdb failed on $core"
    done
}

stages=()
while (($#)); do
    case $1 in
    -h | --help) usage; exit 0 ;;
    -o) out=${2:?-o needs a folder}; shift ;;
    build | light | full | driver | capture | collector | pack | transcripts) stages+=("$1") ;;
    *) usage >&2; exit 2 ;;
    esac
    shift
done
((${#stages[@]})) || stages=(build light full driver capture collector pack)
mkdir -p "$out" "$work/cores"
work=$(cd "$work" && pwd)
# shellcheck source=samples/record_capture.sh
. "$here/record_capture.sh"
for stage in "${stages[@]}"; do
    "stage_$stage"
done
((failures == 0))
