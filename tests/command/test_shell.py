import json

import pytest

from support import model
from support.command import FIXTURES, ROOT, STAGED, answer, run, text
from support.snippets import Snippet
from support.terminal import Terminal

PLANTED, CORE = FIXTURES / "planted.core", STAGED / "bad_address-debug.core"
PROMPT = "(cudbg-core) "


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("NO_COLOR", "1")
    return tmp_path


def shell(core, *commands, options=(), **how):
    return run("shell", core, *(word for command in commands for word in ("-c", command)), *options, **how)


def answers(core, *commands, **how):
    return [json.loads(line) for line in shell(core, *commands, options=["--json"], **how).stdout.splitlines()]


@pytest.mark.parametrize("line, words", [
    ("inspect", ["inspect"]), ("bt full", ["bt", "--full"]), ("where", ["bt"]),
    ("p/x row + 1", ["print", "/x row + 1"]),
    ("info cuda devices", ["devices"]), ("info cuda kernels", ["kernels"]), ("info cuda threads", ["threads"]),
    ("info cuda threads all", ["threads", "--all"]), ("info cuda warps", ["warps", "--sm", 1]), ("i r", ["regs"]),
    ("info cuda lanes", ["threads", "--all", "--sm", 1]),
    ("info cuda threads block (2,0,0)", ["threads", "--block", 2]),
    ("watch column - 1 --where 'id > 2'", ["watch", "column - 1", "--where", "id > 2"]),
    ("x/3fw table.cells", ["mem", "table.cells", "-n", 3]), ("locals --frame 2", ["locals", "--frame", 2])])
def test_it_shares_the_commands(line, words):
    assert shell(CORE, line).stdout == text(words[0], CORE, *words[1:])
    assert answers(CORE, line) == [answer(words[0], CORE, *words[1:])]


def test_frames():
    results = answers(PLANTED, "down", "up 3", "p level", "info args", "info locals", "up 9", "up", "down", "frame 1",
                      "frame 9", "p step", status=1)
    assert [r.get("frame_number", r.get("value")) for r in results] == [None, 3, "207", 3, 3, 4, None, 3, 1, None, "14"]
    assert [v["name"] for v in results[3]["variables"]] == ["nowhere", "seed"]
    assert {v["name"] for v in results[4]["variables"]} == {"level", "wide", "window"}


@pytest.mark.parametrize("line, block, thread", [
    ("cuda block 2 thread 5", (2, 0), (5, 0)), ("cuda thread (1, 3, 0)", (1, 1), (1, 3)),
    ("cuda block (0,1,0)", (0, 1), (2, 1)),
    ("cuda kernel 0 grid 1 block (2,0,0), thread (3,2,0)", (2, 0), (3, 2)), ("cuda lane 9", (1, 1), (1, 1)),
    ("cuda device 0 sm 2 warp 1 lane 0", (2, 0), (0, 4)), ("cuda sm 0", (0, 0), (2, 1)),
    ("cuda thread", (1, 1), (2, 1)),
    ("thread <<<(4,5,0)>>>", (1, 1), (4, 5)), ("thread<<<(2,1),(7,7,0)>>>", (2, 1), (7, 7)),
    ("thread <<< (0, 1) , (1,0,0) >>>", (0, 1), (1, 0)), ("cuda block 9", None, None),
    ("thread <<<(8,0,0)>>>", None, None),
    ("cuda blok 1", None, None), ("thread 2", None, None), ("cuda block x", None, None)])
def test_switching_the_focus(tmp_path, line, block, thread):
    snippet = Snippet()
    snippet.grid.grid_dim, snippet.grid.block_dim, snippet.device.sms = (3, 2, 1), (8, 8, 1), 6
    snippet.grid.blocks = [model.Block((i % 3, i // 3, 0), [model.warp_at(snippet.pc(0), w) for w in (0, 1)], i)
                           for i in range(6)]
    for lane in (lane for block in snippet.grid.blocks for warp in block.warps for lane in warp.lanes):
        lane.thread = (lane.thread[0] % 8, lane.thread[0] // 8, 0)
    focus = answers(snippet.save(tmp_path), "cuda block 1,1 thread 2,1", line, "bt", status=0
                    if block else 1)[-1]["thread"]
    assert (tuple(focus["block"][:2]), tuple(focus["thread"][:2])) == (block or (1, 1), thread or (2, 1))


def test_the_classic_views():
    thread, state, sms, blocks = answers(FIXTURES / "host-notes-1.core", "thread", "info cuda state", "info cuda sms",
                                         "info cuda blocks")
    assert thread["host_thread"] and thread["launch"]["match"] == "unique"
    assert state["devices"] and state["thread"] == thread["thread"] and state["dumped_bytes"]["parameters"]
    assert sum(sm["threads"] for sm in sms["sms"]) == sum(b["threads"]
                                                          for b in blocks["blocks"]) == state["devices"][0]["threads"]


def test_list_ptype_and_x():
    source = (ROOT / "tests/kernels/planted.cu").read_text().splitlines()
    options = ["--json", "--source-dir", ROOT / "tests/kernels"]
    pages = shell(PLANTED, "list", "list", "list -", "list 3,4", "list middle", options=options).stdout.splitlines()
    assert [json.loads(page)["lines"] for page in pages[:4]] == [source[29:39], source[39:49], source[29:39],
                                                                 source[2:4]]
    assert source[49] in json.loads(pages[4])["lines"]
    output = shell(PLANTED, "frame 4", "ptype Bits", "ptype &settings", "whatis matrix[0]", "x/s message",
                   "x/2xh matrix",
                   "x/2i $errorpc").stdout
    for words in ("    int middle : 7;", "    float gain[2];", "type = short [2]", '"hello"', "0x0001     0x0002",
                  "*> 0x"):
        assert words in output


@pytest.mark.parametrize("line", ["step", "next", "continue", "break planted.cu:9"])
def test_a_core_cannot_run(line):
    assert "a core cannot run" in shell(CORE, line, status=1).stderr


@pytest.mark.parametrize("content", [b"# first\nup\n\n  p id  \n", b"\xef\xbb\xbfup\r\np id\r\n", b"up\rp id",
                                     b"\xc2\xa0up\np\xc2\xa0id", b"set pagination off\nup\np id\nquit\np 1"])
def test_scripts_as_people_save_them(home, content):
    (home / "my script").write_bytes(content)
    for result in (run("shell", CORE, "-x", home / "my script"), shell(CORE, f"source {home}/my script"),
                   run("shell", CORE, input=content.decode())):
        assert result.stdout.endswith("\n123456789\n")


def test_scripts_that_fail(home):
    script = home / "script"
    script.write_text("p 1\ncuda block 9\np 2\n")
    result = run("shell", CORE, "-x", script, status=1)
    assert result.stdout == "1\n" and "stopped at line 2" in result.stderr
    assert run("shell", CORE, input=script.read_text(), status=1).stdout == "1\n2\n"
    script.write_text("p 1\n", "utf-16")
    assert "UTF-16" in run("shell", CORE, "-x", script, status=1).stderr
    script.write_text(f"source {script}")
    assert "nested too deeply" in run("shell", CORE, "-x", script, status=1).stderr


def test_the_start_file(home):
    (home / ".cudbg-coreinit").write_text("cuda block 2 thread 9\n")
    assert shell(CORE, "p column").stdout.endswith("\n9\n")
    assert shell(CORE, "p column", options=["--no-init"]).stdout == "0\n"


def test_a_named_register_that_the_core_lacks():
    assert shell(CORE, "info registers R4 R200").stdout.endswith("R4    0x00000000      R200  <not dumped>\n")


def test_help():
    assert "--where" in shell(CORE, "help watch").stdout and "--entry" not in shell(CORE, "mem --help").stdout
    assert all(word in shell(CORE, "help").stdout for word in ("ptype", "watch", "info cuda"))


def enter(terminal, keys):
    terminal.await_editor()
    terminal.type(keys + "\r")
    terminal.expect("\n")
    return terminal.expect(PROMPT).strip()


def test_editing_history_and_completion_on_a_terminal():
    terminal = Terminal("shell", CORE)
    assert "cell_at" in terminal.expect(PROMPT)
    assert enter(terminal, "p 40 2\033[D\033[D+") == "42"
    assert enter(terminal, "\033[A\177" "3") == "43"
    assert enter(terminal, "pri\ttab\t.wi\t") == "32"
    assert "Staged GPU" in enter(terminal, "inf\tcu\tdev\t")
    terminal.await_editor()
    terminal.type("half a line")
    terminal.expect("half a line")
    terminal.type("\3")
    terminal.expect(PROMPT)
    assert "not a command" in enter(terminal, "nonsense") and enter(terminal, "p 7") == "7"
    terminal.await_editor()
    terminal.type("\4")
    assert terminal.status() == 0
    terminal = Terminal("shell", CORE)
    terminal.expect(PROMPT)
    assert enter(terminal, "\033[A") == "7"
    terminal.type("quit\r")
    assert terminal.status() == 0


def test_ctrl_c_ends_only_the_command(tmp_path):
    snippet = Snippet()
    snippet.add_warp(0)
    snippet.core.memory = {0x1000: bytes(4 << 20)}
    terminal = Terminal("shell", snippet.save(tmp_path))
    terminal.expect(PROMPT)
    terminal.type("mem 0x1000 -n 4194304\r")
    terminal.expect("0x1100:")
    terminal.type("\3")
    assert "0x400000:" not in terminal.expect(PROMPT) and enter(terminal, "p 7") == "7"
    terminal.await_editor()
    terminal.type("\4")
    assert terminal.status() == 0
