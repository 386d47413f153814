"""The man page and the bash completion, against the options that each command accepts."""
import functools
import os
import re
import subprocess

import pytest

from support.command import BUILD, ROOT, run, text
from support.terminal import Terminal

from .test_usage import COMMANDS

COMPLETION = ROOT / "src/cli/completion.bash"
EVERY_OPTION = {option for command in COMMANDS for option in re.findall(r"--[a-z][a-z-]*", text(command, "--help"))}


@functools.cache
def accepted(command):
    """By asking the parser. A long option may be abbreviated, so a mere beginning of another does not count."""
    taken = {option for option in EVERY_OPTION
             if "has no option" not in run(command, option, status=(0, 2)).stderr}
    listed = text(command, "--help")
    return {one for one in taken if f"{one} " in listed or not any(other.startswith(one + "-") for other in taken)}


@functools.cache
def man_page():
    result = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", BUILD / "cudbg-core.1"],
                            capture_output=True, text=True, check=True)
    assert result.stderr == ""
    return result.stdout


def completions(*words):
    script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _cudbg_core "$1" "${@: -1}" "${@: -2:1}"; ' \
             'echo "${COMPREPLY[@]}"'
    return set(subprocess.check_output(["bash", "-c", script, COMPLETION, BUILD / "cudbg-core", *words],
                                       text=True).split())


@pytest.mark.parametrize("command", COMMANDS)
def test_options(command):
    [section] = re.findall(rf"(?ms)^   {command} .*?(?=^   \S|^EXIT)", man_page())
    assert set(re.findall(r"(?m)^ {7}(?:-., )?(--[a-z-]+)", section)) == accepted(command)
    assert completions(command, "--") == accepted(command)


def test_commands_and_values():
    assert completions("") > set(COMMANDS) and completions("help", "sh") == {"shell", "shrink"}
    assert completions("run", "--memory", "") == {"none", "referenced", "all"}
    assert completions("run", "--collector", "=", "a") == {"api"} and "bash" in completions("run", "--", "bas")
    assert completions("run", "--", "python", "--") == completions("bt", "--block", "-") == set()


def test_tab_in_bash(tmp_path):
    (tmp_path / "crash one.core").touch()
    (tmp_path / "crashes").mkdir()
    terminal = Terminal("--norc", "-i", program="/bin/bash", PATH=f"{BUILD}:{os.environ['PATH']}", PS1="ready> ",
                        HOME=str(tmp_path))
    terminal.type(f"source {COMPLETION}; cd\n")
    for typed, completed in (("insp\tcrash\\ \t--fu\t", "inspect crash\\ one.core --full"),
                             ("run --memory=ref\t-o cr\t", "run --memory=referenced -o crashes/")):
        terminal.expect("ready> ")
        terminal.await_editor()
        terminal.type(f"cudbg-core {typed}\001printf '[%s]' \"\005\"\n")
        terminal.expect(f"[cudbg-core {completed}")
    terminal.type("exit 0\n")
    assert terminal.status() == 0
