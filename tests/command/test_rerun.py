"""An address that no register has kept is found by running the thread again, where the launch decides it."""
import pytest

from support import snippets as s
from support.snippets import Snippet

from .lookups import (ADD_INDEX, COUNT_DOWN, FIVE_ROUNDS, FORGET_ADDRESS, FORGOTTEN, GET_TABLE, STEP, STEP_INDEX, TABLE,
                      TEST_R8, access_of, with_callee)

RERUN = "the last one before its stop, in a run of the thread from its start"
LOAD_R15 = s.LOAD & ~0xFF0000 | 15 << 16
IF_P1 = 0x1000
# R15 = arg2 / R6, before its correction. R6 is kept.
DIVIDE = (0x209000_00000006_00037306,  # I2F.U32.RP R3, R6
          0x800_00008800_FF0C7B82,  # LDC R12, c[0x0][0x220]
          0x1000_00000003_00037308,  # MUFU.RCP R3, R3
          0x0FFFFFFE_030E7836,  # VIADD R14, R3, 0xffffffe
          0x21F000_0000000E_000F7305,  # F2I.FTZ.U32.TRUNC.NTZ R15, R14
          0x78E00FF_000000FF_FF0E7224,  # IMAD.MOV.U32 R14, RZ, RZ, RZ
          0x78E0A0F_000000FF_FF117224,  # IMAD.MOV R17, RZ, RZ, -R15
          0x78E02FF_00000006_11117224,  # IMAD R17, R17, R6, RZ
          0x78E000E_00000011_0F0F7227,  # IMAD.HI.U32 R15, R15, R17, R14
          0x78E00FF_0000000C_0F0F7227)  # IMAD.HI.U32 R15, R15, R12, RZ


def set_to(register, value):
    return s.move_to(register) & ~(0xFFFFFFFF << 32) | value << 32


def stopped(snippet, error, stop, **registers):
    for lane in snippet.add_fault(lambda _: FORGOTTEN, error=error, stop=stop).lanes:
        for name, value in registers.items():
            lane.registers[int(name[1:])] = value
    return snippet


def answer_of(snippet, folder):
    """The index into the table, which only a rerun may have given."""
    access = access_of(snippet, folder)
    if access["confidence"] == "stale":
        return None
    assert (access["confidence"], access["reason"]) == ("likely", RERUN)
    return (int(access["lanes"][0]["address"], 16) - TABLE) / 4


def calling(*kernel, body=(s.STORE,), stop, **registers):
    """The callee stores to element R6, and moves R6 on. The warp stops at its start, in a later call."""
    snippet = with_callee(*kernel, callee=[s.NOP, GET_TABLE, ADD_INDEX, *body, *FORGET_ADDRESS, STEP_INDEX])
    start = len(kernel) + 1
    return stopped(snippet, start + 2 + len(body), start + stop, **registers)


@pytest.mark.parametrize("r6, index", [(8, 7), (9, 8), (7, None), (10, None)],
                         ids=["second", "third", "before any access", "none that fits"])
def test_the_registers_tell_which_call_it_is(tmp_path, r6, index):
    assert answer_of(calling(set_to(6, 7), s.CALL, s.CALL, s.CALL, stop=0, r6=r6), tmp_path) == index


def test_arrivals_that_look_alike_give_no_address(tmp_path):
    kernel = set_to(6, 7), s.CALL, set_to(6, 20), s.CALL
    assert answer_of(calling(*kernel, set_to(6, 21), s.CALL, stop=0, r6=21), tmp_path) == 20
    assert answer_of(calling(*kernel, set_to(6, 20), s.CALL, stop=0, r6=20), tmp_path) is None


@pytest.mark.parametrize("on_one_way, index", [(s.move_to(9), 7), (STEP_INDEX, None)], ids=["alike", "different"])
def test_both_ways_of_a_branch_on_loaded_data(tmp_path, on_one_way, index):
    kernel = set_to(6, 7), LOAD_R15, s.SET_P0, s.if_p0(s.branch(1)), on_one_way, s.CALL, set_to(6, 50), s.CALL
    assert answer_of(calling(*kernel, stop=0, r6=50), tmp_path) == index


@pytest.mark.parametrize("counted, index", [(COUNT_DOWN, 7), (STEP_INDEX, None)], ids=["another counter", "the index"])
def test_a_loop_on_the_way_whose_end_is_not_known(tmp_path, counted, index):
    wait = counted, s.LOAD, TEST_R8, s.if_p0(s.branch(-4)) | IF_P1
    kernel = set_to(6, 7), FIVE_ROUNDS, *wait, s.CALL, set_to(6, 50), s.CALL
    assert answer_of(calling(*kernel, stop=0, r6=50), tmp_path) == index


@pytest.mark.parametrize("between, index", [(s.NOP, 23), (s.SET_P0, None)], ids=["the same guard", "a new one"])
def test_what_is_written_under_a_lost_guard_holds_under_it(tmp_path, between, index):
    body = LOAD_R15, s.SET_P0, s.if_p0(STEP), LOAD_R15, between, s.if_p0(s.STORE)
    assert answer_of(calling(set_to(6, 7), s.CALL, s.CALL, body=body, stop=0, r6=8), tmp_path) == index


def test_a_quotient_is_followed_and_the_hardwares_estimate_is_not_compared(tmp_path):
    keep_quotient = 0xF00_0000000F_00067202  # MOV R6, R15
    snippet = calling(set_to(6, 5), *DIVIDE, keep_quotient, s.CALL, s.CALL, stop=0, r3=77, r6=3, r12=12, r15=2, r17=77)
    assert answer_of(snippet, tmp_path) == 12 // 5


@pytest.mark.parametrize("rounds, index", [(5, 12), (10**9, None)], ids=["short", "beyond the limit"])
def test_a_loop_on_the_way_is_run(tmp_path, rounds, index):
    loop = STEP_INDEX, COUNT_DOWN, s.SET_P0, s.if_p0(s.branch(-4))
    kernel = set_to(6, 7), set_to(15, rounds), *loop, s.CALL, set_to(6, 50), s.CALL
    assert answer_of(calling(*kernel, stop=0, r6=50), tmp_path) == index


def test_the_formula_has_no_values_of_a_round_that_skipped_the_access(tmp_path):
    """The store is in four of five rounds."""
    loop = COUNT_DOWN, s.SET_P0, GET_TABLE, ADD_INDEX, s.if_p0(s.STORE), STEP_INDEX, s.if_p0(s.branch(-7))
    snippet = stopped(Snippet(set_to(6, 7), FIVE_ROUNDS, *loop, *FORGET_ADDRESS, s.NOP), 6, 11, r6=12)
    assert answer_of(snippet, tmp_path) == 10
    origin = access_of(snippet, tmp_path)["origin"]
    assert origin["base"]["name"] == "arg0" and [one["value"] for one in origin["inputs"]] == [None]


def test_a_counter_that_only_the_stack_has_leaves_the_round_open(tmp_path):
    """The next round is too far away to be looked at, unless the counter is noticed."""
    take_counter = 0xF00_00000004_00067202  # MOV R6, R4
    delay = set_to(15, 1000), COUNT_DOWN, s.SET_P0, s.if_p0(s.branch(-3))
    code = (set_to(4, 0), s.SPILL, s.REFILL, take_counter, STEP, s.SPILL, GET_TABLE, ADD_INDEX, s.STORE,
            *FORGET_ADDRESS, s.move_to(6), s.NOP, *delay, s.branch(-16))
    snippet = Snippet(*code)
    snippet.mark_spills(1, 2, 5)
    assert answer_of(stopped(snippet, code.index(s.STORE), code.index(s.NOP), r6=1), tmp_path) is None
