import json
import random
import struct

import pytest

from support import fields, model, snippets, stand_in
from support.command import FIXTURES, STAGED, answer, run, text
from support.raw import RawCore, section_type, sections_of
from support.snippets import ARGUMENTS, Snippet


def shrunk(folder, core, *options, status=0):
    run("shrink", core, "-o", folder / "small", "--force", *options, status=status)
    return folder / "small"


@pytest.mark.parametrize("core", [*sorted(STAGED.glob("*.core")), FIXTURES / "planted.core",
                                  FIXTURES / "host-notes-1.core"], ids=lambda path: path.stem)
def test_the_same_story(tmp_path, core):
    before, after = answer("inspect", core), answer("inspect", shrunk(tmp_path, core))
    for name in ("verdict", "faults", "process", "signature"):
        assert after[name] == before[name]
    assert before["faults"] or [g["frames"] for g in after["groups"]] == [g["frames"] for g in before["groups"]]
    assert after["coverage"]["origin"] == "shrunk" and "shrunk by cudbg-core" in text("inspect", tmp_path / "small")
    kept, original = fields.fields_of(tmp_path / "small"), fields.fields_of(core)
    assert all(original[name] == value for name, value in kept.items() if name[-1] not in (
        "global", "local", "metadata", "warp.ready", "calls.offset", *["image"] * (core.stem == "planted")))


def crowd(blocks=60, faulting=(41,), cluster=(0, 0, 0)):
    snippet, chance = Snippet(snippets.LOAD, snippets.NOP, snippets.BARRIER), random.Random(3)
    snippet.grid.blocks, snippet.grid.grid_dim, snippet.grid.cluster_dim = [], (99, 1, 1), cluster
    snippet.device.sms, snippet.device.other_images = blocks, [snippets.image_of(STAGED / "trap-debug.core")]
    for number in range(blocks):
        snippet.block = model.Block((number, 0, 0), [], number, 64, b"shared secret".ljust(64))
        snippet.grid.blocks.append(snippet.block)
        snippet.add_warp(2 if number != 17 else 5)
        if number in faulting:
            snippet.add_fault(lambda lane: ARGUMENTS[0] + 2000000 + 4 * lane)
            snippet.device.exceptions[number] = model.SmException(14, snippet.pc(0))
    snippet.core.flags = 0
    snippet.core.memory = {
        ARGUMENTS[0]: chance.randbytes(2000000),
        ARGUMENTS[1]: b"wanted",
        0x7F3900000000: b"bystander"}
    return snippet


def blocks_of(core):
    return sorted({warp["block"][0] for warp in answer("warps", core)["warps"]})


def test_no_device_memory_that_the_report_does_not_read(tmp_path):
    snippet = crowd()
    core = snippet.save(tmp_path)
    result = answer("shrink", core, "-o", tmp_path / "small")
    data = (tmp_path / "small").read_bytes()
    assert result["kept"]["global_bytes"] == 0 and b"shared secret" in data
    assert b"wanted" not in data and snippet.core.memory[ARGUMENTS[0]][-16:] not in data
    before, after = answer("inspect", core), answer("inspect", tmp_path / "small")
    assert all(after[name] == before[name] for name in ("faults", "not_dumped", "next"))


def test_not_a_byte_more_than_the_report_reads(tmp_path):
    """The arguments are only in constant bank 0, between other bytes. So is the top of the stack."""
    snippet = crowd()
    arguments, snippet.grid.parameters, bank = snippet.grid.parameters, None, 0x7F3A00000000
    snippet.core.memory[bank] = b"<" * snippet.image.parameter_offset + arguments[:16] + b">" * 64
    raw = RawCore(snippet.core)
    raw.table("banks", [struct.pack("<QII", bank, len(snippet.core.memory[bank]), 0)],
              raw.sections.index(raw.find("grids")))
    core = raw.save(tmp_path / "core")
    words = [argument["value"] for argument in answer("kernels", core)["kernels"][0]["arguments"]]
    assert words[:2] == [hex(address) for address in ARGUMENTS]
    small = shrunk(tmp_path, core)
    stack_top, kept = sections_of(small, section_type("global"))
    assert len(stack_top) == 4 and kept.startswith(arguments[:16]) and len(kept) <= len(arguments)
    assert answer("inspect", small)["faults"] == answer("inspect", core)["faults"]


def test_more_memory_when_asked(tmp_path):
    core = crowd().save(tmp_path)
    run("shrink", core, "-o", tmp_path / "small", "--more-memory", "--no-memory", status=2)
    result = answer("shrink", core, "-o", tmp_path / "small", "--more-memory")
    data = (tmp_path / "small").read_bytes()
    assert 500000 < result["kept"]["global_bytes"] < len(data) - result["kept"]["image_bytes"] < 900 << 10
    assert b"wanted" in data and b"bystander" not in data and result["size"] == len(data)
    assert blocks_of(tmp_path / "small") == [41] and result["kept"]["images"] == 1
    assert answer("inspect", tmp_path / "small")["faults"] == answer("inspect", core)["faults"]
    assert "64 of 1,952 threads" in text("inspect", tmp_path / "small")
    assert answer("inspect", shrunk(tmp_path, (tmp_path / "small").rename(tmp_path / "once"), "--max-size", "70K"))[
        "coverage"]["original_threads"] == 1952


def test_no_memory_and_no_notes(tmp_path):
    core = crowd().save(tmp_path)
    assert "the program's data" in text("shrink", core, "-o", tmp_path / "with")
    assert "the program's data" not in text("shrink", core, "-o", tmp_path / "small", "--no-memory")
    assert not any(secret in (tmp_path / "small").read_bytes() for secret in (b"wanted", b"shared secret"))
    assert answer("inspect", tmp_path / "small")["faults"] == answer("inspect", core)["faults"]
    noted = stand_in.capture(tmp_path, "train", "password")
    assert "the command without its values" in text("shrink", noted, "-o", tmp_path / "noted")
    assert b"password" not in shrunk(tmp_path, noted, "--no-notes").read_bytes()


def test_more_faults_than_fit(tmp_path):
    small = shrunk(tmp_path, crowd(faulting=range(60)).save(tmp_path), "--max-size", "200K")
    report = answer("inspect", small)
    [fault], [gap] = report["faults"], report["coverage"]["gaps"]
    assert fault["threads"] + gap["count"] == 60 * 32 and 0 < gap["count"] and fault["focus"]["block"] == [0, 0, 0]


def test_a_hang_keeps_a_sample_of_each_group(tmp_path):
    small = shrunk(tmp_path, crowd(faulting=()).save(tmp_path))
    assert blocks_of(small) == [0, 17] and "2 of 99 in this core" in text("inspect", small)
    assert "finished" not in text("inspect", small)


def test_a_small_budget_changes_no_signature(tmp_path):
    """Each of twelve blocks has its own fault, or waits at its own barrier."""
    for with_faults in (True, False):
        snippet = crowd(12, faulting=range(12) if with_faults else ())
        at = snippet.image.sections[snippet.image.function_at(snippet.entry).section].offset
        snippet.image.data[at:at + 16 * 12] = (snippets.LOAD if with_faults else snippets.BARRIER).to_bytes(
            16, "little") * 12
        snippet.device.exceptions.clear()
        for number, block in enumerate(snippet.grid.blocks):
            block.warps[-1].error_pc = snippet.pc(number) if with_faults else None
            for lane in block.warps[-1].lanes:
                lane.pc = snippet.pc(number + with_faults)
        core = snippet.save(tmp_path)
        assert "kept beyond the budget" in run("shrink", core, "-o", tmp_path / "small", "--force", "--max-size",
                                               "64K").stderr
        before, after = answer("inspect", core), answer("inspect", tmp_path / "small")
        assert len(before["faults"] or before["groups"]) == 12
        assert (after["signature"], after["faults"]) == (before["signature"], before["faults"])


LISTINGS = [["watch", "threadIdx.x"], ["threads", "--where", "blockIdx.x == 3"], ["threads"], ["stacks"], ["kernels"],
            ["warps"], ["devices"], *(["shell", "-c", f"info cuda {topic}"] for topic in ("sms", "blocks", "lanes"))]


@pytest.mark.parametrize("words", LISTINGS, ids=" ".join)
def test_no_answer_passes_for_one_about_all_threads(tmp_path, words):
    core = crowd().save(tmp_path)
    small = shrunk(tmp_path, core)
    assert "has only 64 of 1,952 threads" in text(words[0], small, *words[1:])
    assert "has only" not in text(words[0], core, *words[1:])
    coverage = json.loads(text(words[0], small, *words[1:], "--json"))["coverage"]
    assert (coverage["all_threads"], coverage["original_threads"]) == (False, 1952)
    assert words[0] == "shell" or answer(words[0], core, *words[1:])["coverage"]["all_threads"]


def test_what_is_missing_has_not_ended(tmp_path):
    snippet = crowd()
    snippet.device.grids.append(model.Grid(snippet.image, snippet.entry, [], id=2))
    small = shrunk(tmp_path, snippet.save(tmp_path))
    assert "64 of 1,952" in run("watch", small, "threadIdx.x", "--csv").stderr
    assert "lacks 1 grid" in text("kernels", small) and "only the images" in text("modules", small)
    for words in (["watch", small, "threadIdx.x"], ["bt", small]):
        assert "this core kept" in run(*words, "--block", 3, status=1).stderr
    hang = text("inspect", shrunk(tmp_path, crowd(faulting=()).save(tmp_path)))
    assert "64 of 1,920 threads" in hang.splitlines()[0]


def test_clusters_stay_whole(tmp_path):
    small = shrunk(tmp_path, crowd(cluster=(2, 1, 1)).save(tmp_path))
    assert blocks_of(small) == [40, 41] and answer("inspect", small)["grids"][0]["blocks_without_peer"] == 0


def test_lost_threads_stay_lost(tmp_path):
    raw = RawCore(crowd(faulting=()).core)
    raw.find("lanes").stride = 0
    small = shrunk(tmp_path, raw.save(tmp_path / "core"), status=3)
    assert answer("inspect", small, status=3)["verdict"] == "unknown"


def test_version_1_of_the_coverage_note_opens_whole():
    report = answer("inspect", FIXTURES / "coverage-notes-1.core")
    gap = dict(what="faulting_threads", count=1888, why="no room within --max-size")
    assert report["coverage"] == dict(origin="shrunk", all_threads=False, all_memory=False, original_threads=3840,
                                      gaps=[gap])
    assert "0 bytes past the end of the dumped range" in report["faults"][0]["access"]["findings"][0]["text"]
