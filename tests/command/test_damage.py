"""Cut and damaged cores, and the limits on hostile ones."""
import gzip
import resource
import struct

import pytest

from support import model, snippets
from support.command import BUILD, STAGED, answer, first_fault, run, text
from support.raw import RawCore, Section
from support.snippets import Snippet

CORE = STAGED / "bad_address-debug.core"
PLAIN = CORE.read_bytes()
TABLE = struct.unpack_from("<40xQ", PLAIN)[0]


@pytest.fixture
def snippet():
    snippet = Snippet(snippets.LOAD)
    snippet.add_warp(2)
    snippet.add_fault(lambda lane: 0)
    return snippet


@pytest.mark.parametrize("content, words", [
    (PLAIN[:TABLE - 1001], "a kill during the dump, or an interrupted copy"),
    (PLAIN[:TABLE // 4096 * 4096], "a full disk"),
    (PLAIN[:40] + bytes(8) + PLAIN[48:], "never finished"),
    (PLAIN[:TABLE] + bytes(len(PLAIN) - TABLE), "all zeros"),
    (gzip.compress(PLAIN, 0)[:TABLE - 100], "are missing, and with them its section table")], ids=range(5))
def test_a_lost_section_table(tmp_path, content, words):
    (tmp_path / "core").write_bytes(content)
    result = run("inspect", tmp_path / "core", status=3)
    assert words in result.stderr and "1 image can still be found" in result.stdout and "lookup" in result.stdout
    report = answer("inspect", tmp_path / "core", status=3)
    assert (report["verdict"], report["complete"]) == ("unknown", False)
    run("extract", tmp_path / "core", "-o", tmp_path, status=3)
    assert (tmp_path / "module-0.cubin").read_bytes() == snippets.image_of(CORE).data
    assert "bad_address.cu:12" in text("symbolize", tmp_path / "core", first_fault(CORE)["error_pc"], status=3)


def test_how_much_is_missing(tmp_path, snippet):
    snippet.core.memory = {0x7F3000000000: bytes(4 << 20)}
    for table_first in (False, True):
        (tmp_path / "core").write_bytes(RawCore(snippet.core).to_bytes(table_first)[:1 << 20])
        result = run("inspect", tmp_path / "core", status=3)
        assert "3.0 MiB of 4.0 MiB (75%) are missing" in result.stderr and "a limit on file" in result.stderr
        assert result.stdout.startswith("Warp illegal address" if table_first else "Unknown")


@pytest.mark.parametrize("table_first", [False, True])
def test_no_cut_hides_a_fault(tmp_path, snippet, table_first):
    data = RawCore(snippet.core).to_bytes(table_first)
    for size in range(64, len(data), 211):
        (tmp_path / "core").write_bytes(data[:size])
        report = answer("inspect", tmp_path / "core", status=3)
        assert report["verdict"] in ("fault", "unknown") and any("cut" in line for line in report["warnings"])


@pytest.mark.parametrize("kind", ["devices", "sms", "blocks", "warps", "lanes"])
@pytest.mark.parametrize("harm", [dict(type=0x1234), dict(link=0x7777), dict(offset=1 << 40), dict(stride=3)], ids=str)
def test_no_damaged_table_hides_a_fault(tmp_path, snippet, kind, harm):
    raw = RawCore(snippet.core)
    vars([section for section in raw.sections if section.kind == kind and section.data][-1]).update(harm)
    assert answer("inspect", raw.save(tmp_path / "core"), status=3)["verdict"] == "unknown"


def test_a_hole_in_the_warp_table(tmp_path, snippet):
    raw = RawCore(snippet.core)
    raw.find("warps").data = bytes(len(raw.find("warps").data))
    assert answer("inspect", raw.save(tmp_path / "core"), status=3)["verdict"] == "unknown"


def zeroed(raw, kind, start, size):
    section = raw.find(kind)
    section.data = section.data[:start] + bytes(size) + section.data[start + size:]
    return raw


def assert_unknown(raw, folder, words):
    report = answer("inspect", raw.save(folder / "core"), status=3)
    assert report["verdict"] == "unknown" and words in " ".join(report["warnings"])


VALID, ACTIVE, BROKEN = 12, 16, 20


@pytest.mark.parametrize("start, size", [(VALID, 4), (VALID, 8), (0, 32), (VALID, 68)])
def test_zeros_in_the_row_of_a_faulting_warp(tmp_path, snippet, start, size):
    assert_unknown(zeroed(RawCore(snippet.core), "warps", 80 + start, size), tmp_path, "32 lanes seem live")


def test_rows_of_exited_lanes_are_no_damage(tmp_path):
    snippet = Snippet(snippets.NOP)
    snippet.add_warp(1).active = 0xFFFF
    assert answer("inspect", zeroed(RawCore(snippet.core), "warps", VALID + 2, 2).save(tmp_path / "core"))[
        "threads"] == 16


def trapped(*before):
    snippet = Snippet(*before, snippets.TRAP, snippets.branch(-1))
    snippet.add_warp(len(before) + 1).broken = True
    return snippet


@pytest.mark.parametrize("start, words", [(ACTIVE, "no active lane"), (BROKEN, "has run a trap")])
def test_zeros_in_the_row_of_a_trapped_warp(tmp_path, start, words):
    assert answer("inspect", trapped().save(tmp_path))["verdict"] == "trap"
    assert_unknown(zeroed(RawCore(trapped().core), "warps", start, 4), tmp_path, words)


def test_a_warp_that_jumped_over_a_trap_is_no_damage(tmp_path):
    snippet = trapped(snippets.if_p0(snippets.branch(1)))
    snippet.block.warps[0].broken = False
    assert answer("inspect", snippet.save(tmp_path))["verdict"] == "no_fault"


@pytest.mark.parametrize("size", [4, 16, 256])
def test_zeros_in_the_code(tmp_path, size):
    snippet = trapped()
    at = snippet.image.data.index(snippets.TRAP.to_bytes(16, "little"))
    assert_unknown(zeroed(RawCore(snippet.core), "image", at, size), tmp_path, "zeros where instructions")


def test_zeros_in_the_row_of_a_lone_lane(tmp_path):
    snippet = Snippet(snippets.NOP)
    snippet.add_warp(1, count=1, exception=12)
    assert_unknown(zeroed(RawCore(snippet.core), "lanes", 0, 56), tmp_path, "PC 0")


def exited():
    """The exception is only in the last SM's row."""
    snippet = Snippet(snippets.LOAD)
    snippet.grid.blocks, snippet.device.exceptions = [], {3: model.SmException(14, snippet.pc(0))}
    return RawCore(snippet.core)


@pytest.mark.parametrize("harm", [dict(type=0x1234), dict(size=0), dict(size=3 * 48)], ids=str)
def test_a_lost_sm_table(tmp_path, harm):
    raw = exited()
    assert answer("inspect", raw.save(tmp_path / "core"))["verdict"] == "fault"
    vars(raw.find("sms")).update(harm)
    assert_unknown(raw, tmp_path, "has 4 SMs, but")


@pytest.mark.parametrize("start, size, words", [(0, 48, "zeros in place of rows"), (8, 4, "but no exception")])
def test_zeros_in_the_sm_table(tmp_path, start, size, words):
    assert_unknown(zeroed(exited(), "sms", 3 * 48 + start, size), tmp_path, words)


def test_an_idle_gpu_needs_no_sm_table(tmp_path, snippet):
    snippet.core.devices.append(model.Device())
    raw = RawCore(snippet.core)
    del raw.sections[max(i for i, section in enumerate(raw.sections) if section.kind == "contexts"):]
    assert answer("inspect", raw.save(tmp_path / "core"))["verdict"] == "fault"


def test_a_section_table_that_ends_early(tmp_path, snippet):
    raw = RawCore(snippet.core)
    del raw.sections[raw.sections.index(raw.find("warps")):]
    assert_unknown(raw, tmp_path, "no warp table")


def capped():
    if "sanitize" not in (BUILD / "Makefile").read_text().replace("-fno-sanitize=all", ""):
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def test_too_many_sections(tmp_path, snippet):
    raw = RawCore(snippet.core)
    raw.sections[0].size = 1 << 26
    with raw.save(tmp_path / "core", extended=True).open("r+b") as file:
        file.truncate(1 << 33)
    assert "more than 33554432 sections" in run("inspect", tmp_path / "core", status=1, preexec_fn=capped).stderr


def test_sections_that_share_their_bytes(tmp_path, snippet):
    raw = RawCore(snippet.core)
    modules = raw.sections.index(raw.find("modules"))
    raw.find("modules").data += b"".join(struct.pack("<Q", 99 + i) for i in range(50000))
    at = raw.to_bytes().index(snippet.image.data)
    raw.sections += [Section("image", b"", modules, 1 + i, offset=at, size=len(snippet.image.data))
                     for i in range(50000)]
    raw.sections += [Section("note", b"", type=7, offset=64, size=400000) for _ in range(50000)]
    result = run("modules", raw.save(tmp_path / "core"), status=3, preexec_fn=capped)
    assert "images overlap" in result.stderr and "note sections overlap" in result.stderr
