"""The page says what inspect says, and opens on the place that it names."""
import sys

import pytest

from support import model, ranks, snippets, stand_in
from support.command import FIXTURES, ROOT, STAGED, answer, first_fault, text
from support.snippets import ARGUMENTS, Snippet

SOURCES = "--source-dir", ROOT / "samples"


def letters(report):
    return "".join(report.split())


def place_of(frame):
    return f"{frame['file'].split('/')[-1]}:{frame['line']}" if frame["line"] else frame["function"].split("::")[-1]


@pytest.mark.parametrize("core", [*sorted(STAGED.glob("*.core")), *sorted(FIXTURES.glob("*.core"))],
                         ids=lambda path: path.stem)
def test_every_sample(report, core):
    page, expected = report(core, *SOURCES), answer("inspect", core)
    assert letters(page.text("h1") + page.text("#report")) == letters(text("inspect", core, *SOURCES))
    if expected["faults"]:
        where = expected["faults"][0]["where"]
        named, thread = where["frames"][where["own"]], expected["faults"][0]["focus"]
    else:
        group = expected["groups"][0]
        named, thread = group["frames"][group["own_frame"]], group["first"]
    assert page.focus() == [thread["block"], thread["thread"]]
    assert place_of(named) in page.text("#stack [aria-current=true]")
    if named["line"] and core.parent == STAGED and page.all("#source .listing"):
        assert str(named["line"]) in page.text("#source .listing :is(.raised, .waits)").split()
    for name in ("watch", "memory", "statistics", "calls"):
        page.browser.execute_script("arguments[0].click()", page.labelled(name.title(), "[role=tablist]"))
        assert len(page.text(f"#views > [aria-label={name.title()}]:not([hidden])")) > 40


def test_the_full_report(report):
    core = STAGED / "deep_stack-debug.core"
    page = report(core, *SOURCES)
    assert "more frames" in page.text("#report") and len(page.all("#stack button")) == 15
    page.click("Full report")
    assert letters(page.text("h1") + page.text("#report")) == letters(text("inspect", "--full", core, *SOURCES))


def line_of(page, style):
    return int(next(word for word in page.text(f"#source .listing .{style}").split() if word.isdigit()))


@pytest.mark.parametrize("sample", ["hang-lineinfo", "hang-debug"])
def test_a_group_opens_where_it_waits(report, sample):
    page = report(STAGED / f"{sample}.core", *SOURCES)
    for group in answer("inspect", STAGED / f"{sample}.core")["groups"][::-1]:
        page.click(group["summary"], "#report")
        assert page.focus() == [group["first"]["block"], group["first"]["thread"]] and page.is_in_sight("#source")
        assert line_of(page, "waits") == group["frames"][group["own_frame"]]["line"]
        assert group["wait"]["text"] in page.text("#situation") and page.all("#disassembly .listing .waits")


@pytest.mark.parametrize("sample", ["shared_overflow-debug", "bad_address-lineinfo"])
def test_the_faulting_line_and_the_stop_are_marked_apart(report, sample):
    page, fault = report(STAGED / f"{sample}.core", *SOURCES), first_fault(STAGED / f"{sample}.core")
    raised, stop = fault["location"][0], fault["frames"][0]
    assert raised["line"] != stop["line"] and line_of(page, "raised") == raised["line"]
    page.click("#0 ", "#stack")
    assert line_of(page, "here") == stop["line"]


@pytest.mark.parametrize("sample, variable, words", [("trap", "magic", "trapped"), ("assert", "slot", "assertion")])
def test_a_trap_or_an_assert_opens_on_the_users_frame(report, sample, variable, words):
    page = report(STAGED / f"{sample}-debug.core", *SOURCES)
    assert variable in page.texts("#variables td") and "-G" not in page.text("body") and "??" not in page.text("#stack")
    page.click("#0 ", "#stack")
    assert "no variables" in page.text("#variables") and "how to get" not in page.text("#source")
    page.browser.back()
    page.await_that(lambda: words in page.text("#source"))


def test_each_lanes_address(report, tmp_path):
    scattered = Snippet(snippets.LOAD)
    scattered.add_fault(lambda lane: 0 if lane in (4, 21) else ARGUMENTS[0] + lane ** 3 * 4)
    for core, bad in ((STAGED / "misaligned-debug.core", list(range(1, 32, 2))), (scattered.save(tmp_path), [4, 21])):
        page = report(core)
        assert [cell.split()[1] for cell in page.texts("#lanes button")] == [
            lane["address"] for lane in first_fault(core)["access"]["lanes"]]
        assert [int(cell.split()[0]) for cell in page.texts("#lanes .raised")] == bad
    page.all("#lanes button")[21].click()
    assert page.focus()[1] == [21, 0, 0]


def test_without_an_error_pc_no_instruction_is_blamed(report, tmp_path):
    snippet = Snippet(snippets.LOAD, snippets.LOAD)
    snippet.add_fault(lambda lane: 0, error=None)
    page = report(snippet.save(tmp_path))
    assert "no instruction is blamed" in page.text("#situation") and not page.all("#views .raised")


def test_each_fault_has_its_own_mark(report, tmp_path):
    snippet = Snippet(snippets.LOAD, snippets.STORE, snippets.NOP)
    for error in (0, 1):
        snippet.add_fault(lambda lane: 8 + 64 * error, stop=2, error=error)
    core = snippet.save(tmp_path)
    page = report(core)
    for number, fault in enumerate(answer("inspect", core)["faults"], 1):
        page.tab("Threads")
        page.click(f"(fault {number})", "#map")
        [raised] = page.texts("#disassembly .listing .raised")
        assert fault["instruction"]["name"] in raised and f"✕{number}" in page.text("#explorer [aria-current]")
        page.tab("Memory")
        assert fault["access"]["lanes"][0]["address"] in page.text("#addresses .raised").split()
    assert number == 2


def test_no_list_is_cut_in_silence(report, tmp_path):
    snippet = Snippet(*[snippets.ADD_FLOATS] * 14)
    snippet.grid.block_dim = (12 * 32, 1, 1)
    for stop in range(12):
        snippet.add_warp(stop)
    snippet.block.warps[0] = model.warp_at(snippet.pc(0), calls=[snippet.pc(2), snippet.pc(3)] * 3000)
    page = report(snippet.save(tmp_path))
    assert "at 3 other places" in page.text("#report") and page.texts("#map .more") == ["and 4 more"]
    page.click("and 4 more", "#map")
    page.click("Full report")
    assert len(page.all("#map .legend button")) == len(page.all("#report a")) == 12
    assert [row.split()[0] for row in page.texts("#stack .row")] == ["#0", "#1", "#2", "#5999", "#6000"]
    page.click("and 5,996 more", "#stack")
    page.click("#150 ", "#stack")
    page.browser.refresh()
    assert page.text("#stack [aria-current=true]").startswith("#150 ")


def test_an_old_launch_is_in_calls_with_its_python_frames(report, tmp_path):
    (tmp_path / "job.py").write_text(f"""from ctypes import *
cuda, address = CDLL("{stand_in.driver()}"), c_uint64()
def step():
    cuda.cuLaunchKernel(c_size_t(1), 1, 1, 1, 256, 1, 1, 0, None, (c_void_p * 2)(*2 * [addressof(address)]), None)
cuda.cuInit(0)
step()
for _ in range(400):
    cuda.cuMemAlloc_v2(byref(address), c_size_t(16))
cuda.cuCtxSynchronize()""")
    page = report(stand_in.capture(tmp_path, command=[sys.executable, tmp_path / "job.py"]))
    page.tab("Calls")
    assert "cuLaunchKernel" in page.text("#calls .raised") and len(page.all("#calls tbody tr")) < 400
    gaps = [int(gap.split()[1]) for gap in page.texts("#calls td[colspan]")]
    assert len(page.all("#calls tbody tr")) - len(gaps) + sum(gaps) == 403
    assert "step at job.py:4Python" in page.text("#launches") and "job.py:4 in step" in page.text("#report")


def test_a_suspect_has_its_evidence(report, tmp_path):
    (tmp_path / "job").mkdir()
    job = ranks.save_job(tmp_path / "job", [ranks.Rank().add(wanted=99 if rank == 2 else 100) for rank in range(4)])
    [suspect] = answer("triage", job)["suspects"]
    page = report(job)
    assert suspect["reason"] in page.text("#suspects") and suspect["evidence"][0]["text"] in page.text("#suspects")
    assert page.text("#core-name") == "rank 2, rank2.core" and ">= 99" in page.text("#report")
