"""What a bad address, or the numbers of a failed assert, were made of."""
import struct

import pytest

from support import snippets as s
from support.command import STAGED, first_fault, text
from support.snippets import Snippet

from .lookups import (ADD_INDEX, ADD_UNSIGNED_INDEX, GET_INDICES, GET_TABLE, INDICES, LEAVE_LOOP, LOAD_INDEX,
                      LOAD_TABLE, SCALE_INDEX, START, STEP, TABLE, access_of, looking_up, words_of)


def suspects(origin):
    return [(one["name"], one["value"], one["looks_like"]) for one in origin["inputs"] if one["suspect"]]


def assert_text_has(core, told):
    shown = "".join(text("inspect", "--full", core).split())
    assert all("".join(line.split()) in shown for line in [told["text"], *told["notes"]])


@pytest.mark.parametrize("build, formula, index", [
    ("debug", "table.cells + 4 * (id * table.width + threadIdx.x)", "id"),
    ("bare", "arg1 + 4 * (arg2[1] * (arg1+12) + threadIdx.x)", "arg2[1]")])
def test_the_formula_of_a_sample(build, formula, index):
    core = STAGED / f"bad_address-{build}.core"
    origin = first_fault(core)["access"]["origin"]
    assert (origin["text"], suspects(origin)) == (formula, [(index, "123456789", None)])
    assert [origin["base"][name] for name in ("kind", "argument", "offset")] == ["argument", 1, 0]
    assert_text_has(core, origin)


def test_a_generic_address_of_shared_memory():
    origin = first_fault(STAGED / "shared_overflow-debug.core")["access"]["origin"]
    assert (origin["text"], suspects(origin)) == ("window + key * 4 + 1024", [("key", "100000", None)])
    assert (origin["valid"]["first"], origin["valid"]["last"]) == ("0", "31")


@pytest.mark.parametrize("build, left, right", [("debug", "slot", "limit"), ("bare", "arg1[5]", "arg2")])
def test_a_failed_assert_has_both_numbers(build, left, right):
    core = STAGED / f"assert-{build}.core"
    comparison = first_fault(core)["assertion"]["comparison"]
    assert [(comparison[side]["name"], comparison[side]["value"]) for side in ("left", "right")] == [
        (left, "4242"), (right, "32")]
    assert comparison["text"] == "failed: 4242 < 32"
    assert_text_has(core, comparison)


@pytest.mark.parametrize("add, index, taken, look", [
    (ADD_INDEX, -1, -1, "sentinel"),
    (ADD_INDEX, 0x7F7F7F7F, 0x7F7F7F7F, "sentinel"),
    (ADD_INDEX, -77, -77, "negative"),
    (ADD_INDEX, 0x3FC00000, 0x3FC00000, "float"),
    (ADD_UNSIGNED_INDEX, -77, 2**32 - 77, "unsigned_negative")])
def test_what_an_index_looks_like(tmp_path, add, index, taken, look):
    origin = access_of(looking_up(*START, add, address=TABLE + 4 * taken, index=index), tmp_path)["origin"]
    assert suspects(origin) == [("arg1[0]", str(index), look)]


@pytest.mark.parametrize("pointer, look", [(0x558123456000, "host_pointer"), (0, "null"), (0x40, "small_number")])
def test_what_a_base_looks_like(tmp_path, pointer, look):
    base = access_of(looking_up(GET_INDICES, LOAD_TABLE, address=pointer), tmp_path)["origin"]["base"]
    assert [base[name] for name in ("kind", "address", "value", "looks_like")] == [
        "loaded", hex(INDICES), hex(pointer), look]


def test_an_ordinary_index_is_no_suspect(tmp_path):
    assert suspects(access_of(looking_up(*START, ADD_INDEX, address=TABLE + 400, index=100), tmp_path)["origin"]) == []


def test_a_product_that_overflowed(tmp_path):
    keep = 0xF00_00000006_00077202  # MOV R7, R6
    wrapped = 40000 * 65536 - 2**32
    snippet = looking_up(*START, keep, SCALE_INDEX, ADD_INDEX, address=TABLE + 4 * wrapped, index=wrapped)
    for lane in snippet.block.warps[0].lanes:
        lane.registers[7] = 40000
    overflow = access_of(snippet, tmp_path)["origin"]["overflow"]
    assert (overflow["exact"], overflow["wrapped"]) == (str(40000 * 65536), str(wrapped))


def test_the_short_report_leaves_out_the_middle_of_a_long_note(tmp_path):
    """R6 = R6 * (R7 >> n), again and again. R7 keeps the index."""
    keep, multiply = 0xF00_00000006_00077202, 0x78E02FF_00000009_06067224  # MOV R7, R6; IMAD R6, R6, R9, RZ
    shift = 0x11607_00000000_FF097819  # SHF.R.U32.HI R9, RZ, n, R7
    add = 0x7FFE0FF_00000009_06067210  # IADD3 R6, R6, R9, RZ
    steps = [one for n in range(1, 8) for one in (shift | n << 32, multiply if n > 5 else add)]
    exact = sum(4000000 >> n for n in range(6)) * (4000000 >> 6) * (4000000 >> 7)
    wrapped = (exact + 2**31) % 2**32 - 2**31
    snippet = looking_up(*START, keep, *steps, ADD_INDEX, address=TABLE + 4 * wrapped, index=wrapped)
    for lane in snippet.block.warps[0].lanes:
        lane.registers[7], lane.registers[9] = 4000000, 4000000 >> 7
    note = access_of(snippet, tmp_path)["origin"]["overflow"]["text"]
    short, full = (" ".join(text("inspect", snippet.save(tmp_path), *more).split()) for more in ([], ["--full"]))
    assert note in full and note not in short
    assert f"is {exact}, which overflows 32 bits and becomes {wrapped}" in short


def test_an_index_is_solved_for_when_its_register_is_gone(tmp_path):
    snippet = looking_up(*START, ADD_INDEX, after=[s.move_to(6)], address=TABLE + 4 * 123456789, index=1)
    assert suspects(access_of(snippet, tmp_path)["origin"]) == [("arg1[0]", "123456789", None)]


def test_a_formula_that_the_registers_contradict_is_dropped(tmp_path):
    access = access_of(looking_up(*START, ADD_INDEX, address=TABLE + 400, index=7), tmp_path)
    assert (access["confidence"], access["origin"]) == ("certain", None)


def all_overwritten():
    return looking_up(*START, ADD_INDEX, after=[*map(s.move_to, (4, 5, 6))], address=1 << 32 | 1, index=1)


def test_a_lost_address_still_has_its_formula(tmp_path):
    access = access_of(all_overwritten(), tmp_path)
    index, = access["origin"]["inputs"]
    assert (access["confidence"], access["origin"]["text"]) == ("stale", "arg0 + 4 * arg1[0]")
    assert (index["value"], index["address"]) == (None, hex(INDICES))


def test_memory_gives_the_index_and_its_range_also_after_shrink(tmp_path):
    snippet = all_overwritten()
    snippet.core.flags, snippet.core.memory = 0, {TABLE: 1024, INDICES: struct.pack("<i", 5000).ljust(1 << 16)}
    core = snippet.save(tmp_path)
    access = first_fault(core)["access"]
    index, = access["origin"]["inputs"]
    assert (access["confidence"], index["value"], index["from_memory"]) == ("likely", "5000", True)
    assert [access["origin"]["valid"][name] for name in ("input", "first", "last")] == ["arg1[0]", "0", "255"]
    text("shrink", core, "-o", tmp_path / "small")
    assert first_fault(tmp_path / "small")["access"] == access


def test_a_history_too_long_to_follow_leaves_the_base(tmp_path):
    swap_bytes = 0xFF_00000123_06067816  # PRMT R6, R6, 0x123, RZ
    snippet = looking_up(*START, *[swap_bytes] * 160, ADD_INDEX, after=[STEP], address=TABLE + 400 + 0x40, index=100,
                         sample="assert-debug")
    access = access_of(snippet, tmp_path)
    assert (access["lanes"][0]["address"], access["origin"]["base"]["value"]) == (hex(TABLE + 400), hex(TABLE))


def test_a_guarded_call_over_the_branch_back_only_leaves_the_loop(tmp_path):
    snippet = looking_up(*START, s.NOP, LEAVE_LOOP, s.branch(-3), ADD_INDEX, address=TABLE + 400, index=100)
    for lane in snippet.block.warps[0].lanes:
        lane.predicates = 1
    assert access_of(snippet, tmp_path)["origin"]["text"] == "arg0 + 4 * arg1[0]"


def test_a_formula_shows_where_a_word_wraps_inside_it(tmp_path):
    keep, shift = 0xF00_00000006_00077202, 0x11406_00000010_FF067819  # MOV R7, R6; SHF.R.S32.HI R6, RZ, 0x10, R6
    snippet = looking_up(*START, keep, SCALE_INDEX, shift, ADD_INDEX, address=TABLE - 4, index=-1)
    for lane in snippet.block.warps[0].lanes:
        lane.registers[7] = 0xFFFF
    assert access_of(snippet, tmp_path)["origin"]["text"] == "arg0 + 4 * ((int)(arg1[0] * 65536) >> 16)"


def test_a_formula_shows_where_a_word_wraps_before_it_is_widened(tmp_path):
    get_amount = LOAD_INDEX & ~0xFF0000 | 9 << 16 | 4 << 40  # LDG.E R9, desc[UR4][R2.64+0x4]
    keep = 0xF00_00000006_00077202  # MOV R7, R6
    shift = 0x6FF_00000009_06067219  # SHF.L.U32 R6, R6, R9, RZ
    snippet = looking_up(*START, get_amount, keep, shift, ADD_INDEX, address=TABLE + 4 * 4096, index=4096)
    for lane in snippet.block.warps[0].lanes:
        lane.registers[7], lane.registers[9] = 0x100001, 12
    assert access_of(snippet, tmp_path)["origin"]["text"] == "arg0 + 4 * (int)(arg1[0] * 4096)"


def test_two_values_of_one_element_have_two_names(tmp_path):
    load_r7, add_r7 = LOAD_INDEX & ~0xFF0000 | 7 << 16, ADD_INDEX & ~0xFF000000 | 7 << 24
    snippet = looking_up(*START, s.BARRIER, load_r7, ADD_INDEX, add_r7, address=TABLE + 4 * (100 + 7), index=100)
    for lane in snippet.block.warps[0].lanes:
        lane.registers[7] = 7
    inputs = access_of(snippet, tmp_path)["origin"]["inputs"]
    assert sorted({one["name"]: one["value"] for one in inputs}.values()) == ["100", "7"]


def test_an_argument_and_its_low_word_have_two_names(tmp_path):
    low_bits = 0x78EC0FF_0000FF00_04067812  # LOP3.LUT R6, R4, 0xff00, RZ, 0xc0, !PT
    snippet = looking_up(GET_TABLE, low_bits, ADD_INDEX, address=TABLE + 0x1200 + 4 * 0x1200, index=0x1200)
    snippet.grid.parameters = struct.pack("<QQi", TABLE + 0x1200, INDICES, 12)
    origin = access_of(snippet, tmp_path)["origin"]
    assert (origin["text"], origin["base"]["name"]) == ("arg0 + 4 * (low(arg0) & 65280)", "arg0")


def test_a_formula_shows_where_only_the_low_word_of_a_wide_shift_is_taken(tmp_path):
    get_wide = 0xA00_00008600_FF0A7B82  # LDC.64 R10, c[0x0][0x218]
    shift = 0x120B_00000001_0A067819  # SHF.R.U64 R6, R10, 0x1, R11
    snippet = looking_up(GET_TABLE, get_wide, shift, ADD_INDEX, address=TABLE + 4 * 0x100000, index=0x100000)
    for lane in snippet.block.warps[0].lanes:
        lane.registers[10:12] = words_of(INDICES)
    assert access_of(snippet, tmp_path)["origin"]["text"] == "arg0 + 4 * (int)(arg1 >> 1)"


def test_memory_does_not_choose_the_formula_of_an_address_that_is_known_without_it(tmp_path):
    load_r7, load_r15 = (LOAD_INDEX & ~0xFF0000 | register << 16 | 4 * register << 40 for register in (7, 15))
    take_r7 = s.if_p0(0xF00_00000007_00067202)  # @P0 MOV R6, R7
    snippet = looking_up(*START, load_r7, load_r15, s.SET_P0, take_r7, ADD_INDEX, address=TABLE + 400, index=100,
                         after=[s.move_to(7), s.move_to(15), s.SET_P0])
    for lane in snippet.block.warps[0].lanes:
        lane.registers[7] = lane.registers[15] = lane.predicates = 1
    light = access_of(snippet, tmp_path)["origin"]["text"]
    snippet.core.flags, snippet.core.memory = 0, {INDICES: struct.pack("<i", 100) * 64}
    assert access_of(snippet, tmp_path)["origin"]["text"] == light == "arg0 + 4 * unknown"


def test_an_argument_whose_index_is_lost_is_found_by_its_value(tmp_path):
    get_indexed = GET_TABLE & ~0xFF000000 | 6 << 24  # LDC.64 R4, c[0x0][R6+0x210]
    snippet = looking_up(*START, get_indexed, after=[s.move_to(6)], address=INDICES, index=1)
    assert access_of(snippet, tmp_path)["origin"]["base"]["name"] == "arg1"


def test_a_lost_argument_is_still_said_to_be_one(tmp_path):
    get_indexed = GET_TABLE & ~0xFF000000 | 6 << 24  # LDC.64 R4, c[0x0][R6+0x210]
    snippet = looking_up(*START, get_indexed, after=[*map(s.move_to, (4, 5, 6))], address=1 << 32 | 1, index=1)
    assert "some argument, read by a lost index" in " ".join(text("inspect", snippet.save(tmp_path)).split())


def test_the_formula_is_given_for_a_lane_that_is_not_the_first_at_fault(tmp_path):
    snippet = Snippet(*START, ADD_INDEX, s.LOAD_OVER_ADDRESS, s.move_to(6), s.NOP)
    for lane in snippet.add_fault(lambda lane: TABLE + (36000000 if lane == 5 else 64), error=4, stop=6).lanes:
        lane.registers[2:4], lane.registers[6] = words_of(INDICES), 1
    access = access_of(snippet, tmp_path)
    assert (access["lane"], access["origin"]["text"]) == (5, "arg0 + 4 * arg1[0]")
