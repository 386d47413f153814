"""What needs no browser; tests/browser has the rest."""
import json
import os
import re

from support import model, ranks, snippets
from support.archives import tar_of
from support.command import STAGED, answer, run, text
from support.snippets import Snippet

CORE = STAGED / "bad_address-debug.core"


def documents(path):
    return {name: json.loads(body) for name, body in re.findall(
        r'<script type="application/json" id="data-([\w-]+)">(.*?)</script>', path.read_text(), re.S)}


def test_the_page_holds_the_report_of_inspect(tmp_path):
    result = answer("report", CORE, "-o", tmp_path / "page")
    verdict, expected = documents(tmp_path / "page")["0-verdict"], answer("inspect", CORE)
    assert verdict["text"] == text("inspect", CORE) and verdict["faults"][0].items() <= expected["faults"][0].items()
    assert (result["size"], result["left_out"]) == ((tmp_path / "page").stat().st_size, [])


def test_a_large_core_keeps_the_faulting_block_and_a_sample(tmp_path):
    snippet = Snippet(snippets.LOAD, snippets.NOP, snippets.NOP, snippets.BARRIER)
    snippet.grid.blocks, snippet.grid.grid_dim, snippet.device.sms = [], (99, 1, 1), 99
    for number in range(80):
        snippet.block = model.Block((number, 0, 0), [], number)
        snippet.grid.blocks.append(snippet.block)
        snippet.add_warp(3 if number == 50 else 2)
        snippet.add_fault(lambda lane: 0) if number == 70 else snippet.add_warp(2)
    assert "192 of 5,120 threads" in answer("report", snippet.save(tmp_path), "-o", tmp_path / "page")["left_out"][0]
    assert {thread["warp"] // 2 for thread in documents(tmp_path / "page")["0-details"]["threads"]} == {0, 50, 70}


def test_deep_stacks_are_folded(tmp_path):
    snippet = Snippet(snippets.LOAD, *[snippets.NOP] * 8)
    snippet.add_fault(lambda lane: 0)
    for cycle in (1, 2, 3):
        snippet.add_warp(2)
    for cycle, warp in enumerate(snippet.block.warps, 1):
        warp.lanes[1:] = []
        warp.lanes[0].calls = [snippet.pc(2 + i % cycle) for i in range(59999)]
    assert answer("report", snippet.save(tmp_path), "-o", tmp_path / "page")["size"] < 1 << 20
    page = documents(tmp_path / "page")
    for cycle, stack in enumerate(page["0-layout"]["stacks"], 1):
        numbers = [number for item in stack["frames"]
                   for number in (item[1:] * item[0] if isinstance(item, list) else [item])]
        pcs = [int(page["0-code"]["frames"][number]["pc"], 16) for number in numbers]
        assert pcs[1:] == snippet.block.warps[cycle - 1].lanes[0].calls and len(stack["frames"]) < 8
    assert cycle == 4


def test_a_folder_has_its_suspect_first_and_says_how_many_cores_it_lacks(tmp_path):
    (tmp_path / "job").mkdir()
    ranks.save_job(tmp_path / "job", [ranks.Rank().add("barrier" if rank == 129 else "poll") for rank in range(130)])
    result = answer("report", tmp_path / "job", "-o", tmp_path / "page")
    page = documents(tmp_path / "page")
    assert "The page has 128 of 130 cores." in result["left_out"] and result["size"] < 9 << 20
    assert [page[f"{number}-about"]["name"] for number in range(128)] == [
        f"rank{member['rank']}.core" for member in page["0-triage"]["members"]]
    assert page["0-about"]["name"] == "rank129.core"


def test_an_archive_of_several_is_a_triage(tmp_path):
    (tmp_path / "a.tar").write_bytes(tar_of({"a": CORE.read_bytes(), "b": (STAGED / "trap-bare.core").read_bytes()}))
    run("report", tmp_path / "a.tar", "-o", tmp_path / "page")
    assert {"0-triage", "0-about", "1-about"} <= set(documents(tmp_path / "page"))


def test_a_refusal_leaves_no_page(tmp_path):
    for options, status, words in ((["--watch", "nope"], 1, "nope"), (["--buffer", "out,f32,4000x4000"], 1, "has room"),
                                   (["--buffer", "out,3x"], 2, "WIDTHxHEIGHT"),
                                   (["--buffer", "out,real"], 2, "a type")):
        assert words in run("report", CORE, "-o", tmp_path / "page", *options, status=status).stderr
    assert not os.listdir(tmp_path)
    (tmp_path / "a.core").write_bytes(CORE.read_bytes())
    assert "is the input" in run("report", tmp_path, "-o", tmp_path / "a.core", "--force", status=1).stderr
