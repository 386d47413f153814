"""Stages the cores in samples/staged and tests/fixtures. Run it with `make stage`."""
import shutil
from pathlib import Path

from support import toolkit
from support.command import FIXTURES, ROOT, STAGED
from support.library import write_core

from .launch import Launch
from .launches import LATE_STOP, LAUNCHES, PLANTED

# The debug information names this folder.
SOURCES = Path("/tmp/cudbg-core/samples")
BUILDS = {"debug": ["-G"], "lineinfo": ["-lineinfo"], "bare": []}


def stage(name, build, launch, path, *flags, distance=16):
    cubin = toolkit.compile_cubin(SOURCES / f"{name}.cu", 90, *BUILDS[build], *flags)
    state = Launch(cubin, *launch).run(distance).core(with_memory=build == "debug")
    write_core(state, path, "staged, not by a driver")
    print(path.relative_to(ROOT))
    return cubin


def main():
    SOURCES.mkdir(parents=True, exist_ok=True)
    for source in [*ROOT.glob("samples/*.cu"), ROOT / "samples/sample.h", *ROOT.glob("tests/kernels/*.cu")]:
        shutil.copy(source, SOURCES)
    for name, launch in LAUNCHES.items():
        for build in BUILDS:
            cubin = stage(name, build, launch, STAGED / f"{name}-{build}.core")
            if name == "bad_address" and build != "bare":
                shutil.copy(cubin, FIXTURES / f"{name}-{build}.cubin")
    stage("planted", "debug", PLANTED, FIXTURES / "planted.core")
    shutil.copy(toolkit.compile_cubin(SOURCES / "calls.cu", 100, "-lineinfo"), FIXTURES / "calls-lineinfo.cubin")
    for distance in (0x40, 0x300, 0xC50):
        stage("late_stop", "lineinfo", LATE_STOP, STAGED / f"late_stop-{distance:#x}.core", "-DKEEPS_ADDRESS",
              distance=distance)
    stage("late_stop", "lineinfo", LATE_STOP, STAGED / "late_stop-overwritten.core", distance=0xC50)


main()
