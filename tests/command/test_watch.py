import csv
import io
import math
import struct

import pytest

from support import model
from support.command import FIXTURES, STAGED, answer, one_processor, run, text
from support.snippets import Snippet

CORE = STAGED / "bad_address-debug.core"


def crowd(folder, value_of, block_dim=(16, 4, 1), grid_dim=(3, 2, 1)):
    """Each thread has value_of(x, y, block x, block y) in R4 and on its stack, at local 0xfffdbc."""
    snippet = Snippet()
    snippet.grid.blocks, snippet.grid.block_dim, snippet.grid.grid_dim = [], block_dim, grid_dim
    snippet.device.sms, snippet.core.flags = math.prod(grid_dim), 0
    for number in reversed(range(math.prod(grid_dim))):
        index = (number % grid_dim[0], number // grid_dim[0], 0)
        warps = [model.warp_at(snippet.pc(0), i) for i in range(math.prod(block_dim) // 32)]
        for i, lane in enumerate(lane for warp in warps for lane in warp.lanes):
            lane.thread = (i % block_dim[0], i // block_dim[0], 0)
            value = value_of(*lane.thread[:2], *index[:2])
            lane.local = struct.pack("<f" if isinstance(value, float) else "<i", value)
            lane.registers[4] = int.from_bytes(lane.local, "little")
        snippet.grid.blocks.append(model.Block(index, warps[::-1], number))
    return snippet.save(folder)


FLOAT = "*(@local float *)0xfffdbc"


def test_each_name_is_the_innermost_frames():
    result = answer("watch", CORE, "token * 100 + column")
    assert result["pattern"]["formula"] == "threadIdx.x + 100*blockIdx.x" and result["threads"] == 96
    assert answer("watch", FIXTURES / "planted.core", "step * 1000 + level")["values"][0]["value"] == "14207"


def test_values_come_with_their_threads(tmp_path):
    result = answer("watch", crowd(tmp_path, lambda x, y, bx, by: 5 if y or by else -bx), "(int)$R4")
    assert [(v["value"], v["threads"]) for v in result["values"]] == [("5", 336), ("0", 16), ("-1", 16), ("-2", 16)]
    assert [(r["first"]["block"], r["first"]["thread"], r["last"]["block"]) for r in result["values"][0]["ranges"]] == [
        ([0, 0, 0], [0, 1, 0], [0, 0, 0]), ([1, 0, 0], [0, 1, 0], [1, 0, 0]), ([2, 0, 0], [0, 1, 0], [2, 1, 0])]
    assert (result["minimum"]["value"], result["minimum"]["thread"]["block"]) == ("-2", [2, 0, 0])
    assert result["maximum"]["value"] == "5" and result["pattern"] is None


@pytest.mark.parametrize("odd", [(0, 0, 0, 0), (7, 2, 1, 1), (15, 3, 2, 1)])
def test_the_thread_that_breaks_the_pattern(tmp_path, odd):
    core = crowd(tmp_path, lambda *at: 99999 if at == odd else 7 - 2 * at[0] + 32 * at[1] + 500 * at[2] + at[3])
    pattern = answer("watch", core, "(int)$R4")["pattern"]
    assert pattern["formula"] == "7 - 2*threadIdx.x + 32*threadIdx.y + 500*blockIdx.x + blockIdx.y"
    [breaker] = pattern["breakers"]
    assert (*breaker["thread"]["thread"][:2], *breaker["thread"]["block"][:2]) == odd and pattern["threads"] == 383
    assert f"has 99999, not {breaker['expected']}" in text("watch", core, "(int)$R4")


def test_rounding_breaks_no_pattern_but_nan_and_infinity_do(tmp_path):
    special = {(3, 5): math.nan, (4, 5): -math.inf, (9, 7): 1.0}
    core = crowd(tmp_path, lambda x, y, bx, by: special.get((x, bx), 1000 + 0.1 * (x + 256 * bx)), (256, 1, 1),
                 (20, 1, 1))
    result = answer("watch", core, FLOAT)
    assert [b["value"] for b in result["pattern"]["breakers"]] == ["nan(0x400000)", "-inf", "1"]
    assert (result["nan"], result["infinite"], result["minimum"]["value"]) == (1, 1, "1")
    assert result["pattern"]["slopes"] == pytest.approx([0.1, 0, 0, 25.6, 0, 0], rel=1e-4)
    [only] = answer("threads", core, "--where", f"isnan({FLOAT})")["threads"]
    assert (only["threads"], only["first"]["thread"][0], only["first"]["block"][0]) == (1, 3, 5)


@pytest.mark.parametrize("value_of", [lambda x, y, bx, by: x * x, lambda *at: hash(at) % 1000, lambda x, *_: x // 2,
                                      lambda *at: hash(at) % 1000 / 7])
def test_no_pattern_is_made_up(tmp_path, value_of):
    core = crowd(tmp_path, value_of)
    assert answer("watch", core, FLOAT if isinstance(value_of(1, 1, 1, 1), float) else "$R4")["pattern"] is None


def test_threads_without_a_value(tmp_path):
    result = answer("watch", crowd(tmp_path, lambda x, *_: x), "threadIdx.y ? $R200 : 16 / ($R4 % 16 > 3)")
    assert [(v["value"], v["state"], v["threads"]) for v in result["values"]] == [
        (None, "not_dumped", 288), ("16", "known", 72), (None, "error", 24)] and result["without_value"] == 312
    assert "nothing is named nope" in run("watch", CORE, "column + nope", status=1).stderr


def arrays(folder, odd_ones, count=300):
    """Each thread has 0, 1, 2 and so on as the end of its stack, and each of two blocks in its shared memory."""
    def data(number):
        return struct.pack(f"<{count}i", *(odd_ones.get(number, {}).get(i, i) for i in range(count)))
    snippet = Snippet()
    snippet.grid.blocks, snippet.grid.grid_dim, snippet.core.flags = [], (2, 1, 1), 0
    for number in range(2):
        warp = model.warp_at(snippet.pc(0), number)
        for lane in warp.lanes:
            lane.local = data(32 * number + lane.id)
        snippet.grid.blocks.append(model.Block((number, 0, 0), [warp], 0, 4 * count, data(32 * number)))
    snippet.core.memory = {0x7F3000000000: data(0) * 4000}
    return snippet.save(folder), model.STACK_TOP - 4 * count


def distinct(core, expression):
    return [((v["value"] or v["problem"]).split("...")[-1], v["threads"])
            for v in answer("watch", core, expression)["values"]]


def test_values_that_differ_where_their_text_is_cut(tmp_path):
    core, start = arrays(tmp_path, {5: {250: 7}, 9: {250: 7}, 11: {250: 7, 299: 0}, 32: {299: 0}})
    assert distinct(core, f"*(@local int *){start}@300") == [
        ("}", 60), ("} with [250] = 7", 2), ("} with [250] = 7", 1), ("} with [299] = 0", 1)]
    assert "4 distinct values" in text("watch", core, f"*(@local char *){start}@1200")
    assert distinct(core, "*(@shared int *)0@300") == [("}", 32), ("} with [299] = 0", 32)]
    assert distinct(core, "*(int *)0x7f3000000000@(threadIdx.x ? 300 : 301)") == [
        ("} with fewer elements", 63), ("}", 1)]


def test_values_that_are_too_large_to_compare(tmp_path):
    core, _ = arrays(tmp_path, {})
    assert distinct(core, "*(int *)0x7f3000000000@1000000") == [("}", 64)]
    assert distinct(core, "((int *)0x7f3000000000)[300 * blockIdx.x]@1000000") == [
        ("}", 32), ("too large to compare; watch a part of it", 32)]


def test_a_name_that_only_some_stacks_have(tmp_path):
    snippet, frames = Snippet(sample="bad_address-debug"), answer("bt", CORE)["frames"]
    inner, outer = int(frames[0]["pc"], 16), int(frames[-1]["pc"], 16)
    snippet.block.warps = [model.warp_at(outer), model.warp_at(inner, 1, 5, calls=[outer])]
    assert [(v["state"], v["threads"]) for v in answer("watch", snippet.save(tmp_path), "row")["values"]] == [
        ("out_of_scope", 32), ("known", 5)]


def test_where():
    result = answer("watch", CORE, "column", "--where", "id > 2 && threadIdx.x % 16 == 1")
    assert [v["value"] for v in result["values"]] == ["1", "17"]
    assert answer("watch", CORE, "column", "--where", "0")["values"] == []
    assert answer("watch", CORE, "column", "--block", 2)["threads"] == 32
    assert "left out 32 threads" in run("threads", CORE, "--where", "table.cells[row * 32] >= 0").stderr
    for condition in ("table", "nope", "1 +"):
        assert not run("threads", CORE, "--where", condition, status=1).stdout


def test_csv():
    rows = list(csv.DictReader(io.StringIO(text("watch", CORE, "-column", "--csv"))))
    assert [(r["block_x"], r["thread_x"], r["value"]) for r in rows] == [
        (str(b), str(t), str(-t)) for b in range(3) for t in range(32)]
    planted = FIXTURES / "planted.core"
    for expression, cell in (("name", r'"tab\t\033\000\000"'), ("pair", "{x = 7, y = -7}"),
                             ("(char)-3", r"'-3 '\375'")):
        assert next(csv.DictReader(io.StringIO(text("watch", planted, expression, "--csv"))))["value"] == cell


def test_threads_change_no_answer(tmp_path):
    """Enough warps for a second thread. Only the later blocks have local memory, and one array differs late."""
    snippet = Snippet()
    snippet.grid.grid_dim, snippet.device.sms, snippet.core.flags = (600, 1, 1), 10, 0
    snippet.grid.blocks = [model.Block((b, 0, 0), [model.warp_at(
        snippet.pc(0), count=2, registers=[b % 7] * 8,
        local=struct.pack("<300i", *range(299), b == 599) if b > 400 else None)], b // 60) for b in range(600)]
    core = snippet.save(tmp_path)
    array = "*(@local int *)0xfff910@300"
    for options, distinct in ((["$R4"], 7), (["blockIdx.x * 2 + threadIdx.x"], 1200), ([FLOAT], 2), ([array], 2),
                              (["100 / (int)$R4"], 6), (["$R4", "--where", f"{FLOAT} == 0"], 7)):
        alone, together = (run("watch", core, *options, "--all", preexec_fn=limit) for limit in (one_processor, None))
        assert (alone.stdout, alone.stderr) == (together.stdout, together.stderr)
        assert f" {distinct:,} distinct values" in together.stdout
    assert answer("watch", core, FLOAT) == answer("watch", core, FLOAT, preexec_fn=one_processor)
