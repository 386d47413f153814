#!/usr/bin/env bash
# A CI step: runs the tests, and after a GPU crash posts a summary and leaves small cores to attach.
#     ci-step.sh pytest tests/
# GITHUB_STEP_SUMMARY names the file for the summary. known-crashes.txt, if it exists, has the old signatures.
set -uo pipefail
cudbg-core run -o cores -- "$@"
status=$?
((status)) || exit 0

known=()
[ ! -f known-crashes.txt ] || known=(--known known-crashes.txt)
cudbg-core triage cores "${known[@]}" --markdown >>"${GITHUB_STEP_SUMMARY:-summary.md}"
mkdir -p artifacts
for core in cores/*.core; do
    [ ! -f "$core" ] || cudbg-core shrink "$core" -o "artifacts/${core##*/}"
done
exit $status
