"""Cores from another writer, with their answers. CUDBG_CORE_REFERENCE names the folder."""
import json
import os
from pathlib import Path

import pytest

from support.command import answer

from . import sweep

FOLDER = Path(os.environ.get("CUDBG_CORE_REFERENCE", "/nonexistent"))
ANSWERS = json.loads((FOLDER / "answers.json").read_text()) if FOLDER.is_dir() else {}
pytestmark = pytest.mark.skipif(not ANSWERS, reason="CUDBG_CORE_REFERENCE is not set")


@pytest.mark.parametrize("name", [name for name in ANSWERS if name.endswith(".core")])
def test_answers(name):
    report, expected = answer("inspect", FOLDER / name), ANSWERS[name]
    fault = (report["faults"] or [None])[0]

    def lane():
        return next(lane for lane in fault["access"]["lanes"] if lane["lane"] == expected.get("lane", 0))
    ours = {
        "verdict": lambda: report["verdict"],
        "group_threads": lambda: [group["threads"] for group in report["groups"]],
        "code": lambda: fault["exception"]["code"],
        "error_pc": lambda: fault["error_pc"],
        "kernel": lambda: fault["kernel"],
        "threads": lambda: fault["threads"],
        "lines": lambda: [frame["line"] for frame in fault["location"]],
        "block": lambda: fault["focus"]["block"],
        "lane": lambda: fault["focus"]["lane"],
        "arguments": lambda: [argument["value"] for argument in fault["arguments"]],
        "size": lambda: fault["access"]["size"],
        "confidence": lambda: fault["access"]["confidence"],
        "address": lambda: lane()["address"],
        "past_end": lambda: lane()["past_end"],
        "assertion": lambda: fault["assertion"]["text"],
        "assertion_line": lambda: fault["assertion"]["line"],
    }
    assert {key: ours[key]() for key in expected} == expected


def test_labels_and_signatures():
    expected = json.loads((FOLDER / "names/answers.json").read_text())
    reports = {name: answer("inspect", FOLDER / "names" / name) for name in expected}
    assert all(expected[name]["label"] in reports[name]["faults"][0]["label"] for name in expected)
    pairs = {(expected[name]["bug"], report["signature"]["loose"]) for name, report in reports.items()}
    assert len(pairs) == len(dict(pairs)) == len({loose for _, loose in pairs}) == 6


@pytest.mark.parametrize("arch", [80, 90, 120])
def test_recorded_sweeps(arch, figures, tmp_path):
    core = FOLDER / f"sweep-sm_{arch}.core"
    tally, differences = sweep.compare(core, core.with_suffix(".txt").read_text(), tmp_path)
    figures["variables in cores from another writer"] += tally
    assert differences == [] and tally["known"] > 900


@pytest.mark.parametrize("name", ["one-faulted", "one-stuck"])
def test_triage(name):
    report = answer("triage", FOLDER / name)
    assert [os.path.basename(suspect["member"]["path"]) for suspect in report["suspects"]] == [ANSWERS[name]["suspect"]]
    assert [len(bucket["members"]) for bucket in report["buckets"]] == ANSWERS[name]["buckets"]
