"""watch over every thread of a full GPU, beside inspect."""
from support.command import PROGRAM, answer

from .cores import saved
from .measuring import duration, inspect, measure, row, table

DISTINCT = "threadIdx.x + blockIdx.x * blockDim.x"


def watch(title, name, expected, *ways):
    """One row, with the range over the ways."""
    usual = inspect(saved(name)).seconds
    costs = [measure([PROGRAM, "watch", saved(name), *options], 5, expected) for options in ways]
    ends = sorted({min(costs).seconds, max(costs).seconds})
    row(title, " to ".join(map(duration, ends)), " to ".join(f"{seconds / usual:.1f}" for seconds in ends),
        f"{max(cost.megabytes for cost in costs):.0f} MB")


def main():
    table("watch", "Expression", "Time", "Times `inspect`", "Memory")
    variables = [[v["name"]] for v in answer("bt", saved("full"))["frames"][-1]["variables"] if v["state"] == "known"]
    watch(f"each of the kernel's {len(variables)} variables", "full", "distinct", *variables)
    watch("the same, on the random core", "random", "distinct", *variables)
    watch("one that differs in every thread", "full", "all 270,336", [DISTINCT])
    watch("the same, with `--json`", "full", "values", [DISTINCT, "--json"])
    watch("the same, with `--csv`", "full", "known", [DISTINCT, "--csv"])
    watch("the same, with `--where`", "full", "distinct", [DISTINCT, "--where", "$R5 & 1"])
