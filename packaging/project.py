"""What every package says of the project, and how it is compiled."""
from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"AC_INIT\(\[cudbg-core\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())[0]
SOURCE_NAMES = """.ci docs format include packaging python samples src tests Makefile.am NEWS README configure.ac
    pyproject.toml setup build-aux Makefile.in aclocal.m4 configure"""
SUMMARY = "A post-mortem inspector for CUDA GPU core dumps"


def copy_source(folder: Path) -> Path:
    """Without what was built in it, since a tree that is configured in place cannot be built anywhere else."""
    built = shutil.ignore_patterns("*.o", "*.lo", ".deps", ".dirstamp", "__pycache__", ".libs")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for path in (SOURCE / name for name in SOURCE_NAMES.split()):
        if path.is_dir():
            shutil.copytree(path, folder / path.name, ignore=built)
        elif path.exists():
            shutil.copy2(path, folder)
    return folder


def install(source: Path, build: Path, stage: Path, *flags: str) -> Path:
    """Gives the folder that holds bin and lib. A later call with the same flags compiles only what has changed."""
    # A make that started us hands down its own variables, and only its number of jobs is of use.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    jobs = re.search(r"-j\d+", os.environ.get("MAKEFLAGS", ""))
    stamp = build / "flags"
    if not stamp.exists() or stamp.read_text() != repr(flags):
        shutil.rmtree(build, ignore_errors=True)
        build.mkdir(parents=True)
        subprocess.run([Path(os.path.relpath(source, build)) / "configure", "--quiet", "--prefix=/usr",
                        "--libdir=${prefix}/lib", *flags], cwd=build, env=environment, check=True)
        stamp.write_text(repr(flags))
    shutil.rmtree(stage, ignore_errors=True)
    subprocess.run(["make", "-s", jobs[0] if jobs else f"-j{len(os.sched_getaffinity(0))}", "install",
                    f"DESTDIR={stage}", "LIBTOOLFLAGS=--no-warnings"],
                   cwd=build, env=environment, stdout=subprocess.DEVNULL, check=True)
    (stage / "usr/lib/libcudbg-core.la").unlink()
    return stage / "usr"
