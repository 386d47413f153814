"""The editor's face says what the command says."""
import base64
import json
import os
import re
import shutil

import pytest

from support import snippets
from support.command import FIXTURES, ROOT, STAGED, answer, text
from support.editor import Editor, framed

DEBUG, PLANTED = STAGED / "bad_address-debug.core", FIXTURES / "planted.core"


def own_frames(frames):
    labels = [i for i, frame in enumerate(frames) if frame.get("presentationHint") == "label"]
    return frames[labels[0] + 1:] if labels else frames


def spelled(variable):
    value = variable["value"] or variable["partial_value"] or f"<{variable['state'].replace('_', ' ')}>"
    return re.sub(r"^@0x\w+: ", "", value) + " (uncertain)" * variable["uncertain"]


@pytest.mark.parametrize("core", sorted(STAGED.glob("*.core")), ids=lambda core: core.stem)
def test_each_sample(core):
    report, stack = answer("inspect", core), answer("bt", core)["frames"]
    with Editor() as editor:
        [stop] = editor.open(core).sent("stopped")
        assert stop["text"] == report["summary"] and stop["threadId"] == 1
        assert stop["reason"] == ("exception" if report["faults"] else "pause")
        assert editor.sent("output")[0]["output"] == text("inspect", core)
        threads = editor.ask("threads")["threads"]
        assert len(threads) == sum(fault["threads"] for fault in report["faults"]) + len(report["groups"])
        for group, thread in zip(reversed(report["groups"]), reversed(threads)):
            assert thread["name"].endswith(group["summary"])
            assert editor.frames(thread["id"])[0]["line"] == (group["frames"][0]["line"] or 0)
        if not report["faults"]:
            return
        assert editor.ask("exceptionInfo", threadId=1)["description"] == report["summary"]
        frames, location = editor.frames(), report["faults"][0]["location"]
        assert [frame["line"] for frame in frames[:len(location)]] == [frame["line"] or 0 for frame in location]
        assert [(f["instructionPointerReference"], f["line"]) for f in own_frames(frames)] == [
            (f["pc"], f["line"] or 0) for f in stack]
        for ours, theirs in list(zip(own_frames(frames), stack))[:6]:
            if theirs["variables"]:
                shown = {name: variable["value"] for name, variable in editor.scope(ours, "Locals").items()}
                assert shown == {v["name"] + " (shadowed)" * v["shadowed"]: spelled(v) for v in theirs["variables"]}


@pytest.mark.parametrize("core, frame, signs", [(PLANTED, 4, ".[*"), (DEBUG, 0, ".*")])
def test_every_part_of_a_value_is_what_print_gives(core, frame, signs):
    with Editor() as editor:
        pending, seen = list(editor.open(core).scope(own_frames(editor.frames())[frame], "Locals").values()), {}
        while pending and len(seen) < 400:
            variable = pending.pop(0)
            if "evaluateName" in variable:
                seen[variable["evaluateName"]] = variable["value"]
            if variable["variablesReference"]:
                pending += editor.parts(variable, count=3).values()
    lines = text("shell", core, "--json",
                 input=f"frame {frame}\n" + "".join(f"p {name}\n" for name in seen)).splitlines()[1:]
    printed = {name: json.loads(line)["value"] for name, line in zip(seen, lines, strict=True)}
    assert all(seen[name] in (value or "") for name, value in printed.items() if value)
    assert all(any(sign in name for name in seen) for sign in signs)


def test_expressions_registers_and_pages_of_an_array():
    with Editor() as editor:
        frame = own_frames(editor.open(DEBUG).frames())[0]["id"]
        assert editor.ask("evaluate", expression="row % 1000", frameId=frame, context="hover")["result"] == "789"
        assert editor.ask("evaluate", expression="255", frameId=frame, format={"hex": True})["result"] == "0xff"
        assert "nosuch" in editor.refusal("evaluate", expression="nosuch", frameId=frame, context="watch")
        registers = editor.scope({"id": frame}, "Registers")
        assert {name: int(r["value"], 0) for name, r in registers.items()} == {
            r["name"]: int(r["value"], 16) for r in answer("regs", DEBUG)["registers"]}
        assert editor.parts(editor.scope({"id": frame}, "Thread")["blockIdx"])["x"]["value"] == "1"
        array = editor.ask("evaluate", expression="*(int *)16@50000", frameId=frame)
        assert array["indexedVariables"] == 50000
        assert list(editor.parts(array, start=49998, count=9, filter="indexed")) == ["[49998]", "[49999]"]
        assert editor.parts(array)["..."]["value"] == "40,000 more elements"


def test_the_console_adds_a_thread():
    with Editor() as editor:
        count = len(editor.open(DEBUG).ask("threads")["threads"])
        console = {"frameId": editor.frames()[0]["id"], "context": "repl"}
        for _ in range(2):
            assert "thread (17,0,0)" in editor.ask("evaluate", expression="cuda block 2 thread 17", **console)["result"]
        assert editor.sent("thread") == [{"reason": "started", "threadId": count + 1}]
        assert editor.sent("stopped")[-1]["threadId"] == count + 1
        added = editor.frames(count + 1)[0]["id"]
        assert editor.ask("evaluate", expression="threadIdx.x", frameId=added)["result"] == "17"
        assert editor.ask("evaluate", expression="bt", **console)["result"].startswith(text("bt", DEBUG)[:200])
        assert "ptype" in editor.ask("evaluate", expression="help", **console)["result"]
        assert editor.refusal("evaluate", expression="cuda block 99", **console).startswith("no such thread")
        assert "cannot run" in editor.refusal("evaluate", expression="continue", **console)
        editor.ask("evaluate", expression="source -", **console)  # must not read the requests


def test_memory():
    with Editor() as editor:
        frame = editor.open(PLANTED).frames()[0]["id"]
        reference = editor.ask("evaluate", expression="(@shared int *)0x400", frameId=frame)["memoryReference"]
        for count in (0, 1, 2, 3, 16):
            data = editor.ask("readMemory", memoryReference=reference, offset=4, count=count)["data"]
            whole = answer("mem", PLANTED, "0x404", "--space", "shared", "-t", "hex", "-n", 16)["stretches"][0]["bytes"]
            assert base64.b64decode(data, validate=True).hex() == whole[:2 * count]
        gap = editor.ask("readMemory", memoryReference="0x10", count=8)
        assert (gap["data"], gap["unreadableBytes"]) == ("", 8)
        assert "reference" in editor.refusal("readMemory", memoryReference="x", count=8)
        assert "at most" in editor.refusal("readMemory", memoryReference="0x10", count=1 << 40)


def test_disassembly():
    listing = answer("disasm", DEBUG, "--all")["instructions"]
    with Editor() as editor:
        shown = editor.open(DEBUG).ask("disassemble", memoryReference=listing[3]["pc"], instructionOffset=-5,
                                       instructionCount=len(listing) + 4)["instructions"]
    assert [one.get("presentationHint") for one in shown] == ["invalid"] * 2 + [None] * len(listing) + ["invalid"] * 2
    assert [(one["address"], one.get("line")) for one in shown[2:-2]] == [(one["pc"], one["line"]) for one in listing]
    printed = text("disasm", DEBUG, "--all")
    assert all(one["instruction"] in printed for one in shown[2:-2])


def test_only_sources_that_may_be_quoted_are_opened(tmp_path):
    with Editor(cwd=tmp_path) as editor:
        assert "path" not in editor.open(DEBUG).frames()[0]["source"]
    folder = tmp_path / "my code"
    folder.mkdir()
    shutil.copy(ROOT / "samples/bad_address.cu", folder)
    with Editor(cwd="/") as editor:
        line = editor.open(DEBUG, sourceDirs=[folder]).frames()[0]["line"]
        assert editor.frames()[0]["source"]["path"] == str(folder / "bad_address.cu")
        editor.ask("initialize", pathFormat="uri", linesStartAt1=False)
        assert editor.frames()[0]["source"]["path"] == (folder / "bad_address.cu").as_uri()
        assert editor.frames()[0]["line"] == line - 1


def test_symbols_and_a_second_try():
    with Editor() as editor:
        assert "launch" in editor.refusal("stackTrace", threadId=1)
        assert "needs core" in editor.refusal("launch")
        assert "standard input" in editor.refusal("launch", core="-")
        assert "must be a path" in editor.refusal("launch", core=DEBUG, symbols=3)
        assert "README" in editor.refusal("launch", core=ROOT / "README")
        assert "nosuch" in editor.refusal("launch", core=DEBUG, hostCore="nosuch")
        editor.open(STAGED / "bad_address-bare.core", symbols=FIXTURES / "bad_address-lineinfo.cubin", hostCore="")
        assert editor.frames()[0]["line"] > 0 and "already" in editor.refusal("launch", core=DEBUG)


def test_requests_to_run_are_refused():
    with Editor() as editor:
        editor.open(DEBUG)
        for command in ("continue", "next", "stepIn", "stepOut", "pause", "restart", "setVariable", "writeMemory"):
            assert "cannot run" in editor.refusal(command, threadId=1)
        assert not editor.ask("setBreakpoints", breakpoints=[{"line": 3}])["breakpoints"][0]["verified"]
        assert "not supported" in editor.refusal("modules")
        assert "no thread" in editor.refusal("stackTrace", threadId=10**6)
        assert "no frame" in editor.refusal("scopes", frameId=-5)
        assert "no variables" in editor.refusal("variables", variablesReference="1")
        editor.ask("disconnect")
        assert editor.process.wait() == 0


@pytest.mark.parametrize("message, words", [
    (framed(b"{"), "not a JSON object"), (framed(b"[]"), "not a JSON object"), (framed(b""), "not a JSON object"),
    (framed(b'{"type": "request"}'), "command"), (framed(b"[" * 9999), "not a JSON object"),
    (b"Hello\r\n\r\n", "Content-Length"), (b"Content-Length: -1\r\n\r\n", "Content-Length"),
    (b"Content-Length: 2\r\n\r\n" + b'{"seq": 1}', "not a JSON object"),
    (b"Content-Length: 99999999999999999999999\r\n\r\n" + b"x" * 5000, "1 MiB")], ids=range(9))
def test_a_malformed_message_costs_only_itself(message, words):
    with Editor() as editor:
        editor.open(DEBUG).write(message)
        response = editor.response()
        assert not response["success"] and words in response["message"] and editor.frames()


def test_damage_is_told_and_a_cut_file_is_an_error(tmp_path):
    (tmp_path / "cut").write_bytes((STAGED / "hang-bare.core").read_bytes()[:-200])
    with Editor(status=3) as editor:
        told = "".join(output["output"] for output in editor.open(tmp_path / "cut").sent("output"))
        assert all(warning in told for warning in answer("inspect", tmp_path / "cut", status=3)["warnings"])
    snippet = snippets.Snippet(snippets.LOAD_GENERIC)
    snippet.add_fault(lambda lane: 4 * lane)
    snippet.core.memory = {1 << 30: bytes(8 << 20)}
    core = snippet.save(tmp_path)
    with Editor(status=3) as editor:
        editor.open(core)
        os.truncate(core, 0)
        assert "was cut" in editor.refusal("readMemory", memoryReference=hex((1 << 30) + (4 << 20)), count=4)


def test_text_from_a_core_cannot_act_on_the_console(tmp_path):
    (tmp_path / "core").write_bytes(DEBUG.read_bytes().replace(b"lookup", b"\x1b[2J\xff\n"))
    with Editor() as editor:
        said = [editor.open(tmp_path / "core").frames(), editor.ask("threads"), editor.sent("stopped"),
                editor.sent("output")]
    assert "\\u001b" not in json.dumps(said) and "\\\\033[2J" in json.dumps(said)
