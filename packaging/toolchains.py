"""The compiler and the libraries that the packages of each processor are built with."""
from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

import suppliers
from suppliers import Package


@dataclass
class Toolchain:
    folder: Path
    cpu: str
    debian_cpu: str
    glibc: str  # all that the packages may need
    prefix: str  # of the compiler's and binutils' names
    flags: list[str]  # for configure
    packages: list[Package]  # in the order in which the linker searches them
    built_in: list[str]  # the files whose code becomes part of ours
    loaded: list[str]  # the libraries that we load by name, which no tool can see

    @property
    def patchelf(self) -> Path:
        return self.folder / "conda/bin/patchelf"

    def find(self, name: str) -> tuple[Package, Path]:
        for package in self.packages:
            for file in package.files:
                if file.name == name:
                    return package, file
        raise LookupError(f"no package in {self.folder} has {name}")

    def link_statically(self, library: str, *others: str) -> None:
        """Puts a linker script before the shared library. `others` are archives, or options such as -lz."""
        archives = [f"lib{library}.a", *(name for name in others if name.endswith(".a"))]
        self.built_in += archives
        paths = " ".join(f'"{self.find(name)[1]}"' for name in archives)
        shared = " ".join(name for name in others if name not in archives)
        (self.folder / f"first/lib{library}.so").write_text(f"GROUP({paths} AS_NEEDED({shared} -lc))\n")


def fetch_once(folder: Path, conda: list[str], debian_cpu: str, debian: list[str]) -> None:
    """A fetch that was cut short, or was of other packages, is made again."""
    stamp, wanted = folder / "fetched", " ".join(conda + debian)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"packages: fetching tools and libraries into {folder}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "first").mkdir(parents=True)
    suppliers.from_conda(folder / "header", "cuda-gdb=13.2", "--no-deps")
    suppliers.from_conda(folder / "conda", "patchelf", *conda)
    suppliers.from_debian(folder / "debian", debian_cpu, *debian)
    for headers in ("uthash.h", "libiberty", "editline"):
        (folder / "first" / headers).symlink_to(folder / "debian/root/usr/include" / headers)
    stamp.write_text(wanted)


def with_collector(folder: Path) -> str:
    return f"--with-cudadebugger={next(folder.glob('header/targets/*/include/cudadebugger.h')).parent}"


def x86_64(folder: Path) -> Toolchain:
    """conda-forge builds for old systems. It lacks uthash and libiberty, and its ncurses cannot be moved."""
    conda, debian = folder / "conda", folder / "debian"
    fetch_once(folder, ["gcc_impl_linux-64=13", "sysroot_linux-64=2.28", "libdwarf-dev=2", "elfutils", "libarchive=3",
                        "json-c", "libunwind", "lz4-c", "xxhash", "zlib", "zstd", "liblzma-devel"],
               "amd64", ["uthash-dev", "libiberty-dev", "libedit-dev"])
    tools = Toolchain(
        folder, "x86_64", "amd64", "2.28", f"{conda}/bin/x86_64-conda-linux-gnu-",
        [with_collector(folder), f"LDFLAGS=-L{folder}/first -L{conda}/lib",
         f"CPPFLAGS=-isystem {folder}/first -isystem {conda}/include"],
        suppliers.conda_packages(conda) + suppliers.debian_packages(debian),
        ["uthash.h", "xxhash.h"], ["libdw.so.1", "libunwind.so.8"])
    tools.link_statically("iberty")
    tools.link_statically("json-c")
    tools.link_statically("edit", "libtinfo.a", "libbsd.a", "libmd.a")
    tools.link_statically("archive", "-lcrypto", "-liconv", "-llzma", "-lbz2", "-llz4", "-lzstd", "-lz")
    return tools


def aarch64(folder: Path) -> Toolchain:
    """conda-forge lacks too many of the libraries here, so all are Debian's."""
    debian = folder / "debian"
    fetch_once(folder, [], "arm64", [
        "libc6-dev", "uthash-dev", "libiberty-dev", "libedit-dev", "libdwarf-dev", "libdw-dev", "libarchive-dev",
        "libjson-c-dev", "liblz4-dev", "libxxhash-dev", "libzstd-dev", "zlib1g-dev", "nettle-dev", "liblzma-dev",
        "libbz2-dev", "libstdc++6", "python3"])  # the last two are for the tests
    root = debian / "root"
    tools = Toolchain(
        folder, "aarch64", "arm64", "2.36", "aarch64-linux-gnu-",
        ["--host=aarch64-linux-gnu", with_collector(folder), f"LDFLAGS=--sysroot={root} -L{folder}/first",
         f"CPPFLAGS=--sysroot={root} -isystem {root}/usr/include/libdwarf"],
        suppliers.debian_packages(debian), ["uthash.h", "xxhash.h", "libiberty.a"], ["libdw.so.1"])
    tools.link_statically("archive", "-lnettle", "-llzma", "-lbz2", "-llz4", "-lzstd", "-lz")
    return tools


TOOLCHAINS = {"x86_64": x86_64, "aarch64": aarch64}
