"""One core, beside cuda-gdb."""
from support.command import PROGRAM

from .cores import saved
from .measuring import inspect, measure, peer, row, table


def main():
    table("One core", "Core", "cuda-gdb", "`inspect`", "`stacks`", "`devices`")
    for name in ("full", "light", "hard", "huge", "random"):
        core = saved(name)
        row(name, peer(name), inspect(core).beside(peer(name)),
            measure([PROGRAM, "stacks", core], 21, "at fault").beside(peer(name)),
            measure([PROGRAM, "devices", core], 21, "270,336"))
