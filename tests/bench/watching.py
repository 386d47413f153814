"""watch over every thread of the full core, beside the time that cuda-gdb takes to open it."""
from support.command import PROGRAM, answer

from .cores import saved
from .reading import measure


def main():
    core = saved("full")
    peer = measure(["cuda-gdb", "-q", "-nx", "-batch", "-ex", f"target cudacore {core}"], 3, "Warp Illegal Address")[0]
    print(f"cuda-gdb opens it in {peer * 1000:,.0f} ms")
    outermost = [v["name"] for v in answer("bt", core)["frames"][-1]["variables"] if v["state"] == "known"]
    every_thread = "$R4 * 0.5f + threadIdx.x + blockIdx.x * blockDim.x"
    distinct = "threadIdx.x + blockIdx.x * blockDim.x"
    for options, expected in (*(([name], "distinct") for name in outermost), ([every_thread], "distinct"),
                              ([distinct], "all 270,336"), ([distinct, "--json"], "values"),
                              ([distinct, "--csv"], "known"), ([distinct, "--where", "$R5 & 1"], "distinct")):
        seconds, memory = measure([PROGRAM, "watch", core, *options], 5, expected)
        print(f"{seconds * 1000:6,.0f} ms{memory:5.0f} MB{seconds / peer:7.1%}  {' '.join(options)}", flush=True)
