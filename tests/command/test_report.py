"""What needs no browser; tests/browser has the rest."""
import json
import os
import re

from support import model, snippets
from support.archives import tar_of
from support.command import STAGED, answer, run
from support.snippets import Snippet

CORE = STAGED / "bad_address-debug.core"


def documents(path):
    return {name: json.loads(body) for name, body in re.findall(
        r'<script type="application/json" id="data-([\w-]+)">(.*?)</script>', path.read_text(), re.S)}


def test_the_page_holds_the_json_of_inspect(tmp_path):
    result = answer("report", CORE, "-o", tmp_path / "page")
    assert documents(tmp_path / "page")["0-inspect"].items() <= answer("inspect", CORE).items()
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
