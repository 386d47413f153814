"""The Python package, laid out with the build as it is in the tarball."""
import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

from .command import BUILD, PROGRAM, ROOT


@functools.cache
def folder():
    """What goes on PYTHONPATH."""
    prefix = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, prefix)
    links = {"bin/cudbg-core": PROGRAM, "lib/python/cudbg_core": ROOT / "python/cudbg_core",
             "lib/libcudbg-core.so.0": os.environ.get("CUDBG_CORE_LIBRARY", BUILD / ".libs/libcudbg-core.so")}
    for name, target in links.items():
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).symlink_to(target)
    return prefix / "lib/python"


def gpu_module(driver):
    """The text of a module whose launch() and wait() make the stand-in driver fault."""
    return f"""from ctypes import CDLL, addressof, byref, c_size_t, c_uint64, c_void_p
cuda, address = CDLL({str(driver)!r}), c_uint64()
def launch():
    cuda.cuInit(0)
    cuda.cuMemAlloc_v2(byref(address), c_size_t(1234))
    cuda.cuLaunchKernel(c_size_t(1), 1, 1, 1, 256, 1, 1, 0, None, (c_void_p * 2)(*2 * [addressof(address)]), None)
def wait():
    cuda.cuCtxSynchronize()
"""
