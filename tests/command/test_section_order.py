"""Each lane gets its own sections, however the table is ordered and however many threads read it."""
import csv
import random

import pytest

from support import model, snippets
from support.command import answer, one_processor, run, text
from support.raw import RawCore, Section
from support.snippets import Snippet

WARPS = 80  # enough sections for a second thread
OF_LANES = ("registers", "predicates", "local", "calls")


def depth_of(number):
    return number % 3 if number // 32 % 4 == 1 else 1


def has_local(number):
    return number // 32 % 4 != 2 or number % 5 != 0


@pytest.fixture
def raw():
    """Each thread holds its number. Some warps are short, differ in depth, or lack a lane's local memory."""
    snippet = Snippet(snippets.LOAD)
    snippet.grid.grid_dim = (WARPS // 8, 1, 1)
    snippet.grid.blocks = [model.Block((b, 0, 0), [model.Warp(b // 4 * 8 + w, [
        model.Lane(n % 32, (n % 256, 0, 0), snippet.pc(0), [n] * 8, n & 1, calls=[snippet.pc(1 + n % 2)] * depth_of(n),
                   local=n.to_bytes(4, "little") if has_local(n) else None)
        for n in range(256 * b + 32 * w, 256 * b + 32 * w + (20 if w == 7 else 32))]) for w in range(8)], b % 4)
        for b in range(WARPS // 8)]
    return RawCore(snippet.core)


def reorder(raw, order):
    """The sections of lanes are no one's parents, so they can trade places."""
    places = [i for i, section in enumerate(raw.sections) if section.kind in OF_LANES]
    for place, section in zip(places, order([raw.sections[i] for i in places])):
        raw.sections[place] = section


@pytest.mark.parametrize("order", [
    list, reversed, lambda sections: sorted(sections, key=lambda section: section.kind),
    lambda sections: random.Random(1).sample(sections, len(sections))], ids=["usual", "reversed", "by kind", "random"])
def test_each_lane_has_its_own(tmp_path, raw, order):
    usual = answer("stacks", raw.save(tmp_path / "usual"), preexec_fn=one_processor)
    reorder(raw, order)
    core = raw.save(tmp_path / "core")
    assert answer("stacks", core) == usual
    numbers = [n for n in range(32 * WARPS) if n % 256 < 244]
    for expression, expected in (("(int)$R4", map(str, numbers)), ("(int)$P0", (str(n & 1) for n in numbers)),
                                 (f"*(@local int *){model.STACK_TOP - 4}",
                                  (str(n) if has_local(n) else "" for n in numbers))):
        rows = csv.DictReader(text("watch", core, expression, "--csv").splitlines())
        assert [row["value"] for row in rows] == list(expected)


def test_overlaps_are_counted_over_the_whole_table(tmp_path, raw):
    size = len(raw.to_bytes()) * 2 // 3
    first = next(i for i, section in enumerate(raw.sections) if section.kind == "predicates")
    raw.sections[first] = Section("note", b"", type=7, offset=64, size=size)
    raw.sections.append(Section("note", b"", type=7, offset=64, size=size))
    core = raw.save(tmp_path / "core")
    alone, together = (run("stacks", core, status=3, preexec_fn=limit) for limit in (one_processor, None))
    assert "note sections overlap" in alone.stderr
    assert (alone.stdout, alone.stderr) == (together.stdout, together.stderr)
