"""The page of a shrunk core does not pass for that of the whole one."""
from support.command import STAGED, answer

CORE = STAGED / "hang-lineinfo.core"


def test_every_view_says_that_threads_are_missing(report, tmp_path):
    assert not report(CORE).all("#coverage")
    result = answer("shrink", CORE, "-o", tmp_path / "small.core")
    page = report(tmp_path / "small.core")
    for name in ("Statistics", "Watch", "Threads"):
        page.tab(name)
        assert f"only {result['kept']['threads']} of {result['original_threads']} threads" in page.text("#coverage")
