"""Times commands, and prints the rows of docs/performance.md."""
import ctypes
import functools
import mmap
import os
import statistics
import subprocess
import time
from typing import NamedTuple

from support.command import PROGRAM

from .cores import saved

FAULT = "Warp illegal address"


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"

    def beside(self, peer):
        return f"{duration(self.seconds)} ({peer.seconds / self.seconds:.0f}×), {self.megabytes:,.0f} MB"


def duration(seconds):
    return f"{seconds * 1000:.1f} ms" if seconds < 0.01 else f"{seconds * 1000:.0f} ms" if seconds < 1 else \
        f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.1f} s"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def measure(command, runs, expected, before=lambda: None, **how):
    """The median time. The first run gives the peak memory, and its answer is checked; it is timed only if alone."""
    def timed(*wrapper, **streams):
        before()
        start = time.perf_counter()
        result = subprocess.run([*wrapper, *command], check=True, **streams, **how)
        return time.perf_counter() - start, result

    first, result = timed("/usr/bin/time", "-f", "%M", capture_output=True)
    assert expected.encode() in result.stdout, (command, result.stdout[:2000])
    times = [timed(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)[0] for _ in range(runs if runs > 1 else 0)]
    return Cost(statistics.median(times or [first]), int(result.stderr.split()[-1]) * 1024 / 1e6)


def evict(path):
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@functools.cache
def cached(path):
    """What mapping a file costs depends on how it came into the page cache, so each is read in anew."""
    evict(path)
    with path.open("rb", buffering=0) as file:
        start, size = 0, path.stat().st_size
        while start < size:
            end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
            for at in range(start, end, 1 << 17):
                os.pread(file.fileno(), 1 << 17, at)
            start = os.lseek(file.fileno(), end, os.SEEK_DATA) if end < size else size
    return path


def bytes_in_cache(path):
    """Unlike the disk's counters, this sees the holes that were read."""
    libc = ctypes.CDLL(None)
    libc.mmap.restype = ctypes.c_void_p
    size = ctypes.c_size_t(path.stat().st_size)
    pages = ctypes.create_string_buffer(-(-size.value // mmap.PAGESIZE))
    with path.open("rb") as file:
        start = ctypes.c_void_p(libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), ctypes.c_long(0)))
    assert libc.mincore(start, size, pages) == 0 and libc.munmap(start, size) == 0
    return (len(pages) - pages.raw.count(0)) * mmap.PAGESIZE


def peer_command(core):
    return ["cuda-gdb", "-q", "-nx", "-batch", "-ex", f"target cudacore {core}", "-ex", "bt", "-ex", "info locals",
            "-ex", "echo done"]


@functools.cache
def peer(name):
    """cuda-gdb on that core. All parts share the result."""
    return measure(peer_command(cached(saved(name))), 3 if name in ("full", "random") else 1, "Warp Illegal Address")


@functools.cache
def inspect(path, runs=21):
    return measure([PROGRAM, "inspect", cached(path)], runs, FAULT)
