#!/usr/bin/env bash
# Makes the most of a short visit to a machine with a GPU. This file has the order of the trials, the clock and the
# saving; record_trials.sh has the trials. See README.md.
# shellcheck disable=SC2317 # stages are called by name
set -euo pipefail

usage() {
    cat <<'END'
Usage: record.sh [-o DIR] kit | unpack | [STAGE...]

Before the visit, where cudbg-core is built (needs patchelf):
  kit          put all that the visit needs into DIR (default build-kit)

On the GPU machine, with nvcc and PyTorch and no network. With no stage named, all run, in this order:
  first        one fault through the driver alone, and one through cudbg-core run
  frameworks   a bad index in PyTorch and a fault in Triton
  samples      a light core of each sample
  abort        what skip_abort does to a fault and to a trigger
  collector    run --collector api, against the driver's own core of the same stop
  jobs         hangs, several ranks, torchrun, a profiler and a full GPU
  driver       the driver's destinations and flags
  builds       the samples' other builds, and full cores
After each trial, DIR (default ./recording) has summary.txt and at most four parts of cores.tar, of 15 MiB each.

Afterwards, with cuda-gdb:
  unpack       unpack those parts in DIR, and write cuda-gdb's NAME.txt beside each NAME.core

RECORD_SECONDS is the time for the whole visit (default 540), RECORD_ARCH nvcc's -arch (default native),
RECORD_WORK the folder to work in (default /tmp), and CUDBG_CORE the command, if it is not the kit's or the build's.
END
}

here=$(cd "$(dirname "$0")" && pwd)
all_stages=(first frameworks samples abort collector jobs driver builds)
# With the verdict that each core must get.
samples=(bad_address:fault assert:assert trap:trap hang:no_fault tma_fault:fault mbarrier_hang:no_fault
    named_barrier_hang:no_fault misaligned:fault shared_overflow:fault deep_stack:fault)
deadline=${RECORD_SECONDS:-540}
mib=$((1 << 20)) part_mib=15 parts=4
# Large cores get only so much of the room, so that the small ones of later trials are sure of theirs.
room=$((parts * part_mib * mib - 10240)) small=$((2 * mib)) large_room=$((45 * mib)) largest=$((24 * mib))
passed=0 failed=0 unfinished=() running=''

say() { echo "$*" | tee -a "$out/summary.txt"; }

# Writes over the parts in place, so that being killed here loses nothing that was saved before.
publish() {
    local part size
    size=$(wc -c <"$work/cores.tar")
    for ((part = 0; part * part_mib * mib < size; part++)); do
        dd if="$work/cores.tar" of="$out/cores.tar.$part" bs=$mib skip=$((part * part_mib)) count=$part_mib \
            conv=notrunc status=none
    done
}

# Fails if there is no room, or no time, for the file.
store() {
    local packed=$work/${1##*/}.gz size most=$((large_room < largest ? large_room : largest))
    most=$((most < small ? small : most))
    most=$((most < room - 2048 ? most : room - 2048))
    ((most > 0)) && timeout $((deadline + 20 > SECONDS ? deadline + 20 - SECONDS : 1)) gzip -c "$1" |
        head -c $((most + 1)) >"$packed" && size=$(wc -c <"$packed") && ((size <= most)) &&
        tar -rf "$work/cores.tar" --owner=0 --group=0 -C "$work" "${packed##*/}" || return
    rm "$packed"
    room=$((room - size - 1024))
    ((size <= small)) || large_room=$((large_room - size))
}

# Saves the trial's log and cores. A core that is too large goes as the shrunk copy that its trial made.
save() {
    local core status=0
    store "$log" || status=1
    publish
    for core in "$work/trial"/*.core; do
        [ -f "$core" ] || continue
        if store "$core"; then
            continue
        elif [ -f "$core.shrunk" ] && mv "$core.shrunk" "${core%.core}.shrunk.core" && store "${core%.core}.shrunk.core"; then
            say "    ${core##*/} ($(wc -c <"$core") bytes) is too large, and was saved shrunk"
        else
            say "    ${core##*/} ($(wc -c <"$core") bytes) was lost: no room or no time for it"
            status=1
        fi
    done
    publish
    return $status
}

leave_unfinished() { [[ " ${unfinished[*]} " == *" $stage "* ]] || unfinished+=("$stage"); }

# trial NAME SECONDS FUNCTION ARGUMENT...: in an empty folder and a process group of its own.
trial() {
    local status=0 began=$SECONDS limit=$(($2 < deadline - SECONDS ? $2 : deadline - SECONDS))
    ((limit >= 3)) || { leave_unfinished && return; }
    rm -rf "$work/trial" && mkdir "$work/trial"
    export name=$1 log=$work/$1.log
    (cd "$work/trial" && exec timeout -k 3 "$limit" "$BASH" "$here/record_trials.sh" "${@:3}") </dev/null >"$log" 2>&1 &
    running=$!
    wait $running 2>/dev/null || status=$?
    conclude $status $((SECONDS - began))
    ((status != 124 || limit == $2)) || leave_unfinished
}

# conclude STATUS SECONDS
conclude() {
    local line words=ok
    kill -KILL -- "-$running" 2>/dev/null || true
    running=''
    case $1 in
    0) ;;
    124 | 137) words='FAILED: out of time' ;;
    *) words=FAILED ;;
    esac
    say "$name: $words ($2 s)"
    while read -r line; do say "    ${line#>>> }"; done < <(grep -a '^>>> ' "$log")
    if save && (($1 == 0)); then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

stage_first() {
    trial bad_address-lineinfo-light 45 plain bad_address-lineinfo light fault
    trial run-light 20 captured fault -- "$bin/buffers-lineinfo"
    trial run-full 40 captured fault --full -- "$bin/buffers-debug"
}

stage_frameworks() {
    trial torch_index 120 captured assert -- python3 "$sources/torch_index.py"
    trial triton_fault 75 captured fault -- python3 "$sources/triton_fault.py"
}

# each_sample BUILD KIND [FIRST]
each_sample() {
    local sample
    for sample in "${samples[@]:${3:-0}}"; do
        trial "${sample%:*}-$1-$2" 20 plain "${sample%:*}-$1" "$2" "${sample#*:}"
    done
}

stage_samples() { each_sample lineinfo light 1; }

stage_abort() {
    trial abort-fault 20 fault_without_abort "$bin/bad_address-lineinfo"
    trial abort-trigger 50 triggers_without_abort
    trial abort-assert 20 fault_without_abort "$bin/assert-lineinfo"
    trial abort-triton 60 fault_without_abort python3 "$sources/triton_fault.py"
    trial abort-run 20 run_ends_a_fault_without_abort
    trial run-trigger 30 triggered 1 "$bin/buffers-lineinfo" spin
}

stage_collector() {
    trial api-bad_address 40 compared --memory all -- "$bin/bad_address-debug"
    trial api-assert 30 compared --memory none -- "$bin/assert-lineinfo"
    trial api-timeout 30 compared --timeout 5 -- "$bin/buffers-lineinfo" spin
    trial api-referenced 30 captured fault --collector api -- "$bin/buffers-lineinfo"
    trial api-deep_stack 40 compared --memory all -- "$bin/deep_stack-debug"
}

stage_jobs() {
    local torchrun=(python3 -m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2
        "$sources/torch_index.py")
    trial run-ranks 30 captured 'fault no_fault' --timeout 8 -- \
        sh -c "RANK=0 \"\$0\" & RANK=1 \"\$0\" spin; wait" "$bin/buffers-lineinfo"
    trial torchrun-fault 75 captured 'assert assert' -- "${torchrun[@]}"
    trial torchrun-hang 75 triggered 2 "${torchrun[@]}" hang
    trial torch-profiled 60 observed python3 "$sources/torch_index.py" profiled
    trial run-crowd 60 captured fault -- "$bin/buffers-lineinfo" crowd
    trial api-crowd 90 captured fault --collector api --deadline 60 -- "$bin/buffers-lineinfo" crowd
}

stage_driver() {
    trial to-fifo 20 dump_to_fifo
    trial to-command 20 dump_to_command
    trial to-nowhere 20 dump_to_missing_folder
    trial flag-gzip 20 dump_with_flag gzip_compress
    trial flag-unknown 20 dump_with_flag no_such_flag
}

stage_builds() {
    each_sample debug full
    each_sample bare light
    each_sample debug light
    each_sample lineinfo full
    each_sample bare full
}

find_command() {
    if [ -n "${CUDBG_CORE:-}" ]; then
        realpath -m "$(command -v "$CUDBG_CORE" || echo "$CUDBG_CORE")"
    elif [ -f "$here/command.tar.gz" ]; then
        tar -xzf "$here/command.tar.gz" -C "$work" && echo "$work/command/cudbg-core"
    else
        realpath -m "$here/../build/cudbg-core"
    fi
}

end_visit() {
    ((${#unfinished[@]} == 0)) || say "Out of time. For the rest, run again with: ${unfinished[*]}"
    say "$passed passed, $failed failed, in $SECONDS s"
    exit $((failed || ${#unfinished[@]}))
}

interrupted() {
    trap '' TERM INT HUP
    deadline=$SECONDS
    [ -z "$running" ] || { kill -TERM "$running" && wait "$running"; } 2>/dev/null || true
    [ -z "$running" ] || conclude 1 0
    say "Interrupted in the stage $stage"
    failed=$((failed ? failed : 1))
    end_visit
}

visit() {
    [ ! -e "$out/summary.txt" ] || { echo "record.sh: $out has a recording already; name another folder with -o" >&2 && exit 1; }
    # The samples are compiled here, so that their debug information names no private folder.
    work=$(mktemp -d "$(realpath "${RECORD_WORK:-/tmp}")/cudbg-core-record.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    tool=$(find_command) bin=$work/bin sources=$work/samples stage=$1
    export tool bin sources
    tar -cf "$work/cores.tar" -T /dev/null
    trap interrupted TERM INT HUP
    trial machine 20 describe_machine
    trial build 120 build_samples "${samples[@]%:*}" buffers
    for stage; do "stage_$stage"; done
    end_visit
}

unpack() {
    local core status=0
    cd "$out"
    cat cores.tar.[0-9] | tar -xvf - | xargs gunzip -f || status=1
    for core in *.core; do
        timeout 120 cuda-gdb -q -nx -batch -ex "target cudacore $core" -ex 'bt full' -ex 'info cuda kernels' \
            -ex 'info cuda warps' -ex 'info cuda threads' -ex 'info registers' >"${core%.core}.txt" 2>&1 ||
            { echo "record.sh: cuda-gdb failed on $core" >&2 && status=1; }
    done
    return $status
}

out='' words=()
while (($#)); do
    case $1 in
    -h | --help) usage && exit ;;
    -o) out=${2:?-o needs a folder} && shift ;;
    *) words+=("$1") ;;
    esac
    shift
done
case ${words[*]:-} in
kit) exec "$BASH" "$here/record_kit.sh" "${out:-build-kit}" "$(find_command)" ;;
unpack) out=${out:-recording} && unpack && exit || exit ;;
'') words=("${all_stages[@]}") ;;
esac
for stage in "${words[@]}"; do
    [[ " ${all_stages[*]} " == *" $stage "* ]] || { usage >&2 && exit 2; }
done
mkdir -p "${out:=recording}"
visit "${words[@]}"
