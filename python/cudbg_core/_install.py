"""Finds the command and the library that were installed with this package, and never others."""
from __future__ import annotations

from pathlib import Path

from ._errors import FileError

DEEPEST = 4  # PREFIX/lib/python3.12/site-packages/cudbg_core


def find(*places: str) -> Path:
    package = Path(__file__).absolute().parent
    for prefix in list(package.parents)[:DEEPEST]:
        for place in places:
            if (prefix / place).is_file():
                return prefix / place
    raise FileError(f"{places[0]} is in no folder above {package}; install cudbg-core again")


def command() -> Path:
    return find("bin/cudbg-core")


def library() -> Path:
    return find("libexec/cudbg-core/libcudbg-core.so.0", "lib/libcudbg-core.so.0")
