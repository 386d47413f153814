"""Time limits that run out when a test says so, however busy the machine is."""
import functools
import os
import tempfile
from pathlib import Path

from . import stand_in
from .command import PROGRAM
from .jobs import group, launched_pid

LIMIT = "1h"  # no test lasts so long, and a skip is longer


@functools.cache
def library():
    return stand_in.compile_host(stand_in.FOLDER / "skipping_clock.so", "-shared", "-fPIC",
                                 stand_in.SOURCES / "skipping_clock.c", "-ldl")


class Clock:
    """A command that has `settings` in its environment finds LIMIT past once `skip` is called."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.file = Path(self.folder.name) / "skip"
        self.settings = {"LD_PRELOAD": str(library()), "SKIPPING_CLOCK": str(self.file),
                         "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}

    def skip(self):
        self.file.touch()


def time_out(*arguments, env, launches=1, **how):
    """`run --timeout`, whose time is up when that many kernels are launched. The job has `pids` and `errors`."""
    clock = Clock()
    with group(PROGRAM, "run", "--timeout", LIMIT, *arguments, env={**env, **clock.settings}, **how) as job:
        job.pids = [launched_pid(job) for _ in range(launches)]
        clock.skip()
        job.errors = job.communicate(timeout=300)[1]
    assert job.returncode == 124 and "Sanitizer" not in job.errors, job.errors
    return job
