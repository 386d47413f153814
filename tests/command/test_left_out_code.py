"""shrink empties the functions that no kept thread is in, and no answer takes the gap for code."""
import os

import pytest

from support import model
from support.command import FIXTURES, answer, run, text
from support.cubin import SHT_NOBITS, Cubin
from support.raw import RawCore
from support.snippets import image_of

CUBIN = FIXTURES / "calls-lineinfo.cubin"
IMAGE = Cubin(CUBIN.read_bytes()).loaded()
USED, UNUSED = IMAGE.function("plain_c"), IMAGE.function("_Z4walk")
ELSEWHERE = Cubin((FIXTURES / "bad_address-lineinfo.cubin").read_bytes()).loaded(IMAGE.end)


def staged(image, path, with_fault=True):
    warp = model.warp_at(USED.value + 0x40, exception=14 * with_fault)
    warp.error_pc = USED.value + 0x30 if with_fault else None
    grid = model.Grid(image, USED.value, [model.Block((0, 0, 0), [warp])], parameters=bytes(12))
    return RawCore(model.Core([model.Device([grid], [ELSEWHERE])])).save(path)


@pytest.fixture
def whole(tmp_path):
    return staged(IMAGE, tmp_path / "whole")


@pytest.fixture
def small(whole):
    run("shrink", whole, "-o", whole.with_name("small"))
    return whole.with_name("small")


def code_of(function):
    return IMAGE.bytes_of(IMAGE.sections[function.section])


def code_shown(core, *options):
    """Without nvdisasm, which is slow to start."""
    return text("disasm", core, *options, env={**os.environ, "PATH": ""})


def test_only_the_code_in_use_is_kept(whole, small):
    data = small.read_bytes()
    assert code_of(USED) in data and code_of(UNUSED)[:64] not in data
    assert b".entry" in IMAGE.data and b".entry" not in data, "PTX"
    assert len(image_of(small).data) < len(IMAGE.data) / 4
    before, after = answer("inspect", whole), answer("inspect", small)
    assert (after["faults"], after["signature"]) == (before["faults"], before["signature"])
    assert code_shown(small, "--all") == code_shown(whole, "--all")
    [module] = answer("modules", small)["modules"]
    assert module["functions_left_out"] == sum(f.section == UNUSED.section for f in IMAGE.functions)
    assert "not the code of" in text("shrink", whole, "-o", small, "--force")


def test_it_is_left_out_wherever_it_is_asked_for(tmp_path, whole, small):
    assert "left out by shrink" in run("extract", small, "-o", tmp_path).stderr
    for file in (small, tmp_path / "module-0.cubin"):
        for where in ("walk", hex(UNUSED.value + 0x100)):
            assert "left out by shrink" in run("disasm", file, where, status=1).stderr
            assert answer("symbolize", file, where)["results"] == answer("symbolize", whole, where)["results"]


def test_an_image_that_was_left_out(small):
    kernel = next(f for f in ELSEWHERE.functions if f.is_kernel)
    assert "that shrink kept" in text("symbolize", small, hex(kernel.value))
    for where in (hex(kernel.value), kernel.name):
        assert "that shrink kept" in run("disasm", small, where, status=1).stderr


def test_symbols_are_not_matched_against_a_gap(tmp_path, small):
    run("extract", small, "-o", tmp_path)
    bare = staged(Cubin(IMAGE.data.replace(b".debug_line\0", b".other_line\0")), tmp_path / "bare")
    run("shrink", bare, "-o", small, "--force")
    assert "calls.cu" in text("symbolize", bare, "walk", "--symbols", CUBIN)
    for core, symbols in ((small, CUBIN), (small, tmp_path / "module-0.cubin"), (bare, tmp_path / "module-0.cubin")):
        result = run("symbolize", core, "walk", "--symbols", symbols)
        assert "left out by shrink" in result.stderr and "different" not in result.stderr
        assert "calls.cu" not in result.stdout


def test_shrinking_again_changes_nothing(small):
    again = answer("shrink", small, "-o", small.with_name("again"))
    assert again["kept"]["functions_left_out"] == answer("modules", small)["modules"][0]["functions_left_out"] > 0
    assert small.with_name("again").read_bytes() == small.read_bytes()


def test_callers_keep_their_code_and_their_variables(tmp_path):
    core, small = FIXTURES / "planted.core", tmp_path / "small"
    assert answer("shrink", core, "-o", small)["kept"]["functions_left_out"] == 1
    frames = answer("bt", core, "--full")["frames"]
    assert answer("bt", small, "--full")["frames"] == frames and len(frames) > 2
    for number in range(len(frames)):
        assert code_shown(small, "--frame", number) == code_shown(core, "--frame", number)


def test_a_thread_in_code_that_is_not_there_is_damage(tmp_path):
    image = Cubin(IMAGE.data)
    image.data[image.table + 64 * USED.section + 4] = SHT_NOBITS
    report = answer("inspect", staged(image, tmp_path / "core", with_fault=False), status=3)
    assert report["verdict"] == "unknown" and "its code is missing" in report["warnings"][0]
