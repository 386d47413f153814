"""Allocations fail in turn. Each run gives what a clean one does, or no_memory and nothing false.

Of the allocations that come by the same calls, only the first is failed. With CUDBG_CORE_EVERY_ALLOCATION set, all are.
"""
import gzip
import json
import os
import re
import subprocess
from collections import namedtuple

import pytest

from support import stand_in
from support.command import BUILD, FIXTURES, PROGRAM, ROOT, STAGED

DEBUG, LINES, HANG = (STAGED / f"{name}.core" for name in ("bad_address-debug", "assert-lineinfo", "hang-bare"))
NO_MEMORY = 1
FOR_GOOD = 10**12
Outcome = namedtuple("Outcome", "status output errors files")


@pytest.fixture(scope="module")
def allocator(tmp_path_factory):
    return stand_in.compile_host(tmp_path_factory.mktemp("scarce") / "scarce_memory.so", "-shared", "-fPIC",
                                 stand_in.SOURCES / "scarce_memory.c", "-ldl")


@pytest.fixture
def trials(allocator, tmp_path):
    """Gives the clean outcome of a command, and a generator of those with failures."""
    folder, log = tmp_path / "output", tmp_path / "log"
    folder.mkdir()

    def attempt(command, typed, **settings):
        # libdwarf and json-c leak when they run out.
        environment = {**os.environ, "LD_PRELOAD": allocator, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
                       **{f"SCARCE_{name.upper()}": str(value) for name, value in settings.items()}}
        result = subprocess.run(list(map(str, command)), input=typed, capture_output=True, cwd=folder, env=environment,
                                timeout=300)
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        for name in files:
            (folder / name).unlink()
        return Outcome(result.returncode, result.stdout.decode(), result.stderr.decode(), files)

    def trials(*command, typed=b"", may_last=True):
        clean = attempt(command, typed, log=log)
        assert clean.status == 0, clean.errors
        rows = [line.split() for line in log.read_text().splitlines()]
        firsts = {callers: number for number, callers in reversed(rows)}.values()
        numbers = sorted(map(int, [row[0] for row in rows] if "CUDBG_CORE_EVERY_ALLOCATION" in os.environ else firsts))
        # Memory may come back, or stay away.
        spans = [(n, n) for n in numbers] + [(n, FOR_GOOD) for n in numbers[::5] if may_last]
        return clean, ((span, attempt(command, typed, first=span[0], last=span[1])) for span in spans)
    return trials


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
], ids=lambda arguments: " ".join(os.path.basename(word) for word in arguments[:2]))
def test_a_command_answers_in_full_or_says_no_memory(trials, tmp_path, arguments):
    (tmp_path / "packed.gz").write_bytes(gzip.compress(LINES.read_bytes()))
    words = [tmp_path / word if word == "packed.gz" else word for word in arguments]
    # libarchive aborts if a lack of memory begins, and lasts, after we have made sure of room for it.
    meets_libarchive = words[0] in ("bt", "triage")
    clean, outcomes = trials(PROGRAM, *words, typed=b"bt\nprint threadIdx.x + 1\nbt\n", may_last=not meets_libarchive)
    flaws = {span: flaw_of(outcome, clean, "--json" in words) for span, outcome in outcomes if outcome != clean}
    assert len(flaws) > 5
    assert not any(flaws.values()), "\n".join(f"{span}: {flaw}" for span, flaw in flaws.items() if flaw)


@pytest.fixture(scope="module")
def two_handles(tmp_path_factory):
    sanitizers = re.findall(r"-fsanitize=\S+", re.search(r"(?m)^CFLAGS = .*", (BUILD / "Makefile").read_text())[0])
    return stand_in.compile_host(tmp_path_factory.mktemp("host") / "two_handles", stand_in.SOURCES / "two_handles.c",
                                 *sanitizers, f"-I{ROOT}/include", f"-L{BUILD}/.libs", f"-Wl,-rpath,{BUILD}/.libs",
                                 "-lcudbg-core")


def calls_of(outcome, handle):
    return [line.split(" ", 2)[1:] for line in outcome.output.splitlines() if line.startswith(handle)]


@pytest.mark.parametrize("arguments", [("read", DEBUG), ("write", "0", "1")], ids=lambda arguments: arguments[0])
def test_a_failure_spoils_only_its_own_handle(trials, two_handles, arguments):
    clean, outcomes = trials(two_handles, *arguments, may_last=False)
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
