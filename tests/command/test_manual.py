"""The flags, JSON names and exit statuses that today's manual shows exist."""
import re

import pytest

from command.test_released import STATUSES
from support import interface, manual, schema
from support.command import PROGRAM, ROOT

PAGES = [*manual.PAGES, ROOT / "docs/json.md", *sorted((ROOT / "format").glob("*.md"))]


@pytest.fixture(scope="module")
def flags():
    return {where.split()[1]: {flag.rstrip("=") for flag in words}
            for where, words in interface.flags_of(PROGRAM).items()}


def unknown_flags(text, flags):
    """In a command line they must be that command's. One that stands alone may be any command's, or a script's."""
    scripts = [ROOT / "configure.ac", *ROOT.glob("samples/**/*.s[hb]*")]
    anywhere = {"--version"}.union(*flags.values(), *(re.findall(r"--[\w-]+", path.read_text()) for path in scripts))
    unknown = set()
    for code in re.findall(r"`([^`\n]+)`", text) + re.findall(r"(?m)^    (?:\$ )?(\S*cudbg-core .*)", text):
        command, *words = re.sub(r"^\S*cudbg-core |(?<= )(-- |[|;&#] ).*|'[^']*'", "", code).split() or [""]
        if command in flags or command.startswith("--"):
            # We write a value after a space, so --name=value is another program's.
            shown = {word.strip("[]") for word in [command, *words] if re.fullmatch(r"\[?--[a-z][\w-]*]?", word)}
            unknown |= shown - flags.get(command, anywhere)
    return unknown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_flags(page, flags):
    assert not unknown_flags(page.read_text(), flags), "show another program's flag with that program's name"


def test_a_wrong_flag_is_noticed(flags):
    text = "`bt CORE [--pack]` or `--nothing N`, but `nvcc --other`\n    cudbg-core run --frame 1 -- app --own\n"
    assert unknown_flags(text, flags) == {"--pack", "--nothing", "--frame"}


def unknown_names(text):
    known = {name.rstrip("?") for where, names in interface.names_of(schema.SCHEMA, schema.SCHEMA["$defs"]).items()
             for name in names if where.startswith("names")}
    # Lists of anything but objects hold types and placeholders, not names.
    records = re.sub(r"\[[^\[\]{}]*]", "", " ".join(re.findall(r"(?m)^    .*", text)))
    return set(re.findall(r"[{,] *([a-z_0-9]+)(?= *[:,}])", records)) - known


def test_json_names():
    assert not unknown_names((ROOT / "docs/json.md").read_text())
    assert unknown_names("    frame { pc, colour: [x,y,z], lanes: [{ lane, weight }] }") == {"colour", "weight"}


def test_each_exit_status_is_tested():
    shown = set(map(int, re.findall(r"(?m)^\| (\d+) \|", (ROOT / "docs/commands.md").read_text())))
    assert set(range(5)) <= shown <= {status for status, _ in STATUSES}
