"""What the command does for us."""
from __future__ import annotations

import json
import os
import subprocess
import warnings
from typing import Any, Iterable, TypedDict, Union, cast

from . import _install
from ._errors import ERRORS, DamageWarning, Error

FilePath = Union[str, "os.PathLike[str]"]


def as_list(paths: FilePath | Iterable[FilePath]) -> list[FilePath]:
    return [paths] if isinstance(paths, (str, bytes, os.PathLike)) else list(paths)


def ask(*arguments: FilePath) -> dict[str, Any]:
    """The JSON answer of a command."""
    result = subprocess.run([_install.command(), arguments[0], "--json", *arguments[1:]], stdin=subprocess.DEVNULL,
                            capture_output=True)
    try:
        answer: dict[str, Any] = json.loads(result.stdout)
    except ValueError:
        raise Error(f"cudbg-core ended with status {result.returncode}, and gave no answer: "
                    + result.stderr.decode(errors="replace").strip()) from None
    if "error" in answer:
        code = answer["error"]["code"]
        raise ERRORS.get("invalid" if code == "usage" else code, Error)(answer["error"]["message"])
    return answer


class Triage(TypedDict):
    """The answer of `cudbg-core triage --json`."""
    summary: str
    conclusion: str | None
    cores: int
    buckets: list[dict[str, Any]]
    suspects: list[dict[str, Any]]
    jobs: list[dict[str, Any]]
    new_signatures: list[str]
    unreadable: list[dict[str, Any]]
    complete: bool
    warnings: list[str]


def triage(paths: FilePath | Iterable[FilePath], *, expect: int | None = None, known: FilePath | None = None,
           jobs: int | None = None) -> Triage:
    """Buckets the cores in files, folders and archives, and names the suspects. The options are the command's."""
    options = {"expect": expect, "known": known and os.fspath(known), "jobs": jobs}
    answer = cast(Triage, ask("triage", *(f"--{name}={value}" for name, value in options.items() if value is not None),
                              "--", *as_list(paths)))
    if answer["unreadable"] or not answer["complete"]:
        warnings.warn("triage is partial; see its 'unreadable' and 'warnings'", DamageWarning, stacklevel=2)
    return answer
