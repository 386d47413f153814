"""`make packages`: one build becomes the tarball, the wheel and the .deb."""
from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import project
import wheel_file
from bundle import bundle
from project import SUMMARY, VERSION
from toolchains import TOOLCHAINS, Toolchain

PYTHON_FOLDER = "lib/python3/dist-packages"


def write_tarball(tools: Toolchain, tree: Path, folder: Path) -> Path:
    name = f"cudbg-core-{VERSION}-linux-{tools.cpu}"
    subprocess.run(["tar", "-czf", folder / f"{name}.tar.gz", "--owner=0", "--group=0", "--sort=name",
                    f"--transform=s,^usr,{name},S", "-C", tree.parent, "usr"], check=True)
    return folder / f"{name}.tar.gz"


def write_deb(tools: Toolchain, tree: Path, folder: Path) -> Path:
    """It has the bundled libraries too, so it suits any release of Debian or Ubuntu."""
    size = sum(path.lstat().st_size for path in tree.rglob("*")) // 1024
    control = tree.parent / "DEBIAN"
    control.mkdir()
    (control / "control").write_text(f"""Package: cudbg-core
Version: {VERSION}
Architecture: {tools.debian_cpu}
Maintainer: The cudbg-core project
Installed-Size: {size}
Depends: libc6 (>= {tools.glibc})
Section: devel
Priority: optional
Description: {SUMMARY}
 It says what faulted on the GPU, where and why. It needs no GPU, driver or toolkit.
 This has the command, its recorder and collector, the C library and the Python package.
""")
    (control / "triggers").write_text("activate-noawait ldconfig\n")
    (control / "prerm").write_text(f"#!/bin/sh\nrm -rf \"$DPKG_ROOT/usr/{PYTHON_FOLDER}/cudbg_core/__pycache__\"\n")
    (control / "prerm").chmod(0o755)
    path = folder / f"cudbg-core_{VERSION}_{tools.debian_cpu}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", tree.parent, path],
                   stdout=subprocess.DEVNULL, check=True)
    return path


def make(cpu: str, build: Path) -> list[Path]:
    work, folder = build / "packages-work" / cpu, build / "packages"
    tools = TOOLCHAINS[cpu](Path(os.environ.get("CUDBG_CORE_TOOLS", build / "packages-work")).resolve() / f"for-{cpu}")
    if not shutil.which(f"{tools.prefix}gcc"):
        sys.exit(f"packages: {tools.prefix}gcc is missing. On Debian: sudo apt-get install gcc-aarch64-linux-gnu")
    print(f"packages: compiling in {work}", flush=True)
    compiler = f"{'ccache ' if shutil.which('ccache') else ''}{tools.prefix}gcc"
    tree = project.install(project.copy_source(work / "source"), work / "build", work / "stage", *tools.flags,
                           f"CC={compiler}", f"AR={tools.prefix}ar", "PKG_CONFIG=false",
                           "CFLAGS=-O2 -Werror=implicit-function-declaration")
    manual = tree / "share/man/man1/cudbg-core.1"
    if not manual.exists():
        manual.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(build / manual.name, manual)
    bundle(tools, tree)
    wheel_file.add_python_package(tree / PYTHON_FOLDER)
    folder.mkdir(exist_ok=True)
    return [write_tarball(tools, tree, folder),
            wheel_file.write(tree, f"manylinux_{tools.glibc.replace('.', '_')}_{cpu}", folder),
            write_deb(tools, tree, folder)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpu", choices=TOOLCHAINS)
    parser.add_argument("build", type=Path, help="the build folder")
    given = parser.parse_args()
    missing = [name for name in ("micromamba", "apt-get", "dpkg-deb") if not shutil.which(name)]
    if missing:
        sys.exit(f"packages: they are made on Debian 12 with micromamba, and this lacks {' and '.join(missing)}")
    os.umask(0o022)
    try:
        print(*make(given.cpu, given.build.resolve()), sep="\n")
    except subprocess.CalledProcessError as error:
        sys.exit(f"packages: {Path(error.cmd[0]).name} failed with status {error.returncode}")


if __name__ == "__main__":
    main()
