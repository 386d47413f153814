"""The command of `make packages` beside the one that was built from source, in processor time."""
import platform
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from support.command import BUILD, PROGRAM, STAGED

from .cores import saved


def processor_time(*command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    [tarball] = BUILD.glob(f"packages/*-linux-{platform.machine()}.tar.gz")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", tarball, "--strip-components=1", "-C", folder], check=True)
        programs = PROGRAM, Path(folder, "bin/cudbg-core")
        print(f"{'':32}{'from source':>12}{'packaged':>12}")
        for command, core in (("inspect", STAGED / "bad_address-debug.core"), ("inspect", saved("full")),
                              ("stacks", saved("full"))):
            runs = [[processor_time(program, command, core) for program in programs] for _ in range(11)]
            print(f"{command + ' ' + core.name:32}"
                  + "".join(f"{statistics.median(times) * 1000:9,.1f} ms" for times in zip(*runs)), flush=True)
