"""Packing beside lz4, reading packed cores beside cuda-gdb, shrinking, and ten times the sections."""
import dataclasses
import os
import statistics
import subprocess
import time

from support.command import BUILD, PROGRAM, answer
from support.library import write_core

from .cores import h100, saved
from .reading import measure, peer_command

FOLDER = BUILD / "bench"


def seconds_to_write(command, output):
    """Until it is on the disk, as pack promises."""
    times = []
    for _ in range(5):
        output.unlink(missing_ok=True)
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        with output.open("rb") as file:
            os.fsync(file.fileno())
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def made(name, build):
    return FOLDER / name if (FOLDER / name).exists() else write_core(build(), FOLDER / name)


def tenfold():
    core = h100(flag="-lineinfo", with_memory=False, images=1)
    return dataclasses.replace(core, devices=core.devices * 14)


def main():
    peer = measure(peer_command(saved("full")), 3, "Warp Illegal Address")[0]
    print(f"cuda-gdb on the plain core: {peer * 1000:,.0f} ms")
    for core in (saved("full"), saved("light"), made("20gb.core", lambda: h100(sparse_bytes=20 * 10**9))):
        ours, theirs = FOLDER / "ours.lz4", FOLDER / "theirs.lz4"
        for name, command, output in (("lz4 -1", ["lz4", "-1", core, theirs], theirs),
                                      ("pack", [PROGRAM, "pack", core, "-o", ours], ours)):
            print(f"{core.stem:7}{name:9}{seconds_to_write(command, output) * 1000:8,.0f} ms"
                  f"{output.stat().st_size / 1e6:9.2f} MB", flush=True)
        seconds, memory = measure([PROGRAM, "inspect", ours], 21, "Warp illegal address")
        print(f"{'':7}{'inspect':9}{seconds * 1000:8,.0f} ms{memory:9.0f} MB{peer / seconds:6.0f}x")
    result = answer("shrink", saved("full"), "-o", FOLDER / "small.core", "--force")
    print(f"shrunk: {result['size']:,} bytes, of which images {result['kept']['image_bytes']:,}")
    for core in (saved("light"), made("tenfold.core", tenfold)):
        seconds, memory = measure([PROGRAM, "inspect", core], 5, "Warp illegal address")
        with core.open("rb") as file:
            file.seek(int.from_bytes(file.read(48)[40:], "little") + 32)
            print(f"{int.from_bytes(file.read(8), 'little'):12,} sections{seconds * 1000:8,.0f} ms{memory:7.0f} MB")
