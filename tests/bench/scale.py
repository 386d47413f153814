"""Many GPUs, many images, and a cold cache."""
import shutil

from support.command import PROGRAM, STAGED

from .cores import FOLDER, saved
from .measuring import FAULT, bytes_in_cache, cached, evict, inspect, measure, peer_command, row, table


def main():
    table("Smaller and larger cores", "Core", "Size", "`inspect`")
    small = STAGED / "bad_address-debug.core"
    row("a small sample", f"{small.stat().st_size / 1e6:.2f} MB", inspect(small, 101))
    for name in ("8 GPUs", "10 GPUs", "400 images", "4,000 images", "4,000 debug images"):
        row(name, f"{saved(name).stat().st_size / 1e6:,.0f} MB", inspect(saved(name), 5))

    table("The page cache", "Core", "cuda-gdb", "`inspect`", "Read by `inspect`")
    copy = shutil.copyfile(saved("full"), FOLDER / "copy.core")
    row("full, just copied", "", measure([PROGRAM, "inspect", copy], 21, FAULT), "")
    copy.unlink()
    for name in ("full", "huge"):
        core = saved(name)
        theirs = measure(peer_command(core), 1, "Warp Illegal Address", lambda: evict(core))
        ours = measure([PROGRAM, "inspect", core], 5, FAULT, lambda: evict(core))
        row(f"{name}, not in the cache", theirs, ours.beside(theirs),
            f"{bytes_in_cache(core) / 1e6:,.0f} MB of {core.stat().st_size / 1e6:,.0f}")
    cached.cache_clear()
