"""Stages the cores in samples/staged and tests/fixtures. Run it with `make stage`."""
import shutil
from pathlib import Path

from support import toolkit
from support.command import FIXTURES, ROOT, STAGED
from support.library import write_core

from .launch import Launch
from .launches import LAUNCHES, PLANTED

# The debug information names this folder.
SOURCES = Path("/tmp/cudbg-core/samples")
BUILDS = {"debug": ["-G"], "lineinfo": ["-lineinfo"], "bare": []}


def stage(name, build, launch, path):
    cubin = toolkit.compile_cubin(SOURCES / f"{name}.cu", 90, *BUILDS[build])
    write_core(Launch(cubin, *launch).run().core(with_memory=build == "debug"), path, "staged, not by a driver")
    print(path.relative_to(ROOT))
    return cubin


def main():
    SOURCES.mkdir(parents=True, exist_ok=True)
    for source in [*ROOT.glob("samples/*.cu"), ROOT / "samples/sample.h", ROOT / "tests/kernels/planted.cu"]:
        shutil.copy(source, SOURCES)
    for name, launch in LAUNCHES.items():
        for build in BUILDS:
            cubin = stage(name, build, launch, STAGED / f"{name}-{build}.core")
            if name == "bad_address" and build != "bare":
                shutil.copy(cubin, FIXTURES / f"{name}-{build}.cubin")
    stage("planted", "debug", PLANTED, FIXTURES / "planted.core")


main()
