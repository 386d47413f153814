"""The URL, the ranks of a folder, the map, and narrow screens."""
import pytest
from selenium.webdriver import Keys

from support import model, snippets
from support.command import FIXTURES, ROOT, STAGED
from support.snippets import Snippet

CORE = STAGED / "bad_address-debug.core"


def state(page):
    return page.focus(), page.text("#properties strong"), page.text("#stack [aria-current=true]").split()[1]


def test_reloading_going_back_and_a_link_keep_the_view(report):
    page = report(CORE)
    first = state(page)
    page.click("#2 lookup", "#stack")
    page.select("#block-x").select_by_visible_text("2")
    page.select("#thread-x").select_by_visible_text("17")
    chosen = [[2, 0, 0], [17, 0, 0]], "Lane 17, thread (17,0,0)", "lookup"
    assert state(page) == chosen
    page.browser.refresh()
    assert state(page) == chosen
    for _ in range(3):
        page.browser.back()
    page.await_that(lambda: state(page) == first)
    for _ in range(3):
        page.browser.forward()
    page.await_that(lambda: state(page) == chosen)
    page.tab("Watch")
    page.click("scale", "#watch-choices")
    link, columns = page.browser.current_url, page.texts("#watch-table th")
    page.browser.get("about:blank")
    page.browser.back()
    assert page.focus() == chosen[0]
    page.browser.get("about:blank")
    page.browser.get(link)
    assert page.one("#heat-maps").is_displayed() and page.texts("#watch-table th") == columns and "scale" in columns
    page.tab("Threads")
    assert state(page) == chosen


def test_a_link_that_fits_nothing_opens_the_fault(report):
    page = report(CORE)
    first = state(page)
    for route in ("thread=9.9.9.9&frame=77&tab=none&core=5", "thread=%&frame=-3", "frame=length&watch=%3Cimg%3E"):
        page.browser.get(f"{page.path.as_uri()}#{route}")
        page.browser.refresh()
        assert state(page) == first


def test_each_rank_leads_to_its_own_core(report, tmp_path):
    for rank, sample in enumerate(["hang-bare"] * 7 + ["assert-bare"]):
        (tmp_path / f"job/rank_{rank}").mkdir(parents=True)
        (tmp_path / f"job/rank_{rank}/core").write_bytes(
            (STAGED / f"{sample}.core").read_bytes().replace(b"Staged GPU", b"GPU no. %02d" % rank))
    page = report(tmp_path / "job", "--expect", 9, "--watch", "$arg9", "--buffer", "$arg9")
    assert page.text("#verdict h1").startswith("Assertion failed") and "missing" in page.text("#ranks")
    assert "rank 7, rank_7/core" in page.text("#suspects") and len(page.all("#ranks [tabindex='0']")) == 1
    page.click("rank 3", "#ranks")
    assert "GPU no. 03" in page.text("#report") and page.text("#core-name") == "rank 3, rank_3/core"
    page.click("and 3 more", "#buckets")
    page.click("rank_5/core", "#buckets")
    page.browser.refresh()
    assert "GPU no. 05" in page.text("#report") and "rank 5" in page.text("#ranks [aria-current=true]")
    page.browser.back()
    page.await_that(lambda: "GPU no. 03" in page.text("#report"))
    page.labelled("rank 3", "#ranks").send_keys(Keys.RIGHT)
    page.press(Keys.ENTER)
    assert "GPU no. 04" in page.text("#report") and "--watch $arg9" in page.text("#verdict")
    for name, pane in (("Memory", "#buffer-0"), ("Watch", "#heat-maps")):
        page.tab(name)
        assert "$arg9" in page.text(pane) and page.text(f"{pane} .alarm")


def test_all_of_a_faults_marker_opens_the_fault(report, tmp_path):
    snippet = Snippet(snippets.LOAD, snippets.NOP)
    snippet.grid.blocks, snippet.grid.grid_dim, snippet.grid.block_dim = [], (3, 1, 1), (2048, 1, 1)
    snippet.device.sms = 132
    for sm in (64, 65, 66):
        snippet.block = model.Block((sm - 64, 0, 0), [], sm)
        snippet.grid.blocks.append(snippet.block)
        for slot in range(64):
            warp = snippet.add_fault(lambda lane: 0) if (sm, slot) == (65, 30) else snippet.add_warp(1)
            warp.lanes[1:] = []
    page = report(snippet.save(tmp_path))
    size = page.one("#map canvas").size
    x, y = 58 + 65 * 6 + 3 - size["width"] // 2, 24 + 30 * 4 + 2 - size["height"] // 2
    for across, down in ((-5, -5), (5, 5), (0, -5), (-5, 0)):
        page.click_at("#map canvas", x, y + 40)
        assert "running" in page.text("#focus")
        page.click_at("#map canvas", x + across, y + down)
        assert "SM 65 warp 30" in page.text("#focus")


SPLIT_NUMBERS = """
const split = [], range = new Range(), walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
for (let node; (node = walker.nextNode()); )
  for (const found of node.parentElement.tagName === 'SCRIPT' ? [] : node.data.matchAll(/0x[0-9a-f]+|\\d[\\d,]*\\d/g)) {
    range.setStart(node, found.index);
    range.setEnd(node, found.index + found[0].length);
    if (new Set([...range.getClientRects()].filter((box) => box.width).map((box) => box.top)).size > 1)
      split.push(found[0]);
  }
return split"""


@pytest.mark.parametrize("core", [CORE, FIXTURES / "host-notes-1.core", STAGED], ids=lambda path: path.stem)
def test_on_a_narrow_screen(report, tmp_path, core):
    cores = sorted(core.glob("hang-*.core")) if core.is_dir() else [core]
    page = report(*cores, "--source-dir", ROOT / "samples", "--buffer", "$arg0,u64,16")
    page.narrow(400)
    for name in ("Watch", "Memory", "Statistics", "Calls", "Threads"):
        page.tab(name)
        assert page.browser.execute_script(SPLIT_NUMBERS) == []
        assert page.browser.execute_script(
            "return [document.documentElement, ...document.querySelectorAll('.scroll:has(.records)')]"
            ".filter((one) => one.scrollWidth > one.clientWidth).length") == 0
