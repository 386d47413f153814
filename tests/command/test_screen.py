"""The usual report fits a screen, and describes lanes by their pattern."""
import pytest

from support.command import ROOT, STAGED, text
from support.snippets import LOAD_GENERIC, Snippet


@pytest.mark.parametrize("core", sorted(STAGED.glob("*.core")), ids=lambda core: core.stem)
def test_each_sample_fits(core):
    lines = text("inspect", core, "--source-dir", ROOT / "samples").splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 100, "\n".join(lines)


@pytest.mark.parametrize("lanes, words", [
    (range(1, 32, 2), "odd lanes"), (range(0, 32, 2), "even lanes"), (range(4, 17, 2), "even lanes from 4 to 16"),
    (range(1, 32, 4), "every 4th lane from 1"), (range(9, 20, 3), "every 3rd lane from 9 to 18"),
    (range(16, 32), "lanes 16-31"), ({*range(32)} - {7, 9}, "all lanes but 7, 9"), ([0, 2, 4], "lanes 0, 2, 4"),
    ([0, 2, 4, 6, 9], "lanes 0, 2, 4, 6, 9")])
def test_lanes_by_their_pattern(tmp_path, lanes, words):
    snippet = Snippet(LOAD_GENERIC)
    snippet.add_fault(lambda lane: 0x7F3000000000 + 64 * lane + (lane in lanes), code=6)
    assert f" bad in {words}\n" in text("inspect", snippet.save(tmp_path))
