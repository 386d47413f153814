"""Whatever the reader accepts, shrink keeps: a loss travels with the answer."""
import json
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import model, snippets
from support.command import STAGED, answer, first_fault, run
from support.raw import RawCore
from support.snippets import Snippet

TABLES = ("devices", "contexts", "modules", "grids", "sms", "blocks", "warps", "lanes", "calls")
VALUES = (0, 1, 64, 0xFFFFFFFF)


def staged(kind):
    """Two small warps. The first has a fault, has run a trap, or waits as the second does."""
    snippet = Snippet(snippets.LOAD, snippets.TRAP, snippets.NOP, snippets.BARRIER)
    snippet.device.sms = 2
    if kind == "fault":
        snippet.add_fault(lambda lane: 0)
        snippet.device.exceptions[0] = model.SmException(14, snippet.pc(0))
    else:
        snippet.add_warp(2 if kind == "trap" else 3).broken = kind == "trap"
    snippet.add_warp(3, calls=[snippet.pc(6)])
    for warp in snippet.block.warps:
        del warp.lanes[2:]
    return snippet


def story(core):
    result = run("inspect", core, "--json", status=(0, 1, 3))
    report = json.loads(result.stdout)
    return result.returncode, report.get("verdict"), report.get("signature"), [
        (fault["summary"], fault["error_pc"]) for fault in report.get("faults", [])]


def outcome(core):
    """One of the words kept, refused and unreadable; or what went wrong."""
    before, small = story(core), core.with_suffix(".small")
    result = run("shrink", core, "-o", small, status=(0, 1, 3))
    if result.returncode == 1:
        assert not list(core.parent.glob(small.name + "*")), core
        return "unreadable" if before[0] == 1 or "tables are lost" in result.stderr else "refused"
    if before[1] == "no_fault" and not core.name.startswith("hang"):
        return core.name, "the change hid the fault"
    after = story(small)
    return "kept" if after == before and result.returncode == before[0] else (core.name, before, after)


def words_of_tables(raw, data):
    """The offset of each word of the first and last row of each table, and of what ties it to its parent."""
    headers = struct.unpack_from("<40xQ", data)[0]
    for index, section in enumerate(raw.sections):
        if section.kind in TABLES and section.data:
            start = struct.unpack_from("<24xQ", data, headers + 64 * index)[0]
            for row in {0, len(section.data) - section.stride}:
                yield from range(start + row, start + row + section.stride, 4)
            yield from (headers + 64 * index + field for field in (4, 32, 40, 44, 56))


@pytest.mark.parametrize("kind", ["fault", "trap", "hang"])
def test_no_change_of_one_word_changes_in_shrink(tmp_path, kind):
    raw, chance = RawCore(staged(kind).core), random.Random(kind)
    data, cores = raw.to_bytes(), []
    for at in words_of_tables(raw, data):
        value = chance.choice([value for value in VALUES if struct.pack("<I", value) != data[at:at + 4]])
        cores.append(tmp_path / f"{kind}-{at}-{value}.core")
        cores[-1].write_bytes(data[:at] + struct.pack("<I", value) + data[at + 4:])
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(outcome, cores))
    assert [one for one in outcomes if one not in ("kept", "unreadable")] == []
    assert outcomes.count("kept") > 250


def test_rows_that_a_driver_may_write(tmp_path):
    """A slot beyond 63, a kernel without dimensions, and handles that repeat on two GPUs."""
    first, second = staged("trap"), staged("fault")
    second.block.warps[0].id, second.grid.grid_dim = 64, (0, 0, 0)
    raw = RawCore(model.Core([first.device, second.device]))
    for section in raw.sections:
        if section.kind in ("contexts", "modules", "grids"):
            for theirs, ours in ((0x1001, 0x1000), (2 << 20, 1 << 20)):
                section.data = section.data.replace(struct.pack("<Q", theirs), struct.pack("<Q", ours))
    core = raw.save(tmp_path / "core")
    assert [fault["device"] for fault in answer("inspect", core)["faults"]] == [1, 0]
    assert outcome(core) == "kept"


def test_a_result_with_another_signature_is_refused(tmp_path):
    """Only the dumped constant bank leads to the text of this assertion."""
    snippet, frames = Snippet(sample="assert-bare"), first_fault(STAGED / "assert-bare.core")["frames"]
    image = snippet.image
    image.drop_relocations()
    bank = image.by_name[".nv.constant4"]
    image.banks[4], snippet.core.flags = 0x7F2000000000, 0
    snippet.core.memory[image.banks[4]] = image.bytes_of(bank)
    image.data[bank.offset:bank.offset + bank.size] = bytes(bank.size)
    stop, *calls = [int(frame["pc"], 16) for frame in frames]
    snippet.block.warps.append(model.warp_at(stop, exception=12, calls=calls, syscall_depth=1))
    core = snippet.save(tmp_path)
    problem = run("shrink", core, "-o", tmp_path / "small", "--no-memory", status=1).stderr
    assert "its signature would be" in problem and "slot < limit" in problem and list(tmp_path.iterdir()) == [core]
    assert outcome(core) == "kept"


@pytest.mark.parametrize("kind", ["fault", "hang"])
def test_damage_outlasts_the_part_that_had_it(tmp_path, kind):
    snippet = staged(kind)
    snippet.core.memory = {0x7F3900000000: bytes(64)}
    raw = RawCore(snippet.core)
    raw.find("global").offset = 1 << 40
    core = raw.save(tmp_path / "0")
    warnings = answer("inspect", core, status=3)["warnings"]
    for number in (1, 2):
        run("shrink", tmp_path / str(number - 1), "-o", tmp_path / str(number), status=3)
        report = answer("inspect", tmp_path / str(number), status=3)
        assert report["warnings"] == [f"before it was shrunk: {warning}" for warning in warnings]
        assert (report["verdict"], report["complete"]) == ("fault" if kind == "fault" else "unknown", False)
