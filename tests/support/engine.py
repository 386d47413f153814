"""The stand-in driver with a debugger engine: NVIDIA's libcudacore, from the source in CUDA_GDB_SOURCE."""
import functools
import os
import re
import subprocess
import tempfile
from pathlib import Path

from . import stand_in
from .command import run

CRASH, HANG, CRAWL, LATE, NOT_SUPPORTED = -1, -2, -3, -4, 0x2E


@functools.cache
def built():
    """The temporary folder of that libcuda, and the names of its table's slots."""
    temporary = tempfile.TemporaryDirectory()
    folder = Path(temporary.name)
    [archive] = Path(os.environ["CUDA_GDB_SOURCE"]).glob("extras/cuda-gdb-13.0*.tar.gz")
    subprocess.run(["tar", "-xf", archive, "-C", folder, "--strip-components=1", "--wildcards", "*/libcudacore/*",
                    "*/include/cuda*.h"], check=True)
    stand_in.build_driver(folder, "-O2", "-w", f"-I{folder}/include", stand_in.SOURCES / "engine.c",
                          *(folder / "libcudacore").glob("*.c"))
    table = (folder / "include/cudadebugger.h").read_text().split("struct CUDBGAPI_st {")[1]
    return temporary, re.findall(r"CUDBGResult\s*\(\*(\w+)\)", table)


def environment(folder, core, kernel="fault", fail=None, **more):
    """`fail` is a call's name, what it does, and after how many good calls."""
    temporary, slots = built()
    if fail:
        more["STAND_IN_FAIL"] = f"{slots.index(fail[0])} {fail[1]} {fail[2] if fail[2:] else 0}"
    return stand_in.environment(kernel, LD_LIBRARY_PATH=temporary.name, STAND_IN_CORE=str(core),
                                STAND_IN_LOG=str(folder / "engine.log"), **more)


def attend(folder, core, *options, steps=(), status=134, command=None, **settings):
    """The result of the run, with its `cores` and the engine's `log`."""
    result = run("run", "--collector", "api", "-o", folder / "cores", *options, "--",
                 *(command or [stand_in.program(), "train", *steps]), status=status,
                 env=environment(folder, core, **settings))
    result.cores = sorted((folder / "cores").iterdir())
    result.log = (folder / "engine.log").read_text() if (folder / "engine.log").exists() else ""
    return result


def collect(folder, core, *options, **settings):
    [collected] = attend(folder, core, *options, **settings).cores
    return collected
