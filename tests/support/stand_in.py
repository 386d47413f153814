"""The stand-in libcuda of tests/driver, the programs that use it, and cores for it to write."""
import functools
import os
import struct
import subprocess

from . import snippets
from .command import BUILD, ROOT, run

SOURCES = ROOT / "tests/driver"
FOLDER = BUILD / "stand-in" / os.environ.get("PYTEST_XDIST_WORKER", "")
FIRST, SECOND, FAULTING = (0x5EED00005EED0000 + i for i in range(3))
LINK = [f"-L{FOLDER}", "-l:libcuda.so.1", f"-Wl,-rpath,{FOLDER}"]


def compile_host(output, *arguments, compiler="cc"):
    output.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([compiler, "-D_GNU_SOURCE", "-g", "-O1", "-pthread", "-o", output, *arguments], check=True)
    return output


def build_driver(folder, *more):
    return compile_host(folder / "libcuda.so.1", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1,-Bsymbolic,-z,nodelete",
                        *(SOURCES / name for name in ("driver.c", "dump.c", "runtime_tables.c")), *more)


@functools.cache
def driver():
    return build_driver(FOLDER)


@functools.cache
def program(name="trainer", *flags):
    driver()
    return compile_host(FOLDER / (name + "".join(flags)), SOURCES / f"{name}.c", *flags, *LINK, "-ldl")


def line_of(comment, source="trainer.c"):
    lines = (SOURCES / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith("// " + comment))


def marked_snippet(is_hang=False):
    """The stand-in turns its marks into the values of a launch."""
    snippet = snippets.Snippet(*([snippets.LOAD_VOLATILE, snippets.branch(-2)] if is_hang else [snippets.LOAD]))
    snippet.grid.parameters = struct.pack("<QQi", FIRST, SECOND, 12)
    if is_hang:
        snippet.add_warp(0)
    else:
        snippet.add_fault(lambda lane: FAULTING)
    return snippet


@functools.cache
def template(kernel):
    (FOLDER / kernel).mkdir(parents=True, exist_ok=True)
    return marked_snippet(kernel == "hang").save(FOLDER / kernel)


def environment(kernel="fault", offset=0, **more):
    inherited = {name: value for name, value in os.environ.items() if "RANK" not in name and "SLURM" not in name}
    return {**inherited, "STAND_IN_KERNEL": kernel, "STAND_IN_CORE": str(template(kernel)),
            "STAND_IN_OFFSET": str(offset), **more}


def capture(folder, *steps, options=(), command=None, **settings):
    """The one core of a run that faults."""
    run("run", "-o", folder / "cores", *options, "--", *(command or [program(), *steps]), status=134,
        env=environment(**settings))
    [core] = (folder / "cores").iterdir()
    return core
