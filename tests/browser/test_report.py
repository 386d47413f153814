"""The page, with real clicks and keys. What it shows is held to what the commands say."""
from selenium.webdriver import Keys

from support import model, snippets
from support.command import FIXTURES, ROOT, STAGED, answer, values
from support.snippets import Snippet

from .page import Page, start_browser

CORE = STAGED / "bad_address-debug.core"
TABS = ("Watch", "Memory", "Statistics", "Calls", "Threads")


def test_a_line_that_cannot_be_confirmed_is_marked_wherever_it_shows(report, tmp_path):
    (tmp_path / "bad_address.cu").write_bytes((ROOT / "samples/bad_address.cu").read_bytes() + b"// new\n")
    core = tmp_path / "core"
    core.write_bytes(CORE.read_bytes().replace(b"/tmp/cudbg-core/", b"/no/such/folder/"))
    page = report(core, "--source-dir", tmp_path)
    for pane in ("#verdict", "#source"):
        assert "table.cells" in page.text(pane) and "(the file has changed since the build)" in page.text(pane)


def shown_variables(page):
    return dict(zip(page.texts("#variables td:nth-child(1)"), page.texts("#variables td:nth-child(2)")))


def test_the_panes_follow_the_choice(report):
    page = report(CORE, "--source-dir", ROOT / "samples")
    assert page.focus() == [[1, 0, 0], [0, 0, 0]] and "LD" in page.text("#disassembly .raised")
    assert [one.is_enabled() for one in page.all("[role=group] select")] == [True, False, False] * 2
    page.select("#block-x").select_by_visible_text("2")
    page.select("#thread-x").select_by_visible_text("17")
    page.click("#2 lookup", "#stack")
    frame = answer("bt", CORE, "--block", 2, "--thread", 17)["frames"][2]
    assert shown_variables(page) == {name: value.replace("optimized_out", "<optimized out>") for name,
                                     value in values(frame).items()}
    assert "embed(table" in page.text("#source .here") and f"+{frame['offset']:#x}" in page.text("#disassembly .here")
    register = answer("regs", CORE, "--block", 2, "--thread", 17)["registers"][8]
    assert f"R8   {int(register['value'], 16):#010x}" in page.text("#registers")
    assert "Lane 17" in page.text("#explorer [aria-current]") and not page.all("#disassembly .raised")


def scattered(folder):
    snippet = Snippet(snippets.LOAD)
    snippet.grid.grid_dim, snippet.grid.block_dim = (9, 9, 1), (4, 4, 2)
    snippet.grid.blocks = [model.Block(index, [model.warp_at(snippet.pc(2), count=22)], sm)
                           for sm, index in enumerate([(1, 0, 0), (5, 0, 0), (3, 7, 0)])]
    for lane in (lane for block in snippet.grid.blocks for lane in block.warps[0].lanes):
        lane.thread = (lane.id % 4, lane.id // 4 % 4, lane.id // 16)
    return snippet.save(folder)


def test_selectors_offer_only_what_exists(report, tmp_path):
    page = report(scattered(tmp_path))

    def offered(name):
        return [int(option.text) for option in page.select(name).options]
    assert (offered("#block-x"), offered("#block-y")) == ([1, 5], [0, 7]) and not page.one("#block-z").is_enabled()
    page.select("#thread-x").select_by_visible_text("3")
    page.select("#block-y").select_by_visible_text("7")
    page.select("#thread-z").select_by_visible_text("1")
    assert page.focus() == [[3, 7, 0], [3, 0, 1]] and offered("#thread-y") == [0, 1]
    page.select("#thread-y").select_by_visible_text("1")
    assert offered("#thread-x") == [0, 1]


def test_the_tree_and_the_map(report):
    page = report(CORE)
    for label in ("SM 0", "Block (0,0,0)"):
        page.click(label, "#explorer")
    assert "lookup" in page.text("#properties") and "0x7f3000400000" in page.text("#properties")
    page.click("Warp 0", "#explorer")
    page.click("Lane 3,", "#explorer")
    assert page.focus() == [[0, 0, 0], [3, 0, 0]]
    size = page.one("#map canvas").size
    page.click_at("#map canvas", 58 + 2 * 44 + 20 - size["width"] // 2, 34 - size["height"] // 2)
    assert page.focus()[0] == [2, 0, 0]
    page.click("✕", "#map")
    assert page.focus()[0] == [1, 0, 0]


def test_by_keyboard_alone(report):
    page = report(CORE)

    def tab_to(selector, most):
        for _ in range(most):
            page.press(Keys.TAB)
            if page.all(f"{selector}:focus"):
                return
        raise AssertionError(selector)
    tab_to("#thread-x", 6)
    page.press(Keys.DOWN)
    assert page.focus() == [[1, 0, 0], [1, 0, 0]]
    tab_to("#map canvas", 1)
    page.press(Keys.RIGHT)
    tab_to("#stack button", 2)
    page.press(Keys.DOWN, Keys.SPACE)
    assert page.focus()[0] == [2, 0, 0] and shown_variables(page)["id"] == "2"
    tab_to("#explorer [aria-current]", 6)
    page.press(Keys.HOME, Keys.DOWN, Keys.RIGHT, Keys.DOWN, Keys.RIGHT, Keys.DOWN, Keys.RIGHT, *[Keys.DOWN] * 3)
    assert page.focus() == [[2, 0, 0], [0, 0, 0]] and len(page.all("#explorer [tabindex='0']")) == 1
    page.press(Keys.ENTER)
    assert page.focus() == [[0, 0, 0], [2, 0, 0]]
    page.one("[role=tab]").send_keys(Keys.RIGHT)
    assert page.one("#heat-maps").is_displayed()


def test_light_and_dark(report, tmp_path):
    def green(page):
        return int(page.one("body").value_of_css_property("background-color").split(",")[1])
    page = report(CORE)
    with start_browser(tmp_path, is_dark=True) as other:
        assert green(Page(other, page.path)) < 40 and green(page) > 220


def test_the_bad_access_on_the_map_and_the_calls(report):
    core = FIXTURES / "host-notes-1.core"
    page = report(core)
    page.tab("Memory")
    assert "64 bytes into a 4 MiB" in page.text("#addresses .raised") and len(page.all("#addresses .freed + span")) == 1
    page.tab("Calls")
    assert len(page.all("#calls tbody tr")) == answer("history", core)["calls_made"]
    page.click("launch at", "#calls .raised")
    assert "main at trainer.c" in page.text("#calls .raised")
    page = report(STAGED / "shared_overflow-bare.core")
    page.tab("Memory")
    assert "past the end" in page.text("#addresses .raised") and "shared memory" in page.text("#addresses")


def test_statistics(report):
    page = report(STAGED / "hang-lineinfo.core")
    page.tab("Statistics")
    assert sorted(page.texts("#by-state a")) == ["polling memory", "waiting at a block barrier"]
    assert sorted(page.texts("#by-place a")) == ["await_peer hang.cu:10", "await_peer hang.cu:12"]
    page.click("block barrier", "#by-state")
    assert "block barrier" in page.text("#focus") and page.one("#stack").is_displayed()


def test_text_stays_text(report, tmp_path):
    attack = '</script><!--<script><img src=//x.invalid onerror="document.title=1">'
    snippet = Snippet(snippets.LOAD, sample="bad_address-lineinfo")
    snippet.add_fault(lambda lane: 0)
    snippet.device.name = attack
    (tmp_path / "bad_address.cu").write_bytes((attack.encode() + b"\xff\0\n") * 40)
    core = snippet.save(tmp_path).rename(tmp_path / "<img src=x>.core")
    for page in (lambda: report(core, "--source-dir", tmp_path), lambda: report(tmp_path, "--source-dir", tmp_path)):
        page = page()
        page.click("As text")
        assert all(attack in page.text(part) for part in ("#verdict", "#source", "#explorer")) and not page.all("img")


def test_cores_without_threads(report, tmp_path):
    snippet = Snippet(snippets.LOAD)
    snippet.grid.blocks, snippet.device.exceptions = [], {0: model.SmException(14, snippet.pc(0))}
    assert "LDG" in report(snippet.save(tmp_path)).text("#exited .listing .raised")
    (tmp_path / "cut").write_bytes(CORE.read_bytes()[:70000])
    page = report(tmp_path / "cut", status=3)
    for name in TABS:
        page.tab(name)
    assert page.text("h1").startswith("Unknown") and "cut" in page.text("#verdict .alarm")


def test_a_core_cannot_forge_the_marks_of_the_report(report, tmp_path):
    snippet = Snippet(snippets.LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.device.name = "\x1b]0.0.0.1\x07link\nCause\t\x1b[1;31mred"
    page = report(snippet.save(tmp_path))
    assert len(page.all("#report a")) == 1 and "Cause" not in page.texts("#report dt")
    assert r"\033]0.0.0.1\007link\012Cause\011\033[1;31mred" in page.text("#report")
