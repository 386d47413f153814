"""What a group waits for, and what follows for a barrier."""
import struct

import pytest

from support import model
from support import snippets as s
from support.command import answer, text
from support.snippets import Snippet

WORD, ABORT_FLAG = 0x7F3000000040, 0x7F3000200000
WARP_SYNC = 0x3800000_0000000000007948  # WARPSYNC.ALL
SLEEP = 0x3800000_000000640000795D  # NANOSLEEP 0x64
ADD_ONE_ATOMICALLY = 0x81EE1C4_00000009040079A8  # ATOMG.E.ADD.STRONG.GPU PT, R0, desc[UR4][R4.64], R9
ZERO = 255


def load(register, address):
    return s.LOAD_VOLATILE & ~(0xFF << 24) | register << 16 | address << 24


def differ(a, b):
    """Into P0."""
    return s.SET_P0 & ~(0xFFFF << 24) | a << 24 | b << 32


def increment(register):
    return 0x0000000400007836 | register << 16 | register << 24  # VIADD by 4


def barrier(number, threads, only_arrives=False):
    return s.BARRIER | number << 54 | threads << 42 | only_arrives << 77


def groups_of(snippet, folder):
    return answer("inspect", snippet.save(folder))["groups"]


def poller(code, *stops):
    snippet = Snippet(*code, s.EXIT)
    for stop in stops:
        for lane in snippet.add_warp(stop).lanes:
            lane.registers[:4] = 4096, model.STACK_TOP, 4097, 0
            lane.registers[4:8] = struct.unpack("<4I", struct.pack("<2Q", WORD, ABORT_FLAG))
    return snippet


# The abort flag comes first, and takes the register of what was seen.
WITH_ABORT_CHECK = [load(0, 6), differ(0, ZERO), s.if_p0(s.branch(6)), SLEEP, increment(3), load(0, 4), differ(0, 2),
                    s.if_p0(s.branch(-8)), s.NOP]


@pytest.mark.parametrize("stop", range(8))
def test_the_load_that_the_exit_depends_on(tmp_path, stop):
    [group] = groups_of(poller(WITH_ABORT_CHECK, stop), tmp_path)
    wait = group["wait"]
    assert (wait["address"], wait["relation"], wait["wanted"]) == (hex(WORD), "==", "4097")
    assert wait["seen"] == ("4096" if stop in (0, 6, 7) else None)


@pytest.mark.parametrize("stop, address", [(0, WORD), (2, WORD), (3, ABORT_FLAG), (5, ABORT_FLAG)])
def test_a_second_load_that_waits_for_the_first(tmp_path, stop, address):
    code = [load(0, 4), differ(0, 2), s.if_p0(s.branch(-3)), load(0, 6), differ(0, 2), s.if_p0(s.branch(-6))]
    [group] = groups_of(poller(code, stop), tmp_path)
    assert (group["wait"]["address"], group["wait"]["wanted"]) == (hex(address), "4097")


def test_a_wait_that_shares_its_header_with_a_loop_over_peers(tmp_path):
    code = [load(0, 4), differ(0, 2), s.if_p0(s.branch(-3)), increment(4), differ(4, 6), s.if_p0(s.branch(-6))]
    waiting, going_on = groups_of(poller(code, 1, 2, 3), tmp_path)
    assert (waiting["threads"], waiting["wait"]["address"], going_on["activity"]) == (64, hex(WORD), "running")


def test_an_abort_check_splits_no_wait(tmp_path):
    core = poller(WITH_ABORT_CHECK, 6, 0, 1, 3, 4).save(tmp_path)
    report = answer("inspect", core)
    assert [(group["activity"], group["threads"]) for group in report["groups"]] == [("polling", 160)]
    assert report["waiting_threads"] == 160
    assert f"waits for *{WORD:#x} == 4097, last saw 4096" in text("inspect", core)


@pytest.mark.parametrize("work", [[increment(4), load(0, 4)], [load(4, 4), load(0, 4)], [increment(2), load(0, 4)],
                                  [ADD_ONE_ATOMICALLY]], ids=["scan", "chase", "moving goal", "tickets"])
def test_progress_is_no_wait(tmp_path, work):
    [group] = groups_of(poller([*work, differ(0, 2), s.if_p0(s.branch(-len(work) - 2))], 0), tmp_path)
    assert (group["activity"], group["wait"]) == ("running", None)


def test_warps_show_their_activity(tmp_path):
    core = poller([load(0, 4), differ(0, 2), s.if_p0(s.branch(-3)), s.BARRIER, s.NOP, s.NOP], 1, 3, 5).save(tmp_path)
    assert [warp["activity"] for warp in answer("warps", core)["warps"]] == ["polling", "block_barrier", "running"]
    assert "polling memory" in text("warps", core).splitlines()[1]


@pytest.mark.parametrize("code, stops, missing, conclusion", [
    ([barrier(1, 256)], [0] * 4, {"exited": 128},
     "barrier 1 counts 256 threads, and 128 of them have exited: it can never open"),
    ([barrier(1, 288)], [0] * 8, {}, "barrier 1 counts 288 threads, and the block has only 256: it can never open"),
    ([barrier(1, 256), s.NOP, barrier(2, 256)], [0] * 5 + [2] * 3, {"elsewhere": 96},
     "every thread of the block is at a barrier, and none of those is full: they can never open"),
    ([barrier(1, 256), s.NOP, barrier(2, 96)], [0] * 5 + [2] * 3, {"elsewhere": 96}, None),  # the other is full
    ([barrier(1, 256), s.NOP, barrier(1, 256)], [0] * 5 + [2] * 3, {}, None),  # one barrier, in two places
    ([barrier(1, 128), s.NOP, s.NOP], [0] * 3 + [2], {"exited": 128, "elsewhere": 32}, None),  # enough are left
    ([barrier(1, 0)], [0] * 4, {"exited": 128}, None),  # without a count, it waits for none that has exited
    ([barrier(1, 256), s.EXIT, barrier(1, 256, True)], [0] * 4, {"exited": 128}, None),  # they may have arrived first
])
def test_barriers(tmp_path, code, stops, missing, conclusion):
    snippet = Snippet(*code, s.EXIT)
    for stop in stops:
        snippet.add_warp(stop)
    wait = groups_of(snippet, tmp_path)[0]["wait"]
    assert (wait["barrier"], wait["arrived"]) == (1, 256 - sum(missing.values()))
    assert {some["state"]: some["threads"] for some in wait["missing"]} == missing
    assert (wait["conclusion"] and wait["conclusion"]["text"]) == conclusion


def test_many_waits_fit_one_screen_with_the_conclusion(tmp_path):
    snippet = Snippet(*(one for number in range(12) for one in (barrier(number, 1024 if number == 9 else 64), s.NOP)))
    snippet.grid.block_dim = (1024, 1, 1)
    for number in range(12):
        snippet.add_warp(2 * number)
    snippet.add_warp(0)
    lines = text("inspect", snippet.save(tmp_path)).splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 100
    assert any("barrier 9 counts 1,024 threads" in line for line in lines)
    assert any("other places" in line for line in lines) and "stuck from slow" not in "".join(lines)


def test_an_mbarrier_without_shared_memory_asks_for_it(tmp_path):
    snippet = Snippet(s.MBARRIER_WAIT, s.if_p0(s.branch(-2)), s.EXIT)
    snippet.add_warp(1)
    assert "run --medium" in text("inspect", snippet.save(tmp_path))


def test_threads_that_shrink_left_out_have_not_exited(tmp_path):
    snippet = Snippet(barrier(1, 256), s.NOP, s.NOP)
    for stop in [0] * 7 + [2]:
        snippet.add_warp(stop)
    for lane in sum((warp.lanes for warp in snippet.block.warps), []):
        lane.registers = [0] * 255
    answer("shrink", snippet.save(tmp_path), "-o", tmp_path / "small.core", "--max-size", "64K")
    [group, *_] = answer("inspect", tmp_path / "small.core")["groups"]
    assert group["threads"] < 224 and group["wait"]["expected"] == 256
    assert (group["wait"]["arrived"], group["wait"]["missing"], group["wait"]["conclusion"]) == (None, [], None)


@pytest.mark.parametrize("other_stop, activities", [(2, ["warp_barrier"] * 2), (1, ["running", "diverged"])])
def test_a_split_warp(tmp_path, other_stop, activities):
    snippet = Snippet(WARP_SYNC, s.NOP, WARP_SYNC, s.EXIT)
    warp = snippet.add_warp(0)
    warp.lanes[0].pc, warp.active = snippet.pc(other_stop), 0xFFFFFFFE
    assert [group["activity"] for group in groups_of(snippet, tmp_path)] == activities


@pytest.mark.parametrize("between, pending_bytes", [(0, 0), (0x1F000, None)])
def test_an_mbarrier_with_shared_memory(tmp_path, between, pending_bytes):
    snippet = Snippet(s.MBARRIER_WAIT, s.if_p0(s.branch(-2)), s.EXIT)
    word = 2**20 - 128 << 1 | between << 21 | 2**20 - 3 << 43
    snippet.block.shared, snippet.core.flags = (bytes(0x410) + struct.pack("<Q", word)).ljust(0x800, b"\0"), 1
    warp = snippet.add_warp(1)
    warp.uniform[5], warp.lanes[0].registers[4] = 0x1000410, 1 << 31
    wait = groups_of(snippet, tmp_path)[0]["wait"]
    assert (wait["address"], wait["parity"]) == ("0x410", 1)
    assert wait["mbarrier"] == dict(word=hex(word), expected=128, pending_arrivals=3, pending_bytes=pending_bytes)
