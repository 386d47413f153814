"""The ways in which a process gets its interpreter, and interpreters that the recorder does not know."""
import os
import subprocess
from pathlib import Path

import pytest

from support import pythons, stand_in
from support.command import answer, first_fault

PROGRAM = "import gpu\ndef step():\n    gpu.mark()\nstep()\ngpu.crash()\n"
LINKED = """int Py_BytesMain(int count, char **words);
int main(int count, char **words) {
    return Py_BytesMain(count, words);
}
"""
# The recorder has looked for an interpreter before this one is loaded, in private. There ctypes cannot be imported.
LATE = """#include <dlfcn.h>
#include <stdlib.h>
#include "driver.h"
#define PYTHON(name) ((void *(*)())dlsym(python, #name))
static void *python;
static void *crash(void *module, void *none) {
    device_pointer address;
    cuMemAlloc_v2(&address, 64);
    cuLaunchKernel(1, 1, 1, 1, 256, 1, 1, 0, 0, (void *[]){&address, &address}, NULL);
    exit(cuCtxSynchronize());
}
int main(int count, char **words) {
    static struct { const char *name; void *call; long flags; void *text; } method = {"crash", crash, 4};
    cuInit(0);
    python = dlopen(words[1], RTLD_NOW | RTLD_LOCAL);
    cuInit(0);
    PYTHON(Py_Initialize)();
    PYTHON(PySys_SetObject)("crash", PYTHON(PyCFunction_NewEx)(&method, NULL, NULL));
    PYTHON(PyRun_SimpleString)("import sys\\ndef step():\\n    sys.crash()\\nstep()");
}
"""


def home_and_library(python):
    home = Path(python).parents[1]
    return home, next(home.glob("lib/libpython3.*.so.1.0"))


def own_frames(core):
    [launch] = first_fault(core)["launch"]["candidates"]
    return [(frame["function"], frame["line"]) for frame in launch["frames"] if not frame["library"]]


def build(folder, source, *flags):
    (folder / "main.c").write_text(source)
    return stand_in.compile_host(folder / "main", "-O0", folder / "main.c", *flags)


@pytest.mark.parametrize("python", pythons.INTERPRETERS)
def test_a_shared_library(tmp_path, python):
    assert "libpython" not in subprocess.check_output(["ldd", python], text=True), "the other tests use a static one"
    home, library = home_and_library(python)
    program = build(tmp_path, LINKED, library, f"-Wl,-rpath,{library.parent}")
    core = pythons.capture(tmp_path, PROGRAM, program, PYTHONHOME=str(home))
    assert len(pythons.compare_marks(core)) == 1 and own_frames(core) == [("<module>", 5), ("main", 3)]


@pytest.mark.parametrize("python", pythons.INTERPRETERS)
def test_a_library_that_is_loaded_late(tmp_path, python):
    home, library = home_and_library(python)
    stand_in.driver()
    program = build(tmp_path, LATE, "-std=gnu11", f"-I{stand_in.SOURCES}", *stand_in.LINK, "-ldl")
    core = stand_in.capture(tmp_path, command=[program, library], PYTHONHOME=str(home))
    assert own_frames(core) == [("crash", 9), ("step", 3), ("<module>", 4), ("main", 19)]


@pytest.mark.parametrize("python, name", [
    entry.split("=") for entry in os.environ["CUDBG_CORE_UNKNOWN_PYTHONS"].split(":")])
def test_an_unknown_interpreter_gets_native_frames_and_a_note(tmp_path, python, name):
    report = answer("inspect", pythons.capture(tmp_path, PROGRAM, python))
    [warning] = report["warnings"]
    assert warning.startswith(f"host stacks have no Python frames: the process ran {name}")
    [launch] = report["faults"][0]["launch"]["candidates"]
    assert {frame["language"] for frame in launch["frames"]} == {"native"} and not launch["site"]
