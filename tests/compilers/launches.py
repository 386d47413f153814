"""Kernels from the real compilers, the bytes that each compiler would pass to them, and the cores of running them."""
import functools
import hashlib
import itertools
import os
import struct
import subprocess
from pathlib import Path

from staging.launch import Launch
from support.arrays import TRACKER, Array, as_cupy, as_kokkos, as_numba, as_warp, words
from support.command import BUILD
from support.raw import RawCore

HERE = Path(__file__).resolve().parent
THREADS, BAD_LANE, BAD = 32, 5, 9000000


@functools.cache
def built(compiler):
    """The folder of its cubins, which is kept in the build folder."""
    sources = [HERE / "build.py", *HERE.glob(f"kernels/in_{compiler}.*")]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
    folder = BUILD / "compilers" / f"{compiler}-{digest[:12]}"
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        python = Path(os.environ["CUDBG_CORE_TOOLS"]) / "compilers/bin/python"
        subprocess.run([python, "-B", HERE / "build.py", compiler, folder], check=True)
        (folder / "done").touch()
    return folder


def out(element="float32"):
    return Array(element, (THREADS,))


def int32(number):
    return struct.pack("<i", number)


def source_of(compiler, frame):
    return next(HERE.glob(f"kernels/in_{compiler}.*")).read_text().splitlines()[frame["line"] - 1]


def ids(bad, element="int64"):
    return Array(element, (THREADS,), values=[bad if lane == BAD_LANE else 1 for lane in range(THREADS)])


def as_pointer(a):
    return words(a.data)


PACKERS = {"numba": as_numba, "warp": as_warp, "cupy": as_cupy, "kokkos": as_kokkos, "triton": as_pointer,
           "openmp": as_pointer}
# Warp's bounds come first. Kokkos's policy comes last: its space, its range and its chunks.
BEFORE = {"warp": words(THREADS, THREADS, 1)}
AFTER = {"kokkos": struct.pack("<2Q4I", TRACKER + 64, TRACKER + 128, 0, THREADS, 1, 0), "triton": words(0)}


def launch(compiler, cubin, kernel, arguments):
    """An argument is an Array, or the bytes of anything else."""
    arrays = [one for one in arguments if isinstance(one, Array)]
    memory = {start: array.place(start) for start, array in zip(itertools.count(0x7F2000000000, 1 << 34), arrays)}
    parameters = BEFORE.get(compiler, b"")
    for one in [*arguments, AFTER.get(compiler, b"")]:
        data = PACKERS[compiler](one) if isinstance(one, Array) else one
        parameters += bytes(-len(parameters) % (min(len(data) & -len(data), 8) or 1)) + data
    # Kokkos counts threads along y, which a staged block lacks.
    blocks, threads = (THREADS, 1) if compiler == "kokkos" else (1, THREADS)
    return Launch(built(compiler) / f"{cubin}.cubin", blocks, threads, parameters, memory, kernel)


def save(run, path, with_memory=False):
    state = run.core(with_memory)
    state.devices[0].sms = THREADS
    return RawCore(state).save(path)
