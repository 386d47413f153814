"""Stuck or slow: two cores side by side."""
import os
import shutil

import pytest

from support import jobs, stand_in
from support.command import PROGRAM, STAGED, answer, run, text
from support.jobs import ARMED, GOES_ON, group, launched_pid
from support.ranks import COUNTER, NOON, Rank


def later():
    return Rank(time=NOON + 30)


def diff(folder, first, second, names=("a", "b")):
    return answer("diff", first.save_as(folder / names[0]), second.save_as(folder / names[1]))


def movements(report):
    return [change["movement"] for change in report["changes"]]


@pytest.mark.parametrize("stop, after, outcome, movement", [
    ("poll", {}, "stuck", "none"), ("poll", dict(r6=77), "stuck", "none"),  # it only counts its spins
    ("poll", dict(wanted=104), "moved", "values"), ("poll", dict(seen=99), "moved", "values"),
    ("poll", dict(r4=COUNTER % 2**32 + 8), "moved", "values"), ("poll", dict(r20=1), "moved", "registers"),
    ("barrier", {}, "stuck", "none"), ("barrier", dict(r6=1), "moved", "registers"),
    ("work", {}, "stuck", "none"), ("work", dict(r6=1), "only_running", "registers")])
def test_one_warp(tmp_path, stop, after, outcome, movement):
    report = diff(tmp_path, Rank().add(stop), later().add(stop, **after))
    assert (report["outcome"], movements(report), report["seconds"]) == (outcome, [movement], 30)


def test_any_warp_of_a_group_counts(tmp_path):
    report = diff(tmp_path, Rank().add().add(), later().add().add(wanted=108))
    [change] = report["changes"]
    assert (change["threads"]["none"], change["threads"]["values"]) == (32, 32)
    assert [side["wanted"] for side in change["awaited"]] == ["100", "108"]
    assert "wanted 100, then 108; seen 98, then 106" in " ".join(text("diff", tmp_path / "a", tmp_path / "b").split())
    assert answer("diff", tmp_path / "b", tmp_path / "a") == report


def test_threads_that_end_begin_and_go_elsewhere(tmp_path):
    report = diff(tmp_path, Rank().add().add("barrier").add("work", block=1),
                  later().add().add("second_poll").add("barrier", block=2))
    assert (report["outcome"], report["new_threads"]) == ("partly_stuck", 32)
    assert movements(report) == ["none", "place", "gone", "new"]


def test_the_same_kernel_launched_again_has_moved(tmp_path):
    again = later().add()
    again.grid.id += 1
    assert diff(tmp_path, Rank().add(), again)["outcome"] == "moved"


def test_a_warp_on_another_sm_has_not(tmp_path):
    again = later().add()
    again.grid.blocks[0].sm, again.grid.blocks[0].warps[0].id = 2, 5
    assert diff(tmp_path, Rank().add(), again)["outcome"] == "stuck"


def test_two_ranks(tmp_path):
    names = "rank0.core", "rank1.core"
    other = Rank().add(r4=64, r20=1)
    other.grid.id += 1
    report = diff(tmp_path, Rank().add(), other, names)
    assert (report["outcome"], report["one_process"], report["seconds"]) == ("alike", False, None)
    report = diff(tmp_path, Rank().add(), Rank().add(wanted=96), names)
    assert report["outcome"] == "different" and "wanted 100 in A, but in B 96" in report["changes"][0]["text"]
    assert movements(diff(tmp_path, Rank().add(), Rank("other").add(), names)) == ["gone", "new"]


def test_what_is_no_pair_of_hangs(tmp_path):
    assert diff(tmp_path, Rank(), later())["outcome"] == "idle"
    whole = Rank().add().save_as(tmp_path / "whole")
    assert answer("diff", whole, STAGED / "bad_address-bare.core")["outcome"] == "fault"
    (tmp_path / "cut").write_bytes(whole.read_bytes()[:-600])
    assert answer("diff", whole, tmp_path / "cut", status=3)["outcome"] == "unsure"
    assert "same file" in run("diff", whole, tmp_path / "." / "whole", status=2).stderr
    assert "typo" in run("diff", whole, tmp_path / "typo", status=1).stderr
    assert "same second" in text("diff", whole, shutil.copy(whole, tmp_path / "copy"))


@pytest.mark.parametrize("how", ["run", "bare"])
def test_trigger_takes_a_pair(tmp_path, how):
    """The stand-in dumps one template, and in mid-dump puts another in its place."""
    template, second = Rank().add().save_as(tmp_path / "1"), later().add(wanted=104).save_as(tmp_path / "2")
    settings = stand_in.environment("hang", **ARMED, **GOES_ON, STAND_IN_CORE=str(template),
                                    STAND_IN_HALFWAY=f"cp {second} {template}")
    with group(*[PROGRAM, "run"] * (how == "run"), stand_in.program(), "train", cwd=tmp_path, env=settings) as job:
        pid = launched_pid(job)
        [dump] = answer("trigger", "--again", "0.1", pid)["dumps"]
        assert dump["outcome"] == answer("diff", dump["earlier_path"], dump["path"])["outcome"] == "moved"
        assert f"{pid}: Stuck" in text("trigger", "--again", "0.1", "--end-job", pid)


def test_trigger_takes_no_pair_of_a_process_that_would_end(tmp_path):
    with jobs.hanging(tmp_path, **ARMED) as pid:
        assert "skip_abort" in run("trigger", "--again", "1", "--end-job", pid, status=1).stderr
        assert not any(name.startswith("core_") for name in os.listdir(tmp_path))
