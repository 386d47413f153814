#!/usr/bin/env bash
# record_kit.sh FOLDER COMMAND: gathers what record.sh needs on a machine that has none of our libraries.
set -euo pipefail

kit=$1 tool=$2
here=$(cd "$(dirname "$0")" && pwd)
recorder=${tool%/*}/libcudbg-core-recorder.so

refuse() {
    echo "record.sh: $*" >&2
    exit 1
}

[[ -x $tool && -f $recorder ]] || refuse "build cudbg-core first, or name it in CUDBG_CORE"
[[ $("$tool" --version) != *'Built without'* ]] || refuse "$tool has no collector; see docs/collector.md"
command -v patchelf >/dev/null || refuse "the kit needs patchelf"

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir -p "$staging/command" "$kit"
cp "$tool" "$recorder" "$staging/command"
# The C library stays the machine's own, which its driver was built for. libdw and libunwind are loaded only when they
# are needed, so ldd has to be told of them.
LD_PRELOAD=libdw.so.1:libunwind.so.8 ldd "$tool" | while read -r name _ path _; do
    [[ $name =~ ^lib(c|m|dl|rt|pthread)\.so || $path != /* ]] || cp "$path" "$staging/command/$name"
done
# Unlike LD_LIBRARY_PATH, this does not reach the programs that we start.
# shellcheck disable=SC2016
patchelf --set-rpath '$ORIGIN' "$staging"/command/*
tar -czf "$kit/command.tar.gz" --owner=0 --group=0 -C "$staging" command
cp "$here"/{record.sh,record_trials.sh,sample.h,*.cu,*.py} "$here/../tests/support/fields.py" "$kit"
echo "Bring $kit ($(du -sm "$kit" | cut -f1) MiB), and run $kit/record.sh there."
