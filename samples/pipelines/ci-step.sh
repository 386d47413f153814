#!/usr/bin/env bash
# A CI step: runs the tests, and after a GPU crash posts a summary and leaves small cores to attach.
#     ci-step.sh pytest tests/
# GITHUB_STEP_SUMMARY names the file for the summary. known-crashes.txt, if it exists, has the old signatures.
# The attached cores have code, registers, kernel arguments and host stacks, but no device memory.
set -uo pipefail
# A new folder, since a runner that keeps its files may have the cores of somebody else's job.
cores=cores/$(date +%s)-$$
cudbg-core run -o "$cores" -- "$@"
status=$?
# Tests that pass may still have left a core.
if rmdir "$cores" 2>/dev/null; then
    exit $status
fi

known=()
[ ! -f known-crashes.txt ] || known=(--known known-crashes.txt)
cudbg-core triage "$cores" "${known[@]}" --markdown >>"${GITHUB_STEP_SUMMARY:-summary.md}"
mkdir -p artifacts
for core in "$cores"/*.core*; do
    [ ! -f "$core" ] || cudbg-core shrink "$core" --no-memory -o "artifacts/$(basename "$core" .lz4)"
done
exit $status
