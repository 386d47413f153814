"""Signatures are stored by users, so these strings change only with the signature's version."""
import pytest

from support import model, snippets
from support.command import STAGED, answer, text
from support.snippets import Snippet

LOOSE = {
    "assert": "assert | scatter | slot < limit && \"slot is past the end\"",
    "bad_address": "illegal-address | lookup | read",
    "deep_stack": "illegal-address | sum_list | read",
    "hang": "hang | await_peer | block_barrier, polling",
    "misaligned": "misaligned-address | read_stamps | read",
    "shared_overflow": "out-of-range-address | last_owner | write",
    "trap": "trap | check_header"
}
EXACT = {
    "assert": "scatter+0x300 | 90c4ce893929",
    "bad_address": "embed+0x80 | b9351376aca7",
    "deep_stack": "total+0xf0 | 6220b8fb4889",
    "hang": "4f2fcd3a8308",
    "misaligned": "read_stamps+0x90 | 846f02ac87a7",
    "shared_overflow": "last_owner+0x100 | 9c453de52f3e",
    "trap": "check_header+0x60 | e6a8e34f2774"
}


def signature(core):
    return answer("inspect", core)["signature"]


@pytest.mark.parametrize("sample", LOOSE)
def test_the_samples_however_they_were_built(sample):
    bare, lines, debug = (signature(STAGED / f"{sample}-{build}.core") for build in ("bare", "lineinfo", "debug"))
    assert bare == dict(version=2, loose=LOOSE[sample], exact=f"{LOOSE[sample]} | {EXACT[sample]}")
    assert lines["loose"] == debug["loose"] == bare["loose"] and debug["exact"] != bare["exact"]
    assert f"Signature  {LOOSE[sample]}\n" in text("inspect", STAGED / f"{sample}-bare.core")


def faulted(folder, *code, exception=14, error=0, change=lambda snippet: None):
    snippet = Snippet(*code)
    snippet.add_fault(lambda lane: 0, exception, error + 1, error)
    change(snippet)
    return signature(snippet.save(folder))


def test_what_tells_faults_apart(tmp_path):
    kinds = [faulted(tmp_path, code)["loose"].split(" | ")[2]
             for code in (snippets.LOAD, snippets.STORE, snippets.ATOMIC_GENERIC, snippets.COPY, snippets.UNKNOWN)]
    assert kinds == ["read", "write", "atomic", "asynchronous copy", "unknown"]
    usual = faulted(tmp_path, snippets.LOAD, snippets.LOAD)
    assert faulted(tmp_path, snippets.LOAD, exception=6)["loose"] != usual["loose"]
    for other in (faulted(tmp_path, snippets.LOAD, snippets.LOAD, error=1), faulted(tmp_path, snippets.LOAD_128),
                  faulted(tmp_path, snippets.LOAD, snippets.NOP)):
        assert other["loose"] == usual["loose"] and other["exact"] != usual["exact"]


def test_what_does_not(tmp_path):
    def elsewhere(snippet):
        snippet.block.index, snippet.block.sm, snippet.grid.grid_dim, snippet.grid.id = (7, 0, 0), 3, (9, 1, 1), 44
        snippet.core.devices.insert(0, model.Device())

    def after_its_warp(snippet):
        snippet.grid.blocks, snippet.device.exceptions = [], {0: model.SmException(14, snippet.pc(0))}
    usual = faulted(tmp_path, snippets.LOAD)
    assert usual == faulted(tmp_path, snippets.LOAD, change=elsewhere) == faulted(tmp_path, snippets.LOAD,
                                                                                  change=after_its_warp)


def test_of_two_faults_the_order_does_not_matter(tmp_path):
    found = []
    for order in ((0, 1), (1, 0)):
        snippet = Snippet(snippets.STORE, snippets.LOAD)
        for error in order:
            snippet.add_fault(lambda lane: 0, 14, 2, error)
        report = answer("inspect", snippet.save(tmp_path))
        found.append(report["signature"])
        assert report["signature"]["loose"].endswith("read") and "read from" in report["summary"]
        assert answer("bt", tmp_path / "snippet.core")["thread"] == report["faults"][0]["focus"]
    assert found[0] == found[1]


@pytest.mark.parametrize("codes", [(14, 30, 10, 1), (4, 25, 26, 27, 28), (8, 23, 24), (18, 34)], ids=str)
def test_equivalent_codes(tmp_path, codes):
    assert len({faulted(tmp_path, snippets.LOAD, exception=code)["exact"] for code in codes}) == 1


def test_a_code_that_has_gained_a_name(tmp_path):
    assert faulted(tmp_path, snippets.BULK_COPY, exception=36)["loose"] == "tma-syscall-error | read_stamps"
    (tmp_path / "known").write_text("exception-36 | read_stamps")
    assert answer("triage", tmp_path / "snippet.core", "--known", tmp_path / "known")["buckets"][0]["known"]


def test_running_threads_do_not_change_a_hang(tmp_path):
    def hang(*stops):
        snippet = Snippet(snippets.BARRIER, snippets.NOP, snippets.NOP, snippets.NOP, snippets.BARRIER)
        for stop in stops:
            snippet.add_warp(stop)
        return signature(snippet.save(tmp_path))
    assert hang(0) == hang(1, 1, 2) == hang(3, 0) and hang(2) == hang(3) and hang(2)["loose"].endswith("| running")
    assert hang(4)["loose"] == hang(0)["loose"] and hang(4)["exact"] != hang(0)["exact"] and hang()["loose"] == "idle"
