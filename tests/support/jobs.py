"""Jobs under run and trigger: starting them, waiting on them, and launchers that behave as torchrun does."""
import contextlib
import functools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from . import stand_in
from .command import BUILD, PROGRAM
from .stand_in import environment, program

ARMED = {"CUDA_ENABLE_USER_TRIGGERED_COREDUMP": "1"}
GOES_ON = {"CUDA_COREDUMP_GENERATION_FLAGS": "skip_abort"}
RECORDER = "libcudbg-core-recorder.so"
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


def start(*arguments, **how):
    return subprocess.Popen([PROGRAM, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                            text=True, **how)


@contextlib.contextmanager
def group(*command, **how):
    """A job in a process group of its own, of which nothing outlives the test."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          start_new_session=True, **how) as job:
        try:
            yield job
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)


@contextlib.contextmanager
def hanging(folder, **settings):
    """The pid of a CUDA process that was not started by run."""
    with group(program(), "train", cwd=folder, env=environment("hang", **settings)) as job:
        yield launched_pid(job)


def launched_pid(process):
    return int(process.stdout.readline().split()[1])


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]
    except OSError:
        return "Z"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def until(condition):
    """The same in a shell, which goes on after ten seconds."""
    return f"for _ in $(seq 200); do {condition} && break; sleep 0.05; done"


def ranks(*kernels, before=""):
    """A launcher that kills the other ranks when one ends. They know its pid as LAUNCHER."""
    starts = [f"RANK={rank} STAND_IN_KERNEL={kernel} STAND_IN_CORE={stand_in.template(kernel)} "
              f"{before} {program()} train &" for rank, kernel in enumerate(kernels)]
    return ["bash", "-c", "export LAUNCHER=$$; " + " ".join(starts) + " wait -n; kill -9 $(jobs -p); wait"]


@functools.cache
def poor_file_system():
    """Settings under which there are no links, no RENAME_NOREPLACE and no locks."""
    library = stand_in.compile_host(stand_in.FOLDER / "poor_file_system.so", "-shared", "-fPIC",
                                    stand_in.SOURCES / "poor_file_system.c")
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


@contextlib.contextmanager
def public_copy(*more):
    """A folder that any user can enter, with the command, the trainer and those files."""
    with tempfile.TemporaryDirectory() as folder:
        for path in PROGRAM, BUILD / RECORDER, program(), *more:
            shutil.copy(path, folder)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        yield Path(folder)
