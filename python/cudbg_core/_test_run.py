"""Runs pytest under `cudbg-core run`, and matches the cores that it leaves with its tests."""
from __future__ import annotations

import json
import math
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Sequence

from . import _install
from ._command import ask
from ._errors import Error

OPTION = "--cudbg-core"
LOG_FOLDER_VARIABLE = "CUDBG_CORE_TEST_LOGS"
JOB_PREFIX = "pytest "
UNKNOWN_TEST = "an unknown test"
START_PYTEST = "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); import pytest; sys.exit(pytest.main())"


class StepLog:
    """What one pytest process did when. It is on disk before each test, since the process may never end well."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / str(os.getpid())
        self.file = self.path.open("ab", buffering=0)
        # The cores of the programs that its tests start then name it too, unless a scheduler names the job.
        os.environ["CUDBG_CORE_JOB"] = job_of(self.path)

    def begin(self, step: str) -> None:
        # Tests often replace time.time.
        self.file.write(json.dumps([time.clock_gettime(time.CLOCK_REALTIME), step]).encode() + b"\n")


def job_of(log: Path) -> str:
    return f"{JOB_PREFIX}{log.parent.name}-{log.name}"


@dataclass
class Timeline:
    pid: int
    job: str
    steps: list[tuple[float, str]]

    @staticmethod
    def read(log: Path) -> Timeline:
        return Timeline(int(log.name), job_of(log), [json.loads(line) for line in log.read_text().split("\n")[:-1]])

    def step_at(self, moment: float) -> str | None:
        return next((step for began, step in reversed(self.steps) if began <= moment), None)


def moment_of(call: dict[str, Any]) -> float:
    whole, fraction = call["time"].rstrip("Z").split(".")
    return datetime.fromisoformat(whole + "+00:00").timestamp() + float("." + fraction)


def steps_at(timelines: list[Timeline], moment: float) -> str:
    return " or ".join(sorted({step for timeline in timelines if (step := timeline.step_at(moment))}))


def describe(core: Path, timelines: list[Timeline]) -> list[str]:
    """Nothing for a core that another test run has put into the same folder."""
    report = ask("inspect", "--", core)
    process = report["process"] or {}
    job = process.get("job") or ""
    own = [one for one in timelines if one.pid == process.get("pid")]
    family = own or [one for one in timelines if one.job == job]
    if process.get("host") not in (None, socket.gethostname()) or job.startswith(JOB_PREFIX) and not family:
        return []
    family = family or timelines
    # A pytest process ends with its dump. Another one is placed by its last call to the driver.
    calls = ask("history", "--", core)["calls"] if process.get("recorded") and not own else []
    running = steps_at(family, math.inf if own else moment_of(calls[-1]) if calls else 0)
    lines = [running + ("" if own else ", in a process that it started") if running else UNKNOWN_TEST,
             f"  {report['verdict']}: {report['summary']}"]
    launch = report["faults"][0]["launch"] if report["faults"] else None
    if launch and [site["calls"] for site in launch["candidates"]] == [1]:
        launching = steps_at(family, moment_of(launch["candidates"][0]))
        if launching not in ("", running):
            lines.append(f"  its kernel was {'' if launch['match'] == 'unique' else 'likely '}launched in {launching}")
    return [*lines, f"  {core}"]


def cores_in(folder: Path) -> set[Path]:
    return {path for pattern in ("*.core*", ".incoming-*/**/*.core*") for path in folder.glob(pattern)}


def with_attached_folder(arguments: Sequence[str]) -> list[str]:
    """pytest would take a word that names an existing folder for tests, and look for its settings from there."""
    words = [str(word) for word in arguments]
    while OPTION in words[:-1]:
        at = words.index(OPTION)
        words[at:at + 2] = [f"{OPTION}={words[at + 1]}"]
    return words


def wait_for(command: list[str], environment: dict[str, str]) -> int:
    """A terminal's Ctrl-C reaches the tests by itself."""
    with subprocess.Popen(command, env=environment, close_fds=False) as job:
        earlier = {}
        if threading.current_thread() is threading.main_thread():
            earlier[signal.SIGINT] = signal.signal(signal.SIGINT, signal.SIG_IGN)
            earlier[signal.SIGTERM] = signal.signal(signal.SIGTERM, lambda number, _: job.send_signal(number))
        status = job.wait()
        for number, handler in earlier.items():
            signal.signal(number, handler)
    return status if status >= 0 else 128 - status


def supervise(folder: str, arguments: Sequence[str]) -> int:
    earlier = cores_in(Path(folder))
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    with tempfile.TemporaryDirectory(prefix="cudbg-core-") as logs:
        status = wait_for([str(_install.command()), "run", "-o", folder, "--", sys.executable, *flags, "-c",
                           START_PYTEST, json.dumps(sys.path), *with_attached_folder(arguments)],
                          {**os.environ, LOG_FOLDER_VARIABLE: logs})
        timelines = [Timeline.read(log) for log in Path(logs).iterdir()]
    lines = []
    for core in sorted(cores_in(Path(folder)) - earlier):
        try:
            lines += describe(core, timelines)
        except Error as error:
            lines += [UNKNOWN_TEST, f"  unreadable: {error}", f"  {core}"]
    if lines:
        print("\n" + " GPU core dumps ".center(80, "="))
    for line in lines:
        print("".join(letter if letter.isprintable() else "?" for letter in line))
    return status
