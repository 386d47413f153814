"""Runs tests on the aarch64 tarball, under qemu-user. What they compile has signed return addresses."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support.command import BUILD, ROOT

WORK = BUILD / "packages-work/aarch64/tests"
SYSTEM = Path(os.environ.get("CUDBG_CORE_TOOLS", BUILD / "packages-work")).resolve() / "for-aarch64/debian/root"
HANDLERS = Path("/proc/sys/fs/binfmt_misc")
SHARED_TESTS = ["test_recorder.py", "test_host_lines.py", "test_samples.py", "test_print.py", "test_wrappings.py",
                *(f"test_python_frames.py::test_{name}" for name in (
                    "threads", "after_a_fork", "code_that_is_freed_and_whose_memory_is_used_again"))]
LEFT_OUT = {
    "python_with_ctypes": "it starts this machine's Python",
    "without_a_driver_does_not_find_ours": "the same",
    "fsanitize": "ASan cannot lay out its memory under qemu",
    "host_pointers": "the kernel does not know the emulated heap",
    "main_thread_has_ended": "the same",
    "without_libdw": "a package brings its own",
}


def write_script(path, command):
    path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    path.chmod(0o755)


def prepare():
    shutil.rmtree(WORK, ignore_errors=True)
    (WORK / "tools").mkdir(parents=True)
    [tarball] = BUILD.glob("packages/*-linux-aarch64.tar.gz")
    subprocess.run(["tar", "-xf", tarball, "--strip-components=1", "-C", WORK], check=True)
    for path in ("bin/cudbg-core", "libexec/cudbg-core/libcudbg-core-recorder.so"):
        (WORK / Path(path).name).symlink_to(path)
    for name, compiler in (("cc", "gcc"), ("c++", "g++")):
        write_script(WORK / "tools" / name, f"aarch64-linux-gnu-{compiler} -mbranch-protection=standard -B{WORK}/tools")
    write_script(WORK / "tools/objcopy", "aarch64-linux-gnu-objcopy")
    (WORK / "tools/ld.lld").symlink_to(shutil.which("ld.lld"))


def main():
    prepare()
    environment = {**os.environ, "PATH": f"{WORK}/tools:{os.environ['PATH']}", "QEMU_LD_PREFIX": str(SYSTEM),
                   "QEMU_CPU": "max,pauth-impdef=on", "CUDBG_CORE_BUILD": str(WORK),
                   "CUDBG_CORE_NATIVE": str(BUILD / "cudbg-core"),
                   "CUDBG_CORE_PYTHONS": str(SYSTEM / "usr/bin/python3"),
                   "CUDBG_CORE_LIBRARY": str(BUILD / ".libs/libcudbg-core.so")}
    command = [sys.executable, "-m", "pytest", "-k", f"not ({' or '.join(LEFT_OUT)})", ROOT / "tests/aarch64",
               *(ROOT / "tests/command" / name for name in SHARED_TESTS), *sys.argv[1:]]
    # Linux 6.7 lets a namespace have handlers of its own, so the machine's stay as they are.
    if not (HANDLERS / "qemu-aarch64").exists():
        command = ["unshare", "--map-root-user", "--mount", "sh", "-ec", f"mount -t binfmt_misc none {HANDLERS}; "
                   f'cat /usr/lib/binfmt.d/qemu-aarch64.conf >{HANDLERS}/register; exec "$@"', "sh", *command]
    os.execvpe(command[0], command, environment)


main()
