"""Grouping the threads that are not at fault."""
import pytest

from support import model
from support import snippets as s
from support.command import answer, text
from support.snippets import Snippet


def groups(snippet, folder):
    return [(group["activity"], group["threads"]) for group in answer("inspect", snippet.save(folder))["groups"]]


@pytest.mark.parametrize("code, stops, expected", [
    ([s.LOAD_VOLATILE, s.SET_P0, s.if_p0(s.branch(-3)), s.EXIT], [0, 1, 2], [("polling", 96)]),
    ([s.MBARRIER_WAIT, s.if_p0(s.branch(-2)), s.EXIT], [0, 1], [("mbarrier", 64)]),
    ([s.NOP, s.BARRIER, s.NOP, s.EXIT], [1, 2], [("block_barrier", 64)]),
    ([s.BARRIER, s.NOP, s.BARRIER, s.EXIT], [0, 2, 3], [("block_barrier", 64), ("block_barrier", 32)]),
    ([s.CLUSTER_WAIT, s.EXIT], [0, 1], [("cluster_barrier", 64)]),
    ([s.LOAD, s.move_to(4), s.if_p0(s.branch(-3)), s.EXIT], [0, 1], [("running", 32)] * 2),  # it reads an array
    ([s.LOAD_VOLATILE, s.ADD_FLOATS, s.if_p0(s.branch(-3)), s.EXIT], [0], [("running", 32)]),  # it computes
    ([s.LOAD_VOLATILE, s.STORE, s.if_p0(s.branch(-3)), s.EXIT], [0], [("running", 32)]),  # it copies
])
def test_activities(tmp_path, code, stops, expected):
    snippet = Snippet(*code)
    for stop in stops:
        snippet.add_warp(stop)
    assert groups(snippet, tmp_path) == expected


def test_the_drivers_word_on_barriers_counts(tmp_path):
    snippet = Snippet(s.NOP, s.NOP, s.EXIT)
    snippet.add_warp(1).barrier_scope = 4
    assert groups(snippet, tmp_path) == [("cluster_barrier", 32)]


def test_all_pcs_of_a_driver_call_are_one_group(tmp_path):
    snippet = Snippet(s.CALL)
    for stop in (-1000, -2000):
        snippet.add_warp(stop, calls=[snippet.pc(1)], syscall_depth=1)
    assert groups(snippet, tmp_path) == [("driver_call", 64)]


def test_a_breakpoint_is_no_trap(tmp_path):
    snippet = Snippet(s.NOP, s.NOP)
    snippet.add_warp(1).broken = True
    assert answer("inspect", snippet.save(tmp_path))["verdict"] == "no_fault"


def test_what_is_absent(tmp_path):
    snippet = Snippet(s.BARRIER)
    snippet.grid.grid_dim, snippet.grid.cluster_dim = (256, 1, 1), (2, 1, 1)
    snippet.block.warps = [model.warp_at(snippet.pc(0), number) for number in (4, 5, 7)]
    report = text("inspect", snippet.save(tmp_path))
    for words in ("No fault", "1 of 256 remains", "threads 0-127, 192-223 have exited", "peer is missing for 1 block"):
        assert words in report


def test_an_idle_gpu(tmp_path):
    snippet = Snippet()
    snippet.device.grids = []
    assert text("inspect", snippet.save(tmp_path)).startswith("No fault, and no thread was running")
