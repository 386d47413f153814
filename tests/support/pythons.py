"""Python programs on the stand-in driver, and the interpreters to run them with."""
import json
import os
import sys
import textwrap

from . import stand_in
from .command import answer

INTERPRETERS = os.environ.get("CUDBG_CORE_PYTHONS", sys.executable).split(":")

# An installed package. ctypes lets go of the GIL around each call. mark() makes an allocation whose size is a serial
# number, and notes Python's own account of the frames that made it.
PACKAGE = """import itertools, json, os, sys
from ctypes import CDLL, addressof, byref, c_size_t, c_uint64, c_void_p
cuda, address, serials = CDLL(DRIVER), c_uint64(), itertools.count(1)
def note(frame):
    frames, size = [], next(serials)
    while frame:
        code = frame.f_code
        frames.append([getattr(code, "co_qualname", code.co_name), code.co_filename, frame.f_lineno or None])
        frame = frame.f_back
    os.write(NOTES, json.dumps([os.getpid(), size, frames]).encode() + b"\\n")
    return c_size_t(size)
def mark(driver=cuda):
    driver.cuMemAlloc_v2(byref(c_uint64()), note(sys._getframe()))
def allocate():
    cuda.cuInit(0)
    cuda.cuMemAlloc_v2(byref(address), c_size_t(1 << 20))
def free():
    cuda.cuMemFree_v2(address)
def launch():
    cuda.cuLaunchKernel(c_size_t(1), 1, 1, 1, 256, 1, 1, 0, None, (c_void_p * 2)(*2 * [addressof(address)]), None)
def wait():
    cuda.cuCtxSynchronize()
def crash():
    allocate(), launch(), wait()
"""


def write_program(folder, source, name="train.py"):
    """Gives its path, and the settings under which it finds the package `gpu`."""
    packages = folder / "site-packages"
    packages.mkdir(exist_ok=True)
    (packages / "gpu.py").write_text(
        f"import os; DRIVER = {str(stand_in.driver())!r}; "
        f"NOTES = os.open({str(folder / 'frames')!r}, os.O_WRONLY | os.O_CREAT | os.O_APPEND)\n" + PACKAGE)
    (folder / name).write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
    return folder / name, {"PYTHONPATH": str(packages), "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}


def capture(folder, source, *command, name="train.py", **more):
    script, settings = write_program(folder, source, name)
    return stand_in.capture(folder, command=[*command, script], **settings, **more)


def python_frames(event):
    return [[frame["function"], frame["file"], frame["line"]] for frame in event["frames"]
            if frame["language"] == "python"]


def compare_marks(core):
    """Each mark of the core's process must have the frames that Python gave. Returns those."""
    pid = answer("inspect", core)["process"]["pid"]
    notes = map(json.loads, (core.parents[1] / "frames").read_text().splitlines())
    expected = {size: frames[:256] for owner, size, frames in notes if owner == pid}
    recorded = {row["size"]: python_frames(row["made"]) for row in answer("maps", core)["ranges"]}
    for size, frames in expected.items():
        assert recorded[size] == frames
    return list(expected.values())
