"""The public writer."""
import resource
import signal
import stat
import struct

import pytest

from support import library, model
from support import snippets as s
from support.command import STAGED, answer
from support.library import Refused, Writer, write_core
from support.raw import RawCore, sections_of
from support.snippets import Snippet

SHT_NOTE = 7


@pytest.fixture
def snippet():
    snippet = Snippet(s.LOAD)
    snippet.core.flags, snippet.core.memory = 0, {0x7F3500000000: bytes(range(64))}
    snippet.add_warp(1, calls=[snippet.pc(3), snippet.pc(5)], local=bytes(16))
    snippet.add_fault(lambda lane: 0x7F3500000000 + 4 * lane)
    return snippet


@pytest.mark.parametrize("command", ["inspect", "regs", "threads", "warps", "stacks", "kernels", "modules", "devices"])
def test_it_agrees_with_an_independent_writer(tmp_path, snippet, command):
    assert answer(command, write_core(snippet.core, tmp_path / "ours.core")) == answer(command, snippet.save(tmp_path))


def test_cores_are_private_and_zeros_take_no_room(tmp_path, snippet):
    snippet.core.memory[0x7E0000000000] = 8 << 30
    status = write_core(snippet.core, tmp_path / "core").stat()
    assert stat.S_IMODE(status.st_mode) == 0o600 and status.st_size > 8 << 30 and status.st_blocks < 10000


def test_more_sections_than_the_header_can_count(tmp_path, snippet):
    snippet.grid.grid_dim, snippet.device.sms = (800, 1, 1), 100
    snippet.grid.blocks = [model.Block((i, 0, 0), [model.warp_at(snippet.pc(0), i % 8, calls=[snippet.pc(1)])], i // 8)
                           for i in range(800)]
    core = write_core(snippet.core, tmp_path / "core")
    assert core.read_bytes()[60:62] == bytes(2) and answer("inspect", core)["threads"] == 800 * 32


def set_field(part, name, value):
    return lambda snippet: setattr(part(snippet), name, value)


def first_warp(snippet):
    return snippet.block.warps[0]


@pytest.mark.parametrize("spoil", [
    set_field(lambda snippet: snippet.grid, "id", 0),
    set_field(lambda snippet: snippet.block, "sm", 99),
    set_field(lambda snippet: snippet.block, "index", (1, 0, 0)),
    set_field(first_warp, "id", 1),
    set_field(first_warp, "id", 64),
    set_field(lambda snippet: first_warp(snippet).lanes[1], "id", 0),
    set_field(lambda snippet: first_warp(snippet).lanes[1], "thread", (256, 0, 0)),
    set_field(lambda snippet: snippet.core, "devices", []),
    set_field(lambda snippet: snippet.core, "memory", {0x1000: bytes(16), 0x1008: bytes(16)}),
    lambda snippet: snippet.image.data.__setitem__(0, 0),
])
def test_inconsistent_input_is_refused_and_leaves_the_old_file(tmp_path, snippet, spoil):
    (tmp_path / "core").write_bytes(b"before")
    spoil(snippet)
    with pytest.raises(Refused):
        write_core(snippet.core, tmp_path / "core")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("core", b"before")]


def test_a_refusal_can_be_recovered_from(tmp_path, snippet):
    with Writer(tmp_path / "core") as writer:
        with pytest.raises(Refused, match="device"):
            writer.add("context", library.Context(handle=1, device=0))
        library.add_device(writer, 0, snippet.device)
    assert answer("inspect", tmp_path / "core")["verdict"] == "fault"


def test_a_full_disk_leaves_nothing(tmp_path, snippet):
    limit, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10000, limit[1]))
    try:
        with pytest.raises(Refused, match="too large"):
            write_core(snippet.core, tmp_path / "core")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        signal.signal(signal.SIGXFSZ, handler)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("layout", [{}, {"table_first": True}, {"extended": True}], ids=str)
def test_notes_are_appended(tmp_path, snippet, layout):
    core = RawCore(snippet.core).save(tmp_path / "core", **layout)
    before = answer("inspect", core)
    for owner in (b"first", b"second owner"):
        with Writer(core, "append") as writer:
            writer.add_note(owner, 7, b"odd")
    assert sections_of(core, SHT_NOTE) == [struct.pack("<3I8s4s", 6, 3, 7, b"first", b"odd"),
                                           struct.pack("<3I16s4s", 13, 3, 7, b"second owner", b"odd")]
    assert answer("inspect", core) == before


def test_an_append_that_is_given_up_changes_nothing(tmp_path):
    core = tmp_path / "core"
    core.write_bytes((STAGED / "trap-bare.core").read_bytes())
    with pytest.raises(Refused), Writer(core, "append") as writer:
        writer.add_note(b"owner", 1, bytes(100000))
        writer.add_memory(1, 0x1000, b"not a note")
    assert core.read_bytes() == (STAGED / "trap-bare.core").read_bytes()
