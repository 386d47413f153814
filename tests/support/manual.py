"""The commands that the README, the docs and the man page show, with the output shown for them."""
import re
import subprocess
from collections import namedtuple

from . import stand_in
from .command import BUILD, ROOT

Example = namedtuple("Example", "page command output")
PAGES = [ROOT / "README", ROOT / "samples/README.md",
         *(page for page in sorted((ROOT / "docs").glob("*.md")) if page.name != "json.md")]


def examples():
    """An indented block is commands, unless it begins with `$ ` or follows "prints:"."""
    found = []
    for page in PAGES:
        for lead, block in re.findall(r"(?m)(prints:\n)?^\n((?:    .*\n|\n(?=    ))+)", page.read_text()):
            lines = [line[4:] for line in block.splitlines()]
            if lead:
                found.append(Example(page.name, "./setup demo", lines))
            elif lines[0].startswith("$ "):
                found.append(Example(page.name, lines[0][2:], lines[1:]))
            else:
                found += [Example(page.name, line, []) for line in lines if line]
    [block] = re.findall(r"(?s)\.EX\n(.*)\.EE", (ROOT / "src/cli/manual.1.in").read_text())
    return found + [Example("man", line, []) for line in block.replace("\\-", "-").splitlines()]


def example(beginning):
    return max((one for one in examples() if one.command.startswith(beginning)), key=lambda one: len(one.output))


def assert_shown(example, output):
    """Three dots in the docs stand for anything."""
    pattern = ".*".join(map(re.escape, "\n".join(example.output).split("...")))
    assert not example.output or re.fullmatch(pattern, output.rstrip("\n"), re.DOTALL), output


def run_in(folder, command, environment):
    """The user's programs are all the stand-in's trainer."""
    (folder / "bin").mkdir(exist_ok=True)
    for name in ("app", "bin/python", "bin/torchrun", "bin/vllm"):
        (folder / name).write_text(f"#!/bin/sh\nexec {stand_in.program()} train\n")
        (folder / name).chmod(0o755)
    return subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, text=True, timeout=300,
                          stdin=subprocess.DEVNULL, env={**environment, "HOME": str(folder),
                                                         "PATH": f"{BUILD}:{folder}/bin:{environment['PATH']}"})
