"""What the recorder adds to a call, on the stand-in driver."""
import statistics
import subprocess

from support import pythons, stand_in
from support.command import BUILD, text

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

    return "".join(f"{hooked - plain:9,.0f} ns" for hooked, plain in zip(medians(), medians("--no-record")))


def main():
    print(f"{'threads':>7}{'launch':>12}{'allocation':>12}{'free':>12}   (added by the recorder)")
    for threads in (1, 2, 8):
        print(f"{threads:7}" + added_by_recorder(stand_in.program("hook_cost"), threads), flush=True)
    library = stand_in.program("hook_cost", "-shared", "-fPIC")
    for python in pythons.INTERPRETERS:
        version = subprocess.check_output([python, "-V"], text=True).strip()
        print(f"{version:15}{added_by_recorder(python, '-c', DEEP, library)}   (a launch 50 frames deep)", flush=True)
