"""An address whose registers have been used again is worked out, or given up."""
import pytest

from support import model
from support import snippets as s
from support.snippets import Snippet

from .lookups import (ADD_INDEX, COUNT_DOWN, FIVE_ROUNDS, FORGET_ADDRESS, FORGOTTEN, GET_INDICES, GET_TABLE, GET_THREAD,
                      INDICES, LOAD_INDEX, LOAD_TABLE, START, STEP, STEP_INDEX, TABLE, TEST_INDEX, TEST_R8, access_of,
                      call, looking_up, verdict, with_callee, words_of)

GET_STACK = 0x800_00000A00_FF017B82  # LDC R1, c[0x0][0x28]
SHUFFLE = 0xE0000_00601F00_06067F89  # SHFL.IDX PT, R6, R6, 0x3, 0x1f
# A loop that ends when R15 has counted down, or when it has found a word that is not 0.
SEARCH = (GET_TABLE, ADD_INDEX, s.LOAD, STEP_INDEX, COUNT_DOWN, s.SET_P0, TEST_R8, s.if_p0(s.branch(1)) | 0x1000,
          s.if_p0(s.branch(-9)))


@pytest.mark.parametrize("after, address, index", [
    ([STEP], TABLE + 400 + 0x40, 100), ([STEP, s.move_to(6)], TABLE + 400 + 0x40, 1),
    ([s.move_to(4), s.move_to(5), STEP_INDEX], 1 << 32 | 1, 101)])
def test_an_overwritten_address_is_recovered(tmp_path, after, address, index):
    access = access_of(looking_up(*START, ADD_INDEX, after=after, address=address, index=index), tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"]) == ("recovered", hex(TABLE + 400))


def test_no_address_is_given_of_a_round_that_skipped_the_access(tmp_path):
    while_p1 = s.if_p0(s.branch(-5)) | 0x1000
    snippet = Snippet(GET_TABLE, s.LOAD & ~0xFF0000 | 15 << 16, s.SET_P0, s.if_p0(s.STORE), STEP, while_p1, s.NOP)
    snippet.add_fault(lambda _: TABLE + 0x400, error=3, stop=6)
    access = access_of(snippet, tmp_path)
    assert access["confidence"] == "stale" and not any(lane["address"] for lane in access["lanes"])
    for lane in snippet.block.warps[0].lanes:
        lane.predicates = lane.registers[15] = 1
    assert access_of(snippet, tmp_path)["lanes"][0]["address"] == hex(TABLE + 0x3C0)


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
    access = access_of(counting_down(s.move_to(6), *SEARCH, last, error=3, r15=left, predicates=3), tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"]) == (
        ("likely", hex(TABLE + 4 * index)) if index else ("stale", None))


def compare_float(register):
    return 0x3F0D000_000000FF_0000720B | register << 24  # FSETP.NEU.AND P0, PT, R<register>, RZ, PT


@pytest.mark.parametrize("condition, address", [
    (TEST_INDEX, hex(TABLE + 400)), (s.SET_P0, None), (compare_float(2), hex(TABLE + 400)), (compare_float(15), None)],
    ids=["by the index", "by a load", "by a float argument", "by a loaded float"])
def test_a_round_may_have_skipped_the_access_unless_its_condition_says_not(tmp_path, condition, address):
    """Another load decides whether a round comes by the stop."""
    load_r15, unless_p0, if_p1 = s.LOAD & ~0xFF0000 | 15 << 16, 0x8000, 0x1000
    code = (*START, GET_TABLE, load_r15, s.LOAD, condition, s.if_p0(s.branch(2)) | unless_p0, ADD_INDEX, s.STORE,
            *map(s.move_to, (4, 5, 15)), s.SET_P0, TEST_R8, s.if_p0(s.branch(1)) | if_p1, s.NOP, STEP_INDEX,
            s.branch(-16))
    snippet = Snippet(*code)
    for lane in snippet.add_fault(lambda _: FORGOTTEN, error=code.index(s.STORE), stop=code.index(s.NOP)).lanes:
        lane.registers[2:4] = words_of(INDICES)
        lane.registers[6], lane.registers[15], lane.predicates = 100, 1, 1
    assert verdict(snippet, tmp_path) == ("likely" if address else "stale", address)


@pytest.mark.parametrize("pointer, confidence", [(TABLE + 400, "likely"), (INDICES, "stale")],
                         ids=["the access", "a round without it"])
def test_the_registers_show_which_round_left_them(tmp_path, pointer, confidence):
    """A round that skips the store leaves the other argument in R4:R5."""
    get_other, load_r15 = GET_INDICES & ~0xFF0000 | 4 << 16, s.LOAD & ~0xFF0000 | 15 << 16
    while_p1 = s.if_p0(s.branch(-11)) | 0x1000
    code = (*START, get_other, load_r15, s.SET_P0, s.if_p0(s.branch(3)), GET_TABLE, ADD_INDEX, s.STORE, STEP_INDEX,
            s.LOAD, TEST_R8, while_p1, s.move_to(15), s.SET_P0, s.NOP)
    snippet = Snippet(*code)
    for lane in snippet.add_fault(lambda _: pointer, error=code.index(s.STORE), stop=code.index(s.NOP)).lanes:
        lane.registers[2:4] = words_of(INDICES)
        lane.registers[6], lane.registers[15], lane.predicates = 101, 1, 1
    assert verdict(snippet, tmp_path) == (confidence, None if confidence == "stale" else hex(pointer))


def test_a_load_that_delivered_over_its_own_address(tmp_path):
    unless_p0 = 0x8000
    code = (*START, GET_TABLE, TEST_INDEX, s.if_p0(s.branch(2)) | unless_p0, ADD_INDEX, s.LOAD_OVER_ADDRESS, s.NOP,
            STEP_INDEX, s.branch(-8))
    snippet = Snippet(*code)
    for lane in snippet.add_fault(lambda _: TABLE & ~0xFFFFFFFF | 77, error=7, stop=8).lanes:
        lane.registers[2:4] = words_of(INDICES)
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


@pytest.mark.parametrize("load, after, left, is_kept", [
    (s.LOAD_OVER_ADDRESS, s.NOP, 0x7F3512345678, True),
    (s.LOAD_OVER_ADDRESS, s.ADD_FLOATS & ~0xFF000000 | 4 << 24, 0x7F3512345678, False),
    (s.LOAD_OVER_ADDRESS, s.NOP, 0x7F3500000000, False),
    (s.LOAD_OVER_ADDRESS, s.NOP, TABLE + 0x40, True),
    (s.LOAD_OVER_ADDRESS, s.NOP, 0x7F353FC00001, False),
    (LOAD_TABLE & ~0xFF000000 | 4 << 24, s.NOP, 0x400921FB54442D18, False)],
    ids=["a pointer", "the result was used", "a small number", "in an aligned argument", "misaligned", "a double"])
def test_what_a_load_delivered_is_not_taken_for_its_address(tmp_path, load, after, left, is_kept):
    snippet = Snippet(load, after, s.NOP)
    snippet.add_fault(lambda _: left, stop=2)
    assert verdict(snippet, tmp_path) == (("likely", hex(left)) if is_kept else ("stale", None))


def test_no_address_is_given_of_a_round_whose_guard_is_lost(tmp_path):
    while_p1 = s.if_p0(s.branch(-7)) | 0x1000
    snippet = Snippet(GET_TABLE, s.LOAD & ~0xFF0000 | 15 << 16, s.SET_P0, s.if_p0(s.STORE), STEP, s.move_to(15),
                      s.SET_P0, while_p1, s.NOP)
    for lane in snippet.add_fault(lambda _: TABLE + 0x400, error=3, stop=8).lanes:
        lane.predicates = lane.registers[15] = 1
    assert verdict(snippet, tmp_path) == ("stale", None)


@pytest.mark.parametrize("is_marked, address", [(True, hex(TABLE)), (False, None)])
def test_no_store_through_a_pointer_changes_a_spilled_word(tmp_path, is_marked, address):
    store_anywhere = s.STORE_LOCAL & ~0xFF000000 | 30 << 24
    code = GET_STACK, GET_TABLE, s.SPILL, store_anywhere, s.REFILL
    snippet = looking_up(*code, after=FORGET_ADDRESS, address=FORGOTTEN)
    snippet.mark_spills(*[2, 4] * is_marked)
    assert verdict(snippet, tmp_path)[1] == address


def test_a_parameter_that_is_loaded_through_its_address(tmp_path):
    get_parameters = 0xA00_00006600_FF027B82  # LDC.64 R2, c[0x0][0x198]
    load_second = 0xC101B00_00000804_02047980  # LD.E.64 R4, desc[UR4][R2.64+0x8]
    access = access_of(looking_up(get_parameters, load_second, after=FORGET_ADDRESS, address=FORGOTTEN), tmp_path)
    assert (access["confidence"], access["lanes"][0]["address"], access["origin"]["text"]) == (
        "recovered", hex(INDICES), "arg1")


def test_a_function_that_has_returned(tmp_path):
    snippet = with_callee(GET_INDICES, LOAD_TABLE, s.CALL, s.NOP, callee=[s.STORE, STEP])
    for lane in snippet.add_fault(lambda _: 0x7F3512345640, error=5, stop=3).lanes:
        lane.registers[2:4] = words_of(INDICES)
    assert verdict(snippet, tmp_path) == ("likely", "0x7f3512345600")


def test_a_stop_in_a_function_that_was_called_after_the_fault(tmp_path):
    keep = 0xF00_00000004_00107202, 0xF00_00000005_00117202  # MOV R16, R4; MOV R17, R5
    snippet = with_callee(GET_INDICES, LOAD_TABLE, s.STORE, *keep, s.CALL, callee=[*FORGET_ADDRESS, s.NOP])
    for lane in snippet.add_fault(lambda _: FORGOTTEN, error=2, stop=9).lanes:
        lane.registers[2:4], lane.registers[16:18] = words_of(INDICES), words_of(0x7F3512345600)
        lane.calls = [snippet.pc(6)]
    assert verdict(snippet, tmp_path) == ("recovered", "0x7f3512345600")


def test_a_callee_has_written_only_what_it_has_come_to(tmp_path):
    snippet = with_callee(GET_INDICES, LOAD_TABLE, s.STORE, s.CALL, callee=[STEP, *FORGET_ADDRESS])
    for lane in snippet.add_fault(lambda _: 0x7F3512345640, error=2, stop=6).lanes:
        lane.registers[2:4], lane.calls = words_of(INDICES), [snippet.pc(4)]
    assert verdict(snippet, tmp_path) == ("likely", "0x7f3512345600")


@pytest.mark.parametrize("stop, callers, confidence", [(3, [1], "certain"), (3, [4, 1], "likely"), (5, [1], "likely")],
                         ids=["outermost", "perhaps the caller's", "perhaps a callee's"])
def test_a_recursive_function_may_have_faulted_at_another_depth(tmp_path, stop, callers, confidence):
    store = s.STORE & ~0xFF000000 | 16 << 24  # STG.E desc[UR4][R16.64], R24
    snippet = with_callee(s.CALL, callee=[store, s.if_p0(call(-2)), s.NOP, s.NOP])
    for lane in snippet.add_fault(lambda _: 0, error=2, stop=stop).lanes:
        lane.registers[16:18], lane.calls = words_of(TABLE), [*map(snippet.pc, callers)]
    assert verdict(snippet, tmp_path)[0] == confidence


@pytest.mark.parametrize("between, confidence", [(s.NOP, "recovered"), (s.if_p0(call(-6)), "likely")],
                         ids=["once", "recursive"])
def test_the_registers_may_be_those_of_an_outer_call(tmp_path, between, confidence):
    fetch = 0xF00_00000010_00047202, 0xF00_00000011_00057202  # MOV R4, R16; MOV R5, R17
    snippet = with_callee(s.CALL, callee=[*fetch, s.STORE, *FORGET_ADDRESS, between, s.NOP])
    for lane in snippet.add_fault(lambda _: FORGOTTEN, error=4, stop=8).lanes:
        lane.registers[16:18], lane.calls = words_of(TABLE), [snippet.pc(1)]
    assert verdict(snippet, tmp_path) == (confidence, hex(TABLE))


def test_a_generic_address_in_the_stack(tmp_path):
    get_window = 0xA00_00000800_FF047B82  # LDC.64 R4, c[0x0][0x20]
    add_stack = 0x78E0004_00000001_01047825  # IMAD.WIDE.U32 R4, R1, 0x1, R4
    snippet = looking_up(GET_STACK, get_window, add_stack, after=FORGET_ADDRESS, address=FORGOTTEN)
    access = access_of(snippet, tmp_path)
    assert (access["lanes"][0]["address"], sorted(access["origin"]["text"].split(" + "))) == (
        hex(model.LOCAL_WINDOW + model.STACK_TOP), ["stack", "window"])


@pytest.mark.parametrize("offset, address", [(0, None), (4, hex(TABLE + 4 * 5000))], ids=["the index", "beside it"])
def test_memory_does_not_give_what_the_kernel_has_stored_over(tmp_path, offset, address):
    store = s.STORE & ~0xFF000000 | 2 << 24 | offset << 40  # STG.E desc[UR4][R2.64+offset], R24
    snippet = looking_up(*START, ADD_INDEX, after=[store, *map(s.move_to, (4, 5, 6))], address=FORGOTTEN, index=1)
    snippet.core.flags, snippet.core.memory = 0, {TABLE: 1024, INDICES: (5000).to_bytes(256, "little")}
    assert verdict(snippet, tmp_path)[1] == address


def test_lanes_at_the_top_of_an_inner_loop_may_have_come_round_the_outer_one(tmp_path):
    while_p1 = s.if_p0(s.branch(-6)) | 0x1000
    snippet = Snippet(s.NOP, s.move_to(9), s.NOP, s.STORE, STEP, s.if_p0(s.branch(-4)), while_p1)
    snippet.add_fault(lambda _: 0x7F3512345640, error=3, stop=2)
    assert access_of(snippet, tmp_path)["lanes_uncertain"]


@pytest.mark.parametrize("table, address", [(0, "0x0"), (TABLE, None)], ids=["null", "a pointer"])
def test_small_numbers_are_the_addresses_of_a_load_only_if_its_base_is_null(tmp_path, table, address):
    load_wide = LOAD_TABLE & ~0xFF000000 | 4 << 24  # LDG.E.64 R4, desc[UR4][R4.64]
    load_offset = LOAD_TABLE & ~0xFF0000 | 6 << 16  # LDG.E.64 R6, desc[UR4][R2.64]
    add = 0x7F1E0FF_00000006_04047210, 0x7FE4FF_00000007_05057210  # IADD3 R4, P0, R4, R6, RZ; and its IADD3.X
    snippet = Snippet(GET_TABLE, GET_INDICES, load_offset, *add, load_wide, s.move_to(6), s.move_to(7), s.SET_P0, s.NOP)
    snippet.grid.parameters = table.to_bytes(8, "little") + snippet.grid.parameters[8:]
    for lane in snippet.add_fault(lambda lane: 16 * lane, error=5, stop=9).lanes:
        lane.registers[2:4], lane.registers[6:8] = words_of(INDICES), (1, 1)
    assert verdict(snippet, tmp_path)[1] == address


@pytest.mark.parametrize("shift, index, text", [(5, 0, "(threadIdx.x >> 5)"), (1, 1, "unknown")],
                         ids=["the same in all lanes", "another lane's"])
def test_a_shuffled_thread_index(tmp_path, shift, index, text):
    shift_right = 0x11606_00000000_FF067819 | shift << 32  # SHF.R.U32.HI R6, RZ, shift, R6
    snippet = looking_up(GET_TABLE, GET_THREAD, shift_right, SHUFFLE, ADD_INDEX, after=[*FORGET_ADDRESS, s.move_to(6)],
                         address=FORGOTTEN, index=1)
    access = access_of(snippet, tmp_path)
    assert {lane["address"] for lane in access["lanes"]} == {hex(TABLE + 4 * index)}
    assert access["origin"]["text"] == f"arg0 + 4 * {text}"


@pytest.mark.parametrize("stop, address", [(0, hex(TABLE + 4 * 103)), (16, None)], ids=["stands there", "went on"])
def test_a_shuffled_value_that_the_other_lane_still_has(tmp_path, stop, address):
    code = GET_TABLE, GET_INDICES, LOAD_INDEX & ~0xFF0000 | 9 << 16, SHUFFLE & ~0xFF000000 | 9 << 24, ADD_INDEX
    snippet = looking_up(*code, after=[*FORGET_ADDRESS, s.move_to(6)], address=FORGOTTEN, index=1)
    lanes = snippet.block.warps[0].lanes
    for lane in lanes:
        lane.registers[9] = 100 + lane.id
    lanes[3].pc += stop
    lanes[3].exception = 0
    assert verdict(snippet, tmp_path)[1] == address


def test_a_counter_tells_the_round_of_a_loop_whose_end_is_far(tmp_path):
    many_rounds = FIVE_ROUNDS & ~0xFFFFFFFF_00000000 | 10**6 << 32
    snippet = counting_down(many_rounds, s.move_to(6), *SEARCH, error=4, r15=10**6 - 3, predicates=3)
    assert verdict(snippet, tmp_path) == ("likely", hex(TABLE + 4 * 3))


@pytest.mark.parametrize("count, counter, address", [(COUNT_DOWN, 5, hex(TABLE + 400)), (COUNT_DOWN, 4, None),
                                                     (s.NOP, 5, None)], ids=["first round", "second", "uncounted"])
def test_a_stop_in_a_later_loop_is_in_its_first_round_only_if_a_counter_says_so(tmp_path, count, counter, address):
    square_index = 0x78E02FF_00000006_06067224  # IMAD R6, R6, R6, RZ
    loop = s.NOP, square_index, count, s.if_p0(s.branch(-4))
    snippet = Snippet(*START, ADD_INDEX, s.LOAD, *FORGET_ADDRESS, FIVE_ROUNDS, *loop)
    for lane in snippet.add_fault(lambda _: FORGOTTEN, error=4, stop=8).lanes:
        lane.registers[2:4] = words_of(INDICES)
        lane.registers[6], lane.registers[15], lane.predicates = 100, counter, 1
    assert verdict(snippet, tmp_path)[1] == address


@pytest.mark.parametrize("stop, address", [(9, hex(TABLE + 4 * 5000)), (1, None)], ids=["this round", "the next"])
def test_shared_memory_gives_no_index_once_the_next_round_has_begun(tmp_path, stop, address):
    load_shared = 0x800_00000000_FF067984  # LDS R6, [RZ]
    code = s.BARRIER, s.NOP, GET_TABLE, load_shared, ADD_INDEX, s.LOAD, *FORGET_ADDRESS, s.move_to(6), s.NOP
    snippet = Snippet(*code, s.branch(-11))
    snippet.block.shared = (5000).to_bytes(0x800, "little")
    for lane in snippet.add_fault(lambda _: FORGOTTEN, error=5, stop=stop).lanes:
        lane.registers[6] = 1
    assert verdict(snippet, tmp_path)[1] == address


@pytest.mark.parametrize("before, after, is_uncertain", [
    (s.NOP, s.WARP_SYNC, True), (s.WARP_SYNC, s.WARP_SYNC, False), (s.NOP, s.NOP, False)],
    ids=["joined after", "before", "never"])
def test_lanes_that_came_by_two_ways_may_have_run_the_access_in_turn(tmp_path, before, after, is_uncertain):
    snippet = Snippet(GET_THREAD, TEST_INDEX, s.if_p0(s.branch(1)), s.NOP, before, s.LOAD, after, s.NOP)
    for lane in snippet.add_fault(lambda _: TABLE, error=5, stop=7).lanes:
        lane.registers[6], lane.predicates = lane.id, lane.id != 0
    assert access_of(snippet, tmp_path)["lanes_uncertain"] == is_uncertain


def test_other_lanes_may_have_written_a_uniform_copy_of_an_argument(tmp_path):
    copy_table = 0xA00_00008400_00067AB9  # ULDC.64 UR6, c[0x0][0x210]
    snippet = looking_up(copy_table, GET_TABLE, after=FORGET_ADDRESS, address=FORGOTTEN)
    snippet.block.warps[0].uniform[6:8] = 77, 77
    assert verdict(snippet, tmp_path) == ("recovered", hex(TABLE))


def test_a_loop_inside_another_may_be_left_from_the_next_round(tmp_path):
    """The way out at its end, where R15 would be 0, is not the only one to the stop."""
    if_p1 = 0x1000
    inner = s.if_p0(s.branch(7)) | if_p1, GET_TABLE, s.LOAD, *FORGET_ADDRESS, TEST_R8, s.SET_P0, s.if_p0(s.branch(-8))
    snippet = Snippet(FIVE_ROUNDS, s.NOP, *inner, s.NOP, s.branch(-11))
    for lane in snippet.add_fault(lambda _: FORGOTTEN, error=4, stop=10).lanes:
        lane.registers[8], lane.registers[15], lane.predicates = 1, 5, 3
    assert verdict(snippet, tmp_path) == ("recovered", hex(TABLE))
