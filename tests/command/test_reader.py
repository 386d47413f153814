"""Cores of every shape, and files that are damaged or no cores at all."""
import gzip
import random
import struct

import pytest

from support import model
from support import snippets as s
from support.command import FIXTURES, PROGRAM, STAGED, answer, first_fault, run, text
from support.raw import RawCore, Section
from support.snippets import Snippet, image_of


@pytest.fixture
def snippet():
    snippet = Snippet(s.LOAD, s.NOP, s.NOP)
    snippet.add_warp(2)
    snippet.add_fault(lambda lane: 0x7F3500000000 + 4 * lane)
    return snippet


@pytest.mark.parametrize("rows", ["oldest", "current", "future"])
@pytest.mark.parametrize("layout", [{}, {"table_first": True}, {"extended": True}], ids=str)
def test_layouts(tmp_path, snippet, rows, layout):
    plain = answer("inspect", snippet.save(tmp_path))
    raw = RawCore(snippet.core, rows)
    raw.sections.append(Section("unknown", b"new", link=3, type=0x80000050))
    report = answer("inspect", raw.save(tmp_path / "other.core", **layout))
    assert report["faults"][0]["access"]["lanes"][31]["address"] == "0x7f350000007c"
    assert {**report, "origin": None} == {**plain, "origin": None}


def test_lanes_go_by_their_id(tmp_path, snippet):
    snippet.block.warps[1].lanes = [snippet.block.warps[1].lanes[i] for i in (30, 7, 19)]
    fault = first_fault(snippet.save(tmp_path))
    assert [(lane["lane"], lane["address"][-2:]) for lane in fault["access"]["lanes"]] == [
        (7, "1c"), (19, "4c"), (30, "78")]


def test_several_devices_have_different_code_at_one_address(tmp_path, snippet):
    other = Snippet(sample="trap-bare")
    other.add_warp(1)
    assert other.entry == snippet.entry
    snippet.core.devices = [model.Device(), other.device, snippet.device]
    core = snippet.save(tmp_path)
    assert [(k["device"], k["kernel"]) for k in answer("kernels", core)["kernels"]] == [
        (1, "check_header"), (2, "read_stamps")]
    assert [d["threads"] for d in answer("devices", core)["devices"]] == [0, 32, 64]
    assert answer("bt", core)["thread"]["device"] == 2
    assert answer("bt", core, "--device", 1)["frames"][0]["function"] == "check_header"
    result, = answer("symbolize", core, hex(other.entry), "--device", 2)["results"]
    assert result["frames"][0]["function"] == "read_stamps"


def test_a_pc_in_another_image(tmp_path, snippet):
    library = image_of(STAGED / "trap-bare.core").loaded(0x7F1100000000)
    section = next(section for section in library.sections if section.name.startswith(".text."))
    snippet.device.other_images = [library]
    snippet.add_warp((section.address - snippet.entry) // 16, calls=[snippet.pc(1)])
    symbol = next(i for i, symbol in enumerate(library.symbols) if symbol.is_kernel)
    struct.pack_into("<Q", library.data, library.by_name[".symtab"].offset + 24 * symbol + 8, section.address)
    frames = answer("bt", snippet.save(tmp_path), "--thread", 64)["frames"]
    assert [frame["function"] for frame in frames] == ["check_header", "read_stamps"]


def test_managed_memory_is_global_memory(tmp_path, snippet):
    snippet.core.flags, snippet.core.managed = 0, {0x7F3500000000: bytes(64)}
    assert first_fault(snippet.save(tmp_path))["focus"]["lane"] == 16


def test_every_exception_has_a_name_and_a_sentence(tmp_path):
    snippet = Snippet(s.NOP)
    for code in [*range(1, 36), 999]:
        snippet.add_fault(lambda _: 0, code)
    exceptions = [fault["exception"] for fault in answer("inspect", snippet.save(tmp_path))["faults"]]
    assert len({e["name"] for e in exceptions}) == 36 and all(e["meaning"] and e["causes"] for e in exceptions)
    assert sorted((e["code"], e["name"]) for e in exceptions if e["code"] in (17, 18, 999)) == [
        (17, "Cluster out-of-range address"), (18, "Cluster block not present"), (999, "Unknown exception")]


def elf(kind, machine):
    return struct.pack("<16sHH44x", b"\x7fELF\2\1\1", kind, machine)


@pytest.mark.parametrize("content, words", [
    (b"", "empty"), (b"hello\n", "not an ELF file"), (elf(4, 62), "a host core"), (elf(4, 224), "an AMD GPU core"),
    ((FIXTURES / "bad_address-lineinfo.cubin").read_bytes(), "a cubin"), (b"7z\xbc\xaf'", "7z"),
    (gzip.compress(b"core"), "not an ELF file"), (gzip.compress(elf(4, 62)), "a host core"),
    (bytes(9000), "not an ELF"), ((FIXTURES / "planted.core").read_bytes()[:50], "cut"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_other_files_are_named(tmp_path, content, words):
    (tmp_path / "file").write_bytes(content)
    assert words in run("inspect", tmp_path / "file", status=1).stderr
    assert words in answer("inspect", tmp_path / "file", status=1)["error"]["message"]


@pytest.mark.parametrize("path, words", [("/", "directory"), ("/no/such", "No such file"), (PROGRAM, "a host program")])
def test_other_paths_are_named(path, words):
    assert words in run("inspect", path, status=1).stderr


def test_a_damaged_image_costs_only_itself(tmp_path, snippet):
    raw = RawCore(snippet.core)
    raw.find("image").offset = 2**63
    report = answer("inspect", raw.save(tmp_path / "core"), status=3)
    assert (report["verdict"], report["complete"], report["faults"][0]["threads"]) == ("fault", False, 32)
    assert "relocated image" in report["warnings"][0]


def test_lost_threads_are_not_reported_as_no_fault(tmp_path, snippet):
    raw = RawCore(snippet.core)
    [section for section in raw.sections if section.kind == "lanes"][1].stride = 0
    snippet.block.warps[1].error_pc = None
    assert answer("inspect", raw.save(tmp_path / "core"), status=3)["verdict"] == "unknown"


def test_missing_registers_give_no_address(tmp_path, snippet):
    for lane in snippet.block.warps[1].lanes:
        lane.registers = lane.registers[:5]
    assert first_fault(snippet.save(tmp_path))["access"]["confidence"] == "stale"


def test_warps_enough_for_several_threads_to_read(tmp_path):
    snippet = Snippet(s.NOP, s.NOP, s.NOP, s.NOP)
    snippet.grid.grid_dim, snippet.device.sms = (4200, 1, 1), 132
    snippet.grid.blocks = [
        model.Block((4199 - i, 0, 0), [model.Warp(i % 32, [model.Lane(0, (0, 0, 0), snippet.pc(i % 3))])], i // 32)
        for i in range(4200)]
    raw = RawCore(snippet.core)
    [section for section in raw.sections if section.kind == "lanes"][-1].data = b""
    report = answer("inspect", raw.save(tmp_path / "core"), status=3)
    assert [(g["threads"], g["first"]["block"][0]) for g in report["groups"]] == [(1400, 1), (1400, 2), (1399, 3)]
    assert report["verdict"] == "unknown" and "SM 131 warp 7" in report["warnings"][0]


def test_a_stack_thousands_deep(tmp_path):
    snippet = Snippet()
    snippet.add_warp(0, count=1, calls=[snippet.pc(1)] * 20000)
    core = snippet.save(tmp_path)
    assert len(answer("bt", core)["frames"]) == len(answer("stacks", core)["nodes"]) == 20001
    assert len(text("inspect", core).splitlines()) < 20


@pytest.mark.parametrize("name", ["planted", "assert-lineinfo", "hang-bare"])
def test_random_damage_gives_an_answer_or_an_error(tmp_path, name):
    original = (FIXTURES / "planted.core" if name == "planted" else STAGED / f"{name}.core").read_bytes()
    chance, core = random.Random(name), tmp_path / "core"
    commands = ["inspect", "inspect", "bt", "stacks", "threads", "kernels", "modules", "warps", "regs", "disasm"]
    for round_number in range(150):
        data = bytearray(original)
        for _ in range(chance.choice([3, 30, 300])):
            data[chance.randrange(len(data))] = chance.choice([0, 1, 0x80, 0xFF, chance.randrange(256)])
        core.write_bytes(data)
        (answer if round_number % 3 else text)(chance.choice(commands), core, status=(0, 1, 3), env={"PATH": ""})
