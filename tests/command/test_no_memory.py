"""Allocations fail in turn. Each run gives what a clean one does, or no_memory and nothing false."""
import gzip
import json
import os

import pytest

from support import stand_in
from support.command import FIXTURES, PROGRAM, ROOT, STAGED, answer, library_flags
from support.scarcity import trials

DEBUG, LINES, HANG = (STAGED / f"{name}.core" for name in ("bad_address-debug", "assert-lineinfo", "hang-bare"))
NO_MEMORY = 1


def flaw_of(outcome, clean, is_json):
    *warnings, last = outcome.errors.splitlines() or [""]
    if outcome.status != 1 or last != "cudbg-core: out of memory" or not set(warnings) <= set(clean.errors.split("\n")):
        return f"status {outcome.status}: {outcome.errors[-300:]}"
    if outcome.files and outcome.files != clean.files:
        return f"left {list(outcome.files)}"
    printed = outcome.output
    if is_json and printed:
        document = json.loads(printed)
        if document["error"]["code"] != "no_memory" or "complete" in document:
            return printed[-300:]
        printed = printed[:printed.rindex(',"error":')].removesuffix("]")
    return None if clean.output.startswith(printed) else "printed " + printed[-300:]


@pytest.mark.parametrize("arguments", [
    ("inspect", DEBUG, "--json"),
    ("inspect", LINES, "--full"),
    ("inspect", HANG),
    ("inspect", FIXTURES / "host-notes-2.core", "--json"),
    ("bt", "packed.gz"),
    ("shrink", LINES, "-o", "small.core"),
    ("pack", LINES, "-o", "packed.lz4"),
    ("triage", STAGED / "trap-bare.core", ROOT / "README", "-j1", "--json"),
    ("shell", LINES),
    ("report", LINES, "-o", "page.html"),
], ids=lambda arguments: " ".join(os.path.basename(word) for word in arguments[:2]))
def test_a_command_answers_in_full_or_says_no_memory(tmp_path, arguments):
    (tmp_path / "packed.gz").write_bytes(gzip.compress(LINES.read_bytes()))
    words = [tmp_path / word if word == "packed.gz" else word for word in arguments]
    # libarchive aborts if a lack of memory begins, and lasts, after we have made sure of room for it.
    meets_libarchive = words[0] in ("bt", "triage")
    clean, outcomes = trials(tmp_path, PROGRAM, *words, typed=b"bt\nprint threadIdx.x + 1\nbt\n",
                             may_last=not meets_libarchive, every=12 if words[0] == "report" else 1)
    flaws = {span: flaw_of(outcome, clean, "--json" in words) for span, outcome in outcomes if outcome != clean}
    assert len(flaws) > 5
    assert not any(flaws.values()), "\n".join(f"{span}: {flaw}" for span, flaw in flaws.items() if flaw)


def test_a_disassembler_s_listing_is_not_lost_in_silence(tmp_path):
    tool = tmp_path / "nvdisasm"
    tool.write_text('#!/bin/sh\nprintf "/*%x*/ LISTED ;\\n" "$4"\n')
    tool.chmod(0o755)
    clean, outcomes = trials(tmp_path, PROGRAM, "disasm", LINES, env={**os.environ, "PATH": tmp_path})
    flaws = {span: flaw_of(outcome, clean, False) for span, outcome in outcomes if outcome != clean}
    assert "LISTED" in clean.output and not any(flaws.values()), flaws


def reports_of(outcome, folder):
    for name, content in outcome.files.items():
        if name.endswith(".core"):
            (folder / "left.core").write_bytes(content)
            yield answer("inspect", folder / "left.core", status=(0, 3))


def test_run_keeps_the_core_and_says_what_it_lacks(tmp_path):
    clean, outcomes = trials(tmp_path, PROGRAM, "run", stand_in.program(), "train", status=134, may_last=False,
                             env=stand_in.environment(), every=3)
    [whole], met = reports_of(clean, tmp_path), 0
    for span, outcome in outcomes:
        is_told = any(outcome.errors.count(words) > clean.errors.count(words)
                      for words in ("out of memory", "allocate memory", "warning"))
        met += is_told
        if not outcome.output:  # the program never started
            assert outcome.status == 125 and is_told, (span, outcome.errors)
            continue
        [report] = list(reports_of(outcome, tmp_path)) or pytest.fail(f"{span} left no core: {outcome[:3]}")
        assert outcome.status == 134 or outcome.status == 125 and is_told, (span, outcome.errors)
        assert report["signature"] == whole["signature"], (span, outcome.errors)
        assert is_told or report["faults"][0]["access"]["findings"][0]["text"] == (
            whole["faults"][0]["access"]["findings"][0]["text"]), (span, outcome.errors)
    assert met > 5


@pytest.fixture(scope="module")
def two_handles(tmp_path_factory):
    return stand_in.compile_host(tmp_path_factory.mktemp("host") / "two_handles", stand_in.SOURCES / "two_handles.c",
                                 *library_flags())


def calls_of(outcome, handle):
    return [line.split(" ", 2)[1:] for line in outcome.output.splitlines() if line.startswith(handle)]


@pytest.mark.parametrize("arguments", [("read", DEBUG), ("write", "0", "1")], ids=lambda arguments: arguments[0])
def test_a_failure_spoils_only_its_own_handle(tmp_path, two_handles, arguments):
    clean, outcomes = trials(tmp_path, two_handles, *arguments, may_last=False)
    assert all(code == "0" for code, _ in calls_of(clean, "0")), clean.output
    spoilt = 0
    for span, outcome in outcomes:
        assert outcome.status == 0, (span, outcome.errors)
        failed = [handle for handle in "01" if calls_of(outcome, handle) != calls_of(clean, handle)]
        assert len(failed) <= 1, span
        assert outcome.files == {name: content for name, content in clean.files.items() if name not in failed}, span
        for handle in failed:
            spoilt += 1
            calls = calls_of(outcome, handle)
            sound = calls.index([str(NO_MEMORY), ""])
            assert calls == calls_of(clean, handle)[:sound] + [calls[sound]] * (len(calls) - sound), span
    assert spoilt > 10
