"""Watches and buffers."""
import math
import struct

from selenium.webdriver import ActionChains, Keys

from support import foreign, model, snippets
from support.arrays import Array, as_numba
from support.command import STAGED, text
from support.snippets import ARGUMENTS, Snippet

CORE = STAGED / "bad_address-debug.core"


def colours(page, selector):
    return page.browser.execute_script("return [...document.querySelectorAll(arguments[0])]"
                                       ".map((map) => [...map.children].map((one) => one.style.background))", selector)


def test_multi_watch(report):
    page = report(CORE, "--watch", "column * scale", "--watch", "1.0 / (column - 3)")
    page.tab("Watch")
    page.click("token", "#watch-choices")
    assert page.texts("#watch-table tbody tr")[4].split() == ["(4,0,0)", "✕", "6", "1", "1"]
    assert [len(set(cells)) for cells in colours(page, ".in-block .heat")[::2]] == [32, 1]
    assert page.texts(".in-block .heat > div")[32:64].index("∞") == 3
    page.all(".in-block .heat > div")[9].click()
    assert page.focus() == [[1, 0, 0], [9, 0, 0]]
    page.click("(30,0,0)", "#watch-table")
    assert page.focus()[1] == [30, 0, 0] and page.is_in_sight("#stack")


def test_a_variable_that_is_wrong_in_one_block(report):
    page = report(CORE)
    page.tab("Watch")
    number = page.texts("#watch-table th").index("id") - 1
    assert page.texts("#heat-maps .report")[number].split() == text("watch", CORE, "id").split()
    first, wrong, last = colours(page, ".in-grid .heat")[number]
    assert first == last != wrong


def test_a_large_grid_is_watched_whole(report, tmp_path):
    snippet = Snippet(snippets.LOAD, snippets.NOP)
    snippet.grid.blocks, snippet.grid.grid_dim, snippet.device.sms = [], (70, 1, 1), 70
    for number in range(70):
        snippet.block = model.Block((number, 0, 0), [], number)
        snippet.grid.blocks.append(snippet.block)
        for _ in range(2):
            snippet.add_warp(1, registers=[-1 % 2**32 if number == 40 else 3 * number] * 32)
    page = report(snippet.save(tmp_path), "--watch", "$R7")
    page.browser.get(page.path.as_uri() + "#thread=0.20.0.0&tab=watch")
    page.browser.refresh()
    assert "Left out" in page.text("#watch-table") and "3*blockIdx.x" in page.text("#heat-maps")
    [odd] = page.all(".in-grid .odd")
    assert odd.get_attribute("title").startswith("block (40,0,0)")
    page.all(".in-grid .heat > div")[0].click()
    assert page.texts("#watch-table tbody tr")[5].split() == ["(5,0,0)", "0"]


def with_memory(folder, first, second):
    snippet = Snippet(snippets.LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.core.flags, snippet.core.memory = 0, dict(zip(ARGUMENTS, (first, second)))
    return snippet.save(folder)


def colour_at(page, canvas, x=0):
    return page.browser.execute_script(
        "return [...arguments[0].getContext('2d').getImageData(380 + arguments[1], 210, 1, 1).data]",
        page.one(canvas), x)


def test_a_buffer_as_an_image_and_as_numbers(report, tmp_path):
    core = with_memory(tmp_path, bytes(part for y in range(3) for x in range(5) for part in (50 * x, 100 * y, 7)),
                       struct.pack("<3e", -2.5, math.inf, 6e-8))
    page = report(core, "--buffer", "$arg0, u8, 5x3x3", "--buffer", "$arg1,half,4")
    page.tab("Memory")
    canvas, readout = "#buffer-0 canvas", "#buffer-0 .readout"

    def pixel(x, y):
        page.click_at(canvas, x, y)
        return page.text(readout)
    assert pixel(140, -140) == "x 3, y 0, element 9: 150, 0, 7" and colour_at(page, canvas) == [100, 100, 7, 255]
    page.press(Keys.DOWN)
    assert page.text(readout).startswith("x 3, y 1,")
    page.click("Rotate")
    assert pixel(140, -140).startswith("x 1, y 0,") and pixel(370, 0).startswith("Click")
    page.click("Reset")
    page.click("Zoom in")
    assert pixel(100, 0).startswith("x 2, y 1,")
    ActionChains(page.browser).drag_and_drop_by_offset(page.one(canvas), 260, 0).perform()
    assert pixel(0, 0).startswith("x 1, y 1,")
    page.click("Reset")
    page.click("Invert")
    assert colour_at(page, canvas) == [155, 155, 248, 255]
    page.select("#buffer-0 select").select_by_visible_text("2")
    page.click("Grayscale")
    assert colour_at(page, canvas) == [248, 248, 248, 255]
    page.one("#buffer-0 input[type=number]").send_keys(Keys.END, Keys.BACKSPACE, "3", Keys.ENTER)
    assert page.text(readout) == "x 0, y 2, element 18: 50, 100, 7"
    assert page.text("#buffer-1 tbody tr").split() == "0 -2.5 Infinity 5.9605e-8 <not dumped>".split()


def test_a_nan_or_a_missing_element_costs_only_its_pixel(report, tmp_path):
    page = report(with_memory(tmp_path, struct.pack("<3f", 1, math.nan, 2), b"\0"), "--buffer", "$arg0,f32,4x1")
    page.tab("Memory")
    assert [colour_at(page, "#buffer-0 canvas", x) for x in (-270, -90, 90, 270)] == [
        [62, 18, 96, 255], [255, 0, 200, 255], [250, 230, 44, 255], [0, 0, 0, 0]]


def test_an_array_argument_has_its_own_shape(report, tmp_path):
    array = Array("float32", (3, 5), steps=(1, -2))
    memory = array.place(ARGUMENTS[0])
    snippet = foreign.kernel(foreign.numba_name("app.pick", foreign.numba_array("f", 2, "A")),
                             foreign.split(as_numba(array)))
    snippet.core.memory[ARGUMENTS[0]] = memory
    core = snippet.save(tmp_path)
    page = report(core, "--buffer", "arg0")
    assert page.texts("#variables td") == ["$arg0", "0x7f3000000020, strides [40, -8]", "float32[3, 5]"]
    page.tab("Memory")
    page.click_at("#buffer-0 canvas", 140, 0)
    assert page.text("#buffer-0 .readout") == "x 3, y 1, element 8: 8" and "as 3 × 5" in page.text("#buffer-0")
    page.click("Numbers", "#buffer-0")
    assert page.texts("#buffer-0 tbody tr")[2].split() == "[2, 0] 10 11 12 13 14".split()
