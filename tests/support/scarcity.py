"""Runs a command again and again, with one allocation after another failing.

Of the allocations that come by the same calls, only the first is failed. With CUDBG_CORE_EVERY_ALLOCATION set, all are.
"""
import functools
import os
import shutil
import subprocess
from collections import namedtuple

from . import stand_in

FOR_GOOD = 10**12
Outcome = namedtuple("Outcome", "status output errors files")


@functools.cache
def allocator():
    return stand_in.compile_host(stand_in.FOLDER / "scarce_memory.so", "-shared", "-fPIC",
                                 stand_in.SOURCES / "scarce_memory.c", "-ldl")


def trials(scratch, *command, typed=b"", may_last=True, status=0, env=os.environ, every=1):
    """The clean outcome of a command, and a generator of those with failures."""
    folder, log = scratch / "output", scratch / "log"

    def attempt(**settings):
        # libdwarf and json-c leak when they run out.
        environment = {**env, "LD_PRELOAD": allocator(), "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
                       **{f"SCARCE_{name.upper()}": str(value) for name, value in settings.items()}}
        folder.mkdir()
        result = subprocess.run(list(map(str, command)), input=typed, capture_output=True, cwd=folder, env=environment,
                                timeout=300)
        files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        shutil.rmtree(folder)
        return Outcome(result.returncode, result.stdout.decode(), result.stderr.decode(), files)

    clean = attempt(log=log)
    assert clean.status == status, clean.errors
    rows = [line.split() for line in log.read_text().splitlines()]
    firsts = {callers: number for number, callers in reversed(rows)}.values()
    numbers = (sorted(int(row[0]) for row in rows) if "CUDBG_CORE_EVERY_ALLOCATION" in os.environ
               else sorted(map(int, firsts))[::every])
    # Memory may come back, or stay away.
    spans = [(n, n) for n in numbers] + [(n, FOR_GOOD) for n in numbers[::5] if may_last]
    return clean, ((span, attempt(first=span[0], last=span[1])) for span in spans)
