# shellcheck shell=bash
# What .ci/run and .ci/release share: counting checks, installing tools, and building.
root=$PWD
work=$root/build-ci
tools=${CUDBG_CORE_TOOLS:-$work/tools}
headers=$tools/debugger/targets/x86_64-linux/include
nccl=$tools/nccl/lib/libnccl.so.2
passed=0 failed=0
mkdir -p "$work"

count_of() {
    grep -Eo "[0-9]+ ($1)\b" "$work/step.log" | tail -n 1 | cut -d' ' -f1
}

# A step counts as one check, or as all the tests that pytest reports in it. A skipped test has failed.
step() {
    local status=0 began=$SECONDS
    echo "== $1"
    "${@:2}" 2>&1 | tee "$work/step.log" || status=1
    count_step "$1" $status $((SECONDS - began))
}

# A step that mostly waits runs beside those that follow, until await_step. One at a time.
start_step() {
    started_name=$1
    (
        began=$SECONDS
        trap 'echo $((SECONDS - began)) >"$work/started.time"' EXIT
        "${@:2}" </dev/null >"$work/started.log" 2>&1
    ) &
    started_pid=$!
}

await_step() {
    local status=0
    wait "$started_pid" || status=1
    echo "== $started_name"
    tee "$work/step.log" <"$work/started.log"
    count_step "$started_name" $status "$(cat "$work/started.time")"
}

count_step() {
    local status=$2 good bad skipped
    good=$(count_of passed) bad=$(count_of failed) skipped=$(count_of skipped)
    bad=$((${bad:-0} + ${skipped:-0}))
    passed=$((passed + ${good:-$((1 - status))}))
    failed=$((failed + (bad > status ? bad : status)))
    ((bad + status == 0)) || echo "FAILED: $1"
    echo "   took $3 s"
}

conclude() {
    echo "$passed passed, $failed failed"
    ((failed == 0))
}

conda_environment() {
    [ -d "$tools/$1" ] || micromamba create -y -q -p "$tools/$1" -c conda-forge "${@:2}"
}

install_cuda_tools() {
    conda_environment debugger cuda-gdb=13.2 cuda-nvdisasm cuda-cuobjdump || return
    conda_environment cuda12 cuda-nvcc-tools=12 cuda-nvcc-impl=12 cuda-cudart-dev=12 || return
    conda_environment cudart10 cudatoolkit=10.2 --no-deps || return
    conda_environment gdbsrc cuda-gdb-src=13.0 --no-deps || return
    conda_environment compat575 cuda-compat-impl=575 --no-deps || return
    conda_environment compat590 cuda-compat-impl=590 --no-deps || return
    conda_environment nccl nccl=2.32 --no-deps || return
    command -v nvcc || conda_environment cuda13 cuda-nvcc-tools=13.0 cuda-nvcc-impl=13.0 cuda-cudart-dev=13.0
}

install_pythons() {
    local version
    for version in "$@"; do
        conda_environment "python$version" "python=$version" || return
    done
}

# The interpreters that must get a note, as PATH=NAME with colons between; and then the versions that must get frames.
check_pythons() {
    local version known=
    for version in "${@:2}"; do
        known+=:$tools/python$version/bin/python
    done
    CUDBG_CORE_PYTHONS=${known#:} CUDBG_CORE_UNKNOWN_PYTHONS=$1 \
        pytest_in strict --numprocesses=auto "$root/tests/command/test_python_frames.py" "$root/tests/pythons"
}

with_cuda_tools() {
    PATH=$tools/debugger/bin:$PATH:$tools/cuda13/bin NVCC12=$tools/cuda12/bin/nvcc CUDART10=$tools/cudart10/lib \
        CUDA_GDB_SOURCE=$tools/gdbsrc CUDA_COMPAT_575=$tools/compat575/cuda-compat \
        CUDA_COMPAT_590=$tools/compat590/cuda-compat CUDBG_CORE_CORPUS=${CUDBG_CORE_CORPUS:-$nccl} \
        CUDBG_CORE_REFERENCE=${CUDBG_CORE_REFERENCE:-$root/../shared/cores} "$@"
}

# A build's name, and pytest's arguments.
pytest_in() {
    CUDBG_CORE_BUILD=$work/$1 PYTHONPATH=$root/tests PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest "${@:2}"
}

build_in() {
    [ -f "$root/configure" ] || autoreconf --install "$root" >/dev/null 2>&1 || return
    mkdir -p "$work/$1" && cd "$work/$1" && "$root/configure" --quiet --enable-werror "${@:2}" &&
        make -s -j"$(nproc)" all unit-tests >/dev/null
}
