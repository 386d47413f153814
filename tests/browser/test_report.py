"""The page, with real clicks and keys. What it shows is held to what the commands say."""
import math
import struct

import pytest
from selenium.webdriver import ActionChains, Keys

from support import model, snippets
from support.command import FIXTURES, ROOT, STAGED, answer, values
from support.snippets import ARGUMENTS, Snippet

CORE = STAGED / "bad_address-debug.core"
TABS = ("Watch", "Memory", "Statistics", "Calls", "Threads")


@pytest.mark.parametrize("core", [*sorted(STAGED.glob("*.core")), *sorted(FIXTURES.glob("*.core"))],
                         ids=lambda p: p.stem)
def test_every_view_of_every_sample(report, core):
    page, expected = report(core, "--source-dir", ROOT / "samples"), answer("inspect", core)
    assert page.text("h1") == expected["summary"] and expected["signature"]["loose"] in page.text("#verdict")
    for name in TABS:
        page.tab(name)
        assert len(page.text("[role=tabpanel]:not([hidden])")) > 40


def test_a_line_that_cannot_be_confirmed_is_marked_wherever_it_shows(report, tmp_path):
    (tmp_path / "bad_address.cu").write_bytes((ROOT / "samples/bad_address.cu").read_bytes() + b"// new\n")
    core = tmp_path / "core"
    core.write_bytes(CORE.read_bytes().replace(b"/tmp/cudbg-core/", b"/no/such/folder/"))
    page = report(core, "--source-dir", tmp_path)
    for pane in ("#verdict", "#source"):
        assert "table.cells" in page.text(pane) and "(the file has changed since the build)" in page.text(pane)


def shown_variables(page):
    return {cells[0].text: cells[1].text for cells in (
        row.find_elements("tag name", "td") for row in page.all("#variables tbody tr"))}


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

    def tab_to(selector):
        for _ in range(80):
            page.press(Keys.TAB)
            if page.all(f"{selector}:focus"):
                return
        raise AssertionError(selector)
    tab_to("#thread-x")
    page.press(Keys.DOWN)
    tab_to("#explorer summary")
    page.press(Keys.DOWN, Keys.RIGHT, Keys.DOWN, Keys.RIGHT, Keys.DOWN, Keys.RIGHT, *[Keys.DOWN] * 3)
    assert page.focus() == [[1, 0, 0], [1, 0, 0]]
    page.press(Keys.ENTER)
    assert page.focus() == [[0, 0, 0], [2, 0, 0]]
    tab_to("#map canvas")
    page.press(Keys.RIGHT, Keys.RIGHT)
    tab_to("#stack button")
    page.press(Keys.TAB, Keys.SPACE)
    assert page.focus()[0] == [2, 0, 0] and shown_variables(page)["id"] == "2"
    tab_to("[role=tab]")
    page.press(Keys.RIGHT)
    assert page.one("#heat-maps").is_displayed()


def test_light_and_dark(report):
    page, colours = report(CORE), []
    for name in ("dark", "light"):
        page.scheme(name)
        colours.append(int(page.one("body").value_of_css_property("background-color").split(",")[1]))
    assert colours[0] < 40 and colours[1] > 220


def test_multi_watch(report):
    page = report(CORE, "--watch", "column * scale", "--watch", "1.0 / (column - 3)")
    page.tab("Watch")
    page.click("token", "#watch-choices")
    assert page.all("#watch-table tbody tr")[4].text.split() == ["(4,0,0)", "✕", "6", "1", "1"]
    maps = [one.find_elements("tag name", "div") for one in page.all("#heat-maps .heat")]
    assert [len({cell.value_of_css_property("background-color") for cell in cells}) for cells in maps[::2]] == [32, 1]
    assert [cell.text for cell in maps[1]].index("∞") == 3
    maps[0][9].click()
    assert page.focus() == [[1, 0, 0], [9, 0, 0]]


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
    assert sorted(row.text.split("\n")[-1].split(" ", 1)[-1][-7:]
                  for row in page.all("#by-state tbody tr")) == ["barrier", "polling"]
    page.click("block barrier", "#by-state")
    assert "block barrier" in page.text("#focus") and page.one("#stack").is_displayed()


def test_a_buffer_as_an_image_and_as_numbers(report, tmp_path):
    snippet = Snippet(snippets.LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.core.flags, snippet.core.memory = 0, {
        ARGUMENTS[0]: bytes(part for y in range(3) for x in range(5) for part in (50 * x, 100 * y, 7)),
        ARGUMENTS[1]: struct.pack("<3e", -2.5, math.inf, 6e-8)}
    page = report(snippet.save(tmp_path), "--buffer", "$arg0, u8, 5x3x3", "--buffer", "$arg1,half,4")
    page.tab("Memory")
    canvas = "#buffer-0 canvas"

    def pixel(x, y):
        page.click_at(canvas, x, y)
        return page.text("#buffer-0 .readout")

    def colour():
        return page.browser.execute_script(
            "return [...arguments[0].getContext('2d').getImageData(380, 210, 1, 1).data].slice(0, 3)", page.one(canvas))
    assert pixel(140, -140) == "x 3, y 0, element 9: 150, 0, 7" and colour() == [100, 100, 7]
    page.press(Keys.DOWN)
    assert page.text("#buffer-0 .readout").startswith("x 3, y 1,")
    page.click("Rotate")
    assert pixel(140, -140).startswith("x 1, y 0,")
    page.click("Reset")
    page.click("Zoom in")
    assert pixel(100, 0).startswith("x 2, y 1,")
    ActionChains(page.browser).drag_and_drop_by_offset(page.one(canvas), 260, 0).perform()
    assert pixel(0, 0).startswith("x 1, y 1,")
    page.click("Reset")
    page.click("Invert")
    assert colour() == [155, 155, 248]
    page.select("#buffer-0 select").select_by_visible_text("2")
    page.click("Grayscale")
    assert colour() == [248] * 3
    assert page.text("#buffer-1 tbody tr").split() == "0 -2.5 Infinity 5.9605e-8 <not dumped>".split()


def test_a_folder(report, tmp_path):
    (tmp_path / "job").mkdir()
    for rank, sample in enumerate(["hang-bare", "hang-bare", "assert-bare"]):
        (tmp_path / f"job/rank{rank}.core").write_bytes((STAGED / f"{sample}.core").read_bytes())
    page = report(tmp_path / "job", "--expect", 4, "--watch", "$arg9")
    assert page.text("#verdict h1").startswith("Assertion failed") and "missing" in page.text("#ranks")
    page.click("rank 1", "#ranks")
    assert page.text("#verdict h1").startswith("No fault") and "--watch $arg9" in page.text("#verdict")
    page.click("rank2.core", "#buckets")
    assert page.text("#verdict h1").startswith("Assertion failed")


def test_text_stays_text(report, tmp_path):
    attack = '</script><!--<script><img src=//x.invalid onerror="document.title=1">'
    snippet = Snippet(snippets.LOAD, sample="bad_address-lineinfo")
    snippet.add_fault(lambda lane: 0)
    snippet.device.name = attack
    (tmp_path / "bad_address.cu").write_bytes((attack.encode() + b"\xff\0\n") * 40)
    core = snippet.save(tmp_path).rename(tmp_path / "<img src=x>.core")
    for page in (lambda: report(core, "--source-dir", tmp_path), lambda: report(tmp_path, "--source-dir", tmp_path)):
        page = page()
        page.click("as text")
        assert all(attack in page.text(part) for part in ("#verdict", "#source", "#explorer")) and not page.all("img")


def test_cores_without_threads(report, tmp_path):
    snippet = Snippet(snippets.LOAD)
    snippet.grid.blocks, snippet.device.exceptions = [], {0: model.SmException(14, snippet.pc(0))}
    assert "LDG" in report(snippet.save(tmp_path)).text("#disassembly .raised")
    (tmp_path / "cut").write_bytes(CORE.read_bytes()[:70000])
    page = report(tmp_path / "cut", status=3)
    for name in TABS:
        page.tab(name)
    assert page.text("h1").startswith("Unknown") and "cut" in page.text("#verdict .alarm")
