"""The images of shipped libraries. CUDBG_CORE_CORPUS lists the libraries, with colons between.

With CUDBG_CORE_CORPUS_ALL set, every sm_90 image is taken, and a sample for each other architecture.
Otherwise there is only a small sample. The images stay in the build folder, and are never committed.
"""
import os
import random
from pathlib import Path

from support import toolkit
from support.command import BUILD

LIBRARIES = [Path(path) for path in os.environ["CUDBG_CORE_CORPUS"].split(":")]
IS_WHOLE = bool(os.environ.get("CUDBG_CORE_CORPUS_ALL"))
SAMPLES = {90: None, 80: 30, 100: 30, 120: 30} if IS_WHOLE else {90: 8, 100: 3}
SHARDS = 8 if IS_WHOLE else 1


def name_of(library):
    return library.name.split(".")[0]


def images(library, arch):
    """The largest is always among them: in NCCL it holds every collective."""
    folder = BUILD / "corpus" / f"{library.resolve().name}-{arch}"
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.{os.getpid()}")
        partial.mkdir(parents=True)
        toolkit.output_of("cuobjdump", "-xelf", f"sm_{arch}", library, cwd=partial)
        toolkit.output_of("mv", "-nT", partial, folder)
    largest, *rest = sorted(folder.glob("*.cubin"), key=lambda path: (-path.stat().st_size, path.name))
    return [largest, *random.Random(arch).sample(rest, min(SAMPLES[arch] or len(rest), len(rest)))]
