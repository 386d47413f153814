"""What all commands share: help, exit statuses, choosing a thread, colour, and text that stays text."""
import os
import pty
import re
import subprocess

import pytest

from support import model
from support.command import PROGRAM, STAGED, answer, run, text
from support.snippets import Snippet

CORE, HANG = STAGED / "bad_address-debug.core", STAGED / "hang-lineinfo.core"
COMMANDS = re.findall(r"(?m)^  (\w+)  ", text("--help"))
ON_ANY_CORE = [command for command in COMMANDS
               if command not in ("symbolize", "extract", "maps", "history", "run", "trigger", "pack", "unpack",
                                  "shrink", "print", "watch", "mem", "report", "triage", "shell", "diff", "dap")]


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    assert text(command, "--help").startswith(f"Usage: cudbg-core {command} ") and "--json" in text("help", command)
    assert answer(command, status=2)["error"]["code"] == "usage"


@pytest.mark.parametrize("command", ON_ANY_CORE)
def test_text_and_json(command):
    assert re.search("lookup|embed|cell_at|Staged GPU", text(command, CORE))
    assert answer(command, CORE)["complete"] and text("--json", command, CORE) == text(command, "--json", CORE)


@pytest.mark.parametrize("arguments", [
    (), ("frob", CORE), ("bt", CORE, "--frob"), ("bt", CORE, "-x"), ("devices", CORE, "--full"), ("bt", CORE, CORE),
    ("bt", CORE, "--block"),
    *(("bt", CORE, "--block", b) for b in ("", "x", "-1", "1,2,3,4", "1,", "(1", "4294967296")),
    ("locals", CORE, "--frame", "1.5"), ("bt", "/no/such", "--lane", "x")], ids=str)
def test_wrong_usage(arguments):
    result = run(*arguments, status=2)
    assert result.stderr and not result.stdout


@pytest.mark.parametrize("choice", [
    ("--block", "2", "--thread", "5"), ("--block=(2,0,0)", "--thread", " 5, 0 "), ("--block", "0x2", "--lane", "05"),
    ("--device", 0, "--sm", 2, "--warp", 0, "--lane", 5), ("--grid", 1, "--block", "2,0", "--thread", 5)], ids=str)
def test_choosing_a_thread(choice):
    thread = answer("bt", *choice, CORE)["thread"]
    assert (thread["block"], thread["thread"]) == ([2, 0, 0], [5, 0, 0])


def test_default_threads():
    assert answer("bt", CORE)["thread"]["block"] == answer("bt", CORE, "--thread", 3)["thread"]["block"] == [1, 0, 0]
    assert answer("bt", HANG)["thread"] == dict(
        device=0, sm=0, warp=0, lane=0, grid=1, block=[0, 0, 0], thread=[0, 0, 0])
    assert answer("bt", HANG, "--thread", 64, status=1)["error"]["code"] == "not_found"


def test_threads_come_in_runs(tmp_path):
    snippet = Snippet()
    snippet.grid.grid_dim, snippet.grid.block_dim = (9, 1, 1), (32, 1, 1)
    snippet.grid.blocks = [model.Block((x, 0, 0), [model.warp_at(snippet.pc(0))], sm) for sm, x in enumerate((1, 0, 3))]
    snippet.grid.blocks[2].warps[0].lanes[31].pc += 16
    core = snippet.save(tmp_path)
    runs = answer("threads", core)["threads"]
    assert [(r["threads"], r["first"]["block"][0], r["last"]["block"][0]) for r in runs] == [
        (64, 0, 1), (31, 3, 3), (1, 3, 3)]
    assert len(text("threads", core, "--all").splitlines()) == 1 + 96
    assert len(answer("threads", core, "--all", "--block", 3)["threads"]) == 32
    assert [warp["block"][0] for warp in answer("warps", core, "--sm", 2)["warps"]] == [3]


def test_stacks():
    nodes = answer("stacks", CORE)["nodes"]
    assert [(n["parent"], n["threads"], n["faulted_threads"], n["frame"]["function"]) for n in nodes] == [
        (None, 96, 32, "lookup"), (0, 96, 32, "embed"), (1, 96, 32, "cell_at")]
    assert [(n["threads"], n["frame"]["line"]) for n in answer("stacks", HANG)["nodes"]][0] == (64, 10)


def on_terminal(**environment):
    ours, theirs = pty.openpty()
    subprocess.run([PROGRAM, "bt", CORE], stdout=theirs, env=environment, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(4096)


def test_colour_only_on_a_terminal():
    assert b"\033[" in on_terminal(TERM="xterm")
    assert b"\033" not in on_terminal(TERM="xterm", NO_COLOR="1") and "\033" not in text("bt", CORE)


@pytest.mark.parametrize("command", ON_ANY_CORE)
def test_text_from_a_core_stays_text(tmp_path, command):
    snippet = Snippet(sample="misaligned-lineinfo")
    snippet.image.data = snippet.image.data.replace(b"read_stamps", b"\033[2J\n\xc2\x9b\xff\xe2\x80\xae")
    snippet.device.name = "GPU\033]0;title\a\x9b\udcff é"
    snippet.device.exceptions = {0: model.SmException(14, text="\r\033[1A")}
    snippet.add_fault(lambda _: 0)
    core = snippet.save(tmp_path)
    for output in (text(command, core), text(command, core, "--json")):
        assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", output) and ("\\033" in output or "\\u001b" in output)
    assert answer("devices", core)["devices"][0]["name"] == "GPU\033]0;title\a\x9b\ufffd é"


def test_a_failed_write_is_no_answer():
    with open("/dev/full", "w") as full:
        assert subprocess.run([PROGRAM, "inspect", CORE], stdout=full, stderr=subprocess.DEVNULL).returncode == 1
