"""What a bad address, or the numbers of a failed assert, were made of."""
import struct

import pytest

from support import snippets as s
from support.command import STAGED, first_fault, text
from support.snippets import Snippet

GET_TABLE = 0xA00_00008400_FF047B82  # LDC.64 R4, c[0x0][0x210]
GET_INDICES = 0xA00_00008600_FF027B82  # LDC.64 R2, c[0x0][0x218]
LOAD_INDEX = 0xC1E1900_00000004_02067981  # LDG.E R6, desc[UR4][R2.64]
LOAD_TABLE = 0xC1E1B00_00000004_02047981  # LDG.E.64 R4, desc[UR4][R2.64]
ADD_INDEX = 0x78E0204_00000004_06047825  # IMAD.WIDE R4, R6, 0x4, R4
ADD_UNSIGNED_INDEX = 0x78E0004_00000004_06047825  # IMAD.WIDE.U32 R4, R6, 0x4, R4
SCALE_INDEX = 0x78E02FF_00010000_06067824  # IMAD R6, R6, 0x10000, RZ
STEP = 0x7FFE0FF_00000040_04047810  # IADD3 R4, R4, 0x40, RZ
STEP_INDEX = 0x7FFE0FF_00000001_06067810  # IADD3 R6, R6, 0x1, RZ
FIVE_ROUNDS = 0xF00_00000005_000F7802  # MOV R15, 0x5
COUNT_DOWN = 0x7FFE0FF_FFFFFFFF_0F0F7810  # IADD3 R15, R15, -0x1, RZ
TEST_INDEX = 0x3F05270_000000FF_0600720C  # ISETP.NE.AND P0, PT, R6, RZ, PT
LEAVE_LOOP = 0x3C00000_00000000_00040944  # @P0 CALL.REL.NOINC over the next instruction
TABLE, INDICES = s.ARGUMENTS
START = GET_TABLE, GET_INDICES, LOAD_INDEX


def looking_up(*code, after=(), address, index=0, sample="misaligned-bare"):
    """The code, then a load from R4:R5 that faults, then `after`. In the end R4:R5 and R6 hold these."""
    snippet = Snippet(*code, s.LOAD, *after, s.NOP, sample=sample)
    for lane in snippet.add_fault(lambda _: address, error=len(code), stop=len(code) + 1 + len(after)).lanes:
        lane.registers[2:4] = struct.unpack("<2I", struct.pack("<Q", INDICES))
        lane.registers[6] = index % 2**32
    return snippet


def access_of(snippet, folder):
    return first_fault(snippet.save(folder))["access"]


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


def test_an_index_is_solved_for_when_its_register_is_gone(tmp_path):
    snippet = looking_up(*START, ADD_INDEX, after=[s.move_to(6)], address=TABLE + 4 * 123456789, index=1)
    assert suspects(access_of(snippet, tmp_path)["origin"]) == [("arg1[0]", "123456789", None)]


@pytest.mark.parametrize("after, address, index", [
    ([STEP], TABLE + 400 + 0x40, 100), ([STEP, s.move_to(6)], TABLE + 400 + 0x40, 1),
    ([s.move_to(4), s.move_to(5), STEP_INDEX], 1 << 32 | 1, 101)])
def test_an_overwritten_address_is_recovered(tmp_path, after, address, index):
    access = access_of(looking_up(*START, ADD_INDEX, after=after, address=address, index=index), tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"]) == ("recovered", hex(TABLE + 400))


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


def test_no_address_is_given_of_a_round_that_skipped_the_access(tmp_path):
    while_p1 = s.if_p0(s.branch(-5)) | 0x1000
    snippet = Snippet(GET_TABLE, s.LOAD & ~0xFF0000 | 15 << 16, s.SET_P0, s.if_p0(s.STORE), STEP, while_p1, s.NOP)
    snippet.add_fault(lambda _: TABLE + 0x400, error=3, stop=6)
    access = access_of(snippet, tmp_path)
    assert access["confidence"] == "stale" and not any(lane["address"] for lane in access["lanes"])
    for lane in snippet.block.warps[0].lanes:
        lane.predicates = lane.registers[15] = 1
    assert access_of(snippet, tmp_path)["lanes"][0]["address"] == hex(TABLE + 0x3C0)


def test_a_guarded_call_over_the_branch_back_only_leaves_the_loop(tmp_path):
    snippet = looking_up(*START, s.NOP, LEAVE_LOOP, s.branch(-3), ADD_INDEX, address=TABLE + 400, index=100)
    for lane in snippet.block.warps[0].lanes:
        lane.predicates = 1
    assert access_of(snippet, tmp_path)["origin"]["text"] == "arg0 + 4 * arg1[0]"


def counting_down(*code, error, r15, predicates):
    """R15 begins at 5. The warp stops at the end, and R4 to R6 have been used again."""
    code = FIVE_ROUNDS, *code, *map(s.move_to, (4, 5, 6))
    snippet = Snippet(*code, s.NOP)
    for lane in snippet.add_fault(lambda _: 1 << 32 | 1, error=1 + error, stop=len(code)).lanes:
        lane.registers[6], lane.registers[8], lane.registers[15], lane.predicates = 1, 1, r15, predicates
    return snippet


def test_a_loop_that_has_ended_is_replayed(tmp_path):
    loop = STEP, COUNT_DOWN, s.SET_P0, s.if_p0(s.branch(-4))
    snippet = counting_down(GET_TABLE, *loop, s.LOAD, s.move_to(15), error=5, r15=1, predicates=0)
    access = access_of(snippet, tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"]) == ("recovered", hex(TABLE + 5 * 0x40))


@pytest.mark.parametrize("last, left, index", [(s.NOP, 2, 3), (s.NOP, 77, None), (s.move_to(15), 1, None)],
                         ids=["one", "none", "several"])
def test_another_counter_tells_the_round_if_just_one_fits(tmp_path, last, left, index):
    test_r8 = 0x3F25270_000000FF_0800720C  # ISETP.NE.AND P1, PT, R8, RZ, PT
    break_if_p1 = s.if_p0(s.branch(1)) | 0x1000
    loop = GET_TABLE, ADD_INDEX, s.LOAD, STEP_INDEX, COUNT_DOWN, s.SET_P0, test_r8, break_if_p1, s.if_p0(s.branch(-9))
    access = access_of(counting_down(s.move_to(6), *loop, last, error=3, r15=left, predicates=3), tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"]) == (
        ("likely", hex(TABLE + 4 * index)) if index else ("stale", None))


@pytest.mark.parametrize("condition, address", [(TEST_INDEX, hex(TABLE + 400)), (s.SET_P0, None)],
                         ids=["by the index", "by a load"])
def test_a_round_may_have_skipped_the_access_unless_its_counter_says_not(tmp_path, condition, address):
    load_r15, unless_p0, if_p1 = s.LOAD & ~0xFF0000 | 15 << 16, 0x8000, 0x1000
    code = (*START, GET_TABLE, load_r15, condition, s.if_p0(s.branch(2)) | unless_p0, ADD_INDEX, s.STORE,
            *map(s.move_to, (4, 5, 15)), s.SET_P0, s.if_p0(s.branch(1)) | if_p1, s.NOP, STEP_INDEX, s.branch(-14))
    snippet = Snippet(*code)
    for lane in snippet.add_fault(lambda _: 1 << 32 | 1, error=code.index(s.STORE), stop=code.index(s.NOP)).lanes:
        lane.registers[2:4] = struct.unpack("<2I", struct.pack("<Q", INDICES))
        lane.registers[6], lane.registers[15], lane.predicates = 100, 1, 1
    access = access_of(snippet, tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"]) == ("likely" if address else "stale", address)


def test_a_load_that_delivered_over_its_own_address(tmp_path):
    unless_p0 = 0x8000
    code = (*START, GET_TABLE, TEST_INDEX, s.if_p0(s.branch(2)) | unless_p0, ADD_INDEX, s.LOAD_OVER_ADDRESS, s.NOP,
            STEP_INDEX, s.branch(-8))
    snippet = Snippet(*code)
    for lane in snippet.add_fault(lambda _: TABLE & ~0xFFFFFFFF | 77, error=7, stop=8).lanes:
        lane.registers[2:4] = struct.unpack("<2I", struct.pack("<Q", INDICES))
        lane.registers[6], lane.predicates = 100, 1
    access = access_of(snippet, tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"]) == ("likely", hex(TABLE + 400))


def forgetting_p0(*code, r6=0):
    """P0 comes from a load. After the code a load faults, and then P0 and all that gave it or the address are gone."""
    before = GET_TABLE, s.LOAD & ~0xFF0000 | 15 << 16, s.SET_P0, *code
    snippet = Snippet(*before, s.LOAD, *map(s.move_to, (4, 5, 15)), s.SET_P0, s.NOP)
    for lane in snippet.add_fault(lambda _: 1 << 32 | 1, error=len(before), stop=len(before) + 5).lanes:
        lane.registers[6], lane.registers[15], lane.predicates = r6, 1, 1
    return snippet


@pytest.mark.parametrize("square, address", [(1, TABLE), (4, TABLE + 0x40)])
def test_a_lost_choice_is_the_one_that_fits_what_is_left(tmp_path, square, address):
    square_index = 0x78E02FF_00000006_06067224  # IMAD R6, R6, R6, RZ
    snippet = forgetting_p0(s.move_to(6), s.if_p0(STEP_INDEX), square_index, s.if_p0(STEP), r6=square)
    access = access_of(snippet, tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"]) == ("recovered", hex(address))


def test_a_uniform_register_does_not_say_which_way_a_lane_took(tmp_path):
    def set_ur6(value):
        return 0x00067882 | value << 32  # UMOV UR6, value
    snippet = forgetting_p0(set_ur6(1), s.if_p0(s.branch(2)), set_ur6(2), STEP)
    snippet.block.warps[0].uniform[6] = 2
    assert access_of(snippet, tmp_path)["confidence"] == "stale"


@pytest.mark.parametrize("mode, address", [(0, hex(TABLE)), (1, None)], ids=["all", "any"])
def test_one_lane_can_settle_a_vote(tmp_path, mode, address):
    vote = 0xFF7806 | mode << 72 | 15 << 87  # VOTE.ALL P0, !PT
    assert access_of(forgetting_p0(vote, s.if_p0(STEP)), tmp_path)["lanes"][0]["address"] == address


def test_a_formula_shows_where_a_word_wraps_inside_it(tmp_path):
    keep, shift = 0xF00_00000006_00077202, 0x11406_00000010_FF067819  # MOV R7, R6; SHF.R.S32.HI R6, RZ, 0x10, R6
    snippet = looking_up(*START, keep, SCALE_INDEX, shift, ADD_INDEX, address=TABLE - 4, index=-1)
    for lane in snippet.block.warps[0].lanes:
        lane.registers[7] = 0xFFFF
    assert access_of(snippet, tmp_path)["origin"]["text"] == "arg0 + 4 * ((int)(arg1[0] * 65536) >> 16)"
