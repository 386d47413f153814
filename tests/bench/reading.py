"""Times us beside cuda-gdb."""
import statistics
import subprocess
import time

from support.command import PROGRAM

from .cores import VARIANTS, saved


def measure(command, runs, expected):
    """Median seconds and peak MB, with the file in the page cache."""
    warm_up = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, errors="replace")
    assert warm_up.returncode == 0 and expected in warm_up.stdout, warm_up
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times), int(warm_up.stderr.split()[-1]) * 1024 / 1e6


def peer_command(core):
    return ["cuda-gdb", "-q", "-nx", "-batch", "-ex", f"target cudacore {core}", "-ex", "bt", "-ex", "info locals",
            "-ex", "echo done"]


def main():
    print(f"{'core':7}{'command':10}{'time':>11}{'memory':>10}{'faster':>9}{'smaller':>9}")
    for name in VARIANTS:
        core = saved(name)
        peer = measure(peer_command(core), 3, "Warp Illegal Address")
        print(f"{name:7}{'cuda-gdb':10}{peer[0] * 1000:8,.0f} ms{peer[1]:7,.0f} MB")
        for command, expected in (("inspect", "Warp illegal address"), ("stacks", "at fault"),
                                  ("devices", "270,336")):
            seconds, memory = measure([PROGRAM, command, core], 21, expected)
            print(f"{'':7}{command:10}{seconds * 1000:8,.1f} ms{memory:7,.0f} MB{peer[0] / seconds:8.0f}x"
                  f"{peer[1] / memory:8.0f}x", flush=True)
