"""The images of shipped libraries. CUDBG_CORE_CORPUS lists the libraries, with colons between.

With CUDBG_CORE_CORPUS_ALL set the samples are large. The images stay in the build folder, and are never committed.
"""
import functools
import mmap
import os
import random
import struct
import tempfile
from collections import namedtuple
from pathlib import Path

from support import fatbin, toolkit
from support.command import BUILD
from support.cubin import SECTION

LIBRARIES = [Path(path) for path in os.environ.get("CUDBG_CORE_CORPUS", "").split(":")]
IS_WHOLE = bool(os.environ.get("CUDBG_CORE_CORPUS_ALL"))
SEED = int(os.environ.get("CUDBG_CORE_CORPUS_SEED", 0))
ARCHITECTURES = (80, 90, 100, 120)
FOLDER = BUILD / "corpus"
Entry = namedtuple("Entry", "library arch offset length size")


def name_of(library):
    return library.name.split(".")[0]


def fatbin_section(data):
    table, count, names = struct.unpack_from("<40xQ12xHH", data)
    rows = [SECTION.unpack_from(data, table + SECTION.size * i) for i in range(count)]
    row = next(row for row in rows if data[rows[names][4] + row[0]:][:11] == b".nv_fatbin\0")
    return row[4], row[4] + row[5]


@functools.cache
def entries(library):
    """Where each cubin lies. cuobjdump takes a minute to go through a whole library."""
    found = []
    with library.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    at, end = fatbin_section(memoryview(data))
    while (at := data.find(b"\x50\xed\x55\xba\1\0\x10\0", at, end)) >= 0:
        at, last = at + 16, at + 16 + struct.unpack_from("<Q", data, at + 8)[0]
        while at < last:
            kind, header, payload, arch, unpacked = struct.unpack_from("<H2xIQ12xI24xQ", data, at)
            if kind == fatbin.CUBIN:
                found.append(Entry(library, arch, at, header + payload, unpacked or payload))
            at += header + payload
    return found


def extracted(entry):
    path = FOLDER / f"{entry.library.resolve().name}-{entry.arch}-{entry.offset:x}.cubin"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as folder, entry.library.open("rb") as file:
            Path(folder, "one.fatbin").write_bytes(fatbin.fatbin(os.pread(file.fileno(), entry.length, entry.offset)))
            toolkit.output_of("cuobjdump", "-xelf", "all", "one.fatbin", cwd=folder)
            next(Path(folder).glob("*.cubin")).rename(path)
    return path


def images(library, arch, count, seed=0):
    """The largest is always the first: in NCCL it holds every collective. The smallest hold no code."""
    found = sorted((one for one in entries(library) if one.arch == arch and one.size > 8000), key=lambda one: -one.size)
    return found[:1] + random.Random(f"{arch} {seed}").sample(found[1:], min(count, len(found) or 1) - 1)
