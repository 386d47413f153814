"""Packing beside lz4, reading packed cores beside cuda-gdb, and shrinking."""
import os
import statistics
import subprocess
import time

from support.command import PROGRAM, answer

from .cores import FOLDER, saved
from .measuring import cached, duration, evict, inspect, peer, row, table


def written(command, output, runs):
    """The time until it is on the disk, as pack promises, and its size."""
    times = []
    for _ in range(runs):
        output.unlink(missing_ok=True)
        start = time.perf_counter()
        subprocess.run([*command, output], check=True, capture_output=True)
        with output.open("rb") as file:
            os.fsync(file.fileno())
        times.append(time.perf_counter() - start)
    return f"{duration(statistics.median(times))}, {output.stat().st_size / 1e6:.2f} MB"


def main():
    table("Packed and shrunk cores", "Core", "`lz4 -1`", "`pack`", "`inspect` on the packed file")
    for name, like, runs in (("full", "full", 3), ("light", "light", 3), ("random", "random", 3), ("zeros", "full", 1)):
        core = cached(saved(name))
        ours, theirs = core.with_suffix(".core.lz4"), FOLDER / "theirs.lz4"
        row(name, written(["lz4", "-1", core], theirs, runs), written([PROGRAM, "pack", core, "-o"], ours, runs),
            inspect(ours).beside(peer(like)))
    evict(saved("zeros"))
    result = answer("shrink", saved("full"), "-o", FOLDER / "small.core", "--force")
    print(f"\nThe full core shrinks to {result['size']:,} bytes, "
          f"of which {result['kept']['image_bytes']:,} are its image.")
