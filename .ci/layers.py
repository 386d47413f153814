#!/usr/bin/python3
"""Checks that includes point one way: between the folders of src/, and between the modules in each."""
import graphlib
import os
import re
import sys
from pathlib import Path

# Each may include itself, those before it, format/ and include/.
LAYERS = """base store core writer cubin dwarf sass host compilers eval expr analysis shrink collector words json
    session triage api view page dap launch collector_process cli""".split()
ALLOWED = {layer: {"format", "include", *LAYERS[:end]} for end, layer in enumerate(LAYERS, 1)}
# These go into other people's programs.
ALLOWED |= {"recorder": {"recorder", "format"}, "format": {"format"}, "include": {"include"}}


def layer_of(path: Path) -> str:
    return path.parts[path.parts[0] == "src"]


def includes_of(root: Path, path: Path) -> list[Path]:
    """The project's own files that it includes, found as the compiler finds them."""
    found = []
    for opening, name in re.findall(r'(?m)^\s*#\s*include\s*(["<])([^">]+)', (root / path).read_text()):
        folders = [path.parent] * (opening == '"') + [Path("src"), Path("format"), Path("include")]
        found += [Path(os.path.normpath(folder / name)) for folder in folders if (root / folder / name).is_file()][:1]
    return found


def problems_in(root: Path) -> list[str]:
    problems = [f"src/{folder.name}: this folder is not among the layers"
                for folder in (root / "src").iterdir() if folder.is_dir() and folder.name not in ALLOWED]
    uses: dict[Path, set[Path]] = {}  # a module is a header with the C file of its name
    for file in sorted(file for top in ("src", "format", "include") for file in (root / top).rglob("*.[ch]")):
        path = file.relative_to(root)
        for included in includes_of(root, path):
            if layer_of(included) not in ALLOWED.get(layer_of(path), ()):
                problems.append(f"{path}: may not include {included}")
            elif included.with_suffix("") != path.with_suffix(""):
                uses.setdefault(path.with_suffix(""), set()).add(included.with_suffix(""))
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return problems
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            problems.append("a cycle of includes: " + " -> ".join(map(str, cycle)))
            uses[cycle[0]].remove(cycle[1])


if __name__ == "__main__":
    sys.exit("\n".join(problems_in(Path(sys.argv[1] if sys.argv[1:] else "."))) or None)
