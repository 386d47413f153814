"""Makes an install independent of its place, and of every library but glibc's."""
from __future__ import annotations

import re
import shutil
import subprocess
from pathlib import Path

from suppliers import output_of
from toolchains import Toolchain

BUNDLED = "libexec/cudbg-core/bundled"
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux")
NOTICE = f"""This package holds the software below, under the terms in the folder of each name.
It is unchanged, apart from the names and search paths of its shared libraries.

Those libraries, which include all that are under the LGPL, are in {BUNDLED}.
You may put your own build of one in its place.

"""


def private_name(library: str) -> str:
    """A program that loads our library may have its own libz or libcrypto, and neither may stand in for the other."""
    return library.replace(".so", "-cudbg.so", 1)


def attach(tools: Toolchain, file: Path, *search_path: str) -> set[str]:
    """Has a file look for its libraries among ours, and gives their names."""
    subprocess.run([f"{tools.prefix}strip", "--strip-unneeded", file], check=True)
    needed = {name for name in output_of(tools.patchelf, "--print-needed", file).split() if not GLIBC.match(name)}
    for name in sorted(needed):
        subprocess.run([tools.patchelf, "--replace-needed", name, private_name(name), file], check=True)
    # Unlike DT_RUNPATH, DT_RPATH comes before the user's LD_LIBRARY_PATH.
    subprocess.run([tools.patchelf, "--force-rpath", "--set-rpath", ":".join(search_path), file], check=True)
    for minor in re.findall(r"Name: GLIBC_2\.(\d+)", output_of(f"{tools.prefix}readelf", "--version-info", file)):
        if int(minor) > int(tools.glibc.split(".")[1]):
            raise SystemExit(f"packages: {file.name} needs glibc 2.{minor}, and {tools.glibc} is promised")
    return needed


def add_libraries(tools: Toolchain, tree: Path) -> set[str]:
    """Gives their own names."""
    needed = attach(tools, tree / "bin/cudbg-core", f"$ORIGIN/../{BUNDLED}")
    needed |= attach(tools, tree / "libexec/cudbg-core/libcudbg-core-recorder.so", "$ORIGIN/bundled")
    # A wheel has the library beside the recorder.
    needed |= attach(tools, (tree / "lib/libcudbg-core.so").resolve(), f"$ORIGIN/../{BUNDLED}", "$ORIGIN/bundled")
    needed |= set(tools.loaded)
    (tree / BUNDLED).mkdir()
    added: set[str] = set()
    while needed - added:
        name = min(needed - added)
        added.add(name)
        copy = tree / BUNDLED / (name if name in tools.loaded else private_name(name))
        shutil.copyfile(tools.find(name)[1], copy)
        needed |= attach(tools, copy, "$ORIGIN")
        subprocess.run([tools.patchelf, "--set-soname", copy.name, copy], check=True)
    return added


def add_licences(tools: Toolchain, folder: Path, files: set[str]) -> None:
    packages = {package.name: package for package, _ in map(tools.find, sorted(files))}
    for package in packages.values():
        if not package.licences:
            raise SystemExit(f"packages: {package.name} came without its licence")
        texts = dict(package.licences)
        # The third LGPL is written as an addition to the GPL.
        if any(re.search("LGPL-?V?3", name) for name in texts):
            texts["GPL-3"] = Path("/usr/share/common-licenses/GPL-3")
        for name, text in texts.items():
            (folder / package.name / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / package.name / name)
    (folder / "README").write_text(NOTICE + "".join(f"{name} {packages[name].origin}\n" for name in sorted(packages)))


def bundle(tools: Toolchain, tree: Path) -> None:
    libraries = add_libraries(tools, tree)
    add_licences(tools, tree / "share/doc/cudbg-core/licenses", libraries | set(tools.built_in))
    description = tree / "lib/pkgconfig/cudbg-core.pc"
    description.write_text(re.sub(r"(?m)^prefix=.*", "prefix=${pcfiledir}/../..", description.read_text()))
