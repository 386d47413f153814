"""What the recorder adds to a call, on the stand-in driver."""
import statistics
import subprocess

from support import pythons, stand_in
from support.command import BUILD, text

from .measuring import row, table

# Fifty functions, each in a file of its own with a path as long as a package's, and 20 lines before its call.
DEEP = r"""
import ctypes, sys
call = ctypes.CDLL(sys.argv[1]).launch_cost
call.restype = ctypes.c_double
for depth in range(49):
    scope = {"inner": call}
    source = f"def forward_of_layer_{depth}(x=1):\n" + "    x = (x * 3 + len(str(x))) % 7\n" * 20 + "    return inner()"
    exec(compile(source, f"/opt/conda/envs/train/lib/python3/site-packages/models/layers/m{depth}.py", "exec"), scope)
    call = scope[f"forward_of_layer_{depth}"]
print(call())
"""


def added_by_recorder(*command):
    def medians(*options):
        runs = [text("run", "-o", BUILD / "bench", *options, "--", *command).split() for _ in range(5)]
        return [statistics.median(map(float, column)) for column in zip(*runs)]

    return [f"{hooked - plain:,.0f} ns" for hooked, plain in zip(medians(), medians("--no-record"))]


def main():
    table("The recorder", "Threads", "Launch", "Allocation", "Free")
    for threads in (1, 2, 8):
        row(threads, *added_by_recorder(stand_in.program("hook_cost"), threads))
    table("The recorder, under Python", "Interpreter", "A launch 50 frames deep")
    library = stand_in.program("hook_cost", "-shared", "-fPIC")
    for python in pythons.INTERPRETERS:
        row(subprocess.check_output([python, "-V"], text=True).strip(), *added_by_recorder(python, "-c", DEEP, library))
