"""The Python package, and a wheel of it with an install."""
from __future__ import annotations

import base64
import hashlib
import zipfile
from pathlib import Path

from project import SOURCE, SUMMARY, VERSION

NAME = f"cudbg_core-{VERSION}"
METADATA = f"""Metadata-Version: 2.1
Name: cudbg-core
Version: {VERSION}
Summary: {SUMMARY}
Requires-Python: >=3.9
Classifier: Framework :: Pytest
Classifier: Typing :: Typed
"""


def python_files() -> dict[str, bytes]:
    """By their paths in site-packages."""
    files = {f"cudbg_core/{path.name}": path.read_bytes()
             for path in sorted((SOURCE / "python/cudbg_core").iterdir()) if path.suffix in (".py", ".typed")}
    return {**files, f"{NAME}.dist-info/METADATA": METADATA.encode(),
            f"{NAME}.dist-info/entry_points.txt": b"[pytest11]\ncudbg_core = cudbg_core.pytest_plugin\n"}


def add_python_package(folder: Path) -> None:
    for name, content in python_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def installed_files(tree: Path) -> dict[str, bytes]:
    """The script is the command itself: Python would hand its ignored signals and its locale on to the program of
    `run`. Nothing goes into lib, which `pip install --target` drops."""
    files = {f"{NAME}.data/scripts/cudbg-core": tree / "bin/cudbg-core",
             f"{NAME}.data/data/libexec/cudbg-core/libcudbg-core.so.0": tree / "lib/libcudbg-core.so.0"}
    licences = tree / "share/doc/cudbg-core/licenses"
    for path in sorted(path for folder in ("include", "libexec", "share") for path in (tree / folder).rglob("*")):
        if path.is_file():
            files[f"{NAME}.dist-info/{path.relative_to(licences.parent)}" if licences in path.parents
                  else f"{NAME}.data/data/{path.relative_to(tree)}"] = path
    return {name: path.read_bytes() for name, path in files.items()}


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def write(tree: Path, platform: str, folder: Path) -> Path:
    tag, record = f"py3-none-{platform}", f"{NAME}.dist-info/RECORD"
    files = {**installed_files(tree), **python_files(), f"{NAME}.dist-info/WHEEL":
             f"Wheel-Version: 1.0\nGenerator: cudbg-core\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()}
    rows = [f"{name},sha256={digest(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    path = folder / f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith((b"\x7fELF", b"#!")) else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path
