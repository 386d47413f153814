"""Cores of other compilers' kernels from another writer, with their answers."""
import json

import pytest

from support.command import answer, text

from . import test_independent_cores

CORES, pytestmark = test_independent_cores.FOLDER / "compilers", test_independent_cores.pytestmark
ANSWERS = json.loads((CORES / "answers.json").read_text()) if CORES.is_dir() else {}


@pytest.mark.parametrize("name", ANSWERS)
def test_answers(name):
    right = ANSWERS[name]
    report = answer("inspect", CORES / name, *(["--symbols", CORES / right["symbols"]] if "symbols" in right else []))
    fault = (report["faults"] or [None])[0]
    activities = [group["activity"] for group in report["groups"]]
    is_right = {
        "bug": lambda _: True,
        "symbols": lambda _: True,
        "label": lambda label: label in fault["label"] and "abi" not in fault["label"],
        "address": lambda address: address in [lane["address"] for lane in fault["access"]["lanes"]],
        "shape": lambda shape: fault["arguments"][right["out_of_bounds"]["argument"]]["array"]["shape"] == shape,
        "out_of_bounds": lambda numbers: [{key: one[key] for key in numbers} for one in fault["findings"]] == [numbers],
        "line": lambda line: fault["location"][0]["line"] == line,
        "assertion": lambda message: fault["assertion"]["text"] == message,
        "never": lambda activity: activities and activity not in activities,
        "activity": lambda activity: activities == [activity],
    }
    assert [key for key in right if not is_right[key](right[key])] == []


def test_each_bug_has_one_signature():
    pairs = {(right["bug"], answer("inspect", CORES / name)["signature"]["loose"])
             for name, right in ANSWERS.items() if "bug" in right}
    assert len(pairs) == len(dict(pairs)) == len({loose for _, loose in pairs}) == 2


def test_the_report_has_the_element_and_where_its_index_came_from():
    report = text("inspect", CORES / "numba.core")
    assert ("Address    0x7f312255100c = &arg1[9000000, 3], but arg1 is float32[50, 16]\n"
            "           9000000 was loaded from arg2[5] at lookup.py:7\n") in report
    assert "allocation bounds" not in report and " -G" not in report
