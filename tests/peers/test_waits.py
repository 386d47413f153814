"""What threads wait for, in an independent writer's cores and in kernels that are compiled and run here."""
import json
import os
import re
import struct
from collections import Counter
from pathlib import Path

import pytest

from staging.launch import Launch
from support import model, toolkit
from support.command import ROOT, answer, text
from support.raw import RawCore

CORES = Path(os.environ["CUDBG_CORE_REFERENCE"])
ANSWERS = {name: right for name, right in json.loads((CORES / "waits/answers.json").read_text()).items()
           if "groups" in right}
SOURCE = ROOT / "tests/kernels/waits.cu"
WORDS, STOP = 0x7F3000000000, 0x7F3000001000
ARCHITECTURES = 80, 90, 120


def check_group(group, right):
    [first, *_], wait = right["warps"], group["wait"]
    assert (group["threads"], group["activity"]) == (right["threads"], right["activity"])
    assert [frame["line"] for frame in group["frames"][1:]] == right["callers"]
    if right["wait"] is None:
        assert wait is None
        return
    expected = {"address": first.get("address"), "parity": None, "barrier": None, "expected": None, "absent": {},
                "seen": None, "wanted": None, **right["wait"]}
    expected["seen"] = expected["seen"] if first.get("seen_in_registers") else None
    found = {**wait, "absent": {some["state"]: some["threads"] for some in wait["missing"]},
             **{name: wait[name] and int(wait[name]) for name in ("seen", "wanted")}}
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize("name", ANSWERS)
def test_independent_cores(tmp_path, name):
    groups = answer("inspect", CORES / "waits" / name)["groups"]
    by_thread = {(group["first"]["block"][0], group["first"]["thread"][0]): group for group in groups
                 if group["activity"] != "diverged"}
    assert len(by_thread) == len(ANSWERS[name]["groups"])
    activities = {(warp["block"][0], warp["thread"][0]): warp["activity"]
                  for warp in answer("warps", CORES / "waits" / name)["warps"]}
    for right in ANSWERS[name]["groups"]:
        check_group(by_thread[right["warps"][0]["block"], right["warps"][0]["thread"]], right)
        assert {activities[warp["block"], warp["thread"]] for warp in right["warps"]} == {right["activity"]}
    answer("shrink", CORES / "waits" / name, "-o", tmp_path / "small.core")
    assert answer("inspect", tmp_path / "small.core")["groups"] == groups


def test_tritons_spin_is_one_wait():
    [group] = answer("inspect", CORES / "compilers/triton-spin.core")["groups"]
    assert (group["threads"], group["activity"]) == (128, "polling")
    assert (group["wait"]["relation"], group["wait"]["wanted"]) == ("!=", "1")


def test_a_warp_between_two_barriers_waits():
    groups = answer("inspect", CORES / "compilers/numba-barriers.core")["groups"]
    assert [(group["threads"], group["activity"], group["wait"]["conclusion"]["kind"]) for group in groups] == [
        (31, "warp_barrier", "split_warp"), (1, "warp_barrier", "split_warp")]


def test_the_report_concludes():
    report = " ".join(text("inspect", CORES / "waits/named-barrier.core").split())
    assert "barrier 3 counts 128 threads, and 32 of them have exited: it can never open" in report
    assert "from split_roles at waits.cu:163 waits for *0x7f3100000000 == 1, last saw 0" in report


def launched(kernel, arch, kind, value, goal, threads=32, flag="-lineinfo"):
    parameters = struct.pack("<Q" + kind + "Q", WORDS, goal, STOP) if kind == "Q" else struct.pack(
        "<Q" + kind + "4xQ", WORDS, goal, STOP)
    memory = {WORDS: struct.pack(kind, value) * 64, STOP: bytes(256)}
    return Launch(toolkit.compile_cubin(SOURCE, arch, flag), 1, threads, parameters, memory, kernel)


def stops_of(launch, folder):
    """The report at each PC that the first warp comes to, once it has settled into its loop."""
    launch.run(rounds=300)
    reports = {}
    for _ in range(100):
        if (pc := launch.run(rounds=1).blocks[0][0].group.pc) not in reports:
            reports[pc] = answer("inspect", RawCore(launch.core(False)).save(folder / "hang.core"))
    assert len(reports) > 2
    return reports.values()


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("kernel, kind, value, goal, offset, condition", [
    ("with_abort_first", "Q", 2**33, 2**33 + 2, 16, " >= 8589934594"),
    ("flag_with_abort", "I", 0, 0, 12, " != 0"),
    ("with_backoff", "I", 6, 7, 4, " == 7"),
    ("with_timeout", "i", -3, -5, 4, " <= -5"),
    ("with_warning", "I", 6, 7, 4, " >= 7"),
    ("wrapping", "I", 2**32 - 2, 3, 4, " >= 3"),
    ("with_credit", "Q", 4096, 4106, 8, " + 8 >= 4106"),
    ("top_bit", "I", 0x80000005, 0x80000001, 4, " & 0x80000000) != 0x80000000"),
    ("float_sentinel", "f", -1.5, 2.5, 4, " == 2.5"),
    ("lock", "I", 9, 1, 4, " == 0"),
    ("adding_zero", "I", 6, 7, 4, " >= 7"),
    ("voting", "I", 6, 7, 28, " == 7"),
    ("relayed", "I", 6, 7, 4, " == 7"),
    ("idle_worker", "I", 6, 7, 4, " == 7"),
    ("with_patience", "I", 6, 7, 4, " == 7"),
    ("first_of_two", "I", 6, 7, 4, " >= 7"),
])
def test_waits_at_every_instruction(tmp_path, arch, kernel, kind, value, goal, offset, condition):
    threads, seen, signatures = 64 if kernel == "relayed" else 32, Counter(), set()
    for report in stops_of(launched(kernel, arch, kind, value, goal, threads), tmp_path):
        [group] = report["groups"]
        assert (group["threads"], group["activity"]) == (threads, "polling")
        assert f"*{WORDS + offset:#x}{condition}" in group["wait"]["text"]
        seen[(group["wait"]["holder"] or group["wait"])["seen"]] += 1
        signatures.add(report["signature"]["exact"])
    assert set(seen) - {None} == {str(value)} and len(signatures) == 1


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("kernel", ["scan", "chase", "search_until_stopped", "sparse_work", "take_tickets",
                                    "retry_swap", "sum_samples", "timed_sum", "timed_search"])
def test_progress_is_no_wait(tmp_path, arch, kernel):
    for report in stops_of(launched(kernel, arch, "I", 6, 2**30), tmp_path):
        assert {group["activity"] for group in report["groups"]} <= {"running", "diverged"}


@pytest.mark.parametrize("arch", [80, 90])
@pytest.mark.parametrize("kernel, condition", [("lock", "== 0"), ("adding_zero", ">= 7"), ("with_abort_first", ">= 7"),
                                               ("take_tickets", None), ("retry_swap", None)])
def test_debug_builds_call_their_atomics(tmp_path, arch, kernel, condition):
    kind, offset = ("Q", 16) if kernel == "with_abort_first" else ("I", 4)
    launch = launched(kernel, arch, kind, 6, 7 if condition else 2**30, flag="-G")
    groups = [group for report in stops_of(launch, tmp_path) for group in report["groups"]]
    if not condition:
        assert {group["activity"] for group in groups} <= {"running", "diverged"}
        return
    assert {(group["activity"], group["frames"][0]["function"]) for group in groups} == {("polling", kernel)}
    assert {group["wait"]["address"] for group in groups} - {None} == {hex(WORDS + offset)}
    assert {group["wait"]["seen"] for group in groups} <= {None, "6"}
    assert {"{relation} {wanted}".format(**group["wait"]) for group in groups if group["wait"]["wanted"]} == {condition}


def test_an_inner_loop_over_flags(tmp_path):
    launch = launched("all_flags", 90, "I", 6, 7)
    groups = [group for report in stops_of(launch, tmp_path) for group in report["groups"]]
    assert {(group["activity"], group["wait"]["wanted"]) for group in groups} == {("polling", None)}
    assert set() < {group["wait"]["address"] for group in groups} - {None} <= {hex(WORDS + 4 * i) for i in range(3)}


@pytest.mark.parametrize("arch", [90, 100])
def test_retry_loops_get_their_own_callers(tmp_path, arch):
    lines = {int(found[1]): number for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
             if (found := re.search(r"// barrier (\d)", line))}
    launch = launched("pipeline", arch, "I", 0, 0)
    listing = toolkit.disassemble(toolkit.compile_cubin(SOURCE, arch, "-lineinfo"))[0]
    tests = [one for one in listing if one.section == ".text.pipeline" and "PHASECHK" in one.name]
    assert len(tests) >= 18
    for test in tests:
        block = model.Block((0, 0, 0), [model.warp_at(launch.entry + test.offset)])
        grid = model.Grid(launch.image, launch.entry, [block])
        [group] = answer("inspect", RawCore(model.Core([model.Device([grid])])).save(tmp_path / "a.core"))["groups"]
        barrier = int((re.findall(r"0x\w+", test.operands[1]) or ["0"])[0], 16) % 0x100 // 8
        assert (group["activity"], group["frames"][-1]["line"]) == ("mbarrier", lines[barrier]), hex(test.offset)
